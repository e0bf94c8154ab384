"""Whether a call's texts are English, as far as the choice of a model goes.

Most English texts show it by a function word, and most others by their script. Only the rest need the English model's
vocabulary and then a detector, which is loaded for the first of them.
"""

import random
import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

from ..call import Call
from ..items.corpus import Corpus
from ..lru import Lru
from ..text.terms import STOP_WORDS

FOREIGN_SHARE = 0.1
"""From this share of a corpus's items on, it is not English."""

_KEPT_VERDICTS = 256
_SAMPLE_ITEMS = 100
_SAMPLE_CHARS = 300
# Judging so little takes less time than a trip to a thread.
_CHARS_ON_THE_LOOP = 4000
_LEAST_WORDS = 2
# None of these is a common word of another large language. Inside a text, one with a capital may be in a title.
_FUNCTION_WORDS = "the|and|with|you|your|that|this|what|how|why|when|where|which|who|from|does|please|it's|can't|don't"
_ENGLISH_WORD = re.compile(rf"\b(?:{_FUNCTION_WORDS})\b|^(?i:{_FUNCTION_WORDS}) [a-z]")
# A part of an address, a path, a flag or a name of code is no word.
_WORD = re.compile(r"(?<![\w./@#])(?<!\W-)[^\W\d_]+(?![\w/@(]|\.\w)")
_NAME_INSIDE = re.compile(r"\s(?:[A-ZÀ-Þ][\w.-]*,?\s)+[A-ZÀ-Þ][\w-]*")
_NAME_WORDS = 4
_LATIN_LETTER = re.compile("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")
_OTHER_LETTER = re.compile("[\u0370-\u1dff\u1f00-\u1fff]")
_SYLLABLE_OR_WORD_SIGN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LETTERS_IN_A_SIGN = 3
_OTHER_SCRIPT_SHARE = 0.4
_UNKNOWN_SHARE = 0.2
_SURELY_UNKNOWN_SHARE = 0.33
_LEAST_LEAD = 8
"""How far another language must lead English, in the detector's log-likelihood. Jargon stays below it."""

IsKnown = Callable[[str], bool]
"""Whether the English model has a lower-case word whole."""


class Languages:
    """Judges corpora by a sample of their items, and remembers its last verdicts."""

    def __init__(self) -> None:
        self._verdicts = Lru[tuple[str, ...], bool](_KEPT_VERDICTS)
        self._has_vocabulary = False
        """Whether a word was looked up before. The first one loads the tokenizer."""

    async def is_foreign(self, call: Call, corpus: Corpus, is_known: IsKnown) -> bool:
        """Whether enough of a corpus is in another language than English."""
        sample = _sample(corpus)
        verdict = self._verdicts.get(sample)
        if verdict is not None:
            return verdict
        enough = FOREIGN_SHARE * len(sample)
        in_doubt = [text for text in sample if not _is_plainly_english(text)]
        verdict = False
        if len(in_doubt) >= enough:
            verdict = await self._has_foreign(call, in_doubt, enough, is_known)
        self._verdicts.put(sample, verdict)
        return verdict

    async def _has_foreign(self, call: Call, texts: list[str], enough: float, is_known: IsKnown) -> bool:
        """Whether so many of the texts are in another language."""
        latin_texts = [text for text in texts if not _is_in_other_script(text)]
        lacking = enough - (len(texts) - len(latin_texts))
        if lacking <= 0:
            return True
        find = partial(self._unfamiliar, latin_texts, is_known)
        is_slight = self._has_vocabulary and sum(map(len, latin_texts)) <= _CHARS_ON_THE_LOOP
        unfamiliar = call.on_loop(find) if is_slight else await call.in_thread(find)
        if len(unfamiliar) < lacking:
            return False
        return await call.in_thread(partial(_count_detected, unfamiliar)) >= lacking

    def _unfamiliar(self, texts: list[str], is_known: IsKnown) -> list[list[str]]:
        """The words of each text of which the English model lacks many."""
        judged = [words for words in map(_common_words, texts) if len(words) >= _LEAST_WORDS]
        unfamiliar = [words for words in judged if _is_unfamiliar(words, is_known)]
        self._has_vocabulary |= bool(judged)
        return unfamiliar


def is_surely_foreign(text: str, is_known: IsKnown) -> bool:
    """Of one text among English ones. It asks more than of a corpus, since each text is a chance to err."""
    start = text[:_SAMPLE_CHARS]
    if _is_plainly_english(start):
        return False
    if _is_in_other_script(start):
        return True
    lower_case = set(start.lower().split())
    if len(lower_case & STOP_WORDS) > len(lower_case) // 4:
        return False
    words = _common_words(start)
    unknown = sum(not is_known(word.lower()) for word in words)
    return unknown >= max(_LEAST_WORDS, _SURELY_UNKNOWN_SHARE * len(words)) and _is_detected_as_foreign(words)


def _sample(corpus: Corpus) -> tuple[str, ...]:
    """The starts of some items. Code stands as "", since it is English whatever its comments are in."""
    indices = telling_items(len(corpus))
    if not corpus.files:
        return tuple(corpus.texts[index][:_SAMPLE_CHARS] for index in indices)
    starts: list[str] = []
    for index in indices:
        is_code = corpus.document(index).is_code
        starts.append("" if is_code else corpus.texts[index][:_SAMPLE_CHARS])
    return tuple(starts)


@lru_cache(maxsize=_KEPT_VERDICTS)
def telling_items(count: int) -> list[int]:
    """The items that tell the language of all. Even steps could fall in with languages that take turns."""
    return random.Random(0).sample(range(count), min(count, _SAMPLE_ITEMS))


def _is_plainly_english(text: str) -> bool:
    if not text:
        return True
    return _ENGLISH_WORD.search(text) is not None and not _is_in_other_script(text)


def _is_in_other_script(text: str) -> bool:
    if text.isascii():
        return False
    other = len(_OTHER_LETTER.findall(text)) + _LETTERS_IN_A_SIGN * len(_SYLLABLE_OR_WORD_SIGN.findall(text))
    latin = len(_LATIN_LETTER.findall(text))
    return other > _OTHER_SCRIPT_SHARE * (other + latin)


def _common_words(text: str) -> list[str]:
    """A text's words, but for names. None if all begin with a capital, as those of people and products do."""
    if text.isupper() and len(text.split()) > _NAME_WORDS:
        text = text.lower()
    words = _WORD.findall(_NAME_INSIDE.sub(" ", text))
    if not any(word.islower() and len(word) > 1 for word in words):
        return []
    return [word for word in words if word.islower() or word.istitle()]


def _is_unfamiliar(words: list[str], is_known: IsKnown) -> bool:
    unknown = sum(not is_known(word.lower()) for word in words)
    return unknown >= _UNKNOWN_SHARE * len(words)


def _count_detected(texts: list[list[str]]) -> int:
    return sum(map(_is_detected_as_foreign, texts))


def _is_detected_as_foreign(words: list[str]) -> bool:
    """Whether the detector prefers another language, also by the words that cannot be names."""
    lower_case_words = [word for word in words if word.islower()]
    return _lead_over_english(words) > _LEAST_LEAD and _lead_over_english(lower_case_words) > 0


def _lead_over_english(words: list[str]) -> float:
    ranked = _detector().rank(f" {' '.join(words)} ")
    best_language, best_likelihood = ranked[0]
    # Latin is nearly always the filler text of a template.
    if best_language == "la":
        return 0
    return best_likelihood - dict(ranked)["en"]


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE)
