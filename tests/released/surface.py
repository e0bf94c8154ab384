"""Everything that a program can rely on, as a set of facts, read off the installation that runs this file.

To pin a release: `PYTHON_OF_THE_RELEASE tests/released/surface.py > tests/released/COMMIT.txt`.
Facts are worded so that an addition, such as a new field or a later column, leaves every old one true.
"""

import csv
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
import typing
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import anyio
from mcp import Client, StdioServerParameters

import mcp_local_semantics

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parent.parent)

from released.material import write_material

COMMAND = str(Path(sys.executable).with_name("local-semantics"))
PREFIX = "MCP_SEMANTICS_"

TEXTS = ["pay 3 euros now", "pay 4 euros now", "zebra", "zebra", "a long walk"]
TABLE = {"paths": ["t.csv"], "field": "body"}
TICKETS = {"paths": ["tickets.csv"], "field": "body", "columns": ["id"], "where": "amount > 20"}
TEMPLATES = {"paths": ["app.log"], "split": "templates"}
AGAINST = {"against": ["questions.csv"], "against_field": "question"}
LABELS = {"labels": ["invoice euros", "parcel", "app"]}
CALLS = {
    "search inline": ("semantic_search", {"query": "zebra", "documents": TEXTS, "diversity": 0.5}),
    "search table": ("semantic_search", {"query": "zebra", **TABLE}),
    "search file": ("semantic_search", {"query": "zebra", "paths": ["long.txt"], "split": "files"}),
    "search page": ("semantic_search", {"query": "zebra", "documents": TEXTS * 40, "k": 200, "max_chars": 1000}),
    "search folder": ("semantic_search", {"query": "parcel", "paths": ["project"], "k": 20}),
    "search sheet": ("semantic_search", {"query": "parcel", "paths": ["tickets.xlsx#Open"], "field": "body"}),
    "search columns": ("semantic_search", {"query": "parcel", **TICKETS}),
    "search brief": ("semantic_search", {"query": "parcel", "brief": True, **TICKETS}),
    "search templates": ("semantic_search", {"query": "payment", **TEMPLATES}),
    "compare": ("compare_texts", {"duplicates_above": 0.7, **TABLE}),
    "compare inline": ("compare_texts", {"texts": TEXTS}),
    "compare brief": ("compare_texts", {"brief": True, **TICKETS}),
    "compare brief duplicates": ("compare_texts", {"brief": True, "duplicates_above": 0.8, **TICKETS}),
    "compare against": ("compare_texts", {"min_score": 0.5, "max_chars": 80_000, **TICKETS, **AGAINST}),
    "compare brief against": ("compare_texts", {"min_score": 0.5, "brief": True, **TICKETS, **AGAINST}),
    "cluster": ("cluster_texts", {"groups": 2, **TABLE}),
    "cluster inline": ("cluster_texts", {"groups": 2, "texts": TEXTS}),
    "cluster by": ("cluster_texts", {"groups": 3, "by": "topic", **TICKETS}),
    "cluster brief": ("cluster_texts", {"groups": 3, "by": "topic", "brief": True, **TICKETS}),
    "cluster templates": ("cluster_texts", {"groups": 2, "brief": True, **TEMPLATES}),
    "classify": ("classify_texts", {"labels": ["zebra", "pay"], "examples": {"pay": ["euros"]}, **TABLE}),
    "classify one": ("classify_texts", {"labels": ["zebra"], "texts": TEXTS}),
    "classify taught": ("classify_texts", {"examples_path": "t.csv", "label_field": "label", **TABLE}),
    "classify by": ("classify_texts", {"by": "topic", "min_score": 0.3, "max_chars": 80_000, **LABELS, **TICKETS}),
    "classify brief": ("classify_texts", {"by": "topic", "brief": True, **LABELS, **TICKETS}),
    "classify templates": ("classify_texts", {"labels": ["payment", "disk"], "brief": True, **TEMPLATES}),
}
JOBS = (
    "search zebra t.csv --field body",
    "compare t.csv --field body",
    "compare t.csv --field body --duplicates-above 0.7",
    "cluster t.csv --field body",
    "cluster long.txt --groups 1",
    "classify t.csv --field body --label a --label b --no-adapt",
    "classify long.txt --label a --label b",
)
ENDINGS = ("--version", "status", "download", "clear", "stop --all", "nonsense", "search q absent.txt")
BAD_SETTINGS = {
    **dict.fromkeys(("ENCODER", "PRECISION", "WORKERS", "CACHE_MB", "DISK_MB", "IDLE_SECONDS", "SHARE"), "bad"),
    **dict.fromkeys(("REMOTE_URL", "REMOTE_KEY", "REMOTE_WINDOW", "TOKEN"), "not good"),
    "ROOTS": "absent",
    "MODEL": "./absent",
    "CACHE_DIR": __file__,
}
# The keys of these are data, not names.
MAPS = ("counts", "batch_sizes", "columns", "counts_by", "counts_by.*")
TOKEN = "a-token"
ALLOWED_HOST = "search.example.org"


