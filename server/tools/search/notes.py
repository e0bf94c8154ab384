"""What a search tells its caller to do next."""

from ...items.corpus import Corpus
from ...items.read_notes import notes_of_readers
from ...text.wording import counted, listed
from .arguments import SearchArguments
from .one_query import Outcome

_POOR = "The models see no answer in these hits. If you see none, ask in the files' own words, or try `queries`."


def on_outcomes(arguments: SearchArguments, outcomes: list[Outcome]) -> list[str]:
    """The notes on the hits of all the queries."""
    hits = [hit for outcome in outcomes for hit in outcome.hits]
    notes = _on_several(outcomes) if arguments.queries else _on_one(outcomes[0])
    unmatched = sum(not hit.score for hit in hits)
    if arguments.match == "keywords" and unmatched:
        notes.append(f"{counted(unmatched, 'hit')} matched no word of the query. Try match=hybrid.")
    return notes


def without_other_files(notes: list[str], corpus: Corpus, items: list[int]) -> list[str]:
    """How a file was read matters only if it is among the hits, or if some of its text was lost."""
    of_all = corpus.once(_notes_of_all_files)
    if not of_all or not set(of_all).issubset(notes):
        return notes
    shown = set(corpus.owners[items].tolist())
    owners = [owner for owner, document in enumerate(corpus.documents) if owner in shown or not document.texts]
    kept = notes_of_readers([corpus.files[owner] for owner in owners], [corpus.documents[owner] for owner in owners])
    partly_read = [
        file.shown
        for owner, (file, document) in enumerate(zip(corpus.files, corpus.documents, strict=True))
        if owner not in shown and document.texts and any(note.startswith("skipped") for note in document.notes)
    ]
    if partly_read:
        kept.append(f"Parts of {listed(partly_read, 2)} were skipped; search one alone to see which.")
    first = notes.index(of_all[0])
    return [*notes[:first], *kept, *(note for note in notes[first:] if note not in of_all)]


def _notes_of_all_files(corpus: Corpus) -> list[str]:
    return notes_of_readers(corpus.files, corpus.documents) if corpus.files else []


def _on_one(outcome: Outcome) -> list[str]:
    name = outcome.name
    if name is not None and not outcome.occurrences:
        return [f"`{name}` is nowhere in the files that were read."]
    holders_shown = sum(1 + len(hit.copies) for hit in outcome.hits)
    if name is not None and outcome.uses is None and outcome.occurrences > holders_shown:
        return [f"Raise `k` for every use of `{name}`."]
    return [_POOR] if outcome.quality == "poor" else []


def _on_several(outcomes: list[Outcome]) -> list[str]:
    notes: list[str] = []
    counts = [f"{outcome.name} {outcome.occurrences:,}" for outcome in outcomes if outcome.name is not None]
    if counts:
        notes.append(f"Occurrences: {listed(counts, len(counts))}.")
    poor = [number for number, outcome in enumerate(outcomes) if outcome.quality == "poor"]
    if poor:
        notes.append(f"The models see no answer to query {listed(poor, len(poor))}.")
    return notes
