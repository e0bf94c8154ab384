"""Take out of texts what names a sender or a case and not a subject: handles, addresses, links and ticket numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ....workers.memo import WordMemo

# Only ASCII, so that a match ends where unspaced text begins again.
_LINK = r"(?:https?://|www\.|(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|io|co|ly|gl|me|be)/)[!-~]*"
_ADDRESS = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}"
_HANDLE = r"<@\w{1,40}>|(?<!\w)(?:@|/?u/)\w(?:[\w.-]{0,38}\w)?"
_HOST = r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w)"
_UUID = r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
_TICKET = r"#\d{2,}\b|#?\b(?:[A-Z]{1,10}[-_]){1,2}\d{4,}(?:-\d+){0,4}\b|#?\b[A-Za-z]{0,10}\d{5,}(?:-\d+){0,4}\b"
_SURE = re.compile("|".join((_LINK, _ADDRESS, _HANDLE, _HOST, _UUID, _TICKET)), re.ASCII)
# HELP-12 looks like COVID-19, but a series of tickets has many numbers.
_NUMBERED = re.compile(r"\b([A-Z]{1,10})-(\d{1,3})\b", re.ASCII)
_LEAST_IN_A_SERIES = 4
_MARK = re.compile(r"[@/\d]|www\.")
_LETTER = re.compile(r"[^\W\d_]")


def without_handles(texts: Sequence[str]) -> list[str]:
    """The texts without them. Where most texts hold nothing else, they are the subject, and stay."""
    series = _ticket_series(texts)

    def unless_in_a_series(match: re.Match[str]) -> str:
        return " " if match[1] in series else match[0]

    def plain_word(word: str) -> str:
        return _NUMBERED.sub(unless_in_a_series, _SURE.sub(" ", word)) if _MARK.search(word) else word

    # No pattern spans a space, and texts repeat their words.
    plain_words = WordMemo(plain_word)
    plain_texts = list(texts)
    emptied = 0
    for n, text in enumerate(texts):
        if not _MARK.search(text):
            continue
        words = text.split()
        plain = " ".join(map(plain_words.__getitem__, words))
        if plain != " ".join(words):
            plain_texts[n] = " ".join(plain.split())
            if not _LETTER.search(plain):
                emptied += 1
    if 2 * emptied > len(texts):
        return list(texts)
    return plain_texts


def _ticket_series(texts: Sequence[str]) -> set[str]:
    numbers: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        for prefix, number in _NUMBERED.findall(text) if "-" in text else ():
            numbers[prefix].add(number)
    return {prefix for prefix in numbers if len(numbers[prefix]) >= _LEAST_IN_A_SERIES}
