"""What a search tells its caller to do next."""

from ...items.corpus import Corpus
from ...text.wording import counted, listed
from .arguments import SearchArguments
from .one_query import Outcome

_NOT_THERE = "No hit answers this or has its words. The subject is probably not in these files, or has another name."
_OTHER_WORDS = "No hit answers this, though the files use its words. Ask again in other words."
_TOO_SHORT = "No hit answers this, but one word says little. Ask again with a whole question."
_ENOUGH_WORDS = 0.5


def on_outcomes(arguments: SearchArguments, corpus: Corpus, outcomes: list[Outcome]) -> list[str]:
    """The notes on the hits of all the queries."""
    hits = [hit for outcome in outcomes for hit in outcome.hits]
    notes: list[str] = []
    if arguments.queries:
        notes += _on_several(outcomes)
    else:
        notes += _on_one(outcomes[0])
    long_hits = sum(hit.part is not None for hit in hits)
    if long_hits:
        notes.append(f"`text` is only the best part of {counted(long_hits, 'long hit')}.")
    unmatched = sum(not hit.score for hit in hits)
    if arguments.match == "keywords" and unmatched:
        notes.append(f"{counted(unmatched, 'hit')} matched no word of the query. Try match=hybrid.")
    if any(_may_gain_from_reading_all(outcome, corpus) for outcome in outcomes):
        notes.append("match=hybrid has the model read all.")
    return notes


def _may_gain_from_reading_all(outcome: Outcome, corpus: Corpus) -> bool:
    was_shortlisted = outcome.complete and outcome.items_read < len(corpus)
    return was_shortlisted and outcome.quality != "good" and outcome.name is None


def _on_one(outcome: Outcome) -> list[str]:
    name = outcome.name
    if name is not None and not outcome.occurrences:
        return [f"`{name}` is nowhere in these files; no hit holds it."]
    if name is not None and outcome.occurrences > sum(1 + len(hit.copies) for hit in outcome.hits):
        return [f"Raise `k` for every use of `{name}`."]
    if outcome.quality != "poor":
        return []
    if len(outcome.terms) == 1:
        return [_TOO_SHORT]
    if outcome.share_of_words >= _ENOUGH_WORDS:
        return [_OTHER_WORDS]
    return [_NOT_THERE]


def _on_several(outcomes: list[Outcome]) -> list[str]:
    notes: list[str] = []
    counts = [f"{outcome.name} {outcome.occurrences:,}" for outcome in outcomes if outcome.name is not None]
    if counts:
        notes.append(f"Occurrences: {listed(counts, len(counts))}.")
    items = [hit.item for outcome in outcomes for hit in outcome.hits]
    if len(set(items)) < len(items):
        notes.append("A hit of several queries stands once.")
    poor = [number for number, outcome in enumerate(outcomes) if outcome.quality == "poor"]
    if poor:
        notes.append(f"No hit answers query {listed(poor, len(poor))}: the subject is not there, or needs other words.")
    return notes
