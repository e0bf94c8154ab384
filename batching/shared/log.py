"""The shared engine's log: starts, stops and faults. No message of an exception goes in, as it may quote a text."""

import logging
import os
import traceback
from contextlib import suppress
from pathlib import Path

_MAX_BYTES = 64 << 10


def log_path(cache_dir: str) -> Path:
    return Path(cache_dir, "engine.log")


def open_log(cache_dir: str) -> None:
    """For the engine's own process only."""
    from logging.handlers import RotatingFileHandler

    os.umask(0o077)
    with suppress(OSError):
        handler = RotatingFileHandler(log_path(cache_dir), maxBytes=_MAX_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(message)s"))
        own = logging.getLogger(__name__.partition(".")[0])
        own.addHandler(handler)
        own.setLevel(logging.INFO)


def without_message(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return "\n".join(map(without_message, error.exceptions))
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__, -5))}"
