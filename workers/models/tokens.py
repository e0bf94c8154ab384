"""Count a text's tokens as its model will, so that nothing is sent that the model would cut."""

import itertools
import re
import unicodedata
from collections import Counter
from functools import cached_property, partial

from .scripts import WORD, count_scripts
from .spec import Model
from .tokenizer import Tokenizer, has_tokenizer, load_tokenizer

# For a service's model whose tokenizer is not here. It counts more than real ones do, on all but random letters.
_ESTIMATED_TOKEN = re.compile(r"[A-Za-z][a-z]{0,3}|[0-9]{1,2}|\S")
_MAX_CHARS_PER_TOKEN = 40
_SAMPLE_CHARS = 1000
_ENTRIES_TO_READ_A_SCRIPT = 1000


class Tokens:
    """What a model can read of a text. The tokenizer is loaded only when a text is long enough to be in doubt."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._prefix = max(model.query_prefix, model.passage_prefix, model.text_prefix, key=len)
        special_tokens = 3 if model.scores_pairs else 2
        self._room_with_prefix = model.window - special_tokens
        # One more token may mark the start of the first word.
        self._sure_bytes = self._room_with_prefix - len(self._prefix.encode()) - 1

    @cached_property
    def tokenizer(self) -> Tokenizer | None:
        """The model's tokenizer, if it is on this computer."""
        return load_tokenizer(self._model) if has_tokenizer(self._model) else None

    @cached_property
    def room(self) -> int:
        """How many tokens a text may have, beside any prefix and the special tokens."""
        if not self._prefix:
            return self._room_with_prefix
        return self._room_with_prefix - self.count(self._prefix) - 1

    def surely_fit(self, *texts: str) -> bool:
        """Whether all texts are too short to be in doubt. A byte is at most one token, so this needs no tokenizer."""
        if max(map(len, texts)) > self._sure_bytes:
            return False
        wide_texts = list(itertools.filterfalse(str.isascii, texts))
        # Some tokenizers normalise, and some do not.
        normalised = map(partial(unicodedata.normalize, "NFKD"), wide_texts)
        sizes = map(len, map(str.encode, itertools.chain(wide_texts, normalised)))
        return max(sizes, default=0) <= self._sure_bytes

    def fits(self, text: str) -> bool:
        """Whether the model reads the text whole."""
        if self.surely_fit(text):
            return True
        if len(text) > self.room * _MAX_CHARS_PER_TOKEN:
            # Tokenising it would be waste.
            return False
        return self.count(text) <= self.room

    def count(self, text: str) -> int:
        """The text's tokens, without special ones. With no tokenizer here, an estimate that errs upwards."""
        if self.tokenizer is not None:
            return self.tokenizer.count(text)
        if self._model.folder:
            return len(text.encode()) + 1
        if self._model.address:
            # Many tokenizers take Hangul and accented letters apart.
            decomposed = unicodedata.normalize("NFD", text)
            return len(_ESTIMATED_TOKEN.findall(decomposed))
        return len(WORD.findall(text))

    def reads_nothing_of(self, text: str) -> bool:
        """Whether all of the text but its punctuation is unknown to the model."""
        if self.tokenizer is None:
            return False
        ids = self.tokenizer.ids(text[:_SAMPLE_CHARS])
        known = "".join(map(self.tokenizer.entry, ids)).replace("▁", "")
        return all(unicodedata.category(sign).startswith("P") for sign in known)

    def unreadable_script(self, text: str) -> str | None:
        """The script that most of the text is in, if the vocabulary has little more than its letters."""
        scripts = count_scripts(text)
        script = max(scripts, key=scripts.__getitem__, default="Latin")
        if script == "Latin" or self._entries_by_script is None:
            return None
        if self._entries_by_script[script] >= _ENTRIES_TO_READ_A_SCRIPT:
            return None
        return script

    @cached_property
    def _entries_by_script(self) -> Counter[str] | None:
        if self.tokenizer is None or self.tokenizer.spells_bytes:
            return None
        last_letters = "".join(entry[-1:] for entry in self.tokenizer.entries())
        return count_scripts(last_letters)
