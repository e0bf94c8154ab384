"""Put a broad set of calls to this checkout and to a release, and print where the answers differ.

    python tests/released/answers.py PYTHON_OF_THE_RELEASE [--model] [--commands] [--only WORD] [--additions]

The variable RELEASED_PYTHON can take the argument's place. Notes and error messages are listed apart, since their
words may improve. The exit code is 1 if anything else differs.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parent.parent)

from released.calls import CALLS, COMMANDS
from released.material import write_material

FILE_FIELDS = ("table", "full_result")
WORDING_FIELDS = ("note", "error", "stderr")
ABSENT = "(absent)"
SHOWN_DIFFERENCES = 6
SHOWN_CHARACTERS = 300


def with_files_read(answer):
    """A result file's name differs from one cache folder to the next, so its lines stand in its place."""
    for field in FILE_FIELDS:
        if field in answer:
            answer[field] = Path(answer[field]).read_text("utf-8").splitlines()
    return answer


async def tool_answers(command, variables, only):
    answers = {}
    async with Client(StdioServerParameters(command=command, args=["serve"], env=variables)) as client:
        for tool, arguments in CALLS:
            name = f"{tool} {json.dumps(arguments, ensure_ascii=False)}"
            if only not in name:
                continue
            result = await client.call_tool(tool, arguments)
            if result.is_error:
                answers[name] = {"is_error": True, "error": result.content[0].text}
            else:
                answers[name] = {"is_error": False} | with_files_read(result.structured_content)
    return answers


def command_answers(command, variables, root, only):
    answers = {}
    for line in COMMANDS:
        name = f"local-semantics {line}"
        if only in name:
            words = [command, *line.split()]
            outcome = subprocess.run(words, env=variables, cwd=root, capture_output=True, encoding="utf-8")
            answers[name] = {"code": outcome.returncode, "stdout": outcome.stdout.split("\n"), "stderr": outcome.stderr}
    return answers


def answers_of(python, root, cache, options):
    command = str(Path(python).with_name("local-semantics"))
    settings = {
        "ENCODER": "auto" if options.model else "hash",
        "SHARE": "0",
        "WORKERS": "1",
        "CACHE_DIR": str(cache),
        "ROOTS": str(root),
    }
    variables = os.environ | {f"MCP_SEMANTICS_{name}": value for name, value in settings.items()}
    answers = anyio.run(tool_answers, command, variables, options.only)
    if options.commands:
        answers |= command_answers(command, variables, root, options.only)
    return answers


def differences(old, new, place=""):
    """Each innermost place where two JSON values differ, with what both have there."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key, ABSENT), new.get(key, ABSENT), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place} (length)", len(old), len(new)
        for position, pair in enumerate(zip(old, new, strict=False)):
            yield from differences(*pair, f"{place}[{position}]")
    elif old != new or type(old) is not type(new):
        yield place, old, new


def shortened(value):
    return re.sub(r"\s+", " ", str(value))[:SHOWN_CHARACTERS]


def print_section(title, differences_by_call):
    print(f"== {title}: {len(differences_by_call)} calls")
    for name, changes in differences_by_call.items():
        print(shortened(name))
        for place, old, new in changes[:SHOWN_DIFFERENCES]:
            print(f"  {place}\n    - {shortened(old)}\n    + {shortened(new)}")
        if len(changes) > SHOWN_DIFFERENCES:
            print(f"  and {len(changes) - SHOWN_DIFFERENCES} more")


def report(released, current, *, allows_additions):
    """Returns whether anything but wording differs."""
    wording = {}
    substance = {}
    for name in released:
        for place, old, new in differences(released[name], current[name]):
            if place.removeprefix(".") in WORDING_FIELDS:
                wording.setdefault(name, []).append((place, old, new))
            elif not (allows_additions and old == ABSENT):
                substance.setdefault(name, []).append((place, old, new))
    print_section("Notes and messages differ", wording)
    print_section("Answers differ", substance)
    print(f"{len(released)} calls were compared.")
    return bool(substance)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("released", nargs="?", default=os.environ.get("RELEASED_PYTHON"), help="the release's Python")
    parser.add_argument("--model", action="store_true", help="use the real model, and not the hash encoder")
    parser.add_argument("--commands", action="store_true", help="compare the command line's output too")
    parser.add_argument("--only", default="", metavar="WORD", help="only the calls that hold this word")
    parser.add_argument("--additions", action="store_true", help="let new fields pass")
    options = parser.parse_args()
    if not options.released:
        parser.error("name the Python of a release, or set RELEASED_PYTHON")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        root.mkdir()
        write_material(root)
        # The folders' names are equally long, because their bytes count towards the size of an answer.
        released = answers_of(options.released, root, Path(scratch, "old"), options)
        current = answers_of(sys.executable, root, Path(scratch, "new"), options)
    return report(released, current, allows_additions=options.additions)


if __name__ == "__main__":
    sys.exit(main())
