"""What XLSX and XLSB share: an archive whose parts point to one another, and references such as B2:D9."""

import posixpath
import re
import zipfile
from typing import IO, NamedTuple

from ...documents.archive import attribute, parse_xml
from . import Area

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")


class Link(NamedTuple):
    """A pointer from one part to another."""

    role: str
    """Such as "worksheet" or "styles"."""
    part: str


class Package:
    """The parts of a workbook. Programs differ in the letter case and the slashes of their names."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {_normal(name): name for name in archive.namelist()}
        self.workbook = self.linked("", "officeDocument") or self._usual_workbook()

    def has(self, part: str) -> bool:
        return _normal(part) in self._names

    def open(self, part: str) -> IO[bytes]:
        """Raises KeyError."""
        return self._archive.open(self._names[_normal(part)])

    def read(self, part: str) -> bytes:
        """Raises KeyError."""
        with self.open(part) as file:
            return file.read()

    def links(self, part: str) -> dict[str, Link]:
        """The links from a part, by their ids."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if not self.has(listing):
            return {}
        links: dict[str, Link] = {}
        for element in parse_xml(self.read(listing)).iterfind("{*}Relationship"):
            role = attribute(element, "Type").rpartition("/")[2]
            target = posixpath.join(folder, attribute(element, "Target").replace("\\", "/"))
            links[attribute(element, "Id")] = Link(role, _normal(target))
        return links

    def linked(self, part: str, role: str) -> str | None:
        """The part with a role that another part points to, if it is there."""
        return next(iter(self.all_linked(part, role)), None)

    def all_linked(self, part: str, role: str) -> list[str]:
        links = self.links(part).values()
        return [link.part for link in links if link.role == role and self.has(link.part)]

    def beside_workbook(self, role: str) -> str | None:
        """The workbook's styles or shared strings. Some programs write the part, but no link to it."""
        folder, name = posixpath.split(self.workbook)
        usual = posixpath.join(folder, role + posixpath.splitext(name)[1])
        unlinked = usual if self.has(usual) else None
        return self.linked(self.workbook, role) or unlinked

    def has_asides(self) -> bool:
        """Whether the workbook has comments or text boxes."""
        if any(name.startswith("xl/comments") for name in self._names):
            return True
        drawings = [name for name in self._names if name.startswith("xl/drawings/") and name.endswith(".xml")]
        return any(b"txBody" in self.read(name) for name in drawings)

    def _usual_workbook(self) -> str:
        return "xl/workbook.bin" if self.has("xl/workbook.bin") else "xl/workbook.xml"


def column_of(letters: str) -> int:
    """The column that letters name, from 0."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def area_of(reference: str) -> Area:
    """The cells that a reference such as B2 or B2:D9 names. Raises IndexError."""
    corners = _REFERENCE.findall(reference)
    left, top = corners[0]
    right, bottom = corners[-1]
    return Area(int(top), column_of(left), int(bottom), column_of(right))


def _normal(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/").lower()
