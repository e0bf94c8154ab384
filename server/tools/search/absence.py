"""What a search can truly say is not there: words that occur nowhere, and where a skipped file has them."""

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ...files import machine_made, secrets
from ...files.file import is_placeholder_at, read_bytes
from ...files.scope import Skipped
from ...files.screen import BINARY, HIDDEN, IGNORED
from ...files.walk import Walk
from ...items.corpus import Corpus
from ...text.terms import STOP_TERMS, UNSPACED, terms
from ...text.wording import listed
from .keywords import Keywords

_WORD = re.compile(rf"[{UNSPACED}]+|(?:[^\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_MOST_WORDS = 40
_LEAST_PART_CHARS = 4
_LOOKED_INTO = (HIDDEN, IGNORED, BINARY, secrets.REASON, machine_made.REASON)
_ENTERED = (HIDDEN, secrets.REASON)
_NEVER_ENTERED = (".git", ".hg", ".svn", ".venv", ".tox", ".cache", ".mypy_cache", ".ruff_cache")
_MOST_FILES = 2000
_MOST_FILE_BYTES = 1 << 20


def telling_words(query: str) -> list[str]:
    """As they were written."""
    words = dict.fromkeys(_WORD.findall(query))
    telling = (word for word in words if len(word) > 1 and not STOP_TERMS.issuperset(terms(word)))
    return list(itertools.islice(telling, _MOST_WORDS))


def absent_from(corpus: Corpus, words: list[str]) -> list[str]:
    """The words that no item has in any form, not even as a part of a longer word, and no path or heading either."""
    keywords = corpus.once(Keywords)
    absent: list[str] = []
    for word in words:
        # Of a name, the last term is all of its parts joined.
        sought = terms(word) if _UNSPACED_RUN.fullmatch(word) else terms(word)[-1:]
        pairs = [term for term in sought if len(term) > 1] or sought
        if not keywords.holder_counts(pairs).any() and not _is_within_a_word(corpus, word):
            absent.append(word)
    return absent


def _is_within_a_word(corpus: Corpus, word: str) -> bool:
    if len(word) < _LEAST_PART_CHARS:
        return False
    lower = word.lower()
    if lower in corpus.once(_paths_and_headings):
        return True
    return any(spelling in text for spelling in {word, lower, lower.capitalize()} for text in corpus.texts)


def _paths_and_headings(corpus: Corpus) -> str:
    names: set[str | None] = {file.shown for file in corpus.files}
    for document in corpus.documents:
        names.update(document.places.get("section", ()), document.places.get("sheet", ()))
    return "\n".join(filter(None, names)).lower()


def note_on_skipped(name: str, walk: Walk, corpus: Corpus) -> list[str]:
    """Name the skipped files whose names or bytes hold a name of code. It blocks."""
    for_content = [
        Skipped(file.shown, file.real, document.skipped)
        for file, document in zip(corpus.files, corpus.documents, strict=True)
        if document.skipped
    ]
    entries = [entry for entry in (*for_content, *walk.skipped) if entry.reason in _LOOKED_INTO]
    files = itertools.islice(itertools.chain.from_iterable(map(_files_at, entries)), _MOST_FILES)
    holders = [f"{file.shown} ({file.reason})" for file in files if _holds(file, name)]
    if not holders:
        return []
    return [f"`{name}` is in skipped files: {listed(holders)}. To read one, name it in `paths`."]


def _files_at(entry: Skipped) -> Iterator[Skipped]:
    """A folder of dependencies or of build output is not entered."""
    name = os.path.basename(entry.real)
    if not os.path.isdir(entry.real):
        yield entry
    elif entry.reason in _ENTERED and name not in _NEVER_ENTERED and not os.path.islink(entry.real):
        for folder, folders, names in os.walk(entry.real):
            folders.sort()
            for path in (os.path.join(folder, inner) for inner in sorted(names)):
                yield Skipped(entry.shown + path[len(entry.real) :].replace(os.sep, "/"), path, entry.reason)


def _holds(file: Skipped, name: str) -> bool:
    if name in os.path.basename(file.real):
        return True
    # A link may lead out of the roots.
    if os.path.islink(file.real) or is_placeholder_at(file.real):
        return False
    with suppress(OSError):
        return name.encode() in read_bytes(file.real, _MOST_FILE_BYTES)
    return False
