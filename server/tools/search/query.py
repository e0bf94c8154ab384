"""One query of a search, with its model, and what its words say of some items."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ....errors import InputError
from ...embedding.choice import choose_embedder
from ...embedding.embedder import Embedder
from ...items.corpus import Corpus
from ...items.source import ItemSource
from ...pipeline.call import ToolCall
from ...pipeline.vectors import language_sample
from .absence import absent_from, telling_words
from .arguments import SearchArguments
from .keywords import Keywords, TermCounts
from .names import NameUses, uses_of_name
from .question import Question
from .signals import MULTILINGUAL_MEANING_WEIGHT, Scorer


class Words(NamedTuple):
    """What the words of a query say of a corpus, before the model has read anything."""

    question: Question
    scorer: Scorer | None = None
    """None where only the cosine counts, and nothing needs to be embedded first."""
    uses: NameUses | None = None
    """Set if the query is one name."""
    occurrences: int = 0


@dataclass
class Query:
    question: Question
    embedder: Embedder | None
    """None if the search needs no model."""
    whole: TermCounts | None = None
    """The counts of a large source, by which any few of its items are scored."""
    absent: list[str] = field(default_factory=list[str])
    """Its telling words that no item so far has."""

    def count_in(self, corpus: Corpus) -> None:
        """Add a chunk to `whole`."""
        uses = uses_of_name(corpus, self.question)
        counts = corpus.once(Keywords).counts(self.question)._replace(name_holders=len(uses.holders) if uses else 0)
        self.absent = absent_from(corpus, self.absent)
        self.whole = counts.plus(self.whole) if self.whole else counts

    def words_in(self, corpus: Corpus) -> Words:
        scorer = corpus.once(Keywords).scorer(self.question, self.whole)
        if self.embedder and self.embedder.is_multilingual:
            scorer.meaning_weight = MULTILINGUAL_MEANING_WEIGHT
        uses = uses_of_name(corpus, self.question)
        if uses is None:
            return Words(self.question, scorer)
        occurrences = self.whole.name_holders if self.whole else len(uses.holders)
        if occurrences:
            scorer.tiers = uses.tiers(len(corpus))
        return Words(self.question, scorer, uses, occurrences)


async def query_of(call: ToolCall, arguments: SearchArguments, source: ItemSource, question: Question) -> Query:
    """Each of several queries gets the model that it would get alone."""
    words = telling_words(question.text) if source.files and arguments.like is None else []
    if arguments.match == "keywords" and not question.terms:
        raise InputError("`query` has no words to match. Give words, or use match=meaning.")
    if arguments.match == "keywords" and not arguments.diversity:
        return Query(question, None, absent=words)
    sample = language_sample(source).corpus
    if source.files and question.names and arguments.match == "auto" and not arguments.diversity:
        uses = await call.in_thread(partial(uses_of_name, sample, question), items=len(sample))
        if uses and uses.is_code and not source.is_large:
            return Query(question, None, absent=words)
    corpora = (Corpus.inline([question.text], "query"), sample)
    embedder = await choose_embedder(call, call.models, arguments.model, corpora, is_retrieval=bool(source.files))
    return Query(question, embedder, absent=words)
