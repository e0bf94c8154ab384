"""The commands that look after the engine and what it stores: status, download, stop and clear."""

import argparse
import shutil
from functools import partial
from pathlib import Path

import anyio
import anyio.to_thread

from ...batching.cache import database, disk
from ...batching.cache.folder import computer_folder, every_folder
from ...batching.engine import Status
from ...batching.shared import address
from ...batching.shared.connection import find_engine
from ...errors import SemanticsError
from ...workers.backends import describe
from ..answers import files
from ..answers.paging import text_form
from ..api import AsyncSemantics
from ..corpora import store
from ..settings import Settings
from ..streaming.folder import FOLDER as JOBS_FOLDER
from ..wording import counted
from .download import download
from .status import readable_status
from .terminal import escaped_json, printable

_DATABASES = (disk.FILE_NAME, store.FILE_NAME)
_DOES_NOT_ANSWER = "The engine does not answer. End its process (mcp_local_semantics.batching.shared) by hand."


def run(options: argparse.Namespace) -> int:
    settings = Settings.load()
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
    print(output)
    return 0


async def _status(settings: Settings, form: str) -> str:
    async with AsyncSemantics(share=True) as semantics:
        status: Status = await semantics.status()
    if form == "json":
        return escaped_json(text_form(status))
    folder = computer_folder(settings.cache_dir)
    stored_bytes = sum(database.stored_bytes(folder / name) for name in _DATABASES)
    return readable_status(status, folder, stored_bytes)


def _clear(settings: Settings) -> str:
    for folder in every_folder(settings.cache_dir):
        for name in _DATABASES:
            database.clear(folder / name)
    for name in (files.FOLDER, JOBS_FOLDER):
        shutil.rmtree(settings.cache_dir / name, ignore_errors=True)
    return f"Emptied the disk cache in {printable(str(settings.cache_dir))}."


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
