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
    """Send the package's log to the file. Only the engine's process may do this."""
    from logging.handlers import RotatingFileHandler

    os.umask(0o077)
    with suppress(OSError):
        handler = RotatingFileHandler(log_path(cache_dir), maxBytes=_MAX_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(message)s"))
        package, _, _ = __name__.partition(".")
        logger = logging.getLogger(package)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)


def without_message(error: BaseException) -> str:
    """An exception's type, and the last steps of its traceback."""
    if isinstance(error, BaseExceptionGroup):
        return "\n".join(map(without_message, error.exceptions))
    steps = traceback.format_tb(error.__traceback__, limit=-5)
    return type(error).__name__ + "\n" + "".join(steps)
