"""The command line's grammar."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from ...errors import InputError
from ...workers import VERSION
from .job_options import JOBS, add_job_options

HOST_NAMES = ("claude-code", "claude-desktop", "codex", "cursor", "gemini", "vscode")


class _Parser(argparse.ArgumentParser):
    """Raises its errors, so that they end as all others do."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _CommandParser(_Parser):
    """Takes paths before, between and after the options."""

    _is_mixing = False

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if self._is_mixing or "--" in (args or ()):
            return super().parse_known_args(args, namespace)
        self._is_mixing = True
        return self.parse_known_intermixed_args(args, namespace)


def _text_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or book.xlsx#Sheet")


def _uninstall_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", choices=HOST_NAMES, help=", ".join(HOST_NAMES))


def _install_options(parser: argparse.ArgumentParser) -> None:
    _uninstall_options(parser)
    parser.add_argument("--root", action="append", default=[], help="a folder that may be read; repeat for each")
    parser.add_argument("--print", action="store_true", help="show the entry, and change nothing")


def _serve_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--http", action="store_true", help="serve /mcp, /v1/embeddings, /v1/rerank, /health, /metrics")
    parser.add_argument("--answers", choices=("json", "text"), help="text is for a model to read. Default: json.")
    parser.add_argument("--host", help="the address to listen on. Default: 127.0.0.1. Any other needs a token.")
    parser.add_argument("--port", type=int, help="Default: 8765. 0 takes a free one.")


def _status_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def _download_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--multilingual", action="store_true", help="also the model for other languages than English")


def _stop_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also those of other models and releases")


class _Command(NamedTuple):
    module: str
    """The one in this package whose `run` does it."""
    summary: str
    examples: Sequence[str] = ()
    add_options: Callable[[argparse.ArgumentParser], None] | None = None


_COMMANDS = {
    "search": _Command(
        "jobs",
        "find the passages or rows that match a question",
        (
            'search "where do we retry failed uploads" src docs',
            "search timeout 'logs/*.log' --split lines -k 20",
            "search --at contract.pdf:120 --context 2",
        ),
    ),
    "compare": _Command(
        "jobs",
        "find repeats, match two lists, or see what changed",
        (
            "compare tickets.csv --field body --brief",
            "compare tickets.csv --against faq.md --min-score 0.6",
            "compare new.docx --against old.pdf --changes",
        ),
    ),
    "cluster": _Command(
        "jobs",
        "group texts by topic",
        ("cluster tickets.csv --field subject,body", "cluster app.log --split templates --brief"),
    ),
    "classify": _Command(
        "jobs",
        "give each text the best of your labels",
        ("classify --label billing --label 'bug report' tickets.csv --format csv > labelled.csv",),
    ),
    "text": _Command("text", "print the text that the tools see in a file", ("text report.pdf",), _text_options),
    "install": _Command(
        "install",
        "add this server to an MCP host, and check that it works",
        ("install claude-code", "install claude-desktop --root ~/Documents"),
        _install_options,
    ),
    "uninstall": _Command("install", "take this server out of an MCP host", ("uninstall cursor",), _uninstall_options),
    "serve": _Command(
        "serve", "serve MCP on standard input and output, or over HTTP", ("serve --http --port 8765",), _serve_options
    ),
    "status": _Command("engine", "show the engine and the caches, without starting anything", (), _status_options),
    "download": _Command("engine", "fetch or repair the models, and check that they run", (), _download_options),
    "stop": _Command("engine", "end the shared engine", (), _stop_options),
    "clear": _Command("engine", "remove the stored vectors, index and results"),
}


def build_parser(argv: list[str]) -> argparse.ArgumentParser:
    """The parser for these very arguments. Only the job in hand gets its options, since they need the tools loaded."""
    first_examples = [command.examples[0] for command in _COMMANDS.values() if command.examples]
    parser = _Parser(
        prog="local-semantics",
        description="Search, compare, cluster and classify text by meaning, on this computer.",
        epilog=_epilog(first_examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=VERSION)
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", parser_class=_CommandParser)
    for name, command in _COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}.",
            epilog=_epilog(command.examples or [name]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        subparser.set_defaults(module=command.module)
        if command.add_options:
            command.add_options(subparser)
        elif name in JOBS and argv[:1] == [name]:
            add_job_options(subparser, name)
    return parser


def _epilog(examples: Sequence[str]) -> str:
    lines = [f"  local-semantics {example}" for example in examples]
    return "\n".join(["examples:", *lines])
