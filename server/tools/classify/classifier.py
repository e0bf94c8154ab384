"""Label texts from names and lessons, and label some lessons in the same way as if they were unknown."""

import math
from typing import NamedTuple

import numpy as np

from ...maths.vectors import CancelCheck, in_ten_thousandths, rounded
from ...text.blanks import means_the_rest
from .accuracy import Check
from .counting import Counting, Sample
from .labels import SHARPNESS, cosines_to
from .lessons import Lessons, Verdicts, at_columns, best_two
from .one_label import Items, Learner, OneLabel
from .tags import CUT_OFF_FOR_NAMES, Tagger, fit_tags, tags_by_name

_FOLDS = 10
_ENOUGH_CHECKED = 1000
_CHECKING_WORK = 1_000_000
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

    def with_a_class_for_no_label(self) -> "Course":
        """Where a random sample has items without a label, so have the other items."""
        lessons = self.lessons
        has_none = ~lessons.labels.any(axis=1)
        if not (has_none & lessons.is_random).any():
            return self
        lessons = lessons._replace(labels=np.column_stack([lessons.labels, has_none]))
        return self._replace(names=np.vstack([self.names, self.names[:1]]), lessons=lessons)


class Population(NamedTuple):
    """The sampled items whose labels are not known, for estimating the counts."""

    items: Items
    values: np.ndarray
    """The number of each one's value of `by`."""
    values_of_lessons: np.ndarray
    value_count: int


class Classifier(NamedTuple):
    """What was fitted. It labels any texts in the same way."""

    fitted: OneLabel | Tagger
    label_count: int
    min_score: float | None
    check: Check | None
    is_adapted: bool = False
    counting: Counting | None = None

    @property
    def has_tags(self) -> bool:
        return isinstance(self.fitted, Tagger)

    @property
    def entry_type(self) -> np.dtype:
        """What is decided of one text: its `Verdicts`, whether it gets its best label, and its tags as bits."""
        verdicts = [("best", "<u2"), ("runner_up", "<u2"), ("score", "<f4"), ("margin", "<f4")]
        tag_bytes = math.ceil(self.label_count / 8) if self.has_tags else 0
        return np.dtype([*verdicts, ("is_matched", "?"), ("is_given", "?"), ("tags", "u1", (tag_bytes,))])

    def means_the_rest(self, labels: np.ndarray) -> np.ndarray:
        if isinstance(self.fitted, Tagger):
            return np.zeros(len(labels), bool)
        return self.fitted.names.is_rest[labels]

    def label(
        self, texts: list[str], vectors: np.ndarray, values: np.ndarray, check_cancelled: CancelCheck
    ) -> np.ndarray:
        """An entry for each text. `values` has the number of each one's value of `by`."""
        entries = np.zeros(len(vectors), self.entry_type)
        if isinstance(self.fitted, Tagger):
            verdicts, tags = self.fitted.apply(texts, vectors, check_cancelled)
            entries["tags"] = np.packbits(tags & _reach(verdicts, self.min_score)[:, None], axis=1)
            has_label = _reach(verdicts, self.min_score)
        else:
            verdicts, has_label = self.decide(self.fitted.standings(texts, vectors, check_cancelled), vectors, values)
        for name, column in verdicts._asdict().items():
            entries[name] = column
        entries["is_matched"] = has_label
        return entries

    def decide(self, standings: np.ndarray, vectors: np.ndarray, values: np.ndarray) -> tuple[Verdicts, np.ndarray]:
        """The verdicts, and whether each text gets its best label."""
        if self.counting:
            standings = self.counting.logits(Sample(SHARPNESS * standings, values)) / SHARPNESS
        standings = rounded(standings)
        first, second = best_two(standings)
        margin = at_columns(standings, first) - at_columns(standings, second)
        best, runner_up = best_two(standings[:, : self.label_count])
        verdicts = Verdicts(best, cosines_to(vectors, self.fitted.anchors, best), runner_up, margin)
        return verdicts, (first == best) & _reach(verdicts, self.min_score)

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


