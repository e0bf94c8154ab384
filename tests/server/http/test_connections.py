"""Connections that keep the HTTP server waiting: the rules, the real protocol, and a real server under a flood."""

import socket
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress

import anyio
import httpx2
import psutil
import pytest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from mcp_local_semantics.server.http import connections as rules
from mcp_local_semantics.server.http.connections import WAIT_SECONDS, Connections, Wait
from mcp_local_semantics.server.http.serve import BoundedServer
from rig import COMMAND, PATIENCE, environment, eventually

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
HALF_A_HEADER = b"POST /v1/embeddings HTTP/1.1\r\nHost: local"
HALF_A_BODY = b"POST /v1/embeddings HTTP/1.1\r\nHost: localhost\r\nContent-Length: 90\r\n\r\n{"


class FakeConnection:
    def __init__(self, address, unread):
        self.address = address
        self.unread = unread
        self.is_open = True

    def unread_bytes(self):
        return self.unread

    def drop(self):
        self.is_open = False


def opened(connections, wait, *, now=0, address="a", unread=0):
    connection = FakeConnection(address, unread)
    connections.add(connection, now)
    connections.note(connection, wait, now)
    return connection


@pytest.mark.parametrize("wait", Wait)
def test_each_wait_ends_however_often_a_byte_comes_and_work_does_not(wait):
    connections = Connections(10)
    waiting = opened(connections, wait)
    working = opened(connections, None)
    limit = WAIT_SECONDS[wait]
    connections.note(waiting, wait, limit - 1)
    connections.drop_overdue(limit - 1)
    assert waiting.is_open
    connections.drop_overdue(limit + 1)
    assert not waiting.is_open
    assert working.is_open
    assert len(connections) == 1


def test_a_flood_displaces_only_its_own_kind_and_its_own_address():
    connections = Connections(8)
    others = [
        opened(connections, None),
        opened(connections, Wait.NEXT_REQUEST),
        opened(connections, Wait.BODY),
        opened(connections, Wait.FIRST_REQUEST, address="b"),
    ]
    flood = [opened(connections, Wait.FIRST_REQUEST) for _ in range(50)]
    assert all(connection.is_open for connection in others)
    assert [connection for connection in flood if connection.is_open] == flood[-4:]
    assert connections.dropped == 46


def test_a_slow_reader_stays_and_a_trickle_does_not_count():
    connections = Connections(10)
    steady = opened(connections, Wait.READING, unread=50 << 20)
    trickling = opened(connections, Wait.READING, unread=50 << 20)
    for now in range(0, 100, 10):
        steady.unread -= 100_000
        trickling.unread -= 100
        connections.drop_overdue(now)
    assert steady.is_open
    assert not trickling.is_open


@pytest.mark.parametrize(("fitting", "size"), [(rules.MOST_UNREAD_ANSWERS, 1), (4, rules.MOST_UNREAD_BYTES // 4)])
def test_unread_answers_are_bounded_in_number_and_in_bytes(fitting, size):
    connections = Connections(1000)
    readers = [opened(connections, Wait.READING, unread=size) for _ in range(fitting + 3)]
    connections.drop_overdue(rules.CROWDED_SECONDS / 2)
    assert connections.dropped == 0
    connections.drop_overdue(rules.CROWDED_SECONDS + 1)
    assert [reader for reader in readers if reader.is_open] == readers[3:]


class Recorder(Connections):
    wait = "nothing yet"

    def note(self, connection, wait, now):
        self.wait = wait
        super().note(connection, wait, now)


@asynccontextmanager
async def serving(app, connections):
    """The real server in this process. Yields its port."""
    server = BoundedServer(app, connections)
    listener = socket.create_server(("127.0.0.1", 0))
    async with anyio.create_task_group() as group:
        group.start_soon(server._serve, [listener])
        yield listener.getsockname()[1]
        server.should_exit = True


async def test_the_protocol_reports_what_it_waits_for(monkeypatch):
    size = 32 << 20
    may_answer = anyio.Event()
    connections = Recorder(10)

    async def app(scope, receive, send):
        with suppress(ClientDisconnect):
            await Request(scope, receive).body()
        await may_answer.wait()
        await Response(bytes(size))(scope, receive, send)

    async def waits_for(wait):
        await eventually(lambda: connections.wait == wait)

    async with serving(app, connections) as port, await anyio.connect_tcp("127.0.0.1", port) as client:
        await waits_for(Wait.FIRST_REQUEST)
        await client.send(HALF_A_BODY)
        await waits_for(Wait.BODY)
        await client.send(bytes(89))
        await waits_for(None)
        may_answer.set()
        await waits_for(Wait.READING)
        received = 0
        while received < size:
            received += len(await client.receive(1 << 20))
        await waits_for(Wait.NEXT_REQUEST)

        # A part of a header stops uvicorn's own timer.
        await client.send(HALF_A_HEADER)
        monkeypatch.setitem(WAIT_SECONDS, Wait.NEXT_REQUEST, 0)
        with anyio.fail_after(PATIENCE), pytest.raises((anyio.EndOfStream, anyio.BrokenResourceError)):
            while True:
                await client.receive()
        assert len(connections) == 0


@contextmanager
def server_with_1024_files(folder):
    line = ["sh", "-c", 'ulimit -n 1024 && exec "$0" serve --http --port 0', COMMAND]
    with subprocess.Popen(line, stderr=subprocess.PIPE, env=environment(folder, workers=1), text=True) as server:
        try:
            server.url = server.stderr.readline().split()[-1].removesuffix("/mcp")
            yield server
        finally:
            server.kill()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it changes the limits of another process")
def test_a_working_client_is_answered_beside_5000_idle_ones_and_after_descriptors_ran_out(folder):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 6000), limits[1]))
        server = stack.enter_context(server_with_1024_files(folder))
        steady = stack.enter_context(httpx2.Client(base_url=server.url, timeout=PATIENCE, trust_env=False))

        def is_answered(text):
            health = httpx2.get(server.url + "/health", timeout=PATIENCE, trust_env=False, verify=False)
            return health.is_success and steady.post("/v1/embeddings", json={"input": text}).is_success

        def open_idle(count, sent):
            for _ in range(count):
                idle = stack.enter_context(socket.create_connection(("127.0.0.1", steady.base_url.port)))
                with suppress(ConnectionError):
                    idle.sendall(sent)

        for number, sent in enumerate([b"", HALF_A_HEADER, HALF_A_BODY, HEALTH]):
            open_idle(1250, sent)
            assert is_answered(f"beside flood {number}")
            assert psutil.Process(server.pid).num_fds() < 900
        assert "semantics_connections_dropped_total 4" in steady.get("/metrics").text

        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (300, 1024))
        open_idle(350, b"")
        assert httpx2.get(server.url + "/health", timeout=PATIENCE, trust_env=False, verify=False).is_success
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (1024, 1024))
        assert is_answered("after running out")

        server.kill()
        assert server.stderr.read().splitlines() == [
            "The server is out of open files, and is closing idle connections. Raise `ulimit -n`."
        ]
