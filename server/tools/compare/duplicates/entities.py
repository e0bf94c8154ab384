"""`dedupe`: which records of one list are the same thing.

Pairs are judged by the evidence, and joined by average linkage, so that a chain of near pairs does not merge two
things. The pairs within each entity then teach the weights, since a record's worst copy is found through its others.
"""

import itertools
from typing import NamedTuple

import numpy as np

from ....maths.regression import sigmoid
from ....maths.repeats import Repeats
from ....maths.sampling import sample_rows
from ....maths.vectors import CancelCheck, rounded
from ..linkage.candidates import Nominator
from ..linkage.evidence import Evidence
from ..linkage.learning import VERDICT_WEIGHT, Prior, improved
from ..linkage.records import Records
from ..linkage.spelling import Spelling
from ..linkage.verdicts import UNJUDGED, Decisions

_CANDIDATES = 12
_WEIGHED = 7
_ROUNDS = 4
_STEPS_A_ROUND = 4
_PRIOR_SCALE = 0.12
_SURE = 8
"""No one pair counts for more than this logit in an average."""
_SETTLED = 1000
_LEARNT_PAIRS = 50_000
_LEAST_LISTED = 0.001


class Entities(NamedTuple):
    """The repeats, by their positions in the list."""

    repeats: Repeats
    confidence: np.ndarray
    """For each repeat, that it is the same as the others of its entity."""
    decisions: Decisions


class _Pairs(NamedTuple):
    """The pairs of records that are weighed, each with the lower number first."""

    first: np.ndarray
    second: np.ndarray
    evidence: np.ndarray
    is_equal: np.ndarray


def find_entities(
    records: Records, owners: np.ndarray | None, verdicts: dict[tuple[int, int], int], cut: float, check: CancelCheck
) -> Entities:
    """With `owners`, the file of each position, two items of one file are no pair."""
    evidence = Evidence(records, records, check)
    pairs = _likely_pairs(records, owners, evidence, check)
    keys = zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)
    judged = np.array([verdicts.get(key, verdicts.get(key[::-1], UNJUDGED)) for key in keys], np.intp)
    prior = Prior(evidence.expected, evidence.deviations)
    first_logits = _learn(pairs, np.full(len(judged), UNJUDGED), prior, len(records), check)
    logits = _learn(pairs, judged, prior, len(records), check) if verdicts else first_logits
    least = float(np.log(max(cut, 1e-9) / max(1 - cut, 1e-9)))
    leaders = _leaders(pairs, logits - least, len(records))
    is_made = leaders[pairs.first] == leaders[pairs.second]
    is_listed = is_made | (sigmoid(first_logits) >= _LEAST_LISTED) | (judged != UNJUDGED)
    positions = records.first_positions
    decisions = Decisions(positions[pairs.first], positions[pairs.second], sigmoid(first_logits), is_made, judged).only(
        is_listed
    )
    return Entities(*_by_position(records, pairs, sigmoid(logits) * is_made, leaders, cut), decisions)


def _likely_pairs(records: Records, owners: np.ndarray | None, evidence: Evidence, check: CancelCheck) -> _Pairs:
    rows = np.arange(len(records))
    spelling = Spelling(records.plain_texts, records.plain_texts, check)
    candidates = Nominator(records.vectors, records.vectors, spelling, check).nominate(rows, _CANDIDATES)
    candidates = candidates.at(candidates.likeliest(_WEIGHED + 1))
    ends = np.sort([np.repeat(rows, candidates.partners.shape[1]), candidates.partners.ravel()], axis=0)
    _, kept = np.unique(ends[0] * len(records) + ends[1], return_index=True)
    first, second = ends[:, kept]
    is_pair = (first != second) & ~records.is_blank[first] & ~records.is_blank[second]
    if owners is not None:
        is_pair &= owners[records.first_positions[first]] != owners[records.first_positions[second]]
    kept, first, second = kept[is_pair], first[is_pair], second[is_pair]
    of_pairs = evidence.of_pairs(first, second, candidates.meaning.ravel()[kept], candidates.spelling.ravel()[kept])
    texts = np.array(records.plain_texts, object)
    return _Pairs(first, second, of_pairs, (texts[first] == texts[second]) & (texts[first] != " "))


