"""Jupyter notebooks: each cell's source and its short text outputs, with the lines of the file."""

import re
from typing import Any

from ...text.wording import counted, well_formed, without_colours
from ..content import Block, Content, LineRange, Source, UnreadableError
from ..decoding import decode
from ..tables.json_text import elements_of

_MAX_OUTPUT_CHARS = 1000
_OLD_FORMAT = re.compile(r'"nbformat": *[1-3]\b')
_SOURCE_OPENS = re.compile(r'\s*"source": \[$')


def read(source: Source) -> Content:
    text, _ = decode(source.data)
    if _OLD_FORMAT.search(text) and '"worksheets"' in text:
        raise UnreadableError("is in an old format of notebook; open it in Jupyter and save it again")
    file_lines = text.split("\n")
    content = Content()
    long_outputs = 0
    for number, (cell, first, last) in enumerate(elements_of(text, "cells"), 1):
        lines = _joined(cell.get("source", "")).rstrip().split("\n")
        ranges = _source_ranges(file_lines, (first, last), len(lines))
        for output in map(_output_text, cell.get("outputs", ())):
            if len(output) > _MAX_OUTPUT_CHARS:
                long_outputs += 1
            elif output:
                lines += output.split("\n")
        ranges += [(first, last)] * (len(lines) - len(ranges))
        cell_text = well_formed("\n".join(lines))
        if cell_text.strip():
            genre = "code" if cell.get("cell_type") == "code" else "prose"
            content.blocks.append(Block(cell_text, genre, {"cell": number}, ranges))
    if long_outputs:
        content.notes.append(f"skipped {counted(long_outputs, 'output')} of over {_MAX_OUTPUT_CHARS:,} characters")
    return content


def _source_ranges(file_lines: list[str], cell: LineRange, count: int) -> list[LineRange]:
    """Where each line of a cell's source is. Jupyter writes them one below the other; other programs may not."""
    first, last = cell
    for opening in range(last, first, -1):
        if _SOURCE_OPENS.match(file_lines[opening - 1]):
            numbers = [min(opening + offset, last) for offset in range(1, count + 1)]
            return [(number, number) for number in numbers]
    return [cell] * count


def _output_text(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if any(media_type.startswith("image/") for media_type in data):
        return ""
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain") or ""
    if not text and "ename" in output:
        text = f"{output['ename']}: {output.get('evalue', '')}"
    return without_colours(_joined(text)).strip()


def _joined(text: str | list[str]) -> str:
    """A notebook holds a text as one string, or as a list of its lines."""
    return "".join(text)
