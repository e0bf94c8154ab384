"""Admission: how much the server takes on. Bodies and calls are bounded, and each client gets a share."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from enum import StrEnum
from weakref import WeakValueDictionary

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .. import limits
from ..mcp.stdio import without_lone_surrogates
from ..tasks import companions
from .bodies import RefusalError


class Budget(StrEnum):
    """Something that requests hold while they are under way."""

    SMALL_CALLS = "small calls"
    LARGE_CALLS = "large calls"
    BODY_BYTES = "bytes of requests"


SMALL_BYTES = 8 << 10
"""The largest body of a small call. Those have their own budget, so that bulk work cannot shut out a query."""
MOST = {Budget.SMALL_CALLS: 512, Budget.LARGE_CALLS: 192, Budget.BODY_BYTES: 8 * limits.HTTP_BODY_BYTES}
"""The budgets of all clients together. One client may have half."""
RUNNING_LARGE_CALLS = 8
"""How many large calls of one client run at once. More would only take other clients' turns at the encoder."""
TURN_SECONDS = 12.0
BODY_SECONDS = 60.0


class Admission:
    """Middleware that reads a POST's body, and runs or refuses the call. A client is an address."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.held = Counter[Budget]()
        self._held_by_client = Counter[tuple[str, Budget]]()
        self._turns = WeakValueDictionary[str, anyio.Semaphore]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        try:
            await self._admit(Request(scope, receive), send)
        except RefusalError as error:
            await error.response(scope, receive, send)
        except ClientDisconnect:
            pass

    async def _admit(self, request: Request, send: Send) -> None:
        client = request.client.host if request.client else ""
        with ExitStack() as holdings:
            body = await self._read_body(request, client, holdings)
            is_large = len(body) > SMALL_BYTES
            budget = Budget.LARGE_CALLS if is_large else Budget.SMALL_CALLS
            holdings.enter_context(self._holding(client, budget))

            exchange = _Exchange(body, request.receive, send)
            async with companions() as group:
                group.start_soon(exchange.cancel_on_disconnect, group.cancel_scope)
                async with self._turn(client, is_large=is_large):
                    await self._app(request.scope, exchange.receive, exchange.send)

    async def _read_body(self, request: Request, client: str, holdings: ExitStack) -> bytes:
        stated_size = int(request.headers.get("content-length", 0))
        body = bytearray()
        with anyio.move_on_after(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if max(stated_size, len(body)) > limits.HTTP_BODY_BYTES:
                    message = f"The body is over the limit of {limits.HTTP_BODY_BYTES >> 20} MB. Send less at a time."
                    raise RefusalError(413, "request_too_large", message)
                if chunk and len(body) > SMALL_BYTES:
                    holdings.enter_context(self._holding(client, Budget.BODY_BYTES, len(chunk)))
            # Latin-1 gives every byte back as it came.
            text = without_lone_surrogates(body.decode("latin-1"))
            return text.encode("latin-1")
        raise RefusalError(408, "timeout", f"The body did not arrive in {BODY_SECONDS:.0f} s. Send it again.")

    @asynccontextmanager
    async def _turn(self, client: str, *, is_large: bool) -> AsyncIterator[None]:
        if not is_large:
            yield
            return
        turns = self._turns.setdefault(client, anyio.Semaphore(RUNNING_LARGE_CALLS))
        with anyio.move_on_after(TURN_SECONDS) as waiting:
            await turns.acquire()
        if waiting.cancelled_caught:
            raise _overloaded(Budget.LARGE_CALLS)
        try:
            yield
        finally:
            turns.release()

    @contextmanager
    def _holding(self, client: str, budget: Budget, amount: int = 1) -> Iterator[None]:
        share = (client, budget)
        if self.held[budget] + amount > MOST[budget]:
            raise _overloaded(budget)
        if self._held_by_client[share] + amount > MOST[budget] // 2:
            raise _overloaded(budget)
        self.held[budget] += amount
        self._held_by_client[share] += amount
        try:
            yield
        finally:
            self.held[budget] -= amount
            self._held_by_client[share] -= amount
            if not self._held_by_client[share]:
                del self._held_by_client[share]


class _Exchange:
    """The messages of a request whose body has been read already. It notices when the client goes."""

    def __init__(self, body: bytes, receive: Receive, send: Send) -> None:
        self._unread: list[Message] = [{"type": "http.request", "body": body}]
        self._receive = receive
        self._send = send
        self._is_answered = False

    async def receive(self) -> Message:
        if not self._unread:
            await anyio.sleep_forever()
        return self._unread.pop()

    async def send(self, message: Message) -> None:
        self._is_answered = message["type"] == "http.response.body" and not message.get("more_body")
        await self._send(message)

    async def cancel_on_disconnect(self, work: anyio.CancelScope) -> None:
        await self._receive()
        # The end of an answer is also reported as a disconnect.
        if not self._is_answered:
            work.cancel()


def _overloaded(budget: Budget) -> RefusalError:
    message = f"The server has too many {budget} under way. Send fewer at once, and retry."
    return RefusalError(429, "overloaded", message)
