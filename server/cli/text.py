"""The command `text`: print the text that the tools see in a file."""

import argparse
import os
import sys

from ...errors import InputError
from ..corpora.reading import content_of
from ..files.roots import Roots
from ..files.walk import Walk
from ..readers.content import ReadOptions, UnreadableError
from .terminal import printable, set_output, without_controls


def run(options: argparse.Namespace) -> int:
    walk = Walk([options.file], Roots((os.path.realpath(os.getcwd()),), confined=False), "FILE")
    if not walk.is_one_file:
        raise InputError(" ".join([*walk.problems[:1], "Name one file."]))
    try:
        content = content_of(walk.files[0], ReadOptions(split="passages"))
    except UnreadableError as error:
        raise InputError(f"{walk.files[0].shown}: {error}.") from None
    set_output("text")
    print(without_controls(content.printed()).removesuffix("\n"))
    for note in (
        *content.notes,
        *[f"guessed the encoding: {content.guessed_encoding}"] * bool(content.guessed_encoding),
    ):
        print(f"note: {printable(note)}.", file=sys.stderr)
    return 0
