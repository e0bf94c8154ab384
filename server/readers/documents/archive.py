"""The ZIP archives that most documents are, and the XML inside them."""

import io
import zipfile
from typing import Any

from ... import limits
from ..content import PasswordError, UnreadableError

Element = Any
"""An element of lxml, which has no type annotations."""

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How Microsoft's older container begins. An Office file with a password is one, and no archive."""

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def open_archive(data: bytes) -> zipfile.ZipFile:
    """Raises UnreadableError if it has a password or would unpack past the limit."""
    if data.startswith(COMPOUND_FILE) and _ENCRYPTED_STREAM in data:
        raise PasswordError
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
    if unpacked_bytes > limits.UNPACKED_BYTES:
        raise UnreadableError(f"unpacks to more than {limits.UNPACKED_BYTES >> 20:,} MB; split it, or export its text")
    if b"encryption-data" in member(archive, "META-INF/manifest.xml"):
        raise PasswordError
    return archive


def member(archive: zipfile.ZipFile, name: str) -> bytes:
    """The bytes of a file that the archive need not have."""
    try:
        return archive.read(name)
    except KeyError:
        return b""


def parse_xml(data: bytes) -> Element:
    """The root element. No entity is resolved, and nothing is fetched."""
    from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    return etree.fromstring(data, parser)


def tag_of(element: Element) -> str:
    """An element's name without its namespace. Empty for an entity or an instruction."""
    if not isinstance(element.tag, str):
        return ""
    return element.tag.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """The value of an attribute in any namespace. Empty if there is none."""
    for key, value in element.items():
        if key.rpartition("}")[2] == name:
            return value
    return ""
