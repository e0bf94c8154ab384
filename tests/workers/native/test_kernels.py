"""Every kernel gives the reference's bits: on this CPU, under the sanitisers and under emulation."""

import itertools
import platform
import shutil
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from mcp_local_semantics.workers.backends.native import Shape, _bert, packing
from rig import PROJECT

SOURCE = PROJECT / "workers" / "backends" / "native" / "c"
HERE = Path(__file__).parent
WORDS = np.random.default_rng(0).normal(size=(50, 256)).astype("<f4")
LENGTHS = {"usual": [1, 2, 5, 6, 7, 15, 16, 17, 33, 97, 200], "worst": [1, 7]}


def weights_of(shape, fill):
    width, inner = shape.width, shape.inner
    dense = {f"attention.self.{part}": (width, width) for part in ("query", "key", "value")}
    dense |= {
        "attention.output.dense": (width, width),
        "intermediate.dense": (inner, width),
        "output.dense": (width, inner),
    }
    dense |= {"attention.output.LayerNorm": (width,), "output.LayerNorm": (width,)}
    sizes = {f"encoder.layer.{n}.{name}": size for n in range(shape.layers) for name, size in dense.items()}
    sizes |= {"embeddings.LayerNorm": (width,)}
    weights = {
        f"{name}.{kind}": fill(name, kind, size[: 1 + (kind == "weight")])
        for name, size in sizes.items()
        for kind in ("weight", "bias")
    }
    tables = {"position": shape.positions, "token_type": 1}
    return weights | {
        f"embeddings.{name}_embeddings.weight": fill(name, "weight", (rows, width)) for name, rows in tables.items()
    }


def packed(shape, fill):
    with patch.object(packing, "map_weights", lambda folder: weights_of(shape, fill)):
        return packing.pack(Path(), shape, None)


def patterns(size):
    """Rows of every density, with equal and with mixed signs."""
    draw = np.random.default_rng(size)
    sparse = [np.arange(size) % step < 2 for step in (2, 4, 16, 32, 64, 128)]
    return np.array([*sparse, *(own * draw.choice((-1, 1), size) for own in sparse), np.arange(size) == 3], float)


def worst(pattern):
    """Each product's input is the pattern, and some of its columns are too: the case of equality in Cauchy-Schwarz."""

    def fill(name, kind, size):
        own = patterns(size[-1])
        if kind == "bias":
            return own[pattern] * (1e6 if "intermediate" in name else 1)
        if "Norm" in name:
            # The last norm must show what came before it.
            return np.full(size, float(name.endswith("0.output.LayerNorm")))
        return np.resize([*own, *-own], size) * (1e-9 if "query" in name else 1)

    return fill


@cache
def cases():
    draw = np.random.default_rng(1)

    def usual(name, kind, size):
        return draw.normal(float("Norm" in name and kind == "weight"), 0.08, size)

    shapes = [Shape(128, 256, 4, 2, 200, 1e-12), Shape(256, 128, 2, 1, 200, 1e-12), Shape(128, 128, 16, 1, 200, 1e-5)]
    made = [(shape, usual, "usual") for shape in shapes]
    made += [(Shape(128, 256, 4, 1, 8, 1e-12), worst(pattern), "worst") for pattern in range(len(patterns(128)))]
    return [
        (shape, packed(shape, fill), draw.integers(0, 50, sum(LENGTHS[kind]), "<i4"), np.array(LENGTHS[kind], "<i4"))
        for shape, fill, kind in made
    ]


def run(kernel, shape, weights, ids, lengths, words=WORDS, **changes):
    sound = {
        "word_bytes": words.itemsize,
        "first_only": False,
        "dimensions": shape.width,
        "ids": ids,
        "lengths": lengths,
    }
    sound |= {"scratch": bytearray((_bert.sizes(shape) or (0, 0))[1]), "peaks": bytearray()}
    return _bert.encode(kernel, shape, weights, words, *(sound | changes).values())


@cache
def expected():
    return [run("reference", *case) for case in cases()]


@pytest.mark.parametrize("kernel", _bert.kernels()[:-1])
def test_this_cpus_kernels_give_the_same_bits_in_any_batch(kernel):
    assert [run(kernel, *case) for case in cases()] == expected()
    shape, weights, ids, lengths = cases()[0]
    alone = [
        run(kernel, shape, weights, own, np.array([len(own)], "<i4")) for own in np.split(ids, lengths.cumsum()[:-1])
    ]
    assert b"".join(alone) == expected()[0]


