"""The process of Ray's driver, seen from the engine. `__main__.py` is the other end."""

import itertools
from dataclasses import dataclass, field

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from .. import frames


@dataclass
class _Question:
    reply: frames.Frame | None = None
    answered: anyio.Event = field(default_factory=anyio.Event)


class Driver:
    """Takes many requests at once. Their replies come in any order, while `listen` runs."""

    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._requests = process.stdin
        self._replies = BufferedByteReceiveStream(process.stdout)
        self._sending = anyio.Lock()
        self._numbers = itertools.count()
        self._questions: dict[int, _Question] = {}

    async def ask(self, request: frames.Head) -> frames.Frame:
        number = next(self._numbers)
        question = _Question()
        self._questions[number] = question
        try:
            async with self._sending:
                await self._requests.send(frames.pack(request | {"id": number}))
            await question.answered.wait()
        finally:
            del self._questions[number]
        assert question.reply
        return question.reply

    async def listen(self) -> None:
        while True:
            head, body = await frames.receive(self._replies.receive_exactly)
            question = self._questions.get(head["id"])
            if question:
                question.reply = (head, body)
                question.answered.set()
