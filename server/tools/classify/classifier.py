"""Label texts from names and lessons, and label some lessons in the same way as if they were unknown."""

import math
from typing import NamedTuple

import numpy as np

from ...maths.sampling import sample_rows
from ...maths.vectors import CancelCheck, in_ten_thousandths
from .accuracy import Check
from .adapting import TEXTS_PER_LABEL, adapt
from .labels import Labeller, cosines_to, fit_labels
from .lessons import Lessons, Verdicts
from .tags import CUT_OFF_FOR_NAMES, Tagger, fit_tags, tags_by_name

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


class Classifier(NamedTuple):
    """What was fitted. It labels any texts in the same way."""

    fitted: Labeller | Tagger
    min_score: float | None
    check: Check | None
    is_adapted: bool = False

    @property
    def has_tags(self) -> bool:
        return isinstance(self.fitted, Tagger)

    @property
    def label_count(self) -> int:
        return len(self.fitted.anchors)

    @property
    def entry_type(self) -> np.dtype:
        """What is decided of one text: its `Verdicts`, whether it gets its best label, and its tags as bits."""
        verdicts = [("best", "<u2"), ("runner_up", "<u2"), ("score", "<f4"), ("margin", "<f4")]
        tag_bytes = math.ceil(self.label_count / 8) if self.has_tags else 0
        return np.dtype([*verdicts, ("is_matched", "?"), ("is_given", "?"), ("tags", "u1", (tag_bytes,))])

    def label(self, texts: list[str], vectors: np.ndarray, check_cancelled: CancelCheck) -> np.ndarray:
        """An entry for each text."""
        entries = np.zeros(len(vectors), self.entry_type)
        if isinstance(self.fitted, Tagger):
            verdicts, tags = self.fitted.apply(texts, vectors, check_cancelled)
            entries["tags"] = np.packbits(tags & _reach(verdicts, self.min_score)[:, None], axis=1)
        else:
            verdicts = self.fitted.apply(vectors, check_cancelled)
        for name, column in verdicts._asdict().items():
            entries[name] = column
        entries["is_matched"] = _reach(verdicts, self.min_score)
        return entries

    def overrule(self, entries: np.ndarray, positions: np.ndarray, vectors: np.ndarray, labels: np.ndarray) -> None:
        """Give the texts at `positions`, which have these `vectors`, the `labels` that the caller says they have."""
        has_label = labels.any(axis=1)
        entries["is_given"][positions] = True
        if self.has_tags:
            entries["is_matched"][positions] |= has_label
            entries["tags"][positions] = np.packbits(labels, axis=1)
        else:
            entries["is_matched"][positions] = has_label
        was_right = labels[np.arange(len(labels)), entries["best"][positions]]
        is_changed = has_label & ~was_right
        changed = positions[is_changed]
        entries["runner_up"][changed] = entries["best"][changed]
        entries["best"][changed] = labels[is_changed].argmax(axis=1)
        entries["score"][changed] = cosines_to(vectors[is_changed], self.fitted.anchors, entries["best"][changed])
        entries["margin"][changed] = 0

    def labels_in(self, entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every label that some entries have: the position of its entry, and its number."""
        if self.has_tags:
            positions, labels = np.nonzero(np.unpackbits(entries["tags"], axis=1))
            return positions, labels
        positions = np.flatnonzero(entries["is_matched"])
        return positions, entries["best"][positions]

    def labels_of_each(self, entries: np.ndarray) -> list[list[int]]:
        labels_of_entry: list[list[int]] = [[] for _ in range(len(entries))]
        positions, labels = self.labels_in(entries)
        for position, label in zip(positions.tolist(), labels.tolist(), strict=True):
            labels_of_entry[position].append(label)
        return labels_of_entry

    def categories_of_each(self, entries: np.ndarray) -> list[list[int]]:
        """The same, but a text without a label has the number after the last."""
        return [labels or [self.label_count] for labels in self.labels_of_each(entries)]


def fit_one_label(course: Course, adapting_to: np.ndarray | None, check_cancelled: CancelCheck) -> Classifier:
    """`adapting_to` are the vectors of the texts that may refine the labels."""
    labeller = _fit(course, course.lessons, adapting_to, check_cancelled)
    is_adapted = labeller.vectors is not labeller.anchors
    in_folds = None
    if adapting_to is not None and is_adapted:
        in_folds = sample_rows(adapting_to, max(_ADAPTING_SAMPLE, TEXTS_PER_LABEL * len(course.names)))
    return Classifier(labeller, course.min_score, _cross_validate(course, in_folds, check_cancelled), is_adapted)


def fit_any_tags(course: Course, check_cancelled: CancelCheck) -> Classifier:
    lessons = course.lessons
    if not lessons.texts:
        cut_off = CUT_OFF_FOR_NAMES if course.min_score is None else course.min_score
        return Classifier(tags_by_name(course.names, cut_off), course.min_score, None)
    tagger, left_out = fit_tags(course.name_texts, course.names, lessons, check_cancelled)
    if not len(course.checked):
        return Classifier(tagger, course.min_score, None)
    checked = lessons.at(course.checked)
    verdicts = tagger.apply(checked.texts, checked.vectors, check_cancelled).verdicts
    given = left_out[course.checked] & _reach(verdicts, course.min_score)[:, None]
    return Classifier(tagger, course.min_score, Check(checked.labels, given))


def _fit(course: Course, lessons: Lessons, adapting_to: np.ndarray | None, check_cancelled: CancelCheck) -> Labeller:
    labeller = fit_labels(course.names, lessons, check_cancelled)
    if adapting_to is None:
        return labeller
    is_taught = lessons.labels.sum(axis=0) > 0
    return adapt(labeller, adapting_to, is_taught, check_cancelled) or labeller


def _reach(verdicts: Verdicts, min_score: float | None) -> np.ndarray:
    """Which texts reach `min_score`."""
    if min_score is None:
        return np.ones(len(verdicts.score), bool)
    return verdicts.score >= in_ten_thousandths(min_score)


def _cross_validate(course: Course, adapting_to: np.ndarray | None, check_cancelled: CancelCheck) -> Check | None:
    """Fit without one fold of the checked lessons at a time, and label that fold."""
    if not len(course.checked):
        return None
    lessons = course.lessons
    every_row = np.arange(len(lessons.texts))
    most_folds = max(1, _CHECKING_WORK // lessons.labels.size)
    true: list[np.ndarray] = []
    given: list[np.ndarray] = []
    for fold in _folds(lessons, course.checked)[:most_folds]:
        labeller = _fit(course, lessons.at(np.setdiff1d(every_row, fold)), adapting_to, check_cancelled)
        verdicts = labeller.apply(lessons.vectors[fold], check_cancelled)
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