def types_in(value, name):
    yield f"{name}: {type(value).__name__}"
    if isinstance(value, list):
        for element in value:
            yield from types_in(element, f"{name}[]")
    if isinstance(value, dict):
        for key, inner in value.items():
            # An answer may lose its note.
            if key != "note":
                shown = "*" if name.endswith(MAPS) else key
                yield from types_in(inner, f"{name}.{shown}")


def column_facts(table, name):
    header = next(csv.reader(table.splitlines()))
    for position, column in enumerate(header):
        yield f"{name} writes {position}: {column}"


def accepted_types(schema):
    for alternative in schema.get("anyOf", ()):
        yield from accepted_types(alternative)
    named = schema.get("type", [])
    for name in [named] if isinstance(named, str) else named:
        inner = {"array": schema.get("items"), "object": schema.get("additionalProperties")}.get(name)
        if isinstance(inner, dict):
            yield from (f"{name} of {element}" for element in accepted_types(inner))
        else:
            yield name


def argument_facts(argument, schema):
    for name in accepted_types(schema):
        yield f"{argument} takes {name}"
    for option in schema.get("enum", ()):
        yield f"{argument} may be {option}"
    bounds = {key: schema[key] for key in ("default", "minimum", "maximum") if key in schema}
    yield f"{argument} has {json.dumps(bounds)}"


def tool_facts(tool):
    yield f"{tool.name} is read-only: {tool.annotations.read_only_hint}"
    for name, schema in tool.input_schema["properties"].items():
        argument = f"{tool.name}({name})"
        yield from argument_facts(argument, schema)
        if name not in tool.input_schema.get("required", ()):
            yield f"{argument} may be left out"


async def mcp_facts(variables):
    facts = set()
    async with Client(StdioServerParameters(command=COMMAND, args=["serve"], env=variables)) as client:
        for tool in (await client.list_tools()).tools:
            facts.update(tool_facts(tool))
        for name, (tool, arguments) in CALLS.items():
            answer = (await client.call_tool(tool, arguments)).structured_content
            facts.update(types_in(answer, name))
            if answer and "table" in answer:
                facts.update(column_facts(Path(answer["table"]).read_text("utf-8-sig"), name))
        resource = await client.read_resource("semantics://status")
    status = json.loads(resource.contents[0].text)
    # Only Linux pins workers.
    return facts | {fact for fact in types_in(status, "status") if "cores[]" not in fact}


def command_facts(variables, folder):
    def run(line, **changed):
        words = [COMMAND, *line.split()]
        return subprocess.run(words, env=variables | changed, cwd=folder, capture_output=True, text=True)

    for command in re.findall(r"^    (\w+)\s", run("--help").stdout, re.MULTILINE):
        for flag in re.findall(r"(?<=[ \[])--?[a-z-]+", run(f"{command} -h").stdout):
            yield f"command {command} takes {flag}"
    for job in JOBS:
        yield from column_facts(run(f"{job} --format csv").stdout, job)
    for line in ENDINGS:
        yield f"{line} exits {run(line).returncode}"
    yield from types_in(json.loads(run("status --format json").stdout), "idle status")
    refused = run("status", MCP_SEMANTICS_ENCODER="bad")
    yield f"a bad ENCODER exits {refused.returncode}, and is named: {'ENCODER' in refused.stderr}"


