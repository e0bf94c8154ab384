"""Read a log in parts, so that a long one takes no more memory than a short one."""

import posixpath
from collections.abc import Iterator

from .. import limits
from ..files.file import File, read_bytes, read_parts
from ..readers.content import Content, ReadOptions, Source
from ..readers.formats import Format, format_of
from ..readers.text import DELIMITED_ENDINGS, content_of_text
from ..readers.text_parts import decoded_parts


def comes_in_parts(file: File, form: Format) -> bool:
    """Whether the file is on disk, and each of its lines can be read without those before it."""
    if file.content is not None or form.module not in ("text", "compressed"):
        return False
    name = file.shown.lower()
    if form.module == "compressed":
        name = posixpath.splitext(name)[0]
    return not name.endswith((*DELIMITED_ENDINGS, ".json"))


def log_parts(file: File, options: ReadOptions) -> Iterator[tuple[Content, int]]:
    """Each part with the number of lines before it. Raises OSError, UnreadableError and FieldError."""
    source = Source(b"", file.ending, file.named, options, posixpath.basename(file.shown))
    notes: list[str] = []
    if format_of(file.ending).module == "compressed":
        from ..readers import compressed

        packed = source._replace(data=read_bytes(file.real, limits.FILE_BYTES))
        chunks = compressed.unpacked_chunks(packed, notes)
        source = compressed.inner_source(source)
    else:
        chunks = read_parts(file.real)
    lines_before = 0
    for decoded in decoded_parts(chunks):
        if decoded.text or not lines_before:
            yield content_of_text(decoded, source), lines_before
        lines_before += decoded.text.count("\n")
    if notes:
        yield Content(notes=notes), lines_before
