"""A worker process: load an encoder, then answer batches on stdin and stdout until the pipe closes."""

import os
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import ModelError, first_line
from . import frames
from .child import end_with_parent, take_pipes
from .cores import lower_thread_priority, pin


def main() -> None:
    requests, replies = take_pipes()
    end_with_parent()
    setup = frames.read(requests)
    if setup is not None:
        with suppress(BrokenPipeError):
            _serve(setup[0], requests, replies)


def _serve(setup: dict[str, Any], requests: BinaryIO, replies: BinaryIO) -> None:
    def reply(head: dict[str, Any], body: bytes = b"") -> None:
        replies.write(frames.pack(head, body))
        replies.flush()

    cores = pin(setup["cpu"])
    try:
        from .backends import as_bytes, load_encoder
        from .models.spec import Model

        encoder = load_encoder(Model(**setup["model"]), Path(setup["cache_dir"]))
        # An encoder that fails on any text must fail here, or a caller's text would take the blame.
        probe = as_bytes(encoder.encode(["ready"]))
    except Exception as error:
        explained = isinstance(error, ModelError)
        reply({"error": str(error) if explained else first_line(error), "explained": explained})
        return
    reply({"cores": cores, "dimensions": len(probe) // 4})

    while (frame := frames.read(requests)) is not None:
        try:
            encode = partial(encoder.encode, frame[0]["texts"])
            vectors = as_bytes(_modest_thread().submit(encode).result() if frame[0]["background"] else encode())
        except Exception as error:
            reply({"error": first_line(error)})
        else:
            reply({}, vectors)


@cache
def _modest_thread() -> Any:
    """For batches that nobody waits for. It is a thread of its own, since a lowered priority cannot be raised."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1, initializer=lower_thread_priority)


if __name__ == "__main__":
    main()
    # Nothing is left to save, and unloading a model is slow.
    os._exit(0)
