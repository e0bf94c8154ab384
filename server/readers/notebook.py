"""Jupyter notebooks: each cell's source and its short text outputs, with the lines of the file."""

import re
from typing import Any

from ..wording import counted, well_formed, without_colours
from .content import Block, Content, Source, UnreadableError
from .decode import decode
from .records import elements_of

_MAX_OUTPUT_CHARS = 1000
_SOURCE = re.compile(r'\s*"source": \[$')


def read(source: Source) -> Content:
    text = decode(source.data)[0]
    if re.search(r'"nbformat": *[1-3]\b', text) and '"worksheets"' in text:
        raise UnreadableError("is in an old format of notebook; open it in Jupyter and save it again")
    lines, content, long_ones = text.split("\n"), Content(), 0
    for number, (cell, first, last) in enumerate(elements_of(text, "cells"), 1):
        own = _joined(cell.get("source", "")).rstrip().split("\n")
        # Jupyter writes each line of a source on a line of its own.
        opening = next((n for n in range(last, first, -1) if _SOURCE.match(lines[n - 1])), None)
        numbers = [min((opening or 0) + n, last) for n in range(1, len(own) + 1)]
        spans = [(line, line) if opening else (first, last) for line in numbers]
        outputs = list(filter(None, map(_output, cell.get("outputs", ()))))
        long_ones += sum(len(output) > _MAX_OUTPUT_CHARS for output in outputs)
        shown = [line for output in outputs if len(output) <= _MAX_OUTPUT_CHARS for line in output.split("\n")]
        kind = "code" if cell.get("cell_type") == "code" else "prose"
        if (whole := "\n".join(own + shown)).strip():
            content.blocks.append(
                Block(well_formed(whole), kind, {"cell": number}, spans + [(first, last)] * len(shown))
            )
    content.notes += [f"skipped {counted(long_ones, 'output')} of over {_MAX_OUTPUT_CHARS:,} characters"] * bool(
        long_ones
    )
    return content


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if any(kind.startswith("image/") for kind in data):
        return ""
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    return without_colours(
        _joined(output.get("text") or data.get("text/markdown") or data.get("text/plain") or error)
    ).strip()


def _joined(text: str | list[str]) -> str:
    return "".join(text)
