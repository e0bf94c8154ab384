"""Count a text's tokens as its model will, so that nothing is sent that the model would cut."""

import itertools
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..memo import WordMemo
from .scripts import WORD, count_scripts
from .spec import Model
from .tokenizer import load_tokenizer

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_SPECIAL_TOKENS = 2
# Python splits words at these, but a tokenizer may delete them and so join the words.
_DOUBTFUL_SPACE = re.compile("[\v\f]")
_PUNCTUATION = string.punctuation.encode()
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
# For a service's model whose tokenizer is not here. It counts more than real ones do, on all but random letters.
_ESTIMATED_TOKEN = re.compile(r"[A-Za-z][a-z]{0,3}|[0-9]{1,2}|\S")
_MAX_CHARS_PER_TOKEN = 40
_ENTRIES_TO_READ = 1000


class Tokens:
    """Loads the tokenizer only when a text is long enough to be in doubt."""

    def __init__(self, model: Model) -> None:
        self._model = model
        prefix = max(model.query_prefix, model.passage_prefix, model.text_prefix, key=len)
        # One more token may mark the start of the first word.
        self._sure_bytes = model.window - len(prefix.encode()) - _SPECIAL_TOKENS - 1
        self._prefix = prefix

    @cached_property
    def room(self) -> int:
        """How many tokens a text may have, beside any prefix and the special tokens."""
        return self._model.window - _SPECIAL_TOKENS - (self.count(self._prefix) + 1 if self._prefix else 0)

    def surely_fit(self, *texts: str) -> bool:
        """Needs no tokenizer: a byte of normalised text is at most one token."""
        if max(map(len, texts)) > self._sure_bytes:
            return False
        wide = itertools.filterfalse(str.isascii, texts)
        return all(len(unicodedata.normalize("NFKD", text).encode()) <= self._sure_bytes for text in wide)

    def fits(self, text: str) -> bool:
        # Tokenising a very long text would be waste.
        return self.surely_fit(text) or (
            len(text) <= self.room * _MAX_CHARS_PER_TOKEN and self.count(text) <= self.room
        )

    def count(self, text: str) -> int:
        return self._counter(text)

    def reads_nothing_of(self, text: str) -> bool:
        """Whether all but its punctuation is unknown to the model."""
        if self.tokenizer is None:
            return False
        pieces = self.tokenizer.encode(text[:_ENTRIES_TO_READ], add_special_tokens=False)
        unknown = {self.tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        known = "".join(token for number, token in zip(pieces.ids, pieces.tokens, strict=True) if number not in unknown)
        return all(unicodedata.category(sign)[0] == "P" or sign == "▁" for sign in known)

    def unreadable_script(self, text: str) -> str | None:
        """The script that most of the text is in, if the vocabulary has little more than its letters."""
        scripts = count_scripts(text)
        script = max(scripts, key=scripts.__getitem__, default="Latin")
        if script == "Latin" or self._entries_by_script is None:
            return None
        return script if self._entries_by_script[script] < _ENTRIES_TO_READ else None

    @cached_property
    def _entries_by_script(self) -> Counter[str] | None:
        if self.tokenizer is None or "ByteLevel" in repr(self.tokenizer.pre_tokenizer):
            return None
        return count_scripts("".join(entry[-1:] for entry in self.tokenizer.get_vocab()))

    @cached_property
    def tokenizer(self) -> "Tokenizer | None":
        usable = Path(self._model.folder, "tokenizer.json").exists()
        return load_tokenizer(self._model) if self._model.folder and usable else None

    @cached_property
    def _counter(self) -> Callable[[str], int]:
        """Where no token spans a space, counts add up by word, and each word need be tokenised only once."""
        splitting = repr(self.tokenizer.pre_tokenizer) if self.tokenizer else "Whitespace"
        is_bert = splitting == "BertPreTokenizer()"
        normalizer, vocabulary = (self.tokenizer.normalizer, self.tokenizer.model) if self.tokenizer else (None, None)

        def count_word(word: bytes) -> int:
            if is_bert and normalizer and vocabulary and word.isalnum() and not self._model.lower_case:
                # Nothing splits a plain word, and most of the full pipeline's time goes to its bookkeeping.
                return len(vocabulary.tokenize(normalizer.normalize_str(word.decode())))
            return self._count_directly(word.decode())

        counts = WordMemo(count_word)

        def by_words(text: str) -> int:
            if _DOUBTFUL_SPACE.search(text):
                return self._count_directly(text)
            return sum(map(counts.__getitem__, text.encode().split()))

        def by_words_and_punctuation(text: str) -> int:
            # Each punctuation mark is a token to BERT. Without them, even code has few distinct words.
            data = text.encode()
            marks = len(data) - len(data.translate(None, _PUNCTUATION))
            return marks + sum(map(counts.__getitem__, data.translate(_PUNCTUATION_TO_SPACE, b"\v\f").split()))

        if is_bert:
            return by_words_and_punctuation
        return by_words if "Whitespace" in splitting else self._count_directly

    def _count_directly(self, text: str) -> int:
        if self.tokenizer is not None:
            text = text.lower() if self._model.lower_case else text
            return len(self.tokenizer.encode(text, add_special_tokens=False))
        if self._model.folder:
            return len(text.encode()) + 1
        if self._model.address:
            # Many tokenizers take Hangul and accented letters apart.
            return len(_ESTIMATED_TOKEN.findall(unicodedata.normalize("NFD", text)))
        return len(WORD.findall(text))
