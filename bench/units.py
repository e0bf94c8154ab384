"""Where functions end, by our patterns and by tree-sitter. Also how many values are masked as secrets.

REPOSITORIES is a folder with a checkout of each repository in `DATA/code/repositories.jsonl`.
"""

import argparse
import importlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Language, Node, Parser

from mcp_local_semantics.server.items.units.code import extents
from mcp_local_semantics.server.readers.masking import MARK, masked, syntax_of
from mcp_local_semantics.server.readers.text import kind_of

from .harness import report

GRAMMARS = {
    ".c": ("c", "language"),
    ".go": ("go", "language"),
    ".java": ("java", "language"),
    ".php": ("php", "language_php"),
    ".py": ("python", "language"),
    ".rb": ("ruby", "language"),
    ".rs": ("rust", "language"),
    ".ts": ("typescript", "language_typescript"),
}
_FUNCTIONS = set(
    """function_definition function_declaration method_declaration constructor_declaration method singleton_method
    function_item method_definition""".split()
)


def functions(text: str, ending: str) -> list[tuple[int, int]]:
    """The line of each function's name, and its last line, by tree-sitter. Lines count from 0."""
    language, maker = GRAMMARS[ending]
    grammar = getattr(importlib.import_module(f"tree_sitter_{language}"), maker)()
    tree = Parser(Language(grammar)).parse(text.encode())
    return list(_functions_in(tree.root_node))


def _functions_in(node: Node) -> Iterator[tuple[int, int]]:
    if node.type in _FUNCTIONS and not node.has_error:
        name = node.child_by_field_name("name") or node.child_by_field_name("declarator") or node
        yield name.start_point[0], node.end_point[0]
        return
    for child in node.children:
        yield from _functions_in(child)


def missed(text: str, ending: str) -> list[tuple[int, int]]:
    """The functions for which no extent begins by their name and ends on their last line."""
    ours: dict[int, int] = {}
    for extent in extents(text):
        if extent.name and not extent.is_container:
            ours.setdefault(text.count("\n", 0, extent.span[1]), text.count("\n", 0, extent.span[0]))
    return [(first, last) for first, last in functions(text, ending) if ours.get(last, last + 1) > first]


def main(options: argparse.Namespace) -> None:
    counts: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    files = 0
    masked_lines: list[str] = []
    for path in sorted(options.repositories.rglob("*.*")):
        if ".git" in path.parts or not path.is_file() or b"\0" in path.read_bytes():
            continue
        text = path.read_text("utf-8", "replace")
        files += 1
        syntax = syntax_of(path.suffix, is_code=kind_of(path.suffix) == "code")
        masked_lines += [f"{path.name}: {line.strip()}" for line in masked(text, syntax).split("\n") if MARK in line]
        if path.suffix in GRAMMARS:
            counts[path.suffix] += len(functions(text, path.suffix))
            wrong[path.suffix] += len(missed(text, path.suffix))
    rows = [{"language": name, "functions": count, "exact": 1 - wrong[name] / count} for name, count in counts.items()]
    report("ends of functions", rows)
    print(f"{len(masked_lines)} lines of {files} files have a mask:", *masked_lines, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, metavar="REPOSITORIES")
    main(parser.parse_args())
