"""Which cores this process may use, and what they are good at."""

import importlib
import math
import os
import sys
from contextlib import suppress
from pathlib import Path

MAX_DEFAULT_WORKERS = 8
ONE_MATH_THREAD: dict[str, str] = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"), "1"
)
_QOS_CLASS_UTILITY = 0x11
_CURRENT_THREAD = _THREAD_PRIORITY_LOWEST = -2


def default_workers() -> int:
    physical = len(physical_cores(allowed_cpus()))
    if sys.platform != "linux":
        import psutil

        physical = min(physical, psutil.cpu_count(logical=False) or physical)
    return min(physical, cgroup_quota() or physical, MAX_DEFAULT_WORKERS)


def allowed_cpus() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def physical_cores(cpus: list[int], topology: Path = Path("/sys/devices/system/cpu")) -> list[list[int]]:
    """`cpus` grouped into SMT siblings."""
    cores: dict[str, list[int]] = {}
    for cpu in cpus:
        siblings = _words(topology / f"cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings[0] if siblings else str(cpu), []).append(cpu)
    return list(cores.values())


def cgroup_quota(root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int | None:
    """The tightest CPU quota on this process's cgroup or one above it, in whole cores."""
    own = {Path(line.split(":", 2)[-1].lstrip("/")) for line in _words(membership)}
    quotas: list[int] = []
    for group in {Path(), *own, *(parent for path in own for parent in path.parents)}:
        v1 = root / "cpu" / group
        limit = _words(root / group / "cpu.max") or _words(v1 / "cpu.cfs_quota_us") + _words(v1 / "cpu.cfs_period_us")
        if len(limit) == 2 and limit[0].isdigit():
            quotas.append(max(1, math.ceil(int(limit[0]) / int(limit[1]))))
    return min(quotas, default=None)


def assign(cores: list[list[int]], load: dict[int, float], workers: int) -> list[int]:
    """A CPU for each worker: the idlest physical cores first, their siblings only after that."""
    ranked = sorted(cores, key=lambda core: sum(load.get(cpu, 0.0) for cpu in core))
    order = [core[depth] for depth in range(max(map(len, cores))) for core in ranked if depth < len(core)]
    return [order[worker % len(order)] for worker in range(workers)]


def choose_cpus(workers: int) -> list[int]:
    """Blocks for a moment when there are spare cores, to see which are idle."""
    cores = physical_cores(allowed_cpus())
    if workers >= len(cores):
        return assign(cores, {}, workers)
    import psutil

    return assign(cores, dict(enumerate(psutil.cpu_percent(0.05, percpu=True))), workers)


def pin(cpu: int) -> list[int]:
    """Pin this process. Returns its cores, or nothing where the platform cannot pin."""
    with suppress(OSError):
        if sys.platform == "linux":
            os.sched_setaffinity(0, {cpu})
            return [cpu]
    return []


def lower_thread_priority() -> None:
    """For the calling thread alone, so that the user's own programs go first."""
    import ctypes

    with suppress(OSError):
        if sys.platform == "linux":
            os.nice(10)
        elif sys.platform == "darwin":
            ctypes.CDLL(None).pthread_set_qos_class_self_np(_QOS_CLASS_UTILITY, 0)
        elif sys.platform == "win32":
            ctypes.windll.kernel32.SetThreadPriority(ctypes.c_void_p(_CURRENT_THREAD), _THREAD_PRIORITY_LOWEST)


def int8_is_faster() -> bool:
    """True with int8 dot products, and on AVX2, whose int8 multiply does twice the work of its float one.

    AVX-512 without VNNI (Skylake) gains too little to pay for the precision.
    """
    has = cpu_features()
    return "AVX512VNNI" in has or "ASIMDDP" in has or ("AVX2" in has and "AVX512F" not in has)


def cpu_features() -> set[str]:
    features = getattr(importlib.import_module("numpy._core._multiarray_umath"), "__cpu_features__", {})
    return {name for name, is_present in features.items() if is_present}


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except (OSError, ValueError):
        return []
