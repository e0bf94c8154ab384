"""Ray's driver, as a relay between frames and actors. It is a process of its own, since Ray ends a driver whose
cluster is lost, and removes the actors of a driver that ends."""

import logging
import os
import threading
from concurrent.futures import Future
from functools import partial
from typing import Any

from ...errors import first_line
from .. import VERSION, frames
from ..child import end_with_parent, take_pipes
from .actor import Actor


def main() -> None:
    requests, replies = take_pipes()
    end_with_parent()
    writing = threading.Lock()

    def reply(number: int, head: dict[str, Any], body: bytes = b"") -> None:
        with writing:
            replies.write(frames.pack(head | {"id": number}, body))
            replies.flush()

    def relay(number: int, outcome: Future[frames.Frame]) -> None:
        error = outcome.exception()
        reply(number, *({"lost": _cause(error)}, b"") if error else outcome.result())

    actors: list[Any] = []
    while frame := frames.read(requests):
        head = frame[0]
        if "model" in head:
            try:
                actors = _start(head["model"], head["size"])
            except Exception as error:
                reply(head["id"], {"error": first_line(error)})
                return
            reply(head["id"], {})
            continue
        actor = actors[head["slot"]]
        # A batch must come back at once if its actor is lost. Only the question whether it is ready waits for it.
        call = (
            actor.encode.remote(head["texts"]) if "texts" in head else actor.ready.options(max_task_retries=-1).remote()
        )
        call.future().add_done_callback(partial(relay, head["id"]))


def _start(model: dict[str, Any], size: int) -> list[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    ray.init(model["address"], log_to_driver=False, logging_level=logging.ERROR)
    kind: Any = ray.remote(Actor)
    placed = kind.options(num_cpus=1, max_restarts=-1, scheduling_strategy="SPREAD", enable_task_events=False)
    return [placed.remote(model, VERSION) for _ in range(size)]


def _cause(error: BaseException) -> str:
    """Ray puts what went wrong on a node last."""
    return f"{type(error).__name__}: {str(error).strip().rpartition(chr(10))[2][:200]}"


if __name__ == "__main__":
    main()
    os._exit(0)
