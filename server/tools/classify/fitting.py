"""From what the caller teaches, and the sample's vectors, to what labels any item."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...embedding.embedding import Embedding
from ...maths.vectors import CancelCheck
from ...pipeline.vectors import Embedded
from .arguments import ClassifyArguments
from .checking import CheckPlan, are_typical, plan_check
from .classifier import Classifier, Course, Population, fit_any_tags, fit_one_label
from .exceptions import Exceptions
from .finding import Finder
from .lessons import Lessons
from .one_label import Items
from .teaching import Teaching
from .values import ByValues


class Fitted(NamedTuple):
    classifier: Classifier
    plan: CheckPlan
    finder: Finder | None = None


class Fitting:
    """The steps of one fit. Its methods block."""

    def __init__(
        self, arguments: ClassifyArguments, teaching: Teaching, taught: Embedding, check_cancelled: CancelCheck
    ) -> None:
        """`taught` has the vectors of the labels, and then those of the lessons."""
        self._arguments = arguments
        self._teaching = teaching
        self._check_cancelled = check_cancelled
        count = len(teaching.labels)
        texts = taught.corpus.texts
        _, vectors = taught.means()
        marks = teaching.marks([lesson.labels for lesson in teaching.lessons])
        lessons = Lessons(texts[count:], vectors[count:], marks, np.zeros(len(marks), bool))
        self._course = Course(texts[:count], vectors[:count], lessons, np.empty(0, np.intp), arguments.min_score)

    def on(self, sample: Embedded, exceptions: Exceptions, values: ByValues) -> Fitted:
        is_usual = ~np.isin(sample.indices, np.concatenate(exceptions))
        items = _items(sample, is_usual) if self._arguments.adapt else None
        if self._teaching.subject:
            finder = Finder(self._course, items, self._check_cancelled)
            return Fitted(finder.classifier, CheckPlan(self._course.checked, False, None), finder)
        plan = plan_check(self._teaching, partial(self._look_random, sample), set(sample.chunk.corpus.texts))
        course = self._course._replace(checked=plan.checked)
        course.lessons.is_random[plan.checked] = plan.is_of_items
        if self._arguments.multi_label:
            return Fitted(fit_any_tags(course, self._check_cancelled), plan)
        # A sample of templates says nothing of their lines.
        may_count = plan.is_of_items and sample.chunk.corpus.counts is None and self._arguments.min_score is None
        population = self._population(sample, is_usual, values) if may_count else None
        return Fitted(fit_one_label(course, items, population, self._check_cancelled), plan)

    def alone(self) -> Classifier:
        """By the names and the lessons only, with no check."""
        if self._teaching.subject:
            return Finder(self._course, None, self._check_cancelled).classifier
        if self._arguments.multi_label:
            return fit_any_tags(self._course, self._check_cancelled)
        return fit_one_label(self._course, None, None, self._check_cancelled)

    def _look_random(self, sample: Embedded, rows: list[int]) -> bool:
        return are_typical(self._course.names, sample.vectors, self._course.lessons.vectors[rows])

    def _population(self, sample: Embedded, is_usual: np.ndarray, values: ByValues) -> Population:
        chunk = sample.chunk
        of_offsets = values.of(chunk)
        of_lessons = [
            values.outside if lesson.item is None else of_offsets[chunk.offset_of(lesson.item)]
            for lesson in self._teaching.lessons
        ]
        texts = [chunk.corpus.texts[offset] for offset in sample.offsets.tolist()]
        is_open = is_usual.copy()
        is_open[list(self._teaching.given_labels(texts, sample.indices.tolist()))] = False
        return Population(
            _items(sample, is_open), of_offsets[sample.offsets[is_open]], np.array(of_lessons), values.count
        )


def _items(sample: Embedded, is_wanted: np.ndarray) -> Items:
    texts = [sample.embedding.corpus.for_model(offset) for offset in sample.offsets[is_wanted].tolist()]
    return Items(texts, sample.vectors[is_wanted])
