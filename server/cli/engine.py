"""The commands that look after the engine and what it stores: status, download, stop and clear."""

import argparse
from functools import partial
from pathlib import Path
from typing import cast

import anyio
import anyio.to_thread

from ...batching.cache import database, disk
from ...batching.cache.folder import computer_folder, every_folder
from ...batching.engine import Status
from ...batching.shared import address
from ...batching.shared.connection import find_engine
from ...errors import SemanticsError
from ...workers.backends import describe
from ...workers.executor import WorkerStatus
from ..answers.answer import as_json
from ..answers.result_files import ResultFiles
from ..api import AsyncSemantics
from ..items.index import store
from ..pipeline.job_folders import JobFolders
from ..pipeline.sample_log import SampleLog
from ..settings import Settings
from ..text.terminal import escaped_json, printable
from ..text.wording import counted
from . import resident
from .download import download

_DATABASES = (disk.FILE_NAME, store.FILE_NAME)
_DOES_NOT_ANSWER = "The engine does not answer. End its process (mcp_local_semantics.batching.shared) by hand."

_MEGABYTE = 2**20


def run(options: argparse.Namespace) -> int:
    settings = Settings.load()
    had_resident = options.command in ("stop", "clear") and resident.stop(settings.cache_dir)
    match options.command:
        case "status":
            output = anyio.run(_status, settings, options.format)
        case "download":
            output = anyio.run(partial(download, settings, multilingual=options.multilingual))
        case "stop" if options.all:
            output = anyio.run(_stop_all, settings)
        case "stop":
            output = anyio.run(_stop, settings)
        case _:
            output = _clear(settings)
    print(f"{output} Stopped the resident." if had_resident else output)
    return 0


async def _status(settings: Settings, form: str) -> str:
    async with AsyncSemantics(share=True) as semantics:
        status = await semantics.status()
    status["resident"] = await anyio.to_thread.run_sync(resident.pid_in, settings.cache_dir)
    if form == "json":
        return escaped_json(as_json(status))
    folder = computer_folder(settings.cache_dir)
    stored_bytes = sum(database.stored_bytes(folder / name) for name in _DATABASES)
    return readable_status(cast(Status, status), folder, stored_bytes, status["stored"])


def _clear(settings: Settings) -> str:
    for folder in every_folder(settings.cache_dir):
        for name in _DATABASES:
            database.clear(folder / name)
    ResultFiles(settings.cache_dir, settings.results_bytes).clear()
    SampleLog(settings.cache_dir).clear()
    running = JobFolders(settings.cache_dir, settings.results_bytes).clear()
    message = f"Emptied the disk cache in {printable(str(settings.cache_dir))}."
    return f"{message} A job is running, and its checkpoints were left." if running else message


async def _stop_all(settings: Settings) -> str:
    folder = str(computer_folder(settings.cache_dir))
    return await _stop_each(address.socket_paths(folder))


async def _stop(settings: Settings) -> str:
    """Stop the engine that a server with these settings would use."""
    folder = str(computer_folder(settings.cache_dir))
    model = await anyio.to_thread.run_sync(partial(describe, settings.wanted(), fetch=False))
    paths = [address.socket_path(folder, model.engine_name)] if model else []
    message = await _stop_each(paths)
    others = set(address.socket_paths(folder)).difference(paths)
    if others:
        message += " `local-semantics stop --all` ends those of other models and releases."
    return message


async def _stop_each(paths: list[Path]) -> str:
    stopped = 0
    for path in paths:
        if await _stop_one(path):
            stopped += 1
    if not stopped:
        return "No engine is running with these settings."
    return f"Stopped {counted(stopped, 'engine')}."


async def _stop_one(path: Path) -> bool:
    """Stop the engine at an address. False if none is there."""
    froze = False
    async with anyio.create_task_group() as group:
        try:
            connection = await find_engine(path, group)
        except OSError:
            froze = True
        else:
            if connection is None:
                return False
            await connection.stop_engine()
            froze = connection.froze
    if froze:
        raise SemanticsError(_DOES_NOT_ANSWER)
    return True


def readable_status(status: Status, folder: Path, stored_bytes: int, of_calls: dict[str, int]) -> str:
    """A line for each subject about which there is something to say."""
    lines = {
        "engine": _engine(status),
        "resident": f"running, pid {status['resident']}" if status.get("resident") else "",
        "model": _model(status),
        "in use": _models_in_use(status),
        "sent to": status.get("sends_text_to", ""),
        "slower": status.get("not_faster_because", ""),
        "workers": _workers(status),
        "memory": _memory(status),
        "disk": f"{stored_bytes / _MEGABYTE:.1f} MB in {folder}",
        "results": f"{of_calls['result_bytes'] / _MEGABYTE:.1f} MB of result files",
        "jobs": f"{of_calls['job_bytes'] / _MEGABYTE:.1f} MB of checkpoints",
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
