"""The standing of each label for a text: by the names, corrected by the lessons, and by the lessons' own centres."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...maths.sampling import sample_rows
from ...maths.vectors import CancelCheck
from .adapting import MIN_TEXTS_TO_ADAPT, adapt
from .correcting import Correction, Priors, fit_correction
from .features import Background, Features
from .labels import SHARPNESS, Labeller, fit_labels
from .lessons import Lessons
from .tags import CUT_OFF_FOR_NAMES

_PRIORS = Priors(features=math.sqrt(40), bias=1)
_PRIORS_OF_A_SUBJECT = Priors(features=5, bias=1, scale=0.3)
_WORD_WEIGHT = 0.5
_WORD_WEIGHT_OF_A_SUBJECT = 1
_MOST_OF_CENTRES = 0.8
_PART_OF_THE_LIFT = 0.5
_BACKGROUND_TEXTS = 3000
_CUT_ON_THE_WAY = 0.55
"""A subject begins so far on the way from the usual cosine to its name to the highest ones."""
_CUT_DEVIATIONS = 2.5
_LOGITS_ON_THE_WAY = 14
_TOP_SHARE = 0.002
_LEAST_WAY = 0.2


class Items(NamedTuple):
    """The texts that may refine what the labels mean."""

    texts: list[str]
    vectors: np.ndarray


class Names(NamedTuple):
    """What the labels' names say of a text. The standing of a label for the rest is the same for all texts."""

    labeller: Labeller
    is_rest: np.ndarray
    rest_cosine: float
    sharpness: float

    def standings(self, vectors: np.ndarray) -> np.ndarray:
        return np.where(self.is_rest, np.float32(self.rest_cosine), vectors @ self.labeller.vectors.T)


class OneLabel(NamedTuple):
    """Fitted labels. Standings are on the scale of cosines, and times `SHARPNESS` they are logits."""

    names: Names
    centres: Labeller
    share_of_centres: float
    features: Features | None
    correction: Correction | None
    calibration: Correction | None = None
    """For a subject, so that its logits give true chances."""
    lifts: np.ndarray | float = 0
    """Added to the standings of the labels that have no lessons."""

    @property
    def anchors(self) -> np.ndarray:
        return self.centres.anchors

    def standings(self, texts: list[str], vectors: np.ndarray, check_cancelled: CancelCheck) -> np.ndarray:
        if self.features is None or not len(vectors):
            return self._replace(correction=None).standings_by(vectors, vectors[:, :0])
        blocks = self.features.blocks(texts, vectors, check_cancelled)
        return np.vstack([self.standings_by(vectors[block], rows) for block, rows in blocks])

    def standings_by(self, vectors: np.ndarray, features: np.ndarray) -> np.ndarray:
        if self.correction:
            # In single precision, the last digit that is shown would depend on the size of the block.
            vectors = vectors.astype(float)
        logits = self.names.sharpness * self.names.standings(vectors)
        if self.correction:
            logits = self.correction.applied(logits, features.astype(float))
        if self.calibration:
            logits = self.calibration.applied(logits, logits[:, :0])
        if not self.share_of_centres:
            return logits / SHARPNESS + self.lifts
        by_centres = vectors @ self.centres.vectors.T + self.centres.head_starts / 10_000
        return (1 - self.share_of_centres) * logits / SHARPNESS + self.share_of_centres * by_centres + self.lifts


