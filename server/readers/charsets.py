"""Bytes to text where a web page or a mail says which encoding it has."""

import codecs
from contextlib import suppress

from .decode import Decoded, decode, with_newlines
from .html_parser import Attributes, LenientParser, without_open_tags

# Browsers and mail programs read these labels as the larger encodings that Windows writes under them.
_MEANT = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
}
_LABELS_PYTHON_LACKS = {"windows-874": "cp874", "windows-31j": "cp932", "iso-8859-8-i": "iso8859-8"}
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_HEAD_BYTES = 64 << 10
_FED_CHARS = 1024


def decode_labelled(data: bytes, label: str | None) -> Decoded:
    """The text in the labelled encoding. If the bytes do not fit that, it is guessed. Raises BinaryError."""
    if label and not data.startswith(_BYTE_ORDER_MARKS):
        with suppress(LookupError, ValueError):
            return Decoded(with_newlines(_strictly_decoded(data, label)), None)
    return decode(data)


def decode_page(data: bytes) -> Decoded:
    """The text of an HTML file, in the encoding that it declares. Raises BinaryError."""
    return decode_labelled(data, _declared_label(data))


def _strictly_decoded(data: bytes, label: str) -> str:
    label = label.strip().lower().removeprefix("x-")
    encoding = codecs.lookup(_LABELS_PYTHON_LACKS.get(label, label)).name
    encoding = _MEANT.get(encoding, encoding)
    if encoding == "cp1252":
        # It is many programs' default label, and Western text is never valid UTF-8 by chance.
        with suppress(ValueError):
            return data.decode()
    return data.decode(encoding)


def _declared_label(data: bytes) -> str | None:
    head = without_open_tags(data[:_HEAD_BYTES].decode("latin-1"))
    declaration = _Declaration()
    for start in range(0, len(head), _FED_CHARS):
        declaration.feed(head[start : start + _FED_CHARS])
        if declaration.label:
            break
    else:
        # Newer Pythons hold data back until the end.
        declaration.close()
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if declaration.label.lower().startswith("utf-16"):
        return "utf-8"
    return declaration.label or None


class _Declaration(LenientParser):
    """Finds the first declaration of an encoding. One in a comment or a script is none."""

    label = ""

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag != "meta" or self.label:
            return
        values = {name: (value or "").lower() for name, value in attrs}
        if "charset" in values:
            self.label = values["charset"]
        elif values.get("http-equiv") == "content-type":
            self.label = _value_after("charset", values.get("content", ""))

    def handle_pi(self, data: str) -> None:
        if data.startswith("xml ") and not self.label:
            self.label = _value_after("encoding", data)


def _value_after(name: str, text: str) -> str:
    _, _, rest = text.partition(name)
    words = rest.replace('"', " ").replace("'", " ").replace(";", " ").lstrip(" =").split()
    return words[0] if words else ""
