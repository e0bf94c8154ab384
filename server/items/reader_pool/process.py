"""A reader process: files in, packed documents out. A parser that crashes or hangs here costs nothing else."""

import os
from contextlib import suppress
from typing import Any

from ....errors import InputError
from ....workers import frames
from ....workers.child import end_with_parent, take_pipes
from ...files.file import File
from ...readers.content import ReadOptions
from ...readers.extract import Extract
from ..reading import read_document


def main() -> None:
    requests, replies = take_pipes()
    end_with_parent()
    while request := frames.read(requests):
        head, body = _reply(*request)
        replies.write(frames.pack(head, body))
        replies.flush()


def _reply(head: dict[str, Any], body: bytes) -> frames.Frame:
    """The documents, followed by any new extract. `body` is a lone file's piped content, or its stored extract."""
    options = ReadOptions(*head["options"])
    files = [File(*fields) for fields in head["files"]]
    # JSON has no tuples.
    files = [file._replace(stamp=tuple(file.stamp)) for file in files]
    if head["piped"]:
        files = [files[0]._replace(content=body)]
        extract = Extract()
    else:
        extract = Extract(body)
    try:
        documents = [read_document(file, options, extract, is_wary=head["is_wary"]).pack() for file in files]
    except InputError as error:
        return {"refusal": str(error)}, b""
    sizes = [len(document) for document in documents]
    new_extract = b"" if body else extract.packed
    return {"sizes": sizes}, b"".join([*documents, new_extract])


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        main()
    os._exit(0)
