"""What `cores.py` asks of Windows. It sees one processor group, which is up to 64 CPUs."""

import ctypes
import sys

assert sys.platform == "win32"

_CURRENT_PROCESS = ctypes.c_void_p(-1)
_CURRENT_THREAD = ctypes.c_void_p(-2)
_THREAD_PRIORITY_LOWEST = -2
_RELATION_PROCESSOR_CORE = 0

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


class _Relation(ctypes.Structure):
    """SYSTEM_LOGICAL_PROCESSOR_INFORMATION: some CPUs, and what they share."""

    _fields_ = (("mask", ctypes.c_size_t), ("kind", ctypes.c_int), ("details", ctypes.c_uint64 * 2))


def allowed_cpus() -> list[int]:
    allowed = ctypes.c_size_t()
    present = ctypes.c_size_t()
    _kernel32.GetProcessAffinityMask(_CURRENT_PROCESS, ctypes.byref(allowed), ctypes.byref(present))
    # The mask is empty for a process whose threads span several groups.
    return _cpus_in(allowed.value) or _cpus_in(_all_of_group())


def physical_cores(cpus: list[int]) -> list[list[int]]:
    """`cpus` grouped by their core."""
    cores: list[list[int]] = []
    for mask in _core_masks():
        core = [cpu for cpu in _cpus_in(mask) if cpu in cpus]
        if core:
            cores.append(core)
    return cores or [[cpu] for cpu in cpus]


def pin(cpu: int) -> None:
    mask = ctypes.c_size_t(1 << cpu)
    if not _kernel32.SetProcessAffinityMask(_CURRENT_PROCESS, mask):
        raise ctypes.WinError(ctypes.get_last_error())


def lower_thread_priority() -> None:
    _kernel32.SetThreadPriority(_CURRENT_THREAD, _THREAD_PRIORITY_LOWEST)


def _core_masks() -> list[int]:
    size = ctypes.c_ulong(0)
    # The first call only gives the size.
    _kernel32.GetLogicalProcessorInformation(None, ctypes.byref(size))
    count = size.value // ctypes.sizeof(_Relation)
    relations = (_Relation * count)()
    if not _kernel32.GetLogicalProcessorInformation(relations, ctypes.byref(size)):
        return []
    return [relation.mask for relation in relations if relation.kind == _RELATION_PROCESSOR_CORE]


def _all_of_group() -> int:
    # No two cores share a bit, so the sum is their union.
    return sum(_core_masks()) or 1


def _cpus_in(mask: int) -> list[int]:
    return [cpu for cpu in range(mask.bit_length()) if mask & (1 << cpu)]
