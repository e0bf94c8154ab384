"""Which instruction sets this CPU has."""

import importlib


def int8_is_faster() -> bool:
    """Whether int8 beats float32 here by enough to pay for the precision."""
    features = cpu_features()
    if "AVX512VNNI" in features or "ASIMDDP" in features:
        return True
    # AVX2's int8 multiply does twice the work of its float one. AVX-512 without VNNI (Skylake) gains too little.
    return "AVX2" in features and "AVX512F" not in features


def cpu_features() -> set[str]:
    numpy_core = importlib.import_module("numpy._core._multiarray_umath")
    features = getattr(numpy_core, "__cpu_features__", {})
    return {name for name, is_present in features.items() if is_present}