@contextmanager
def http_address(variables):
    words = [COMMAND, "serve", "--http", "--host", "127.0.0.1", "--port", "0"]
    guarded = variables | {f"{PREFIX}TOKEN": TOKEN, f"{PREFIX}ALLOWED_HOSTS": ALLOWED_HOST}
    with subprocess.Popen(words, env=guarded, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield urlsplit(server.stderr.readline().split()[-1]).netloc
        finally:
            server.terminate()


def http_facts(address):
    def ask(route, body=None, **changed):
        headers = {
            "Authorization": f"Bearer {TOKEN}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        connection = HTTPConnection(address, timeout=90)
        connection.request(*route.split(), body and json.dumps(body), headers | changed)
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        return response.status, text

    requests = {
        "health": ("GET /health", None),
        "models": ("GET /v1/models", None),
        "floats": ("POST /v1/embeddings", {"input": ["zebra"], "model": "any"}),
        "base64": ("POST /v1/embeddings", {"input": "zebra", "encoding_format": "base64"}),
        "token ids": ("POST /v1/embeddings", {"input": [1, 2]}),
        "unknown": ("GET /unknown", None),
    }
    for name, (route, body) in requests.items():
        status, text = ask(route, body)
        yield f"{route} ({name}) gives {status}"
        yield from types_in(json.loads(text), f"{route} ({name})")

    yield f"GET /health without a token gives {ask('GET /health', Authorization='')[0]}"
    yield f"GET /v1/models without a token gives {ask('GET /v1/models', Authorization='')[0]}"
    yield f"an allowed host gives {ask('GET /v1/models', Host=ALLOWED_HOST)[0]}"

    tool, arguments = CALLS["cluster brief"]
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    status, text = ask("POST /mcp", call)
    yield f"POST /mcp gives {status}"
    table = re.search(r"/results/\w+\.csv", text)[0]
    yield from column_facts(ask(f"GET {table}")[1], "GET /results/NAME")

    for name, kind in re.findall(r"^# TYPE (semantics_\S+) (\S+)", ask("GET /metrics")[1], re.MULTILINE):
        yield f"GET /metrics has the {kind} {name}"


def signature_facts(name, method):
    for position, parameter in enumerate(inspect.signature(method).parameters.values()):
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name} takes at {position}: {parameter.name}"
    yield f"{name} is async: {inspect.iscoroutinefunction(method)}"


def python_facts(settings):
    package = mcp_local_semantics
    for name in package.__all__:
        public = getattr(package, name)
        yield f"python exports {name}"
        if typing.is_typeddict(public):
            yield from (f"{name} declares {key}" for key in public.__annotations__)
    for name in ("search", "compare", "cluster", "classify", "embed", "status"):
        yield from signature_facts(f"Semantics.{name}", getattr(package.Semantics, name))
        yield from signature_facts(f"AsyncSemantics.{name}", getattr(package.AsyncSemantics, name))
    with package.Semantics(**settings) as semantics:
        yield from types_in(semantics.search("zebra", TEXTS, k=1), "python search")
        yield from types_in(semantics.compare(TEXTS), "python compare")
        yield from types_in(semantics.cluster(TEXTS, groups=2), "python cluster")
        yield from types_in(semantics.classify(TEXTS, ["zebra", "pay"]), "python classify")
        vectors = semantics.embed(TEXTS)
        yield f"python embed gives {vectors.dtype} in the shape {vectors.shape}"
        semantics.close()


def setting_facts(variables):
    for name, value in BAD_SETTINGS.items():
        with mock.patch.dict(os.environ, variables | {PREFIX + name: value}):
            try:
                mcp_local_semantics.Semantics()
            except mcp_local_semantics.SemanticsError as error:
                yield f"a bad {name} is refused, and is named: {PREFIX + name in str(error)}"


def surface(folder):
    write_material(folder)
    rows = "".join(f"{number},{text},{text[0]}\n" for number, text in enumerate(TEXTS))
    (folder / "t.csv").write_text("id,body,label\n" + rows)
    (folder / "long.txt").write_text("Nothing much is said here.\n" * 200 + "\nThe zebra is here.\n")
    settings = {"encoder": "hash", "share": "0", "workers": "1", "cache_dir": folder / "cache", "roots": folder}
    variables = os.environ | {PREFIX + name.upper(): str(value) for name, value in settings.items()}

    # Under pytest, this thread already has a loop.
    with ThreadPoolExecutor(1) as thread:
        facts = thread.submit(anyio.run, mcp_facts, variables).result()
    with http_address(variables) as address:
        facts.update(http_facts(address))
    facts.update(python_facts(settings))
    facts.update(setting_facts(variables))
    facts.update(command_facts(variables, folder))
    return facts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("\n".join(sorted(surface(Path(scratch)))))
