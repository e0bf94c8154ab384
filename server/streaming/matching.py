"""Match lists of which one or both are large. The second is on disk behind an index, and the first streams by."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ..answers.detail import Detail
from ..answers.matches import Matched
from ..answers.report import Report
from ..answers.table import Cell
from ..answers.types.compare import ShownPair, TwoListsBody
from ..answers.view import View
from ..corpora.chunks import Chunk, RowItem
from ..embedding.embedding import Embedding
from ..readers.formulas import guarded
from ..semantics.differences import Differ
from ..semantics.matching.choice import NO_PARTNER, Rules, match
from ..semantics.matching.distinct import Distinct
from ..semantics.neighbours import NeighbourIndex, require_library
from ..semantics.twins import Twins
from ..semantics.vectors import Checkpoint, in_ten_thousandths, shown
from ..tools.compare import CompareArguments
from ..tools.vectors import choose_model
from .best import in_order
from .duplicates import APPROXIMATE
from .folder import TABLE_NAME
from .job import Job, Step
from .output import table_writer
from .stored import StoredList, stored_list
from .survey import LANGUAGE_ITEMS
from .tallies import ScoreSpread
from .two_lists import open_second
from .views import dense_corpus, view_of

_DTYPE = np.dtype([("closest", "<i8"), ("is_matched", "?"), ("score", "<f4"), ("confidence", "<f4")])
_COLUMNS = ("match_path", "match_line", "match_text", "score", "differs", "confidence")
_CANDIDATES = 12
_BLOCK_ITEMS = 500
"""So many items choose among their candidates together. The time grows with its square."""
_RUNG = 1000
"""There is one example for each such step of the score."""
_LEAST_SURE = 3


async def match_lists(job: Job, arguments: CompareArguments, against: list[str]) -> Report:
    if arguments.changes or arguments.one_to_one or arguments.is_k_given:
        raise InputError(
            "`changes`, `one_to_one` and `k` need lists that fit one call. Leave them out, or narrow the lists."
        )
    require_library()
    call = job.call
    second = await open_second(call, arguments, against)
    second_job = job.on(second, arguments.model_copy(update={"columns": arguments.against_columns}))
    survey = await job.survey(LANGUAGE_ITEMS)
    second_survey = await second_job.survey(LANGUAGE_ITEMS)
    # A column that is not there is refused before the long pass.
    await view_of(job, survey, survey.drawn[:1])
    joined = list((await view_of(second_job, second_survey, second_survey.drawn[:1])).columns)
    sample = dense_corpus(job.tables, survey, in_order(survey.drawn))
    second_sample = dense_corpus(second, second_survey, in_order(second_survey.drawn))
    embedder = await choose_model(call, arguments, sample, second_sample)

    added = [*_COLUMNS, *(f"match_{name}" for name in joined)]
    with job.folder(embedder) as folder, stored_list(folder) as stored:
        await stored.fill(second_job, embedder, second_survey.count)
        index = await call.in_thread(partial(NeighbourIndex.of, stored.vectors, call.checkpoint))
        twins = await call.in_thread(partial(Twins, stored.vectors, call.checkpoint))
        matcher = _Matcher(stored, index, twins, arguments.min_score, call.checkpoint)
        totals = _Totals(stored, [file.shown for file in second.files], joined)
        with table_writer(folder, job.tables, survey.names, added, call.notes) as writer:

            def take(chunk: Chunk, entries: np.ndarray) -> None:
                writer.write(chunk, totals.add(chunk, entries))

            step = Step("partners", _DTYPE, matcher.partners_of, take, embedder.model.text_prefix)
            await job.run(embedder, folder, step, survey.count)

    call.notes.append(APPROXIMATE)
    if arguments.min_score is None:
        call.notes.append("Without `min_score` every item is matched, however poorly: read `confidence`.")
    examples = totals.examples + totals.least_sure
    view = await view_of(job, survey, in_order([example.first for example in examples]))
    other = await view_of(second_job, second_survey, in_order([example.second for example in examples]))
    report = _StreamedMatches(view, other, totals)
    report.written_table = folder / TABLE_NAME
    return report


class _Matcher:
    """Chooses partners as for small lists, by meaning and spelling, among those that the index proposes."""

    def __init__(
        self, second: StoredList, index: NeighbourIndex, twins: Twins, min_score: float | None, checkpoint: Checkpoint
    ) -> None:
        self._second = second
        self._index = index
        self._twins = twins
        self._rules = Rules() if min_score is None else Rules(least_score=in_ten_thousandths(min_score))
        self._checkpoint = checkpoint

    def partners_of(self, chunk: Chunk, embedding: Embedding) -> np.ndarray:
        _, vectors = embedding.means()
        entries = np.empty(len(chunk.texts), _DTYPE)
        for start in range(0, len(entries), _BLOCK_ITEMS):
            block = slice(start, start + _BLOCK_ITEMS)
            self._match(chunk.texts[block], vectors[block], entries[block])
        return entries

    def _match(self, texts: list[str], vectors: np.ndarray, entries: np.ndarray) -> None:
        count = min(_CANDIDATES, len(self._second.vectors))
        proposed, _ = self._index.closest(vectors, count, self._twins.first_of(vectors))
        candidates = np.unique(proposed[proposed >= 0])
        candidate_texts = [self._second.rows[index].text for index in candidates.tolist()]
        second = Distinct(candidate_texts, self._second.vectors[candidates])
        matching = match(Distinct(texts, vectors), second, self._rules, self._checkpoint)
        is_matched = matching.partners != NO_PARTNER
        entries["closest"] = candidates[np.where(is_matched, matching.partners, matching.closest)]
        entries["is_matched"] = is_matched
        entries["score"] = matching.scores
        entries["confidence"] = matching.confidence


class _Example(NamedTuple):
    """An item with its partner, or with the closest that it missed."""

    first: RowItem
    second: RowItem
    score: float
    confidence: float
    differs: list[str]


class _Totals:
    """What the partners of all chunks add up to."""

    def __init__(self, second: StoredList, paths: list[str], joined: list[str]) -> None:
        """`joined` are the columns of the second list that go into the table."""
        self.matched_count = 0
        self.spread = ScoreSpread()
        self.least_sure: list[_Example] = []
        self._second = second
        self._paths = paths
        self._joined = joined
        self._differ = Differ()
        self._first_on_rung: dict[tuple[bool, float], _Example] = {}

    @property
    def examples(self) -> list[_Example]:
        """Pairs at even steps of the score, from the best down, so that the caller sees where matches end."""
        has_matches = self.matched_count > 0
        rungs = sorted(self._first_on_rung, reverse=True)
        return [self._first_on_rung[rung] for rung in rungs if rung[0] == has_matches]

    def add(self, chunk: Chunk, entries: np.ndarray) -> list[Sequence[Cell]]:
        """Count a chunk, and return the added cells of each of its items."""
        self.spread.add(entries["score"])
        added: list[Sequence[Cell]] = []
        for offset, (closest, is_matched, score, confidence) in enumerate(entries.tolist()):
            first = chunk.item(offset)
            second = self._second.rows[closest]
            differs = self._differ(first.text, second.text) if is_matched else []
            example = _Example(first, second, score, round(confidence, 4), differs)
            self._first_on_rung.setdefault((is_matched, score // _RUNG), example)
            if is_matched:
                self._count(example)
                added.append(self._cells(example))
            else:
                added.append([None, None, None, shown(score), None, 0.0, *(None for _ in self._joined)])
        return added

    def _count(self, example: _Example) -> None:
        self.matched_count += 1
        if len(self.least_sure) < _LEAST_SURE or example.confidence < self.least_sure[-1].confidence:
            self.least_sure = sorted([*self.least_sure, example], key=lambda kept: kept.confidence)[:_LEAST_SURE]

    def _cells(self, example: _Example) -> list[Cell]:
        partner = example.second
        place = [guarded(self._paths[partner.owner]), partner.row.line, guarded(partner.text)]
        verdict = [shown(example.score), guarded("; ".join(example.differs)), example.confidence]
        joined = [guarded(partner.row.cells.get(name, "")) for name in self._joined]
        return [*place, *verdict, *joined]


# What prints a match needs only its `view` and `other`.
@Matched.register
class _StreamedMatches(Report):
    """A brief report. Each row's partner is in its table."""

    def __init__(self, view: View, other: View, totals: _Totals) -> None:
        super().__init__(replace(view, brief=True), 0, complete=True)
        self.other = other
        self._totals = totals

    def entry(self, n: int, detail: Detail) -> object:
        raise IndexError(n)

    def body(self, page: range, detail: Detail) -> TwoListsBody:
        totals = self._totals
        return TwoListsBody(
            matched=totals.matched_count,
            unmatched=len(self.corpus) - totals.matched_count,
            score_spread=totals.spread.quantiles(),
            examples=[self._shown_pair(example, detail) for example in totals.examples],
            uncertain=[self._shown_pair(example, detail) for example in totals.least_sure],
        )

    def _shown_pair(self, example: _Example, detail: Detail) -> ShownPair:
        first = self.view.example(example.first.item, detail)
        second = self.other.example(example.second.item, detail)
        pair = ShownPair(a=first, b=second, score=shown(example.score), confidence=example.confidence)
        if example.differs:
            pair["differs"] = example.differs
        return pair
