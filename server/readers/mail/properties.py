"""The properties in an Outlook message's compound file, as [MS-OXMSG] describes them."""

import locale
import struct
from enum import IntEnum
from typing import Any

import olefile

from ..decoding import decode_labelled

# The types of their values.
_INTEGER = 0x0003
_OBJECT = 0x000D
_BYTE_STRING = 0x001E
_UNICODE = 0x001F
_BINARY = 0x0102

_NUMBERS = "__properties_version1.0"
_NUMBER_ENTRY = struct.Struct("<HHIQ")
# What stands before the entries there.
_TOP_HEADER_BYTES = 32
_ENCLOSED_HEADER_BYTES = 24
_OTHER_HEADER_BYTES = 8
_CODE_PAGE_NAMES = {
    874: "windows-874",
    932: "shift_jis",
    936: "gbk",
    949: "euc-kr",
    950: "big5",
    20127: "ascii",
    20866: "koi8-r",
    28591: "iso-8859-1",
    28592: "iso-8859-2",
    50220: "iso-2022-jp",
    65001: "utf-8",
}


_ANSI_CODE_PAGES = {
    874: "th",
    932: "ja",
    950: "zh_TW zh_HK zh_MO",
    936: "zh",
    949: "ko",
    1250: "cs hr hu pl ro sk sl sq",
    1251: "be bg kk mk ru uk",
    1252: "af ca da de en es eu fi fr id is it nb nl nn no pt sv",
    1253: "el",
    1254: "tr",
    1255: "he",
    1256: "ar fa ur",
    1257: "et lt lv",
    1258: "vi",
}


class Key(IntEnum):
    """The numbers of properties, from [MS-OXPROPS]."""

    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    BODY = 0x1000
    RTF_BODY = 0x1009
    HTML_BODY = 0x1013
    IN_REPLY_TO = 0x1042
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    ATTACHED_DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    LOCALE = 0x3FF1
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01


class Properties:
    """The properties of a message, a recipient or an attachment."""

    def __init__(
        self, file: olefile.OleFileIO, entry: Any, path: list[str], header_bytes: int, code_page: int = 0
    ) -> None:
        self.depth = len(path)
        self._file = file
        self._path = path
        self._entries = {child.name.lower(): child for child in entry.kids}
        self._numbers = _numbers(self._stream(_NUMBERS)[header_bytes:])
        # The Internet code page is that of the body as it was sent. Strings are in that of the writer's Windows.
        of_locale = _ansi_code_page(self.number(Key.LOCALE))
        self._code_page = self.number(Key.CODE_PAGE) or of_locale or self.number(Key.INTERNET_CODE_PAGE) or code_page

    @classmethod
    def of_file(cls, file: olefile.OleFileIO) -> "Properties":
        return cls(file, file.root, [], _TOP_HEADER_BYTES)

    @property
    def has_any(self) -> bool:
        return any(name.startswith("__substg") for name in self._entries)

    def number(self, key: Key) -> int:
        return self._numbers.get(key, 0)

    def binary(self, key: Key) -> bytes:
        return self._stream(_stream_name(key, _BINARY))

    def text(self, key: Key) -> str:
        wide = self._stream(_stream_name(key, _UNICODE))
        if wide:
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        narrow = self._stream(_stream_name(key, _BYTE_STRING)).rstrip(b"\0")
        return decode_labelled(narrow, code_page_label(self._code_page)).text if narrow else ""

    def children(self, prefix: str) -> list["Properties"]:
        return [self._child(name, _OTHER_HEADER_BYTES) for name in sorted(self._entries) if name.startswith(prefix)]

    def enclosed(self) -> "Properties | None":
        """Of an attachment: the object that it holds in place of bytes."""
        name = _stream_name(Key.ATTACHED_DATA, _OBJECT)
        return self._child(name, _ENCLOSED_HEADER_BYTES) if name in self._entries else None

    def _child(self, name: str, header_bytes: int) -> "Properties":
        return Properties(self._file, self._entries[name], [*self._path, name], header_bytes, self._code_page)

    def _stream(self, name: str) -> bytes:
        if name not in self._entries:
            return b""
        return self._file.openstream([*self._path, name]).read()


def _stream_name(key: int, value_type: int) -> str:
    return f"__substg1.0_{key:04x}{value_type:04x}"


def _numbers(entries: bytes) -> dict[int, int]:
    whole = entries[: len(entries) - len(entries) % _NUMBER_ENTRY.size]
    numbers: dict[int, int] = {}
    for value_type, key, _, value in _NUMBER_ENTRY.iter_unpack(whole):
        # A 32-bit number leaves anything in the rest of its eight bytes.
        numbers[key] = value & 0xFFFFFFFF if value_type == _INTEGER else value
    return numbers


def _ansi_code_page(locale_id: int) -> int:
    """0 if it is not known."""
    name = locale.windows_locale.get(locale_id, "")
    language = name.partition("_")[0]
    for code_page, languages in _ANSI_CODE_PAGES.items():
        if name in languages.split() or language in languages.split():
            return code_page
    return 0


def code_page_label(code_page: int) -> str:
    return _CODE_PAGE_NAMES.get(code_page, f"cp{code_page}")
