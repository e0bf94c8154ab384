"""The ZIP archives that most documents are, and the XML inside them."""

import io
import zipfile
from typing import Any

from .. import limits
from .content import PasswordError, UnreadableError

# An Office file with a password is no archive, but an older kind of container.
_CONTAINER = b"\xd0\xcf\x11\xe0"


def open_archive(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_CONTAINER) and "EncryptedPackage".encode("utf-16-le") in data:
        raise PasswordError
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
        raise UnreadableError(f"unpacks to more than {limits.UNPACKED_BYTES >> 20:,} MB; split it, or export its text")
    if "META-INF/manifest.xml" in archive.namelist() and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise PasswordError
    return archive


def parse_xml(data: bytes) -> Any:
    """No entity is resolved, and nothing is fetched."""
    from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True))


def tag_of(element: Any) -> str:
    """Without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.attrib.items() if key.rpartition("}")[2] == name), "")