def _learn(pairs: _Pairs, judged: np.ndarray, prior: Prior, record_count: int, check: CancelCheck) -> np.ndarray:
    """The logit of each pair."""
    is_judged = judged != UNJUDGED
    prior = prior.for_lists(record_count, int(np.count_nonzero(is_judged)), _PRIOR_SCALE)
    settled = np.where(is_judged, 2 * judged - 1, pairs.is_equal) * _SETTLED
    learnt = np.union1d(sample_rows(np.arange(len(judged)), _LEARNT_PAIRS), np.flatnonzero(is_judged))
    evidence = pairs.evidence[learnt].astype(float)
    counts = np.where(is_judged, VERDICT_WEIGHT**2, 1)[learnt]
    weights = prior.expected
    for _ in range(_ROUNDS):
        check()
        leaders = _leaders(pairs, pairs.evidence @ weights + settled, record_count)
        is_same = np.where(is_judged, judged, leaders[pairs.first] == leaders[pairs.second])[learnt]
        for _ in range(_STEPS_A_ROUND):
            weights = improved(weights, evidence, counts * is_same, counts * (1 - is_same), prior)
    return pairs.evidence @ weights + settled


def _leaders(pairs: _Pairs, logits: np.ndarray, record_count: int) -> np.ndarray:
    """For each record, the first of its entity. Two entities join if their pairs are likely on average."""
    leaders = list(range(record_count))
    members: dict[int, list[int]] = {}
    likely = np.flatnonzero(logits >= 0)
    is_near = np.isin(pairs.first, [pairs.first[likely], pairs.second[likely]])
    keys = zip(pairs.first[is_near].tolist(), pairs.second[is_near].tolist(), strict=True)
    bounded = np.where(np.abs(logits) > _SETTLED / 2, logits, logits.clip(-_SURE, _SURE))
    logit_of = dict(zip(keys, bounded[is_near].tolist(), strict=True))
    for pair in likely[np.argsort(-logits[likely], kind="stable")].tolist():
        first, second = sorted((leaders[pairs.first[pair]], leaders[pairs.second[pair]]))
        one, other = members.get(first, [first]), members.get(second, [second])
        if first == second or _mean_logit(one, other, logit_of) < 0:
            continue
        members[first] = one + members.pop(second, other)
        for record in other:
            leaders[record] = first
    return np.array(leaders, np.intp)


def _mean_logit(one: list[int], other: list[int], logit_of: dict[tuple[int, int], float]) -> float:
    """A pair that was no candidate is unlikely, unless its records have more copies than candidates."""
    logits = [logit_of.get((min(pair), max(pair))) for pair in itertools.product(one[:_WEIGHED], other[:_WEIGHED])]
    unweighed = -_SURE / 2 if len(one) + len(other) <= _WEIGHED else 0
    return sum(unweighed if logit is None else logit for logit in logits) / len(logits)


def _by_position(
    records: Records, pairs: _Pairs, chances: np.ndarray, leaders: np.ndarray, cut: float
) -> tuple[Repeats, np.ndarray]:
    numbers = records.number_at
    originals = records.first_positions[leaders[numbers]]
    is_repeat = (originals != np.arange(len(numbers))) & ~records.is_blank[numbers]
    repeats = Repeats(cut, len(numbers))
    repeats.originals[is_repeat] = originals[is_repeat]
    repeats.scores = rounded(np.einsum("ij,ij->i", records.vectors, records.vectors[leaders]))[numbers]
    of_records = np.zeros(len(records))
    np.maximum.at(of_records, pairs.first, chances)
    np.maximum.at(of_records, pairs.second, chances)
    is_copy = records.first_positions[numbers] != np.arange(len(numbers))
    return repeats, np.where(is_copy & (leaders[numbers] == numbers), 1, of_records[numbers]).round(4)
