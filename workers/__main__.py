"""A worker process: load an encoder, then answer batches on stdin and stdout until the pipe closes."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import ModelError, first_line
from . import frames
from .cores import pin

_PR_SET_PDEATHSIG = 1


def main() -> None:
    requests, replies = _take_pipes()
    _end_with_parent()
    setup = frames.read(requests)
    if setup is not None:
        with suppress(BrokenPipeError):
            _serve(setup[0], requests, replies)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes off the standard descriptors, where a library's print would corrupt them."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _end_with_parent() -> None:
    # Ctrl-C reaches the whole process group; the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # A worker that is loading or frozen would not see its pipe close.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _serve(setup: dict[str, Any], requests: BinaryIO, replies: BinaryIO) -> None:
    def reply(head: dict[str, Any], body: bytes = b"") -> None:
        replies.write(frames.pack(head, body))
        replies.flush()

    cores = pin(setup["cpu"])
    try:
        import numpy as np

        from .backends import load_encoder
        from .models.spec import Model

        encoder = load_encoder(Model(**setup["model"]), Path(setup["cache_dir"]))
        # An encoder that fails on any text must fail here, or a caller's text would take the blame.
        probe = encoder.encode(["ready"])
        if not np.isfinite(probe).all():
            raise ValueError("the model returns NaN")
    except Exception as error:
        explained = isinstance(error, ModelError)
        reply({"error": str(error) if explained else first_line(error), "explained": explained})
        return
    reply({"cores": cores, "dimensions": probe.shape[1]})

    while (frame := frames.read(requests)) is not None:
        try:
            vectors = np.asarray(encoder.encode(frame[0]["texts"]), "<f4")
            if not np.isfinite(vectors).all():
                raise ValueError("the model returned NaN")
        except Exception as error:
            reply({"error": first_line(error)})
        else:
            reply({}, vectors.tobytes())


if __name__ == "__main__":
    main()
    # Nothing is left to save, and unloading a model is slow.
    os._exit(0)
