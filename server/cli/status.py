"""The engine's status, as lines for a terminal."""

from pathlib import Path

from ...batching.engine import Status
from ...batching.shared import address
from ...workers.taker import WorkerStatus
from ..wording import counted
from .terminal import printable

_MEGABYTE = 2**20


def readable_status(status: Status, folder: Path, stored_bytes: int) -> str:
    """A line for each subject about which there is something to say."""
    lines = {
        "engine": _engine(status),
        "model": _model(status),
        "in use": _models_in_use(status),
        "sent to": status.get("sends_text_to", ""),
        "slower": status.get("not_faster_because", ""),
        "workers": _workers(status),
        "memory": _memory(status),
        "disk": f"{stored_bytes / _MEGABYTE:.1f} MB in {folder}",
        "log": status.get("log", ""),
        "encoded": f"{counted(status['encoded'], 'text')} in {status['batches']:,} batches",
        "others": _other_engines(status, folder),
        "note": _note(status),
    }
    return "\n".join(f"{subject:8} {printable(line)}" for subject, line in lines.items() if line)


def _engine(status: Status) -> str:
    if not status["running"]:
        return "not running"
    return f"running, pid {status['pid']}, {counted(status['clients'], 'client')}"


def _model(status: Status) -> str:
    details = [status[field] for field in ("encoder", "precision", "kernel") if field in status]
    return f"{status['model']} ({', '.join(details)})"


def _models_in_use(status: Status) -> str:
    uses = [f"{use['model']} ({use['encoded']:,} encoded)" for use in status["models"]]
    return ", ".join(uses)


def _workers(status: Status) -> str:
    workers: list[WorkerStatus] = status["workers"]
    count = f"{len(workers)} of {status['max_workers']}"
    if not workers:
        return count
    return f"{count}: {', '.join(map(_worker, workers))}"


def _worker(worker: WorkerStatus) -> str:
    cores = worker["cores"] or "any"
    place = worker.get("node", f"core {cores}")
    return f"pid {worker['pid']} on {place}"


def _memory(status: Status) -> str:
    cache = status["cache"]
    size = f"{counted(cache['entries'], 'vector')}, {cache['bytes'] / _MEGABYTE:.1f} MB"
    return f"{size}; {cache['hits']:,} hits, {cache['misses']:,} misses"


def _other_engines(status: Status, folder: Path) -> str:
    others = len(address.socket_paths(str(folder)))
    if status["running"]:
        others -= 1
    if others <= 0:
        return ""
    return f"{counted(others, 'socket')} of other models or releases, or stale"


def _note(status: Status) -> str:
    disk = status["disk"] or {}
    return status.get("note") or disk.get("problem", "")
