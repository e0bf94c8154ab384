"""A short way through BERT's tokenizer, word by word.

No token of BERT spans a space or a punctuation mark, and text repeats its words. So each word is tokenised once.
"""

import itertools
import re
import string
from collections.abc import Callable

import tokenizers

from ...memo import WordMemo

_PUNCTUATION = string.punctuation.encode()
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
# Python splits words at these, but BERT deletes them and so joins the words.
_DELETED_SPACES = b"\v\f"
_PLAIN_TEXT = re.compile(r"[ -~\t\n\r]*")
_WORD_OR_MARK = re.compile(r"[A-Za-z0-9]+|\S")
# About 6 MB.
_MAX_WORDS_WITH_IDS = 30_000


class BertWords:
    def __init__(self, tokenizer: tokenizers.Tokenizer, count_directly: Callable[[str], int], lower_case: bool) -> None:
        self._normalizer = tokenizer.normalizer
        self._vocabulary = tokenizer.model
        self._count_directly = count_directly
        self._lower_case = lower_case
        added_tokens = [token.content for token in tokenizer.get_added_tokens_decoder().values()]
        self._added_token = re.compile("|".join(map(re.escape, added_tokens)), re.IGNORECASE)
        self._counts = WordMemo(self._count_word)
        self._ids = WordMemo(self._ids_of_plain_word, _MAX_WORDS_WITH_IDS)

    def count(self, text: str) -> int:
        # Each punctuation mark is a token. Without them, even code has few distinct words.
        data = text.encode()
        marks = len(data) - len(data.translate(None, _PUNCTUATION))
        words = data.translate(_PUNCTUATION_TO_SPACE, _DELETED_SPACES).split()
        return marks + sum(map(self._counts.__getitem__, words))

    def ids(self, text: str) -> list[int] | None:
        """The text's ids, or None unless it is printable ASCII without a special token."""
        if not _PLAIN_TEXT.fullmatch(text) or self._added_token.search(text):
            return None
        ids_by_word = map(self._ids.__getitem__, _WORD_OR_MARK.findall(text))
        return list(itertools.chain.from_iterable(ids_by_word))

    def _count_word(self, word: bytes) -> int:
        if word.isalnum() and not self._lower_case:
            return len(self._ids_of_plain_word(word.decode()))
        return self._count_directly(word.decode())

    def _ids_of_plain_word(self, word: str) -> tuple[int, ...]:
        # Nothing splits such a word, and most of the full pipeline's time goes to its bookkeeping.
        tokens = self._vocabulary.tokenize(self._normalizer.normalize_str(word))
        return tuple(token.id for token in tokens)
