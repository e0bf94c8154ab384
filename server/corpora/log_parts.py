"""Read a log in parts, so that a long one takes no more memory than a short one."""

from collections.abc import Iterator

from ..files.file import File, read_parts
from ..readers import read_content
from ..readers.content import Content, ReadOptions, Source
from ..readers.formats import Format


def comes_in_parts(file: File, form: Format) -> bool:
    """Whether the file is on disk, and each of its lines can be read without those before it."""
    is_lines = form.module == "text" and file.ending not in (".csv", ".tsv", ".tab", ".json")
    return is_lines and file.content is None


def log_parts(file: File, options: ReadOptions) -> Iterator[tuple[Content, int]]:
    """Each part with the number of lines before it."""
    before = 0
    for part in read_parts(file.real):
        content = read_content(Source(part, file.ending, file.named, options))
        yield content, before
        before += content.blocks[0].text.count("\n") if content.blocks else part.count(b"\n")
