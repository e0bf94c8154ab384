"""The commands that look after the engine and what it stores: status, download, stop and clear."""

import argparse
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread

from ...batching.cache import database, disk
from ...batching.cache.folder import every_folder, own_folder
from ...batching.shared import address
from ...batching.shared.connection import find_engine
from ...errors import SemanticsError
from ...workers.backends import describe
from ..answers import files
from ..answers.paging import text_form
from ..api import AsyncSemantics
from ..corpora import store
from ..settings import Settings
from ..wording import counted
from .terminal import escaped_json, printable

_DATABASES = (disk.FILE_NAME, store.FILE_NAME)


def run(options: argparse.Namespace) -> int:
    settings = Settings.load()
    match options.command:
        case "status":
            status = anyio.run(_status)
            print(escaped_json(text_form(status)) if options.format == "json" else _readable(status, settings))
        case "download":
            print(anyio.run(download))
        case "stop":
            print(anyio.run(partial(_stop, settings, every=options.all)))
        case _:
            for folder in every_folder(settings.cache_dir):
                for name in _DATABASES:
                    database.clear(folder / name)
            shutil.rmtree(settings.cache_dir / files.FOLDER, ignore_errors=True)
            print(f"Emptied the disk cache in {printable(str(settings.cache_dir))}.")
    return 0


async def _status() -> dict[str, Any]:
    async with AsyncSemantics(share=True) as semantics:
        return await semantics.status()


def _readable(status: dict[str, Any], settings: Settings) -> str:
    folder = own_folder(settings.cache_dir)
    stored = sum(database.stored_bytes(folder / name) for name in _DATABASES)
    cache, others = status["cache"], len(address.socket_paths(str(folder))) - status["running"]
    workers = [
        f"pid {own['pid']} on {own.get('node') or 'core ' + str(own['cores'] or 'any')}" for own in status["workers"]
    ]
    how = ", ".join(status[name] for name in ("encoder", "precision", "kernel") if name in status)
    lines = {
        "engine": f"running, pid {status['pid']}, {counted(status['clients'], 'client')}"
        if status["running"]
        else "not running",
        "model": f"{status['model']} ({how})",
        "sent to": status.get("sends_text_to", ""),
        "slower": status.get("not_faster_because", ""),
        "workers": f"{len(workers)} of {status['max_workers']}" + (": " + ", ".join(workers) if workers else ""),
        "memory": f"{counted(cache['entries'], 'vector')}, {cache['bytes'] / 2**20:.1f} MB; "
        f"{cache['hits']:,} hits, {cache['misses']:,} misses",
        "disk": f"{stored / 2**20:.1f} MB in {folder}",
        "log": status.get("log", ""),
        "encoded": f"{counted(status['encoded'], 'text')} in {status['batches']:,} batches",
        "others": f"{counted(others, 'socket')} of other models or releases, or stale" if others > 0 else "",
        "note": status.get("note") or (status["disk"] or {}).get("problem", ""),
    }
    return "\n".join(f"{name:8} {printable(value)}" for name, value in lines.items() if value)


async def download() -> str:
    async with AsyncSemantics(share=False, disk_mb=0, workers=1) as semantics:
        await semantics.embed(["ready"])
        async with semantics.call() as call:
            model = (await call.models.default(call)).model
    return printable(f"{model.name} is ready ({model.encoder}, {model.precision}). {model.folder}")


async def _stop(settings: Settings, *, every: bool) -> str:
    folder = str(own_folder(settings.cache_dir))
    paths = address.socket_paths(folder)
    model = None if every else await anyio.to_thread.run_sync(partial(describe, settings.wanted(), fetch=False))
    own = address.socket_path(folder, model.engine_name) if model else None
    stopped = sum([await _stop_one(path) for path in paths if every or path == own])
    others = not every and any(path != own for path in paths)
    message = f"Stopped {counted(stopped, 'engine')}." if stopped else "No engine is running with these settings."
    return message + " `local-semantics stop --all` ends those of other models and releases." * others


async def _stop_one(path: Path) -> bool:
    connection = None
    async with anyio.create_task_group() as group:
        if connection := await find_engine(path, group):
            await connection.stop_engine()
    if connection and connection.froze:
        raise SemanticsError(
            "The engine does not answer. End its process (mcp_local_semantics.batching.shared) by hand."
        )
    return connection is not None
