"""The command `text`: print the text that the tools see in a file."""

import argparse
import os
import sys
from contextlib import suppress

from ...errors import InputError
from ..files.roots import Roots
from ..files.walk import Walk
from ..items.file_formats import format_of_file
from ..items.reading import ATTACHMENT_LEVELS, content_of
from ..items.screening import screen
from ..readers import formats, masking
from ..readers.content import ReadOptions, UnreadableError
from ..readers.tables import FieldError
from ..text.terminal import printable, set_output, without_controls


def run(options: argparse.Namespace) -> int:
    roots = Roots((os.path.realpath(os.getcwd()),), confined=False)
    walk = Walk([options.file], roots, "FILE")
    if not walk.is_one_file:
        raise InputError(" ".join([*walk.problems[:1], "Name one file."]))
    file = walk.files[0]
    try:
        content = content_of(file, ReadOptions(split="passages"), attachment_levels=ATTACHMENT_LEVELS)
        if file.ending == ".json" or format_of_file(file) is formats.CHAT:
            with suppress(FieldError):
                as_rows = content_of(file, ReadOptions())
                is_chat = any(table.text_fields for table in as_rows.tables)
                content = as_rows if is_chat else content
        screen(file, content)
        # A table's rows are read only now.
        text = content.printed()
    except UnreadableError as error:
        raise InputError(f"{file.shown}: {error}.") from None
    set_output("text")
    print(without_controls(text).removesuffix("\n"))
    notes = list(content.notes)
    for table in content.tables:
        notes += [note for note in table.located_notes() if note not in notes]
    if masking.MARK in text:
        notes.append(masking.NOTE)
    if content.guessed_encoding:
        notes.append(f"guessed the encoding: {content.guessed_encoding}")
    for note in notes:
        print(f"note: {printable(note)}.", file=sys.stderr)
    return 0