def fit_one_label(
    course: Course, items: Items | None, population: Population | None, check_cancelled: CancelCheck
) -> Classifier:
    """`items` may refine the labels. `population` is given if the checked lessons are a random sample of it."""
    label_count = len(course.names)
    course = course.with_a_class_for_no_label()
    lessons = course.lessons
    is_rest = np.ones(len(course.names), bool)
    is_rest[:label_count] = [means_the_rest(name) for name in course.name_texts]
    if is_rest.all():
        is_rest[:label_count] = False
    learner = Learner(course.names, is_rest, lessons, items, check_cancelled)
    fitted = learner.fit(np.arange(len(lessons.texts)))
    classifier = Classifier(fitted, label_count, course.min_score, None, learner.is_adapted)
    if not len(course.checked):
        return classifier
    rows, standings = left_out_standings(learner, lessons, course.checked)
    values = np.zeros(len(rows), np.intp)
    if population:
        values = population.values_of_lessons[rows]
        others = Sample(SHARPNESS * fitted.standings(*population.items, check_cancelled), population.values)
        true = lessons.labels[rows].argmax(axis=1)
        checked = Sample(SHARPNESS * standings, values)
        classifier = classifier._replace(
            counting=Counting(checked, true, others, population.value_count, check_cancelled)
        )
    verdicts, has_label = classifier.decide(standings, lessons.vectors[rows], values)
    given = (verdicts.best[:, None] == np.arange(label_count)) & has_label[:, None]
    return classifier._replace(check=Check(lessons.labels[rows, :label_count], given, rows))


def fit_any_tags(course: Course, check_cancelled: CancelCheck) -> Classifier:
    lessons = course.lessons
    if not lessons.texts:
        cut_off = CUT_OFF_FOR_NAMES if course.min_score is None else course.min_score
        return Classifier(tags_by_name(course.names, cut_off), len(course.names), course.min_score, None)
    tagger, left_out = fit_tags(course.name_texts, course.names, lessons, check_cancelled)
    if not len(course.checked):
        return Classifier(tagger, len(course.names), course.min_score, None)
    checked = lessons.at(course.checked)
    verdicts = tagger.apply(checked.texts, checked.vectors, check_cancelled).verdicts
    given = left_out[course.checked] & _reach(verdicts, course.min_score)[:, None]
    return Classifier(tagger, len(course.names), course.min_score, Check(checked.labels, given, course.checked))


def _reach(verdicts: Verdicts, min_score: float | None) -> np.ndarray:
    """Which texts reach `min_score`."""
    if min_score is None:
        return np.ones(len(verdicts.score), bool)
    return verdicts.score >= in_ten_thousandths(min_score)


def left_out_standings(learner: Learner, lessons: Lessons, checked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit without one fold of the checked lessons at a time. Gives the rows that were left out, and their standings."""
    most_folds = max(1, _CHECKING_WORK // lessons.labels.size)
    rows: list[np.ndarray] = []
    standings: list[np.ndarray] = []
    for fold in _folds(lessons, checked)[:most_folds]:
        rows.append(fold)
        standings.append(learner.standings_left_out(fold))
        if sum(map(len, rows)) >= _ENOUGH_CHECKED:
            break
    return np.concatenate(rows), np.vstack(standings)


def _folds(lessons: Lessons, checked: np.ndarray) -> list[np.ndarray]:
    """The checked rows, dealt at random into folds."""
    fold_of: dict[str | int, int] = {}
    folds: dict[int, list[int]] = {}
    for row in np.random.default_rng(0).permutation(checked).tolist():
        # Copies of an example go together, or each would give the other away. Copies of an item are fair: the
        # items that are not known have copies too.
        key = row if lessons.is_random[row] else lessons.texts[row]
        fold = fold_of.setdefault(key, len(fold_of) % _FOLDS)
        folds.setdefault(fold, []).append(row)
    return [np.array(rows) for rows in folds.values()]
