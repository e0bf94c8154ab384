"""A reader process: files in, packed documents out. A parser that crashes or hangs here costs nothing else."""

import os
from contextlib import suppress

from ...errors import InputError
from ...workers import frames
from ...workers.child import end_with_parent, take_pipes
from ..files.file import File
from ..readers.content import ReadOptions
from ..readers.extract import Extract
from .reading import read_document


def main() -> None:
    requests, replies = take_pipes()
    end_with_parent()
    while frame := frames.read(requests):
        replies.write(frames.pack(*_answer(*frame)))
        replies.flush()


def _answer(head: dict, body: bytes) -> frames.Frame:
    """The body is a lone file's piped content, or its extract. The reply's ends with a new extract."""
    options, extract = ReadOptions(*head["options"]), Extract(b"" if head["piped"] else body)
    files = [File(*fields)._replace(content=body if head["piped"] else None) for fields in head["files"]]
    try:
        packed = [read_document(file, options, extract).pack() for file in files]
    except InputError as error:
        return {"refusal": str(error)}, b""
    return {"sizes": list(map(len, packed))}, b"".join([*packed, b"" if body else extract.packed])


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        main()
    os._exit(0)
