"""What speaks for two records being the same thing, and what against. A gap says nothing."""

from typing import NamedTuple

import numpy as np

from ....maths.threads import on_all_cores
from ....maths.vectors import CancelCheck
from ..differences import swapped_words
from .candidates import Candidates
from .records import Records
from .words import Side, Vocabulary

_PAIRS_AT_ONCE = 5000


class Sign(NamedTuple):
    """One kind of evidence, with what is expected of its weight before the lists have been seen."""

    weight: float
    deviation: float


OF_THE_PAIR = {
    "base": Sign(-8, 2),
    # The cosines of their meanings and of their spellings.
    "meaning": Sign(1, 2),
    "spelling": Sign(8, 3),
    # Of the record that the other has more of, the share that agrees.
    "covered": Sign(2, 3),
}
OF_EACH_FIELD = {
    # These go by how rare the words are.
    "agreeing": Sign(1.5, 1),
    "agreeing figures": Sign(1, 1),
    "agreeing codes": Sign(6, 2),
    "mistyped": Sign(-0.5, 1),
    "clashing": Sign(-4.5, 1.5),
    "surplus": Sign(-0.5, 1),
    # These count once.
    "clashing figures": Sign(-4, 1.5),
    "mistyped figures": Sign(-7, 2),
}


class Evidence:
    """Gives a row of evidence for any pair of records."""

    def __init__(self, first: Records, second: Records, check_cancelled: CancelCheck) -> None:
        self._first = first
        self._second = second
        self._vocabulary = Vocabulary(first, second)
        self._check_cancelled = check_cancelled
        count = self._vocabulary.field_count
        signs = [*OF_THE_PAIR.values(), *(sign for sign in OF_EACH_FIELD.values() for _ in range(count))]
        self.expected, self.deviations = np.array(signs).T
        # Among many fields, people get one wrong all the time.
        of_fields = self.expected[len(OF_THE_PAIR) :]
        self.expected[0] += np.log(count)
        of_fields /= np.where(of_fields > 0, count**0.5, count**0.8)

    def of(self, rows: np.ndarray, candidates: Candidates) -> np.ndarray:
        """For each of these records and each of its candidates."""
        pair_rows = np.repeat(rows, candidates.partners.shape[1])
        evidence = self.of_pairs(
            pair_rows, *(array.ravel() for array in (candidates.partners, candidates.meaning, candidates.spelling))
        )
        return evidence.reshape(*candidates.partners.shape, -1)

    def of_pairs(self, rows: np.ndarray, partners: np.ndarray, meaning: np.ndarray, spelling: np.ndarray) -> np.ndarray:
        def of_block(start: int) -> np.ndarray:
            self._check_cancelled()
            block = slice(start, start + _PAIRS_AT_ONCE)
            return self._of_words(rows[block], partners[block])

        blocks = [np.empty((0, len(self.expected) - 3), np.float32)]
        blocks += on_all_cores(of_block, range(0, len(rows), _PAIRS_AT_ONCE))
        return np.column_stack([np.ones(len(rows)), meaning, spelling, np.vstack(blocks)]).astype(np.float32)

    def _of_words(self, rows: np.ndarray, partners: np.ndarray) -> np.ndarray:
        first, second = (self._sums(side, len(rows)) for side in self._vocabulary.compare(rows, partners))
        shares = [
            own.agreeing.sum(axis=1) / (own.agreeing + own.lacking).sum(axis=1).clip(1e-6) for own in (first, second)
        ]
        clashing = np.minimum(first.lacking, second.lacking)
        has_both = (first.agreeing + first.lacking > 0) & (second.agreeing + second.lacking > 0)
        clashing_figures = (first.lacking_figures > 0) & (second.lacking_figures > 0)
        mistyped_figures = np.maximum(first.mistyped_figures, second.mistyped_figures) > 0
        for pair in np.flatnonzero(np.minimum(*shares) > 0.999).tolist():
            texts = (self._first.plain_texts[rows[pair]], self._second.plain_texts[partners[pair]])
            if swapped_words(*(text.split() for text in texts)):
                clashing_figures[pair, 0] = mistyped_figures[pair, 0] = True
        columns = [
            np.maximum(*shares),
            np.log1p(np.minimum(first.agreeing, second.agreeing)),
            np.log1p(np.minimum(first.agreeing_figures, second.agreeing_figures)),
            np.minimum(first.agreeing_codes, second.agreeing_codes).clip(max=1),
            np.log1p(np.minimum(first.mistyped, second.mistyped)),
            np.sqrt(clashing),
            has_both * np.log1p(np.maximum(first.lacking, second.lacking) - clashing),
            clashing_figures,
            mistyped_figures,
        ]
        return np.column_stack(columns).astype(np.float32)

    def _sums(self, side: Side, pair_count: int) -> "_Sums":
        field_count = self._vocabulary.field_count
        cells = side.pairs * field_count + side.fields
        rarity = self._vocabulary.rarity[side.words]
        is_figure = self._vocabulary.is_figure[side.words]

        def total(is_counted: np.ndarray) -> np.ndarray:
            return np.bincount(cells, rarity * is_counted, pair_count * field_count).reshape(pair_count, field_count)

        agrees = side.is_same | side.is_part | (side.is_mistyped & ~is_figure)
        lacks = ~agrees & ~side.is_mistyped
        return _Sums(
            agreeing=total(agrees),
            agreeing_figures=total(agrees & is_figure),
            agreeing_codes=total((agrees & self._vocabulary.is_code[side.words]) * rarity),
            mistyped=total(side.is_mistyped & ~is_figure),
            mistyped_figures=total(side.is_mistyped & is_figure),
            lacking=total(lacks),
            lacking_figures=total(lacks & is_figure),
        )


class _Sums(NamedTuple):
    """Of one record of each pair, the rarity of its words, with a column for each field."""

    agreeing: np.ndarray
    agreeing_figures: np.ndarray
    agreeing_codes: np.ndarray
    mistyped: np.ndarray
    mistyped_figures: np.ndarray
    lacking: np.ndarray
    lacking_figures: np.ndarray