@pytest.mark.skipif("avx2" not in _bert.kernels(), reason="only x86 adds in 16 bits")
def test_the_worst_cases_do_overflow_once_the_bound_is_a_tenth_looser():
    shape, _, ids, lengths = cases()[-1]
    for name in ("SYMMETRIC", "AFTER_GELU"):
        coding = getattr(packing, name)
        with patch.object(packing, name, coding._replace(norm=coding.norm * 0.9)):
            loose = [packed(shape, worst(pattern)) for pattern in range(3)]
        assert any(run("avx2", shape, own, ids, lengths) != run("reference", shape, own, ids, lengths) for own in loose)


@pytest.mark.parametrize("coding", [packing.SYMMETRIC, packing.AFTER_GELU])
def test_no_weights_can_leave_16_bits(coding):
    draw = np.random.default_rng(2)
    matrix = np.hstack([patterns(256).T, draw.standard_cauchy((256, 200)), draw.uniform(0.9, 1, (256, 200))])
    weights = packing.quantise(matrix.astype(np.float32), coding)[0].astype(np.int64)
    assert np.sqrt(packing._groups(weights**2)).max() * coding.norm <= 32767
    pairs = weights.reshape(128, 2, -1)
    assert 255 * max(pairs.clip(min=0).sum(axis=1).max(), -pairs.clip(max=0).sum(axis=1).min()) <= 32767


def test_a_float16_table_is_read_exactly():
    halves = (WORDS * np.logspace(-7, 2, 50)[:, None]).astype("<f2")
    kernel = _bert.kernels()[0]
    assert run(kernel, *cases()[0], words=halves) == run(kernel, *cases()[0], words=halves.astype("<f4"))


def test_the_boundary_refuses_whatever_does_not_fit():
    shape, weights, ids, lengths = cases()[0]
    sound = {"kernel": "reference", "shape": shape, "weights": weights, "ids": ids, "lengths": lengths}
    for cause, change in (
        ("no such kernel", {"kernel": "none"}),
        *(
            ("unsupported shape", {"shape": shape._replace(**own)})
            for own in ({"width": 100}, {"heads": 0}, {"layers": -1})
        ),
        ("unsupported shape", {"dimensions": 129}),
        ("wrong size", {"weights": weights[:-4]}),
        ("wrong size", {"peaks": bytearray(4)}),
        ("misaligned", {"weights": memoryview(b" " + weights)[1:]}),
        ("too small", {"scratch": bytearray(64)}),
        ("neither", {"word_bytes": 0}),
        ("outside the vocabulary", {"ids": ids + 100}),
        ("outside the vocabulary", {"ids": -1 - ids}),
        ("do not add up", {"ids": ids[1:]}),
        *(("no tokens, or too many", {"lengths": np.array([own], "<i4")}) for own in (0, -1, 201)),
        ("NaN", {"words": WORDS * np.float32("nan")}),
    ):
        with pytest.raises(ValueError, match=cause):
            run(**sound | change)


IS_X86 = platform.machine() in ("x86_64", "AMD64")
BUILDS = {
    "sanitised": ("cc", "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all", [], _bert.kernels()),
    "simde": ("cc", "-O1 -DEMULATED -mavx2 -mfma -Wno-psabi", [], ["avx512-vnni", "avx-vnni", "avx512"]),
    "qemu": ("aarch64-linux-gnu-gcc", "-O2 -static", ["qemu-aarch64", "-cpu", "max"], ["neon-dot", "reference"]),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX compiler")
@pytest.mark.parametrize("build", BUILDS)
def test_without_python(tmp_path, build):
    compiler, flags, emulator, kernels = BUILDS[build]
    has_simde = IS_X86 and Path("/usr/include/simde").exists()
    if not all(map(shutil.which, [compiler, *emulator[:1]])) or (build == "simde" and not has_simde):
        pytest.skip("apt-get install libsimde-dev qemu-user gcc-aarch64-linux-gnu")
    left_out = ("module.c", *("targets.c", "avx2.c") * (build == "simde"))
    sources = [HERE / "driver.c", *(path for path in SOURCE.glob("*.c") if path.name not in left_out)]
    includes = [f"-I{SOURCE}", *[f"-I{HERE / 'emulated'}"] * (build == "simde")]
    line = [compiler, *flags.split(), "-ffp-contract=off", *includes, *sources, "-lm", "-o", tmp_path / "driver"]
    subprocess.run(line, check=True)
    parts = ((struct.pack("<5if", *shape), own, WORDS, ids, lengths) for shape, own, ids, lengths in cases())
    sent = b"".join(struct.pack("<i", len(own)) + own for own in map(bytes, itertools.chain.from_iterable(parts)))
    # The leak check needs ptrace, which containers often forbid, and the kernels allocate nothing.
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    outcome = subprocess.run(
        [*map(shutil.which, emulator[:1]), *emulator[1:], tmp_path / "driver"], input=sent, capture_output=True, env=env
    )
    assert (outcome.returncode, outcome.stderr.decode().split()) == (0, kernels)
    assert outcome.stdout == b"".join(own * len(kernels) for own in expected())
