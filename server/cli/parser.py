"""The command line's grammar. A job's options come from its tool's own arguments."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from ...errors import InputError
from ...workers import VERSION

JOBS = {
    "search": "semantic_search",
    "compare": "compare_texts",
    "cluster": "cluster_texts",
    "classify": "classify_texts",
}
HOST_NAMES = ("claude-code", "claude-desktop", "codex", "cursor", "gemini", "vscode")
_MODULES = {
    **dict.fromkeys(JOBS, "jobs"),
    "serve": "serve",
    "text": "text",
    "install": "install",
    "uninstall": "install",
}
_SUMMARIES = {
    "search": "find the passages or rows that match a question",
    "compare": "find close pairs, repeats and the odd one out",
    "cluster": "group texts by topic",
    "classify": "give each text the best of your labels",
    "text": "print the text that the tools see in a file",
    "install": "add this server to an MCP host, and check that it works",
    "uninstall": "take this server out of an MCP host",
    "serve": "serve MCP on standard input and output, or over HTTP",
    "status": "show the engine and the caches, without starting anything",
    "download": "fetch or repair the model, and check that it runs",
    "stop": "end the shared engine",
    "clear": "remove the stored vectors, index and results",
}
_EXAMPLES = {
    "search": ['search "where do we retry failed uploads" src docs', "search timeout 'logs/*.log' --split lines -k 20"],
    "compare": ["compare tickets.csv --field body --brief", "compare tickets.csv --against faq.md --min-score 0.6"],
    "cluster": ["cluster tickets.csv --field subject,body", "cluster app.log --split templates --brief"],
    "text": ["text report.pdf"],
    "install": ["install claude-code", "install claude-desktop --root ~/Documents"],
    "uninstall": ["uninstall cursor"],
    "serve": ["serve --http --port 8765"],
    "classify": ["classify --label billing --label 'bug report' tickets.csv --format csv > labelled.csv"],
}
_NOT_OPTIONS = {"query", "documents", "texts", "paths", "labels", "max_chars"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _Command(_Parser):
    """Takes paths before, between and after the options."""

    _is_mixing = False

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self._is_mixing or "--" in (args or ()):
            return super().parse_known_args(args, namespace)
        self._is_mixing = True
        return self.parse_known_intermixed_args(args, namespace)


def build_parser(argv: list[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="local-semantics",
        description="Search, compare, cluster and classify text by meaning, on this computer.",
        epilog=_examples([lines[0] for lines in _EXAMPLES.values()]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", parser_class=_Command)
    for name, summary in _SUMMARIES.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog=_examples(_EXAMPLES.get(name, [name])),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.set_defaults(module=_MODULES.get(name, "engine"))
        # Only the job in hand, since its options need the tools to be loaded.
        if name in JOBS and name in argv[:1]:
            _add_job_options(command, name)
        elif name == "text":
            command.add_argument("file", metavar="FILE", help="a file, or book.xlsx#Sheet")
        elif name in ("install", "uninstall"):
            _add_install_options(command, name)
        elif name == "serve":
            command.add_argument("--http", action="store_true", help="serve /mcp, /v1/embeddings, /health and /metrics")
            command.add_argument(
                "--host", help="the address to listen on. Default: 127.0.0.1. Any other needs a token."
            )
            command.add_argument("--port", type=int, help="Default: 8765. 0 takes a free one.")
        elif name == "status":
            command.add_argument("--format", choices=("text", "json"), default="text")
        elif name == "stop":
            command.add_argument("--all", action="store_true", help="also those of other models and releases")
    return parser


def as_options(message: str, command: str) -> str:
    """A tool's message, with its arguments spelled as the command line spells them."""
    for name in _arguments_of(command):
        spelled = {"query": "QUERY", "paths": "PATH", "labels": "--label", "k": "-k"}.get(name)
        message = message.replace(f"`{name}`", spelled or "--" + name.replace("_", "-"))
    return message.replace("match=hybrid", "--match hybrid")


def _arguments_of(command: str) -> dict[str, Any]:
    from ..tools.catalogue import TOOLS

    return TOOLS[JOBS[command]].arguments.input_schema()["properties"]


def _examples(lines: list[str]) -> str:
    return "examples:\n" + "\n".join(f"  local-semantics {line}" for line in lines)


def _add_install_options(command: argparse.ArgumentParser, name: str) -> None:
    command.add_argument("host", metavar="HOST", choices=HOST_NAMES, help=", ".join(HOST_NAMES))
    if name == "install":
        command.add_argument("--root", action="append", default=[], help="a folder that may be read; repeat for each")
        command.add_argument("--print", action="store_true", help="show the entry, and change nothing")


def _add_job_options(command: argparse.ArgumentParser, name: str) -> None:
    if name == "search":
        command.add_argument("query", metavar="QUERY", help="what to look for, in plain words")
    command.add_argument("paths", metavar="PATH", nargs="+", help="a file, folder or glob; - reads standard input")
    if name == "classify":
        command.add_argument("--label", dest="labels", action="append", help="a name or description; repeat for each")
    for argument, schema in _arguments_of(name).items():
        if argument in _NOT_OPTIONS:
            continue
        options = [*["-k"] * (argument == "k"), "--" + argument.replace("_", "-")]
        explanation = schema["description"] + (f" Default: {schema['default']}." if "default" in schema else "")
        if schema["type"] == "boolean":
            command.add_argument(*options, action=argparse.BooleanOptionalAction, help=explanation)
        elif schema["type"] == "array":
            command.add_argument(*options, action="append", help=explanation + " Repeat for each.")
        else:
            command.add_argument(*options, metavar="|".join(schema.get("enum", ())) or None, help=explanation)
    command.add_argument("--format", choices=("text", "json", "jsonl", "csv"), default="text")
