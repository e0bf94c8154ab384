"""Label texts from names and lessons, and label some lessons in the same way as if they were unknown."""

from typing import NamedTuple

import numpy as np

from .accuracy import Check
from .adapting import TEXTS_PER_LABEL, adapt
from .labels import Labeller, cosines_to, fit_labels
from .lessons import Lessons, Verdicts
from .sampling import sample_rows
from .tags import CUT_OFF_FOR_NAMES, Tagger, fit_tags, tags_by_name
from .vectors import Checkpoint, in_ten_thousandths

_FOLDS = 10
_ENOUGH_CHECKED = 1000
_ADAPTING_SAMPLE = 4000
_CHECKING_WORK = 2_000_000
"""Lessons times labels, over all folds. It takes about two seconds."""


class Course(NamedTuple):
    """All that the labels are learnt from."""

    name_texts: list[str]
    names: np.ndarray
    """The vector of each label's name."""
    lessons: Lessons
    checked: np.ndarray
    """The rows of the lessons on which to check the labels."""
    min_score: float | None


class Labelling(NamedTuple):
    """The labels of some texts."""

    verdicts: Verdicts
    is_matched: np.ndarray
    """Whether a text gets its best label. Below `min_score` it does not."""
    tags: np.ndarray | None
    """True where a text has a label, if it may have several."""
    anchors: np.ndarray
    """The vector of each label, to which a score is the cosine."""
    check: Check | None
    fitted: Labeller | Tagger
    """What gave these labels. It can label any other texts in the same way."""
    is_adapted: bool = False

    def labels_of(self, position: int) -> list[int]:
        """The labels of one text."""
        if self.tags is not None:
            return np.flatnonzero(self.tags[position]).tolist()
        if self.is_matched[position]:
            return [int(self.verdicts.best[position])]
        return []

    def has_label(self) -> np.ndarray:
        """Which texts have at least one."""
        if self.tags is not None:
            return self.tags.sum(axis=1) > 0
        return self.is_matched

    def counts(self, weights: np.ndarray) -> np.ndarray:
        """How many texts have each label. Each text counts for its weight."""
        if self.tags is not None:
            return np.array([weights[has_tag].sum() for has_tag in self.tags.T], np.int64)
        matched = self.is_matched
        return np.bincount(self.verdicts.best[matched], weights[matched], len(self.anchors)).astype(np.int64)

    def overrule(self, positions: np.ndarray, vectors: np.ndarray, labels: np.ndarray) -> None:
        """Give the texts at `positions`, which have these `vectors`, the `labels` that the caller says they have."""
        verdicts = self.verdicts
        has_label = labels.any(axis=1)
        if self.tags is None:
            self.is_matched[positions] = has_label
        else:
            self.is_matched[positions] |= has_label
            self.tags[positions] = labels
        was_right = labels[np.arange(len(labels)), verdicts.best[positions]]
        is_changed = has_label & ~was_right
        changed = positions[is_changed]
        verdicts.runner_up[changed] = verdicts.best[changed]
        verdicts.best[changed] = labels[is_changed].argmax(axis=1)
        verdicts.score[changed] = cosines_to(vectors[is_changed], self.anchors, verdicts.best[changed])
        verdicts.margin[changed] = 0


def one_label_each(course: Course, vectors: np.ndarray, may_adapt: bool, checkpoint: Checkpoint) -> Labelling:
    labeller = _fit(course, course.lessons, vectors if may_adapt else None, checkpoint)
    verdicts = labeller.apply(vectors, checkpoint)
    is_adapted = labeller.vectors is not labeller.anchors
    adapting_to = None
    if is_adapted:
        adapting_to = sample_rows(vectors, max(_ADAPTING_SAMPLE, TEXTS_PER_LABEL * len(course.names)))
    check = _cross_validate(course, adapting_to, checkpoint)
    return Labelling(verdicts, _reach(verdicts, course.min_score), None, labeller.anchors, check, labeller, is_adapted)


