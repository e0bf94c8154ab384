"""A worker process: it loads models and encodes batches as its pipe asks, until the pipe closes."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ..errors import ModelError, first_line
from . import frames
from .child import end_with_parent, take_pipes
from .cores import lower_thread_priority, pin

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .backends import Encoder


class Encoders:
    """The models that this worker has loaded. A failure is a reply, and the worker goes on."""

    def __init__(self, cache_dir: Path) -> None:
        self._cache_dir = cache_dir
        self._by_fingerprint: dict[str, Encoder] = {}

    def answer(self, request: frames.Head) -> frames.Frame:
        if "load" in request:
            return self._load(request["load"]), b""
        try:
            if request["background"]:
                running = _modest_thread().submit(self._encode, request["model"], request["texts"])
                return {}, running.result()
            return {}, self._encode(request["model"], request["texts"])
        except Exception as error:
            return {"error": first_line(error)}, b""

    def _load(self, fields: dict[str, Any]) -> frames.Head:
        try:
            # Only after pinning, so that libraries size their threads for one core.
            from .backends import load_encoder
            from .models.spec import Model

            model = Model(**fields)
            self._by_fingerprint[model.fingerprint] = load_encoder(model, self._cache_dir)
            # An encoder that fails on any text must fail here, or a caller's text would take the blame.
            probe = self._encode(model.fingerprint, ["ready"])
        except ModelError as error:
            return {"refusal": str(error)}
        except Exception as error:
            return {"error": first_line(error)}
        return {"vector_bytes": len(probe)}

    def _encode(self, fingerprint: str, texts: list[str]) -> bytes:
        from .backends import as_bytes

        encoder = self._by_fingerprint[fingerprint]
        return as_bytes(encoder.encode(texts))


@cache
def _modest_thread() -> "Executor":
    """The thread for batches that nobody waits for. It is apart, since a lowered priority cannot be raised."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, initializer=lower_thread_priority)


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    incoming = frames.read_all(requests)
    first = next(incoming, None)
    if first is None:
        return
    setup, _ = first
    frames.write(replies, {"cores": pin(setup["cpu"])})
    encoders = Encoders(Path(setup["cache_dir"]))
    for request, _ in incoming:
        reply, vectors = encoders.answer(request)
        frames.write(replies, reply, vectors)


def main() -> None:
    requests, replies = take_pipes()
    end_with_parent()
    with suppress(OSError):
        _serve(requests, replies)


if __name__ == "__main__":
    main()
    # Nothing is left to save, and unloading a model is slow.
    os._exit(0)
