"""EPUB: its chapters in reading order."""

import posixpath
import zipfile
from urllib.parse import unquote

from ..content import Block, Content, Source, UnreadableError
from .archive import member, open_archive, parse_xml
from .visible_text import decode_page, visible_text


def read(source: Source) -> Content:
    archive = open_archive(source.data)
    chapters = _chapter_names(archive)
    encrypted = member(archive, "META-INF/encryption.xml")
    if any(name.encode() in encrypted for name in chapters):
        raise UnreadableError("is locked by its seller (DRM); use a copy that is not")
    content = Content()
    for name in chapters:
        html, _ = decode_page(archive.read(name))
        text = visible_text(html).text
        if text:
            content.blocks.append(Block(text))
    return content


def _chapter_names(archive: zipfile.ZipFile) -> list[str]:
    container = parse_xml(archive.read("META-INF/container.xml"))
    package_name = container.find(".//{*}rootfile").get("full-path")
    package = parse_xml(archive.read(package_name))
    links = {entry.get("id"): entry.get("href") for entry in package.iterfind(".//{*}manifest/{*}item")}
    folder = posixpath.dirname(package_name)
    names: list[str] = []
    for chapter in package.iterfind(".//{*}spine/{*}itemref"):
        link = unquote(links[chapter.get("idref")])
        names.append(posixpath.normpath(posixpath.join(folder, link)))
    return names
