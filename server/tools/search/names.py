"""Follow a name of code: its definition first, then every exact use."""

import re
from typing import NamedTuple

import numpy as np

from ...items.corpus import Corpus
from .keywords import Keywords
from .question import Question, is_shaped_like_a_name
from .signals import Tier

_IDENTIFIER = r"(?:[^\W\d]|\$)[\w$]*"
_ONE_NAME = re.compile(
    rf"`?(?P<keyword>\w+ )?(?P<owners>(?:{_IDENTIFIER}(?:\.|::|->|#))*)(?P<name>{_IDENTIFIER})(?P<call>\(\))?`?"
)
_MAX_NAME_CHARS = 300


class NameUses(NamedTuple):
    """The items that hold a name exactly."""

    name: str
    holders: np.ndarray
    definers: np.ndarray

    def tiers(self, items: int) -> np.ndarray:
        """For each item of the corpus, where it stands before any score is looked at."""
        tiers = np.full(items, Tier.RESEMBLES, np.int8)
        tiers[self.holders] = Tier.USES
        tiers[self.definers] = Tier.DEFINES
        return tiers


def uses_of_name(corpus: Corpus, question: Question) -> NameUses | None:
    """None unless the query is one name of code."""
    parts = _ONE_NAME.fullmatch(question.text.strip()[:_MAX_NAME_CHARS])
    if parts is None or question.names != [parts["name"]]:
        return None
    name = parts["name"]
    if parts["keyword"] and not question.is_declaration:
        return None
    definers = corpus.once(Keywords).definers(name)
    # With a point in it, it may as well be a file or a host.
    if parts["owners"] and not len(definers):
        return None
    is_plain_word = not (is_shaped_like_a_name(name) or parts["call"] or parts["keyword"])
    if is_plain_word and not len(definers) and not corpus.is_mostly_code:
        return None
    whole_word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    holding = [index for index, text in enumerate(corpus.texts) if name in text and whole_word.search(text)]
    holders = np.array(holding, np.intp)
    return NameUses(name, holders, np.intersect1d(definers, holders))
