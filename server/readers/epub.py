"""EPUB: its chapters in reading order."""

import posixpath
from urllib.parse import unquote

from .archive import open_archive, parse_xml
from .content import Block, Content, Source, UnreadableError
from .decode import decode
from .webpage import visible


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    package = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    book = parse_xml(archive.read(package))
    files = {item.get("id"): unquote(item.get("href")) for item in book.iterfind(".//{*}manifest/{*}item")}
    names = [
        posixpath.normpath(posixpath.join(posixpath.dirname(package), files[chapter.get("idref")]))
        for chapter in book.iterfind(".//{*}spine/{*}itemref")
    ]
    locks = archive.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in archive.namelist() else b""
    if any(name.encode() in locks for name in names):
        raise UnreadableError("is locked by its seller (DRM); use a copy that is not")
    return Content([Block(text) for name in names if (text := visible(decode(archive.read(name))[0]).text)])
