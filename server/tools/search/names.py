"""Follow a name of code: its definitions, and every line that holds it."""

import itertools
import re
from typing import NamedTuple

import numpy as np

from ...items.corpus import Corpus
from ...items.units import units_of
from ...text.wording import excerpt
from .hits import Claims, Hit, short_name
from .keywords import Keywords
from .question import Question, is_shaped_like_a_name
from .signals import Tier

_IDENTIFIER = r"(?:[^\W\d]|\$)[\w$]*"
_ONE_NAME = re.compile(
    rf"`?(?P<keyword>\w+ )?(?P<owners>(?:{_IDENTIFIER}(?:\.|::|->|#))*)(?P<name>{_IDENTIFIER})(?P<call>\(\))?`?"
)
_MAX_NAME_CHARS = 300
_LINE_CHARS = 120


class NameUses(NamedTuple):
    """The items that hold a name exactly."""

    name: str
    holders: np.ndarray
    definers: np.ndarray
    is_code: bool
    """Whether it is surely a name of code. "iPhone" in a table is not, and what resembles it is wanted too."""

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
    whole_word = as_whole_word(name)
    holding = [index for index, text in enumerate(corpus.texts) if name in text and whole_word.search(text)]
    holders = np.array(holding, np.intp)
    is_spelled_as_code = "_" in name or bool(parts["call"] or parts["keyword"])
    is_among_code = corpus.is_mostly_code and not is_plain_word
    is_code = len(definers) > 0 or is_among_code or (is_spelled_as_code and corpus.has_passages)
    return NameUses(name, holders, np.intersect1d(definers, holders), is_code)


def as_whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


class Use(NamedTuple):
    """A line that holds a name."""

    item: int
    offset: int
    """Of the name, in the item's text."""

    def shown(self, corpus: Corpus) -> str:
        """Its place, the unit around it, and its text."""
        text = corpus.texts[self.item]
        start = max(text.rfind("\n", 0, self.offset) + 1, self.offset - _LINE_CHARS // 2)
        line = excerpt(" ".join(text[start : start + 4 * _LINE_CHARS].partition("\n")[0].split()), _LINE_CHARS)
        units = units_of(corpus.document(self.item))
        if units is None:
            return f"{corpus.address(self.item)}: {line}"
        offset = units.whole.span_of(int(corpus.positions[self.item]))[0] + self.offset
        place = f"{corpus.place(self.item)['path']}:{units.whole.line_at(offset)}"
        return f"{place} {short_name(units.at(offset).name)}".rstrip() + f": {line}"


def lines_with(uses: NameUses, corpus: Corpus, hits: list[Hit]) -> list[Use]:
    """The lines that hold a name, but for those in its definitions among the hits. The project's own code is first."""
    definitions = Claims(corpus)
    for hit in hits:
        if hit.item in uses.definers:
            definitions.take(hit.item)
    whole_word = as_whole_word(uses.name)
    found: dict[tuple[int, int], Use] = {}
    holders = sorted(uses.holders.tolist(), key=corpus.once(Keywords).role_of)
    for item in itertools.filterfalse(definitions.has, holders):
        text = corpus.texts[item]
        for match in whole_word.finditer(text):
            found.setdefault((item, text.rfind("\n", 0, match.start())), Use(item, match.start()))
    return list(found.values())
