"""What the search for one query gave."""

from typing import NamedTuple

from ...answers.hits import Hit
from ...semantics.relevance import Quality
from .names import NameUses


class Outcome(NamedTuple):
    """The hits of one query, best first, and what they rest on."""

    hits: list[Hit]
    terms: list[str]
    items_read: int
    complete: bool
    name: NameUses | None = None
    """Set if the query is one name of code."""
    share_of_words: float = 0
    """The most of the query's words that any one item has, rare ones counting more."""

    @property
    def quality(self) -> Quality | None:
        """How well the best hit answers, where that can be judged."""
        return self.hits[0].quality if self.hits else None
