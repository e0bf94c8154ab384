"""An item's id: a short string by which it is found again after rows were added, moved or left out."""

import base64
import hashlib
import json
import re
from collections.abc import Collection

from .corpus import Corpus
from .source import ItemSource

_TEXT_CHARS = 7
_ID = re.compile(r"(?P<text>[a-z][a-z2-7]{6})(?P<cells>[a-z2-7]{2})(?:-(?P<copy>\d{1,9}))?")


def is_id(key: str) -> bool:
    return _ID.fullmatch(key) is not None


def text_part(key: str) -> str:
    return key[:_TEXT_CHARS]


def is_id_of(key: str, text: str) -> bool:
    return is_id(key) and key.startswith(_of_text(text))


def ids_at(source: ItemSource, indices: Collection[int]) -> dict[int, str]:
    """It is made of the text, the row's cells, and how many equal rows come before. It blocks."""
    chunk = source.take(indices)
    wanted = {_of_text(chunk.corpus.texts[chunk.offset_of(index)]) for index in indices}
    ids = _ids_with(source, wanted)
    return {index: ids[index] for index in indices}


def indices_of(source: ItemSource, keys: Collection[str]) -> dict[str, int]:
    """The items that these ids are of. One whose other cells were edited is found by its text. It blocks."""
    ids = _ids_with(source, set(map(text_part, keys)))
    index_of = {key: index for index, key in ids.items()}
    found = {key: index_of.pop(key) for key in keys if key in index_of}
    unclaimed: dict[str, list[int]] = {}
    for key, index in index_of.items():
        unclaimed.setdefault(text_part(key), []).append(index)
    for key in sorted(set(keys).difference(found)):
        candidates = unclaimed.get(text_part(key), [])
        if len(candidates) == 1:
            found[key] = candidates.pop()
    return found


def _ids_with(source: ItemSource, text_parts: set[str]) -> dict[int, str]:
    ids: dict[int, str] = {}
    copies: dict[str, int] = {}
    for chunk in source.chunks() if text_parts else ():
        for offset, part in enumerate(map(_of_text, chunk.corpus.texts)):
            if part in text_parts:
                key = part + _of_cells(chunk.corpus, offset)
                copies[key] = copies.get(key, 0) + 1
                ids[int(chunk.indices[offset])] = key if copies[key] == 1 else f"{key}-{copies[key]}"
    return ids


def _of_text(text: str) -> str:
    """It begins with a letter, so that it is never taken for an index."""
    digest = hashlib.blake2b(" ".join(text.split()).encode(), digest_size=6).digest()
    return chr(ord("a") + digest[5] % 26) + _letters(digest[:5])[: _TEXT_CHARS - 1]


def _of_cells(corpus: Corpus, offset: int) -> str:
    file = corpus.file(offset)
    cells = list(corpus.cells(offset).values()) if corpus.record(offset) is not None else file and file.shown
    return _letters(hashlib.blake2b(json.dumps(cells).encode(), digest_size=5).digest())[:2]


def _letters(five_bytes: bytes) -> str:
    return base64.b32encode(five_bytes).decode().lower()
