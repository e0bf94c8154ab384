"""Each rule by which labels and tags are learnt, on vectors that are made to need it."""

import numpy as np

from mcp_local_semantics.server.maths.vectors import unit
from mcp_local_semantics.server.tools.classify.adapting import adapt
from mcp_local_semantics.server.tools.classify.labels import fit_labels
from mcp_local_semantics.server.tools.classify.lessons import Lessons
from mcp_local_semantics.server.tools.classify.tags import fit_tags

AXES = np.eye(12, dtype=np.float32)


def go_on():
    """A check_cancelled that never stops the work."""


def examples(vectors, labels, count, texts=None):
    marks = np.eye(count, dtype=bool)[labels]
    return Lessons(texts or [""] * len(labels), unit(np.array(vectors)), marks, np.zeros(len(labels), bool))


def test_one_odd_example_does_not_outweigh_its_labels_name():
    labeller = fit_labels(AXES[:2], examples([AXES[5], AXES[6]], [0, 1], 2), go_on)
    like_the_name_of_the_first = unit(AXES[[0]] + 1.5 * AXES[6])
    assert labeller.apply(like_the_name_of_the_first, go_on).best == [0]


def test_a_label_without_examples_can_win_texts_that_look_like_examples():
    style = 2 * AXES[11]
    taught = examples([AXES[label] + style for label in range(6)] * 4, [*range(6)] * 4, 7)
    labeller = fit_labels(AXES[:7], taught, go_on)
    assert labeller.apply(unit(AXES[[6]] + style), go_on).best == [6]


def test_learning_finds_the_border_that_the_means_miss():
    near_the_other = unit(AXES[5] + 0.8 * AXES[6])
    taught = examples([AXES[4]] * 9 + [near_the_other] + [AXES[5]] * 10, [0] * 10 + [1] * 10, 2)
    labeller = fit_labels(AXES[[4, 5]], taught, go_on)
    assert labeller.apply(taught.vectors, go_on).best.tolist() == [0] * 10 + [1] * 10


def test_a_label_that_wins_only_strays_stays_where_it_is():
    used = [unit(AXES[label] + AXES[label + 6]) for label in range(5)] * 30
    texts = np.array([*used, unit(AXES[5] + AXES[11])])
    labeller = fit_labels(AXES[:6], examples(np.empty((0, 12), np.float32), [], 6), go_on)
    adapted = adapt(labeller, texts, go_on)
    cosines = (adapted.vectors * AXES[:6]).sum(axis=1)
    assert (cosines[:5] < 0.9).all()
    assert cosines[5] > 0.99


def test_texts_that_suit_no_label_do_not_draw_one_toward_them():
    suiting = [unit(AXES[label] + AXES[label + 6]) for label in range(2)] * 40
    foreign = [unit(0.1 * AXES[0] + AXES[11])] * 10
    labeller = fit_labels(AXES[:2], examples(np.empty((0, 12), np.float32), [], 2), go_on)
    adapted = adapt(labeller, np.array(suiting + foreign), go_on)
    assert adapted.vectors[0] @ AXES[11] <= 0


def test_a_word_can_give_a_tag_that_the_meaning_does_not():
    taught = examples([AXES[0]] * 30, [0, 1] * 15, 2, ["when", "why"] * 15)
    tagger = fit_tags(["time", "cause"], AXES[[1, 2]], taught, go_on).tagger
    assert tagger.apply(["why", "when"], AXES[[0, 0]], go_on).tags.tolist() == [[False, True], [True, False]]


def test_the_cut_off_follows_the_lessons():
    """Texts of one kind have the tag a third of the time. Beside many sure ones, it is better withheld from them."""
    labels = np.array([[True]] * 150 + [[True], [False], [False]] * 30 + [[False]] * 60)
    vectors = AXES[[0] * 150 + [1] * 90 + [2] * 60]
    taught = Lessons([""] * 300, vectors, labels, np.zeros(300, bool))
    tagger = fit_tags(["tag"], AXES[[3]], taught, go_on).tagger
    assert tagger.apply(["", ""], AXES[[0, 1]], go_on).tags.tolist() == [[True], [False]]
