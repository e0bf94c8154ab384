"""Which cores this process may use, and putting a worker on one of them."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

Core = list[int]
"""The numbers of the CPUs that share one physical core."""

MAX_DEFAULT_WORKERS = 8
ONE_MATH_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
}

_LINUX_NICENESS = 10
_MACOS_QOS_CLASS_UTILITY = 0x11
_LOAD_SAMPLE_SECONDS = 0.05


def default_workers() -> int:
    workers = min(len(allowed_cores()), MAX_DEFAULT_WORKERS)
    if sys.platform == "darwin":
        import psutil

        # macOS does not say which CPUs share a core.
        limit = psutil.cpu_count(logical=False)
    else:
        limit = cgroup_quota()
    return min(workers, limit or workers)


def allowed_cpus() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    if sys.platform == "win32":
        from . import win32_cores

        return win32_cores.allowed_cpus()
    return list(range(os.cpu_count() or 1))


def allowed_cores() -> list[Core]:
    if sys.platform == "win32":
        from . import win32_cores

        return win32_cores.physical_cores(allowed_cpus())
    return physical_cores(allowed_cpus())


def physical_cores(cpus: list[int], topology: Path = Path("/sys/devices/system/cpu")) -> list[Core]:
    """`cpus` grouped by their core. Where Linux's files are missing, each is a core."""
    cores: dict[str, Core] = {}
    for cpu in cpus:
        siblings = _words(topology / f"cpu{cpu}/topology/thread_siblings_list")
        name = siblings[0] if siblings else str(cpu)
        cores.setdefault(name, []).append(cpu)
    return list(cores.values())


def cgroup_quota(root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> int | None:
    """The tightest CPU quota on this process's cgroup or one above it, in whole cores."""
    groups = {Path()}
    for line in _words(membership):
        name = line.split(":", 2)[-1]
        group = Path(name.lstrip("/"))
        groups.add(group)
        groups.update(group.parents)
    quotas = [_quota_of(root, group) for group in groups]
    return min(filter(None, quotas), default=None)


def _quota_of(root: Path, group: Path) -> int | None:
    limit = _words(root / group / "cpu.max")
    if not limit:
        version_1 = root / "cpu" / group
        limit = _words(version_1 / "cpu.cfs_quota_us") + _words(version_1 / "cpu.cfs_period_us")
    if len(limit) != 2:
        return None
    quota, period = limit
    if not quota.isdigit():
        return None
    return math.ceil(int(quota) / int(period))


def assign(cores: list[Core], load: dict[int, float], workers: int) -> list[int]:
    """A CPU for each worker: the idlest physical cores first, and their siblings only after that."""

    def load_of(core: Core) -> float:
        return sum(load.get(cpu, 0.0) for cpu in core)

    idlest_first = sorted(cores, key=load_of)
    most_siblings = max(map(len, cores))
    order: list[int] = []
    for sibling in range(most_siblings):
        order += [core[sibling] for core in idlest_first if sibling < len(core)]
    return [order[worker % len(order)] for worker in range(workers)]


def choose_cpus(workers: int) -> list[int]:
    """A CPU for each worker. With spare cores it blocks for a moment, to see which are idle."""
    cores = allowed_cores()
    load = _load_by_cpu() if workers < len(cores) else {}
    return assign(cores, load, workers)


def _load_by_cpu() -> dict[int, float]:
    """Empty if it cannot be read, as when the process is out of descriptors."""
    try:
        import psutil

        percents = psutil.cpu_percent(_LOAD_SAMPLE_SECONDS, percpu=True)
    except OSError:
        return {}
    return dict(enumerate(percents))


def pin(cpu: int) -> list[int]:
    """Pin this process. Returns its CPUs, or nothing where the platform cannot pin."""
    with suppress(OSError):
        if sys.platform == "linux":
            os.sched_setaffinity(0, {cpu})
            return allowed_cpus()
        if sys.platform == "win32":
            from . import win32_cores

            win32_cores.pin(cpu)
            return allowed_cpus()
    return []


def lower_thread_priority() -> None:
    """Lower the priority of the calling thread alone, so that the user's own programs go first."""
    with suppress(OSError):
        if sys.platform == "linux":
            os.nice(_LINUX_NICENESS)
        elif sys.platform == "darwin":
            import ctypes

            ctypes.CDLL(None).pthread_set_qos_class_self_np(_MACOS_QOS_CLASS_UTILITY, 0)
        elif sys.platform == "win32":
            from . import win32_cores

            win32_cores.lower_thread_priority()


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except (OSError, ValueError):
        return []
