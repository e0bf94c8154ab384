"""Admission's budgets and time limits, around an app in this process that answers only when it is told to."""

from contextlib import asynccontextmanager

import anyio
import httpx2
import pytest
from starlette.responses import Response

from mcp_local_semantics.server.http import admission
from mcp_local_semantics.server.http.admission import Admission, Budget
from rig import eventually

LARGE = bytes(admission.SMALL_BYTES + 1)


class HeldApp:
    def __init__(self):
        self.running = 0
        self.may_answer = anyio.Event()
        self.admission = Admission(self)

    async def __call__(self, scope, receive, send):
        self.running += 1
        await self.may_answer.wait()
        await Response()(scope, receive, send)

    async def post(self, client, content):
        transport = httpx2.ASGITransport(self.admission, client=(client, 1))
        async with httpx2.AsyncClient(transport=transport) as web:
            with anyio.fail_after(30):
                return await web.post("http://localhost/", content=content)

    @asynccontextmanager
    async def busy_with(self, clients, content):
        async with anyio.create_task_group() as group:
            for client in clients:
                group.start_soon(self.post, client, content)
            await eventually(lambda: self.running == len(clients))
            yield
            self.may_answer.set()
        assert not any(self.admission.held.values())


@pytest.mark.parametrize(
    ("budget", "most", "content"),
    [(Budget.SMALL_CALLS, 2, b"{}"), (Budget.LARGE_CALLS, 2, LARGE), (Budget.BODY_BYTES, 2 * len(LARGE), LARGE)],
    ids=["small", "large", "bytes"],
)
@pytest.mark.parametrize("earlier_clients", ["a", "bc"])
async def test_a_client_gets_half_of_a_budget_and_all_get_the_whole(
    monkeypatch, budget, most, content, earlier_clients
):
    monkeypatch.setitem(admission.MOST, budget, most)
    app = HeldApp()
    async with app.busy_with(earlier_clients, content):
        response = await app.post("a", content)
    assert response.status_code == 429
    assert budget in response.json()["error"]["message"]
    assert (await app.post("a", content)).status_code == 200


async def test_a_large_call_waits_for_its_turn_only_so_long(monkeypatch):
    app = HeldApp()
    async with app.busy_with("a" * admission.RUNNING_LARGE_CALLS, LARGE):
        monkeypatch.setattr(admission, "TURN_SECONDS", 0.01)
        assert (await app.post("a", LARGE)).status_code == 429


async def test_a_body_that_never_ends_is_given_up(monkeypatch):
    async def stalled():
        yield b"{"
        await anyio.sleep_forever()

    monkeypatch.setattr(admission, "BODY_SECONDS", 0.01)
    assert (await HeldApp().post("a", stalled())).status_code == 408
