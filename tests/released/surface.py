"""Everything that a program can rely on, as a set of facts, read off a real installation.

To pin a release: `python tests/released/surface.py PATH/TO/local-semantics > tests/released/COMMIT.txt`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

TEXTS = ["pay 3 euros now", "pay 4 euros now", "zebra", "zebra", "a long walk"]
TABLE = {"paths": ["t.csv"], "field": "body"}
CALLS = {
    "search inline": ("semantic_search", {"query": "zebra", "documents": TEXTS, "diversity": 0.5}),
    "search table": ("semantic_search", {"query": "zebra", **TABLE}),
    "search file": ("semantic_search", {"query": "zebra", "paths": ["long.txt"], "split": "files"}),
    "search page": ("semantic_search", {"query": "zebra", "documents": TEXTS * 40, "k": 200, "max_chars": 1000}),
    "compare": ("compare_texts", {"duplicates_above": 0.7, **TABLE}),
    "cluster": ("cluster_texts", {"groups": 2, **TABLE}),
    "classify": ("classify_texts", {"labels": ["zebra", "pay"], "examples": {"pay": ["euros"]}, **TABLE}),
    "classify one": ("classify_texts", {"labels": ["zebra"], "texts": TEXTS}),
    "classify taught": ("classify_texts", {"examples_path": "t.csv", "label_field": "label", **TABLE}),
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
VARIABLES = {
    **dict.fromkeys(("ENCODER", "PRECISION", "WORKERS", "CACHE_MB", "DISK_MB", "IDLE_SECONDS", "SHARE"), "bad"),
    **{"ROOTS": "absent", "MODEL": "./absent", "CACHE_DIR": "t.csv"},
}
# The keys of these are data, not names.
MAPS = ("counts", "batch_sizes")


def types_in(value, name):
    yield f"{name}: {type(value).__name__}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from types_in(inner, f"{name}.{'*' if name.endswith(MAPS) else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from types_in(inner, f"{name}[]")


async def served(command, env):
    facts = set()
    async with Client(StdioServerParameters(command=command, args=["serve"], env=env)) as client:
        for tool in (await client.list_tools()).tools:
            facts.add(f"{tool.name} requires {tool.input_schema.get('required', [])}")
            for name, schema in tool.input_schema["properties"].items():
                facts |= {f"{tool.name}({name}) may be {option}" for option in schema.pop("enum", ())}
                schema.pop("description")
                facts.add(f"{tool.name}({name}) is {json.dumps(schema, sort_keys=True)}")
        for name, call in CALLS.items():
            facts.update(types_in((await client.call_tool(*call)).structured_content, name))
        status = json.loads((await client.read_resource("semantics://status")).contents[0].text)
    # Only Linux pins workers.
    return facts | {fact for fact in types_in(status, "status") if "cores[]" not in fact}


def surface(command, folder):
    rows = "".join(f"{n},{text},{text[0]}\n" for n, text in enumerate(TEXTS))
    (folder / "t.csv").write_text("id,body,label\n" + rows)
    (folder / "long.txt").write_text("Nothing much is said here.\n" * 200 + "\nThe zebra is here.\n")
    own = {"ENCODER": "hash", "SHARE": "0", "WORKERS": "1", "CACHE_DIR": str(folder / "cache"), "ROOTS": str(folder)}
    env = os.environ | {f"MCP_SEMANTICS_{name}": value for name, value in own.items()}

    def run(line, **more):
        return subprocess.run([command, *line.split()], env=env | more, cwd=folder, capture_output=True, text=True)

    def flags(name):
        return [
            f"command {name} takes {flag}" for flag in re.findall(r"(?<=[ \[])--?[a-z-]+", run(name + " -h").stdout)
        ]

    def columns(job):
        return [
            f"{job} writes {n}: {name}"
            for n, name in enumerate(run(job + " --format csv").stdout.split()[0].split(","))
        ]

    def variable(name):
        outcome = run("status", **{f"MCP_SEMANTICS_{name}": VARIABLES[name]})
        return [f"a bad {name} exits {outcome.returncode}, and is named: {name in outcome.stderr}"]

    with ThreadPoolExecutor(2) as threads:
        # Under pytest, this thread already has a loop.
        facts = threads.submit(anyio.run, served, command, env).result()
        for probe, cases in (
            (flags, re.findall(r"^    (\w+) ", run("--help").stdout, re.MULTILINE)),
            (columns, JOBS),
            (variable, VARIABLES),
            (lambda line: [f"{line} exits {run(line).returncode}"], ENDINGS),
        ):
            facts.update(*threads.map(probe, cases))
    return facts | set(types_in(json.loads(run("status --format json").stdout), "idle status"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("\n".join(sorted(surface(sys.argv[1], Path(scratch)))))
