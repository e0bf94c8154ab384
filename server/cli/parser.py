"""The command line's grammar. A job's options come from its tool's own arguments."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from ...errors import InputError
from ...workers import VERSION
from ..tools.catalogue import TOOLS
from ..tools.kinds import Choice, Flag

JOBS = {
    "search": TOOLS["semantic_search"],
    "compare": TOOLS["compare_texts"],
    "cluster": TOOLS["cluster_texts"],
    "classify": TOOLS["classify_texts"],
}
_SUMMARIES = {
    "search": "find the passages or rows that match a question",
    "compare": "find close pairs, repeats and the odd one out",
    "cluster": "group texts by topic",
    "classify": "give each text the best of your labels",
    "serve": "serve MCP on standard input and output",
    "status": "show the engine and the caches, without starting anything",
    "download": "fetch or repair the model, and check that it runs",
    "stop": "end the shared engine",
    "clear": "empty the disk cache and remove stored results",
}
_EXAMPLES = {
    "search": ['search "where do we retry failed uploads" src docs', "search timeout 'logs/*.log' --split lines -k 20"],
    "compare": ["compare tickets.csv --field body --duplicates-above 0.9"],
    "cluster": ["cluster tickets.csv --field subject,body", "cluster notes --groups 8 --format json"],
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


def build_parser() -> argparse.ArgumentParser:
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
        if name in JOBS:
            _add_job_options(command, name)
        elif name == "status":
            command.add_argument("--format", choices=("text", "json"), default="text")
        elif name == "stop":
            command.add_argument("--all", action="store_true", help="also those of other models and releases")
    return parser


def as_options(message: str, command: str) -> str:
    """A tool's message, with its arguments spelled as the command line spells them."""
    for field in JOBS[command].arguments.declared():
        spelled = {"query": "QUERY", "paths": "PATH", "labels": "--label", "k": "-k"}.get(field.name)
        message = message.replace(f"`{field.name}`", spelled or "--" + field.name.replace("_", "-"))
    return message


def _examples(lines: list[str]) -> str:
    return "examples:\n" + "\n".join(f"  local-semantics {line}" for line in lines)


def _add_job_options(command: argparse.ArgumentParser, name: str) -> None:
    if name == "search":
        command.add_argument("query", metavar="QUERY", help="what to look for, in plain words")
    command.add_argument("paths", metavar="PATH", nargs="+", help="a file, folder or glob; - reads standard input")
    if name == "classify":
        command.add_argument("--label", dest="labels", action="append", help="a name or description; repeat for each")
    for field in JOBS[name].arguments.declared():
        if field.name in _NOT_OPTIONS:
            continue
        kind, option = field.metadata["kind"], "--" + field.name.replace("_", "-")
        explanation = field.metadata["description"] + ("" if field.default is None else f" Default: {field.default}.")
        if isinstance(kind, Flag):
            command.add_argument(option, action=argparse.BooleanOptionalAction, help=explanation)
        else:
            options = ["-k", option] if field.name == "k" else [option]
            command.add_argument(
                *options, metavar="|".join(kind.options) if isinstance(kind, Choice) else None, help=explanation
            )
    command.add_argument("--format", choices=("text", "json", "jsonl", "csv"), default="text")
