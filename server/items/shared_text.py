"""Text that most items share, such as a form's headings, a greeting, a signature or a licence. It tells none apart."""

import re
from collections import Counter
from collections.abc import Sequence

from .corpus import Corpus
from .document import ItemKind

_PIECE = re.compile(r"[^\n]+?(?:[.!?](?=\s)|[,:](?=\s)|$)|\n", re.MULTILINE)
"""A line, a sentence or a clause."""
_VARYING = re.compile(r"\d+|\[[ xX✓]\]|[☐☑☒]|\s+")
_WORD = re.compile(r"\w+")
LEAST_ROWS = 10
_LEAST_FILES = 3
_SEARCHED_CHARS = 4000
"""At each end of a text."""
_LEAST_OWN_WORDS = 2


class SharedText:
    """Found in some items, and taken out of any."""

    def __init__(self, corpus: Corpus, offsets: Sequence[int]) -> None:
        kinds = {corpus.kind(offset) for offset in offsets}
        texts = list(dict.fromkeys(corpus.texts[offset] for offset in offsets))
        self._shared: frozenset[str] = frozenset()
        self.example = ""
        if ItemKind.TEMPLATE in kinds or len(texts) < (_LEAST_FILES if kinds == {ItemKind.FILE} else LEAST_ROWS):
            return
        pieces = [{_form_of(piece): piece for piece in _PIECE.findall(_ends_of(text))} for text in texts]
        holders = Counter(form for own in pieces for form in own)
        shared = {form for form, count in holders.items() if 2 * count > len(texts) and _WORD.search(form)}
        own_words = sorted(sum(len(_WORD.findall(own[form])) for form in own if form not in shared) for own in pieces)
        # Versions of one text have nothing else to go by.
        if shared and own_words[len(texts) // 2] >= _LEAST_OWN_WORDS:
            self._shared = frozenset(shared)
            self.example = max(
                (own[form].strip() for own in pieces[:5] for form in own if form in shared), key=len, default=""
            )

    def __bool__(self) -> bool:
        return bool(self._shared)

    def taken_out_of(self, text: str) -> str:
        """A text that has nothing else stays as it is."""
        if not self._shared:
            return text
        start, middle, end = (
            text[:_SEARCHED_CHARS],
            text[_SEARCHED_CHARS:-_SEARCHED_CHARS],
            text[_SEARCHED_CHARS:][-_SEARCHED_CHARS:],
        )
        rest = _PIECE.sub(self._unless_shared, start) + middle + _PIECE.sub(self._unless_shared, end)
        return rest.strip() if _WORD.search(rest) else text

    def _unless_shared(self, piece: re.Match[str]) -> str:
        return "" if _form_of(piece[0]) in self._shared else piece[0]


def _ends_of(text: str) -> str:
    return text if len(text) <= 2 * _SEARCHED_CHARS else f"{text[:_SEARCHED_CHARS]}\n{text[-_SEARCHED_CHARS:]}"


def _form_of(piece: str) -> str:
    """A year, a ticket's number and a tick change nothing."""
    return _VARYING.sub("", piece).lower()
