"""One compressed file of text, such as a rotated log: gzip, bzip2, xz, and zstd where Python has it."""

import bz2
import gzip
import importlib
import io
import lzma
import posixpath
import zlib
from collections.abc import Iterator

from .. import limits
from . import text
from .content import BinaryError, Content, NotNowError, Source, UnreadableError
from .formats import format_of

_CHUNK_BYTES = 1 << 16
_SERVED_ENDINGS = (".js", ".mjs", ".css", ".map", ".svg")
_TAR_MARK = slice(257, 262)


def read(source: Source) -> Content:
    notes: list[str] = []
    data = b"".join(unpacked_chunks(source, notes))
    # One large dump would take a whole folder past the limit of a call.
    if not source.named and data.count(b"\n") > limits.ITEMS:
        raise UnreadableError(f"unpacks to more than {limits.ITEMS:,} lines; name it, or set `split` to templates")
    content = text.read(inner_source(source)._replace(data=data))
    content.notes += notes
    return content


def inner_source(source: Source) -> Source:
    """The file inside as its name tells, without its bytes. Raises UnreadableError if that is no plain text."""
    name = posixpath.splitext(source.name)[0]
    ending = posixpath.splitext(name)[1].lower()
    if format_of(ending).module != "text":
        raise _archive_error(source)
    # In a folder, compressed code is a web server's copy of the file beside it.
    if not source.named and ending in _SERVED_ENDINGS:
        raise BinaryError
    return source._replace(data=b"", ending=ending, name=name)


def unpacked_chunks(source: Source, notes: list[str]) -> Iterator[bytes]:
    """The bytes inside. If the file breaks off, `notes` hears of it. Raises UnreadableError."""
    inner_source(source)
    size = 0
    with _opened(source.data) as file:
        while True:
            try:
                chunk = file.read1(_CHUNK_BYTES)
            except _faults() as error:
                if not size:
                    raise UnreadableError("is damaged, and cannot be unpacked") from error
                notes.append(f"is cut short or damaged, so only its first {size:,} bytes were read")
                return
            if not chunk:
                return
            if not size and chunk[_TAR_MARK] == b"ustar":
                raise _archive_error(source)
            size += len(chunk)
            if size > limits.FILE_BYTES:
                raise UnreadableError(f"unpacks to more than {limits.FILE_BYTES >> 20} MB; unpack it and split it")
            yield chunk


def _opened(data: bytes) -> io.BufferedIOBase:
    """The first bytes tell how it is packed. A browser may have unpacked it, and left its name."""
    file = io.BytesIO(data)
    if data.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if data.startswith(b"BZh"):
        return bz2.BZ2File(file)
    if data.startswith((b"\xfd7zXZ\x00", b"\x5d\x00\x00")):
        return lzma.LZMAFile(file)
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        try:
            return importlib.import_module("compression.zstd").ZstdFile(file)
        except ImportError:
            raise NotNowError("is packed with zstd, which needs Python 3.14; unpack it") from None
    return file


def _faults() -> tuple[type[Exception], ...]:
    """What the readers of these formats raise for damage."""
    faults = (EOFError, OSError, zlib.error, lzma.LZMAError)
    try:
        return (*faults, importlib.import_module("compression.zstd").ZstdError)
    except ImportError:
        return faults


def _archive_error(source: Source) -> UnreadableError:
    """A walk only counts such a file."""
    return UnreadableError("is an archive; unpack it") if source.named else BinaryError()
