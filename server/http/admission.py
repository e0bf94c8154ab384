"""How much is taken on: bounded bodies and calls, a share for each client, and an end to work when its client goes."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .. import limits
from ..mcp.escapes import without_lone_surrogates
from ..tasks import companions
from .responses import refusal

SMALL_BYTES = 8 << 10
"""Calls up to this size have places of their own, so that bulk work cannot shut out a query."""
MOST = {"small calls": 512, "large calls": 192, "bytes of requests": 8 * limits.HTTP_BODY_BYTES}
"""For all clients together. One client may have half."""
RUNNING_LARGE_CALLS = 8
"""For one client. Calls take turns at the encoder, so more would only take other clients' turns."""
TURN_SECONDS = 12.0
BODY_SECONDS = 60.0


class _RefusedError(Exception):
    """Has the arguments of `refusal`."""


class Admission:
    """A client is an address."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.held = Counter[str]()
        self._held_by = Counter[tuple[str, str]]()
        self._turns = WeakValueDictionary[str, anyio.Semaphore]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        client = str((scope.get("client") or [""])[0])
        try:
            with ExitStack() as held:
                body = await self._read(Request(scope, receive), client, held)
                held.enter_context(self._holding(client, "small calls" if len(body) <= SMALL_BYTES else "large calls"))
                await self._run(scope, client, body, receive, send)
        except _RefusedError as refused:
            await refusal(*refused.args)(scope, receive, send)
        except ClientDisconnect:
            pass

    async def _read(self, request: Request, client: str, held: ExitStack) -> bytes:
        body, stated = bytearray(), int(request.headers.get("content-length", 0))
        with anyio.move_on_after(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if max(stated, len(body)) > limits.HTTP_BODY_BYTES:
                    message = f"The body is over the limit of {limits.HTTP_BODY_BYTES >> 20} MB. Send less at a time."
                    raise _RefusedError(413, "request_too_large", message)
                if chunk and len(body) > SMALL_BYTES:
                    held.enter_context(self._holding(client, "bytes of requests", len(chunk)))
            return without_lone_surrogates(body.decode("latin-1")).encode("latin-1")
        raise _RefusedError(408, "timeout", f"The body did not arrive in {BODY_SECONDS:.0f} s. Send it again.")

    async def _run(self, scope: Scope, client: str, body: bytes, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]
        is_answered = False

        async def replay() -> Message:
            if not unread:
                await anyio.sleep_forever()
            return unread.pop()

        async def answer(message: Message) -> None:
            nonlocal is_answered
            is_answered = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        async def cancel_on_disconnect() -> None:
            await receive()
            # The end of an answer looks the same.
            if not is_answered:
                group.cancel_scope.cancel()

        async with companions() as group:
            group.start_soon(cancel_on_disconnect)
            async with self._turn(client, is_large=len(body) > SMALL_BYTES):
                await self._app(scope, replay, answer)

    @asynccontextmanager
    async def _turn(self, client: str, *, is_large: bool) -> AsyncIterator[None]:
        if not is_large:
            yield
            return
        turns = self._turns.setdefault(client, anyio.Semaphore(RUNNING_LARGE_CALLS))
        with anyio.move_on_after(TURN_SECONDS) as waiting:
            await turns.acquire()
        if waiting.cancelled_caught:
            raise _overloaded("large calls")
        try:
            yield
        finally:
            turns.release()

    @contextmanager
    def _holding(self, client: str, kind: str, amount: int = 1) -> Iterator[None]:
        if self.held[kind] + amount > MOST[kind] or 2 * (self._held_by[client, kind] + amount) > MOST[kind]:
            raise _overloaded(kind)
        self.held[kind] += amount
        self._held_by[client, kind] += amount
        try:
            yield
        finally:
            self.held[kind] -= amount
            self._held_by[client, kind] -= amount
            if not self._held_by[client, kind]:
                del self._held_by[client, kind]


def _overloaded(kind: str) -> _RefusedError:
    return _RefusedError(429, "overloaded", f"The server has too many {kind} under way. Send fewer at once, and retry.")
