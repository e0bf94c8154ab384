"""Text to search terms: stems, whole identifiers and their parts, and pairs of characters in unspaced scripts."""

import re
import string
import threading
import unicodedata
import zlib
from array import array
from collections.abc import Sequence
from typing import Protocol

from ...workers.memo import WordMemo
from .accents import without_accents
from .lists import word_list

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# \w leaves out the vowel signs of Indic scripts.
_RUN = re.compile(f"([{UNSPACED}]+)|((?:[^\\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_ASCII_WORD = re.compile("[a-z0-9_]+")
_PART_BREAK = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=^v)(?=\d)")
_ALPHABETS = (("a", "z", "english"), ("а", "я", "russian"), ("α", "ω", "greek"), ("ء", "ي", "arabic"))
_STEMMERS = {chr(code): name for first, last, name in _ALPHABETS for code in range(ord(first), ord(last) + 1)}
"""By a word's first letter."""
_MAX_STEMMED = 64
_MAX_LITERALS = 16
_MAX_LITERAL_CHARS = 200
_LITERAL = re.compile(r"\w(?:[.@/:=\\]+|->)\w|\d-\w|\w-\d|\w[+#]+$|^(?:--?|[.$@#])[^\W\d]")
# Without punctuation, even code has few distinct words to work out.
_PUNCTUATION = string.punctuation.replace("_", "").encode()
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))

STOP_WORDS = word_list("stop_words")

_local = threading.local()


class Stemmer(Protocol):
    def stemWord(self, word: str, /) -> str: ...


def new_stemmer(language: str) -> Stemmer:
    try:
        import Stemmer as compiled
    except ImportError:
        import snowballstemmer

        return snowballstemmer.stemmer(language)
    # The callers remember stems themselves, so it needs no cache.
    return compiled.Stemmer(language, 0)


def words(text: str) -> list[str]:
    """Lower-case words as they were written, for showing. Unspaced text gives its pairs of characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    result: list[str] = []
    for unspaced, word in _runs(text):
        if unspaced:
            result += _pairs(unspaced) or [unspaced]
        else:
            result.append(word.lower())
    return result


def terms(text: str) -> list[str]:
    """What keywords match in a text, in order."""
    is_plain_word = text.isascii() and text.isalpha() and text[1:].islower()
    if is_plain_word:
        return [_stems[text]]
    result: list[str] = []
    for unspaced, word in _runs(text):
        if unspaced:
            result += [*unspaced, *_pairs(unspaced)]
            continue
        parts = [part for part in _PART_BREAK.split(word) if part]
        if len(parts) > 1:
            # Joined, parse_http_date and parseHttpDate are one term.
            parts.append("".join(parts))
        result += [_stems[part] for part in parts]
    return result


def term_id(term: str) -> int:
    """A term's number. It is the same in every process, so that it can be stored."""
    return zlib.crc32(term.encode())


def term_ids(text: str) -> bytes:
    """The text's terms as uint32."""
    plain_words = text.encode().translate(_PUNCTUATION_TO_SPACE).split()
    return b"".join(map(_ids_by_word.__getitem__, plain_words))


def name_ids(names: Sequence[str]) -> bytes:
    """Each name as it is written and in lower case, as uint32."""
    ids = array("I")
    for name in names:
        ids.append(term_id(name))
        ids.append(term_id(" " + name.lower()))
    return ids.tobytes()


def query_terms(query: str) -> list[str]:
    """Distinct terms. "How" and "I" are rare in code, yet say nothing, so such words count only when alone."""
    every = terms(query)
    telling = [term for term in every if term not in STOP_TERMS]
    return list(dict.fromkeys(telling or every))


def literals(query: str) -> list[str]:
    """What must match with its punctuation: versions, addresses, dotted names, flags, and names such as C++."""
    result: dict[str, None] = {}
    for word in query.split():
        bare = word.lstrip("([{\"'`<").rstrip(".,;:!?()]}\"'`>")
        bare = re.sub(r"^v(?=\d)", "", bare)
        if len(bare) < _MAX_LITERAL_CHARS and _LITERAL.search(bare):
            result[bare] = None
    return list(result)[:_MAX_LITERALS]


def stem(word: str) -> str:
    """A word's term: in lower case, without accents and without its ending."""
    return _stems[word]


def _stem(word: str) -> str:
    word = word.casefold().replace("ё", "е")
    if not word.isascii():
        word = without_accents(word)
    language = _STEMMERS.get(word[:1])
    if language is None or len(word) > _MAX_STEMMED:
        return word
    # A stemmer keeps state, so each thread has its own.
    stemmers = vars(_local)
    if language not in stemmers:
        stemmers[language] = new_stemmer(language)
    return stemmers[language].stemWord(word)


def _word_ids(word: bytes) -> bytes:
    text = word.decode()
    # Most rare words are numbers, and a number is a term as it stands.
    its_terms = [text] if word.isdigit() else terms(text)
    return array("I", map(term_id, its_terms)).tobytes()


def _runs(text: str) -> list[tuple[str, str]]:
    """Each run of an unspaced script as (run, ""), and each other word as ("", word)."""
    if text.isascii() and text.isidentifier():
        return [("", text)]
    return _RUN.findall(unicodedata.normalize("NFKC", text))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


_stems = WordMemo(_stem)
STOP_TERMS = frozenset(map(stem, [*STOP_WORDS, *word_list("question_words")]))
_ids_by_word = WordMemo(_word_ids)
