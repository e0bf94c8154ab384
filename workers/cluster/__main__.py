"""Ray's driver, as a relay between frames and actors.

It is a process of its own, since Ray ends a driver whose cluster is lost, and removes the actors of a driver that ends.
"""

import logging
import os
import threading
from concurrent.futures import Future
from functools import partial
from typing import Any, BinaryIO

from .. import VERSION, frames
from ..child import end_with_parent, take_pipes
from .actor import Actor

_ERROR_CHARS = 500
"""Ray gives the two versions that do not match on the later lines."""


class Relay:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._writing = threading.Lock()
        self._actors: list[Any] = []

    def handle(self, request: frames.Head) -> None:
        if "address" in request:
            self._connect(request)
            return
        actor = self._actors[request["slot"]]
        if "texts" in request:
            # A batch must come back at once if its actor is lost.
            call = actor.encode.remote(request["model"], request["texts"])
        else:
            # This waits until Ray has placed the actor, or placed it again.
            call = actor.ready.options(max_task_retries=-1).remote()
        call.future().add_done_callback(partial(self._pass_on, request["id"]))

    def _connect(self, request: frames.Head) -> None:
        try:
            self._actors = _start_actors(request["address"], request["size"])
        except Exception as error:
            self._reply(request["id"], {"error": " ".join(str(error).split())[:_ERROR_CHARS] or type(error).__name__})
        else:
            self._reply(request["id"], {})

    def _pass_on(self, number: int, outcome: Future[frames.Frame]) -> None:
        error = outcome.exception()
        if error:
            self._reply(number, {"lost": _cause(error)})
        else:
            head, body = outcome.result()
            self._reply(number, head, body)

    def _reply(self, number: int, head: frames.Head, body: bytes = b"") -> None:
        with self._writing:
            frames.write(self._replies, head | {"id": number}, body)


def _start_actors(address: str, size: int) -> list[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    remote_class: Any = ray.remote(Actor)
    placed = remote_class.options(num_cpus=1, max_restarts=-1, scheduling_strategy="SPREAD", enable_task_events=False)
    return [placed.remote(VERSION) for _ in range(size)]


def _cause(error: BaseException) -> str:
    """The error in short. Ray puts what went wrong on a node last."""
    _, _, last_line = str(error).strip().rpartition("\n")
    return f"{type(error).__name__}: {last_line[:200]}"


def main() -> None:
    requests, replies = take_pipes()
    end_with_parent()
    relay = Relay(replies)
    for request, _ in frames.read_all(requests):
        relay.handle(request)


if __name__ == "__main__":
    main()
    os._exit(0)
