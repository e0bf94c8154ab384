"""Bytes to text, with every kind of line end as a newline."""

import codecs
import re

SNIFF_BYTES = 8192

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = re.compile(rb"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
# Letters and signs that Western European text does not use, or a run of accents that it would not have.
_NOT_WESTERN = re.compile(r"[\ufffdƒ†‡ˆ‰ŠšŽžŸ˜¤¦¨¬¯¸ÐðÞþ]|[A-Za-z][£¥¹³¼½¾¿±¶][A-Za-z]|[À-ÿ]{3}")


def is_binary(data: bytes, *, named: bool = False) -> bool:
    """A NUL is enough, as for git. A file that the caller named may have a stray one, as exports and logs do."""
    start = data[:SNIFF_BYTES]
    if start.startswith(b"%PDF-"):
        return True
    controls = len(_CONTROLS.findall(start))
    return ((b"\0" in start and not named) or controls * 20 > len(start)) and _wide_encoding(start) is None


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, and the encoding if it had to be guessed or was damaged."""
    encoding = _wide_encoding(data[:SNIFF_BYTES]) or "utf-8-sig"
    try:
        text = data.decode(encoding)
        guess = encoding if encoding in ("utf-16-le", "utf-16-be") else None
    except UnicodeDecodeError as error:
        text = data.decode(encoding, "replace")
        broken = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", "ignore")) - broken
        if encoding == "utf-8-sig" and sound < broken and not data.startswith(codecs.BOM_UTF8):
            guess = _legacy_encoding(data[max(0, data.rfind(b"\n", 0, error.start)) :][: 1 << 17])
            text = data.decode(guess, "replace")
        else:
            guess = f"{encoding.removesuffix('-sig')} with invalid bytes replaced"
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a"), guess


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if start.count(0) * 100 > len(start) and b"\0\0\0" not in start:
        import chardet

        guess = (chardet.detect(start)["encoding"] or "").lower()
        return guess if guess in ("utf-16-le", "utf-16-be") else None
    return None


def _legacy_encoding(sample: bytes) -> str:
    # A few accents are too little for a detector, and Windows-1252 is by far the likeliest.
    if not _NOT_WESTERN.search(sample.decode("cp1252", "replace")):
        return "Windows-1252"
    import chardet

    return chardet.detect(sample, prefer_superset=True)["encoding"] or "Windows-1252"
