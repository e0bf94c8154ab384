"""The maths that says how right labels are, against simulations whose truth is known."""

import numpy as np
import pytest

from mcp_local_semantics.server.maths.sampling import draw
from mcp_local_semantics.server.maths.vectors import unit
from mcp_local_semantics.server.tools.classify import classifier, one_label
from mcp_local_semantics.server.tools.classify.accuracy import Check, Confusion
from mcp_local_semantics.server.tools.classify.lessons import Lessons
from mcp_local_semantics.server.tools.classify.one_label import Items

NONE_KNOWN = np.empty(0, np.intp)


def go_on():
    """A check_cancelled that never stops the work."""


def marks(labels):
    return np.eye(3, dtype=bool)[labels]


def noisy_course(random, items, known):
    """Items of three unequal labels that overlap, and a course made of the first few."""
    labels = random.choice(3, items, p=[0.6, 0.3, 0.1])
    vectors = unit((np.eye(32)[labels] + random.normal(0, 0.6, (items, 32))).astype(np.float32))
    names = np.eye(32, dtype=np.float32)[-3:]
    lessons = Lessons([""] * known, vectors[:known], marks(labels[:known]), np.ones(known, bool))
    return classifier.Course(["a", "b", "c"], names, lessons, np.arange(known), None), vectors[known:], labels[known:]


def test_the_ranges_hold_the_truth():
    random = np.random.default_rng(0)
    accuracies_inside = 0
    counts_inside = 0
    for _ in range(20):
        course, vectors, labels = noisy_course(random, 1100, 100)
        values = np.zeros(len(vectors), int)
        texts = [""] * len(vectors)
        population = classifier.Population(Items(texts, vectors), values, values[:100], 1)
        result = classifier.fit_one_label(course, None, population, go_on)
        given = result.label(texts, vectors, values, go_on)["best"]
        share = result.check.accuracy()
        assert share.high - share.low < 0.23
        accuracies_inside += share.low <= np.mean(given == labels) <= share.high
        low, high = result.counting.range_of_all(1000).T
        assert abs(np.count_nonzero(given == 0) - np.count_nonzero(labels == 0)) < 130
        assert (high - low < 280).all()
        counts_inside += np.count_nonzero((low <= np.bincount(labels)) & (np.bincount(labels) <= high))
    assert accuracies_inside >= 18
    assert counts_inside >= 54


def test_the_check_of_tags_is_of_lessons_that_were_left_out():
    random = np.random.default_rng(0)
    course, _, _ = noisy_course(random, 101, 100)
    # Each has a word of its own, by which its random tags can be learnt by heart.
    lessons = course.lessons._replace(texts=[f"word{n}" for n in range(100)], labels=random.random((100, 3)) < 0.3)
    result = classifier.fit_any_tags(course._replace(lessons=lessons), go_on)
    assert result.check.precision() < 0.45


@pytest.mark.parametrize(("limit", "value", "checked"), [("_ENOUGH_CHECKED", 25, 30), ("_CHECKING_WORK", 600, 20)])
def test_a_large_course_is_checked_on_some_of_its_folds(monkeypatch, limit, value, checked):
    monkeypatch.setattr(classifier, limit, value)
    course, _, _ = noisy_course(np.random.default_rng(0), 101, 100)
    assert classifier.fit_one_label(course, None, None, go_on).check.size == checked


def test_the_check_leaves_out_what_min_score_would():
    course, _, _ = noisy_course(np.random.default_rng(0), 101, 100)
    strict = course._replace(min_score=0.99)
    assert not classifier.fit_one_label(strict, None, None, go_on).check.given.any()
    assert not classifier.fit_any_tags(strict, go_on).check.given.any()


def test_confusions_count_both_ways_and_the_commonest_comes_first():
    check = Check(true=marks([0, 1, 2, 2, 1, 0]), given=marks([1, 2, 1, 1, 1, 0]), rows=np.arange(6))
    assert check.confusions(5) == [Confusion(1, 2, 3), Confusion(0, 1, 1)]


def test_rows_that_are_added_leave_the_order_of_a_sample_as_it_was():
    longer = draw(150, 150, NONE_KNOWN)
    assert longer[longer < 100].tolist() == draw(100, 100, NONE_KNOWN).tolist()


def test_labels_without_examples_keep_most_of_their_texts(monkeypatch):
    draw = np.random.default_rng(0)
    centres = draw.normal(size=(8, 48)) + 2 * draw.normal(size=48)
    truth = np.arange(1600) % 8
    vectors = unit((centres[truth] + draw.normal(0, 1.8, (1600, 48))).astype(np.float32))
    names = unit((centres + draw.normal(0, 0.6, centres.shape)).astype(np.float32))
    taught = np.flatnonzero(truth[:400] < 4)
    lessons = Lessons(["."] * 200, vectors[taught], truth[taught, None] == np.arange(8), np.zeros(200, bool))
    items = Items([""] * 1200, vectors[400:])

    def accuracy():
        fitted = one_label.Learner(names, np.zeros(8, bool), lessons, items, go_on).fit(np.arange(200))
        return np.mean(fitted.standings(*items, go_on).argmax(axis=1) == truth[400:])

    lifted = accuracy()
    monkeypatch.setattr(one_label, "_PART_OF_THE_LIFT", 0)
    assert lifted > accuracy() + 0.05