class Learner:
    """Fits on any of the lessons, so that the others can check it. Making it blocks."""

    def __init__(
        self,
        names: np.ndarray,
        is_rest: np.ndarray,
        lessons: Lessons,
        items: Items | None,
        check_cancelled: CancelCheck,
        *,
        is_subject: bool = False,
    ) -> None:
        """`is_subject` says that there is one subject and the rest, and that the lessons are near their border."""
        self._lessons = lessons
        self._is_subject = is_subject
        self._check_cancelled = check_cancelled
        if items and len(items.vectors) < MIN_TEXTS_TO_ADAPT:
            items = None
        self.names = self._fit_names(names, is_rest, items)
        moves = self.names.labeller.vectors is not self.names.labeller.anchors
        self.is_adapted = items is not None and bool(moves or is_rest.any() or lessons.texts)
        self._features = None
        self._background: Items | None = None
        # Corrections are drawn from every label's mistakes, so they favour none.
        self._are_corrections = items is not None and _are_mostly_among(lessons.texts, items.texts)
        self._rows = np.empty((len(lessons.texts), 0), np.float32)
        if lessons.labels.any():
            if items:
                chosen: list[int] = sample_rows(np.arange(len(items.texts)), _BACKGROUND_TEXTS).tolist()
                self._background = Items([items.texts[row] for row in chosen], items.vectors[chosen])
                background = Background.of(*self._background)
            else:
                background = Background.of(lessons.texts, names)
            weight = _WORD_WEIGHT_OF_A_SUBJECT if is_subject else _WORD_WEIGHT
            self._features = Features.of_lessons(lessons.texts, background, weight)
            self._rows = self._features.of(lessons.texts, lessons.vectors, check_cancelled)

    def fit(self, rows: np.ndarray) -> OneLabel:
        """On these lessons."""
        lessons = self._lessons.at(rows)
        centres = fit_labels(self.names.labeller.anchors, lessons, self._check_cancelled)
        taught, labels = np.nonzero(lessons.labels)
        if not len(taught):
            return OneLabel(self.names, centres, 0, None, None)
        priors = _PRIORS_OF_A_SUBJECT if self._is_subject else _PRIORS
        if not (self._is_subject or lessons.is_random.any()):
            # Chosen lessons say nothing of how common a label is.
            priors = priors._replace(bias=0)
        logits = self.names.sharpness * self.names.standings(lessons.vectors[taught])
        correction = fit_correction(logits, self._rows[rows[taught]], labels, priors, self._check_cancelled)
        counts = lessons.labels.sum(axis=0)
        # A centre is far nearer to all texts than a name is, so centres count only as all labels come to have one.
        share = 0 if self.names.is_rest.any() else _MOST_OF_CENTRES * float(np.mean(counts / (counts + 1))) ** 2
        fitted = OneLabel(self.names, centres, share, self._features, correction)
        if counts.all() or lessons.is_random.any() or self._are_corrections or self.names.is_rest.any():
            return fitted
        return fitted._replace(lifts=self._lifts(fitted, is_untaught=counts == 0))

    def standings_left_out(self, fold: np.ndarray) -> np.ndarray:
        """The standings of some lessons, by a fit on all the others."""
        fitted = self.fit(np.setdiff1d(np.arange(len(self._lessons.texts)), fold))
        return fitted.standings_by(self._lessons.vectors[fold], self._rows[fold])

    def _lifts(self, fitted: OneLabel, is_untaught: np.ndarray) -> np.ndarray | float:
        """Examples draw texts from the labels that have none, since nothing speaks for those.

        Some of that is right. So those labels get a part of the lift that would restore their share by the names.
        """
        if self._background is None:
            return 0
        vectors = self._background.vectors
        share_by_names = is_untaught[self.names.standings(vectors).argmax(axis=1)].mean()
        standings = fitted.standings_by(vectors, self._background_rows)
        leads = standings[:, ~is_untaught].max(axis=1) - standings[:, is_untaught].max(axis=1)
        whole_lift = max(0, float(np.quantile(leads, share_by_names)))
        return is_untaught * round(_PART_OF_THE_LIFT * whole_lift, 4)

    @cached_property
    def _background_rows(self) -> np.ndarray:
        assert self._features and self._background
        return self._features.of(*self._background, self._check_cancelled)

    def _fit_names(self, names: np.ndarray, is_rest: np.ndarray, items: Items | None) -> Names:
        labeller = Labeller(names, names, np.zeros(len(names), np.float32))
        sharpness = 8 + 2.8 * math.log(len(names)) if self._lessons.labels.any() else SHARPNESS
        if items is None:
            return Names(
                labeller, is_rest, CUT_OFF_FOR_NAMES, _LOGITS_ON_THE_WAY * 2 if self._is_subject else sharpness
            )
        if not is_rest.any():
            return Names(adapt(labeller, items.vectors, self._check_cancelled) or labeller, is_rest, 0, sharpness)
        cut, way = _start_of_subjects(items.vectors @ names[~is_rest].T)
        if self._is_subject:
            return Names(labeller, is_rest, max(cut, CUT_OFF_FOR_NAMES), _LOGITS_ON_THE_WAY / way)
        return Names(labeller, is_rest, cut, sharpness)


def _are_mostly_among(texts: list[str], others: list[str]) -> bool:
    distinct = set(texts)
    return 2 * len(distinct.intersection(others)) > len(distinct)


def _start_of_subjects(cosines: np.ndarray) -> tuple[float, float]:
    """The cosine from which a text is about one of the subjects, and the way from the usual cosine to the highest."""
    usual = np.median(cosines, axis=0)
    highest = np.sort(cosines, axis=0)[-max(3, int(_TOP_SHARE * len(cosines))) :].mean(axis=0)
    way = max(float(np.mean(highest - usual)), _LEAST_WAY)
    cut = float(np.mean(usual)) + _CUT_ON_THE_WAY * way
    if cosines.shape[1] > 1:
        # What a text has in common with the subjects that it is not about shows what chance gives.
        by_chance = np.sort(cosines, axis=1)[:, :-1]
        cut = min(cut, float(by_chance.mean() + _CUT_DEVIATIONS * by_chance.std()))
    return round(cut, 4), way
