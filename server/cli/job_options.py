"""The options of the four jobs. They come from each tool's arguments, and are turned back into those."""

import argparse
from typing import Any

from ...errors import InputError

JOBS = {
    "search": "semantic_search",
    "compare": "compare_texts",
    "cluster": "cluster_texts",
    "classify": "classify_texts",
}

_NOT_OPTIONS = ("query", "documents", "texts", "paths", "labels", "max_chars", "html")
_NOT_ARGUMENTS = ("command", "format", "module", "page_path")
_SPELLINGS = {"query": "QUERY", "paths": "PATH", "labels": "--label", "k": "-k"}
_MAY_BE_REPEATED = ("field", "against_field")
_IN_PLACE_OF_QUERY = ("queries", "like", "at")


def add_job_options(parser: argparse.ArgumentParser, command: str) -> None:
    path_help = "a file, folder or glob; - reads standard input"
    if command == "search":
        query_help = "what to look for, in plain words; leave it out with --queries, --like or --at"
        parser.add_argument("query", metavar="QUERY", nargs="?", help=query_help)
        parser.add_argument("paths", metavar="PATH", nargs="*", help=path_help)
    else:
        parser.add_argument("paths", metavar="PATH", nargs="+", help=path_help)
    if command == "classify":
        parser.add_argument("--label", dest="labels", action="append", help="a name or description; repeat for each")
    for name, schema in _schemas(command).items():
        if name not in _NOT_OPTIONS:
            _add_option(parser, name, schema)
    parser.set_defaults(page_path=None)
    if "html" in _schemas(command):
        page_help = "Also write a page to view and correct the result, such as page.html."
        parser.add_argument("--html", dest="page_path", metavar="FILE", help=page_help)
    parser.add_argument(
        "--format", choices=("text", "json", "jsonl", "csv", *["xlsx"] * ("xlsx" in _schemas(command))), default="text"
    )


def tool_arguments(options: argparse.Namespace) -> dict[str, Any]:
    """What a job's tool is sent."""
    sent = {name: value for name, value in vars(options).items() if name not in _NOT_ARGUMENTS}
    if options.page_path is not None:
        sent["html"] = True
    if options.command != "search":
        return sent
    if any(sent[name] for name in _IN_PLACE_OF_QUERY) and sent["query"] is not None:
        # The first path took the query's place.
        sent["paths"] = [sent["query"], *sent["paths"]]
        sent["query"] = None
    if not sent["paths"] and not sent["at"]:
        raise InputError("Give QUERY and at least one PATH, such as . for this folder.")
    return sent


def as_options(message: str, command: str) -> str:
    """A tool's message, with its arguments spelled as the command line spells them."""
    for name in _schemas(command):
        message = message.replace(f"`{name}`", _SPELLINGS.get(name) or _flag(name))
    return message.replace("match=hybrid", "--match hybrid")


def _add_option(parser: argparse.ArgumentParser, name: str, schema: dict[str, Any]) -> None:
    flags = ["-k", "--k"] if name == "k" else [_flag(name)]
    explanation = schema["description"].replace("%", "%%")
    if "default" in schema:
        explanation += f" Default: {schema['default']}."
    if schema["type"] == "boolean":
        parser.add_argument(*flags, action=argparse.BooleanOptionalAction, help=explanation)
    elif schema["type"] == "array" or name in _MAY_BE_REPEATED:
        parser.add_argument(*flags, action="append", help=f"{explanation} Repeat for each.")
    else:
        choices = "|".join(schema.get("enum", ()))
        parser.add_argument(*flags, metavar=choices or None, help=explanation)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _schemas(command: str) -> dict[str, Any]:
    """The schema of each of a tool's arguments. The tools are loaded only now."""
    from ..tools import TOOLS

    return TOOLS[JOBS[command]].arguments.input_schema()["properties"]
