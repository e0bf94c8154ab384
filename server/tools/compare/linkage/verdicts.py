"""`sample` and `known`: pairs that the caller judges, and what they tell of all the others."""

import base64
import hashlib
from typing import NamedTuple

import numpy as np

from .....errors import InputError
from ....answers.answer import RANGE_AND_MEDIAN, Accuracy, judged_accuracy
from ....pipeline.known import no_such_key
from ....text.wording import excerpt
from .records import Records

USUAL_CONFIDENCE = 0.5
"""From here a pair is made, unless the caller says otherwise."""
UNJUDGED = -1
LEAST_JUDGED = 10
_HALF_ID_CHARS = 5
_WORDS = {"same": 1, "yes": 1, "true": 1, "different": 0, "no": 0, "false": 0}
_BANDS = (0.01, 0.15, 0.5, 0.85, 0.99)
"""Pairs are drawn equally from each band of the confidence that they had before any was judged."""
_BELIEF = 1.5
"""In each band, the model's own confidence counts for so many judged pairs."""
_DOUBT = 0.2
_DRAWS = 2000


def record_id(row: tuple[str, ...]) -> str:
    digest = hashlib.blake2b("\0".join(row).encode(errors="replace"), digest_size=5).digest()
    return base64.b32encode(digest).decode().lower()[:_HALF_ID_CHARS]


def pair_id(one: tuple[str, ...], other: tuple[str, ...]) -> str:
    """It is made of the two texts alone, so it holds wherever they move."""
    return "p" + record_id(one) + record_id(other)


def verdicts_of(known: dict[str, str]) -> dict[str, int]:
    """By the pair's id, 1 for the same and 0 for different. Raises InputError."""
    verdicts: dict[str, int] = {}
    for written, word in known.items():
        key = written.strip().lower()
        if len(key) != 1 + 2 * _HALF_ID_CHARS or not key.startswith("p"):
            raise no_such_key(written)
        if word.strip().lower() not in _WORDS:
            raise InputError(f"`known` has the verdict {excerpt(word, 40)!r}. Give same or different.")
        verdicts[key] = _WORDS[word.strip().lower()]
    return verdicts


def judged_pairs(verdicts: dict[str, int], first: Records, second: Records) -> dict[tuple[int, int], int]:
    """The verdicts by the numbers of their records."""
    if not verdicts:
        return {}
    first_numbers, second_numbers = (_numbers_by_id(records) for records in (first, second))
    pairs: dict[tuple[int, int], int] = {}
    for key, verdict in sorted(verdicts.items()):
        for one in first_numbers.get(key[1 : 1 + _HALF_ID_CHARS], ()):
            for other in second_numbers.get(key[1 + _HALF_ID_CHARS :], ()):
                pairs[one, other] = verdict
    return pairs


def _numbers_by_id(records: Records) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, row in enumerate(records.rows):
        numbers.setdefault(record_id(row), []).append(number)
    return numbers


class Decisions(NamedTuple):
    """The pairs that were made, and the likeliest of those that were not. Each array has an entry for each."""

    first: np.ndarray
    second: np.ndarray
    """These two are positions in their lists."""
    first_confidence: np.ndarray
    """Before any pair was judged."""
    is_made: np.ndarray
    verdicts: np.ndarray
    unseen: float = 0
    """How many true pairs are expected among all the others."""

    def only(self, is_kept: np.ndarray) -> "Decisions":
        ends = (self.first[is_kept], self.second[is_kept])
        return Decisions(
            *ends, self.first_confidence[is_kept], self.is_made[is_kept], self.verdicts[is_kept], self.unseen
        )

    def to_judge(self, size: int) -> np.ndarray:
        """The bands take turns, and within each the pairs come in a random order."""
        order = np.random.default_rng(0).permutation(len(self.first))
        bands = np.searchsorted(_BANDS, self.first_confidence[order], side="right")
        turns = np.empty(len(order), np.intp)
        for band in np.unique(bands):
            turns[bands == band] = np.arange(np.count_nonzero(bands == band))
        order = order[np.argsort(turns, kind="stable")]
        return order[self.verdicts[order] == UNJUDGED][:size]

    def accuracy(self) -> Accuracy | None:
        """Each band's judged pairs tell how many of its others are true."""
        is_judged = self.verdicts != UNJUDGED
        if is_judged.sum() < LEAST_JUDGED:
            return None
        random = np.random.default_rng(0)
        bands = np.searchsorted(_BANDS, self.first_confidence, side="right")
        true = np.zeros((2, _DRAWS))
        # How well the verdicts taught the model to pick the true pairs of a band: from not at all to perfectly.
        skill = random.uniform(0, 1.2, _DRAWS).clip(max=1)
        for band in np.unique(bands):
            is_in_band = bands == band
            belief = float(self.first_confidence[is_in_band].mean())
            judged_same = np.count_nonzero(is_in_band & (self.verdicts == 1))
            same = judged_same + _BELIEF * belief + _DOUBT
            different = np.count_nonzero(is_in_band & (self.verdicts == 0)) + _BELIEF * (1 - belief) + _DOUBT
            shares = random.beta(same, different, _DRAWS)
            made = np.count_nonzero(is_in_band & ~is_judged & self.is_made)
            true_made = random.binomial(made, shares)
            true_unmade = random.binomial(np.count_nonzero(is_in_band & ~is_judged) - made, shares)
            picked = skill * np.minimum(true_unmade, made - true_made)
            judged_made = np.count_nonzero(is_in_band & (self.verdicts == 1) & self.is_made)
            true[1] += judged_made + true_made + picked
            true[0] += judged_same - judged_made + true_unmade - picked
        missed, right = true
        wrong = self.is_made.sum() - right
        accuracy = 1 - (wrong + missed) / len(self.first)
        missed += self.unseen * random.uniform(0, 2, _DRAWS)
        precision = right / max(1, self.is_made.sum())
        recall = right / (right + missed).clip(1)
        shares = (np.quantile(draws, RANGE_AND_MEDIAN).tolist() for draws in (accuracy, precision, recall))
        return judged_accuracy(int(is_judged.sum()), *shares)