def tags_for_each(course: Course, texts: list[str], vectors: np.ndarray, checkpoint: Checkpoint) -> Labelling:
    lessons = course.lessons
    check = None
    if not lessons.texts:
        cut_off = CUT_OFF_FOR_NAMES if course.min_score is None else course.min_score
        tagger = tags_by_name(course.names, cut_off)
    else:
        tagger, left_out = fit_tags(course.name_texts, course.names, lessons, checkpoint)
        if len(course.checked):
            checked = lessons.at(course.checked)
            checked_verdicts = tagger.apply(checked.texts, checked.vectors, checkpoint).verdicts
            given = left_out[course.checked] & _reach(checked_verdicts, course.min_score)[:, None]
            check = Check(checked.labels, given)
    verdicts, tags = tagger.apply(texts, vectors, checkpoint)
    is_matched = _reach(verdicts, course.min_score)
    tags[~is_matched] = False
    return Labelling(verdicts, is_matched, tags, tagger.anchors, check, tagger)


def label_more(
    earlier: Labelling, texts: list[str], vectors: np.ndarray, min_score: float | None, checkpoint: Checkpoint
) -> Labelling:
    """Label further texts with what was fitted for the earlier ones."""
    tags = None
    if isinstance(earlier.fitted, Tagger):
        verdicts, tags = earlier.fitted.apply(texts, vectors, checkpoint)
    else:
        verdicts = earlier.fitted.apply(vectors, checkpoint)
    is_matched = _reach(verdicts, min_score)
    if tags is not None:
        tags[~is_matched] = False
    return earlier._replace(verdicts=verdicts, is_matched=is_matched, tags=tags)


def _fit(course: Course, lessons: Lessons, adapting_to: np.ndarray | None, checkpoint: Checkpoint) -> Labeller:
    labeller = fit_labels(course.names, lessons, checkpoint)
    if adapting_to is None:
        return labeller
    is_taught = lessons.labels.sum(axis=0) > 0
    return adapt(labeller, adapting_to, is_taught, checkpoint) or labeller


def _reach(verdicts: Verdicts, min_score: float | None) -> np.ndarray:
    """Which texts reach `min_score`."""
    if min_score is None:
        return np.ones(len(verdicts.score), bool)
    return verdicts.score >= in_ten_thousandths(min_score)


def _cross_validate(course: Course, adapting_to: np.ndarray | None, checkpoint: Checkpoint) -> Check | None:
    """Fit without one fold of the checked lessons at a time, and label that fold."""
    if not len(course.checked):
        return None
    lessons = course.lessons
    every_row = np.arange(len(lessons.texts))
    most_folds = max(1, _CHECKING_WORK // lessons.labels.size)
    true: list[np.ndarray] = []
    given: list[np.ndarray] = []
    for fold in _folds(lessons, course.checked)[:most_folds]:
        labeller = _fit(course, lessons.at(np.setdiff1d(every_row, fold)), adapting_to, checkpoint)
        verdicts = labeller.apply(lessons.vectors[fold], checkpoint)
        is_best = verdicts.best[:, None] == np.arange(len(course.names))
        given.append(is_best & _reach(verdicts, course.min_score)[:, None])
        true.append(lessons.labels[fold])
        if sum(map(len, true)) >= _ENOUGH_CHECKED:
            break
    return Check(np.vstack(true), np.vstack(given))


def _folds(lessons: Lessons, checked: np.ndarray) -> list[np.ndarray]:
    """The checked rows, dealt at random into folds."""
    fold_of: dict[str | int, int] = {}
    folds: dict[int, list[int]] = {}
    for row in np.random.default_rng(0).permutation(checked).tolist():
        # Copies of an example go together, or each would give the other away. Copies of an item are fair: the
        # items that are not known have copies too.
        key = row if lessons.is_item[row] else lessons.texts[row]
        fold = fold_of.setdefault(key, len(fold_of) % _FOLDS)
        folds.setdefault(fold, []).append(row)
    return [np.array(rows) for rows in folds.values()]
