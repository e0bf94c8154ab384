"""Real servers, commands and processes for the tests."""

import csv
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import anyio
import psutil
from mcp import Client, StdioServerParameters

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server.mcp import build_server

PROJECT = Path(__file__).parent.parent
SERVER = [sys.executable, "-m", "mcp_local_semantics.server"]
COMMAND = str(Path(sys.executable).with_name("local-semantics"))
PATIENCE = 90


def environment(folder, **settings):
    """The hash encoder, with the cache and the root in `folder`. Upper-case names are passed as they are."""
    (folder / "root").mkdir(exist_ok=True)
    own = {"encoder": "hash", "workers": 2, "share": 0, "cache_dir": folder / "cache", "roots": folder / "root"}
    outer = {key: value for key, value in os.environ.items() if not key.startswith(("MCP_SEMANTICS", "CLAUDE_"))}
    named = {key if key.isupper() else f"MCP_SEMANTICS_{key.upper()}": value for key, value in (own | settings).items()}
    return outer | {key: str(value) for key, value in named.items()}


def keywords(folder, **settings):
    """The same settings, for Python."""
    given = environment(folder, **settings).items()
    return {key.removeprefix("MCP_SEMANTICS_").lower(): value for key, value in given if key.startswith("MCP_SEM")}


def sabotaged(folder):
    """Settings under which every process obeys tests/sabotage/sitecustomize.py."""
    return {"PYTHONPATH": PROJECT / "tests" / "sabotage", "SABOTAGE": folder}


class Caller:
    def __init__(self, client, folder):
        self.client, self.folder, self.root = client, folder, folder / "root"

    async def result(self, tool, **arguments):
        with anyio.fail_after(PATIENCE):
            return await self.client.call_tool(tool, arguments)

    async def call(self, tool, **arguments):
        result = await self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(result.content[0].text.encode()) <= arguments.get("max_chars", 8000)
        return result.structured_content

    async def error(self, tool, **arguments):
        result = await self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    async def search(self, query, documents=None, **arguments):
        return await self.call("semantic_search", query=query, documents=documents, **arguments)

    async def status(self):
        with anyio.fail_after(PATIENCE):
            resource = await self.client.read_resource("semantics://status", cache_mode="bypass")
        return json.loads(resource.contents[0].text)

    async def workers(self):
        return [worker["pid"] for worker in (await self.status())["workers"]]

    async def until(self, condition):
        """Wait for a status that meets the condition."""

        async def is_met():
            return condition(await self.status())

        await eventually(is_met)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name


@asynccontextmanager
async def in_memory(folder, **settings):
    async with Client(build_server(AsyncSemantics(**keywords(folder, **settings)))) as client:
        yield Caller(client, folder)


@asynccontextmanager
async def over_stdio(folder, options=None, cwd=None, **settings):
    env = environment(folder, **settings)
    parameters = StdioServerParameters(command=SERVER[0], args=SERVER[1:], env=env, cwd=cwd or folder)
    async with Client(parameters, **options or {}) as client:
        yield Caller(client, folder)


class RawServer:
    """A server spoken to line by line, for what a well-behaved client never does."""

    def __init__(self, folder, capabilities=None, **settings):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            SERVER, stdin=pipe, stdout=pipe, env=environment(folder, **settings), cwd=folder
        )
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": capabilities or {},
            "clientInfo": {"name": "test", "version": "1"},
        }
        self.request("initialize", hello)
        self.send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}')

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()

    def send(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, params, number=1):
        self.send(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode())

    def reply(self, number, result):
        self.send(json.dumps({"jsonrpc": "2.0", "id": number, "result": result}).encode())

    def request(self, method, params):
        self.ask(method, params)
        return self.receive()["result"]

    def call(self, tool, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})

    def status(self):
        return json.loads(self.request("resources/read", {"uri": "semantics://status"})["contents"][0]["text"])


@contextmanager
def http_server(folder, *options, **settings):
    """A real `serve --http` on a free port. It has `url` and `folder`."""
    line = [COMMAND, "serve", "--http", "--port", "0", *options]
    with subprocess.Popen(
        line, stderr=subprocess.PIPE, env=environment(folder, **settings), text=True, cwd=folder
    ) as own:
        try:
            own.url, own.folder = own.stderr.readline().split()[-1].removesuffix("/mcp"), folder
            yield own
        finally:
            own.kill()


def command(folder, *arguments, stdin=None, **settings):
    env = environment(folder, **settings)
    options = {"capture_output": True, "encoding": "utf-8", "timeout": PATIENCE}
    return subprocess.run([COMMAND, *arguments], input=stdin, env=env, cwd=folder / "root", check=False, **options)


def processes_of(folder):
    """Every live process that was started with this folder's settings."""
    found = []
    for process in psutil.process_iter(["environ", "status", "cmdline"]):
        cache = (process.info["environ"] or {}).get("MCP_SEMANTICS_CACHE_DIR", "")
        is_another = process.pid != os.getpid() and process.info["status"] != psutil.STATUS_ZOMBIE
        if cache.startswith(str(folder) + os.sep) and is_another:
            found.append(process)
    return found


async def eventually(condition, seconds=PATIENCE):
    """For what happens in another process."""
    with anyio.fail_after(seconds):
        while True:
            outcome = condition()
            if outcome := await outcome if hasattr(outcome, "__await__") else outcome:
                return outcome
            await anyio.sleep(0.05)


def write(folder, *names, text="word"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def table_of(answer):
    with open(answer["table"], encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def full_result(answer):
    with open(answer["full_result"], encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def numbered(count, tag="text"):
    return [f"{tag} number{n} word{n % 7} item{n % 13}" for n in range(count)]
