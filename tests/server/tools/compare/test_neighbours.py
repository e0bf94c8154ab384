"""Duplicates and closest texts through the approximate index."""

import sys

import numpy as np
import pytest

from mcp_local_semantics import SemanticsError
from mcp_local_semantics.server.maths import neighbours, pairs, partitions, threads
from mcp_local_semantics.server.maths.neighbours import NO_EQUAL, EqualVectors
from mcp_local_semantics.server.maths.vectors import rounded, unit


def never_stop():
    pass


@pytest.fixture
def vectors(tmp_path, monkeypatch):
    """In a file: 150 texts, each many times with more or less noise. The last block has one row."""
    monkeypatch.setattr(neighbours, "_BLOCK_ROWS", 100)
    monkeypatch.setattr(partitions, "_BLOCK_ROWS", 100)
    monkeypatch.setattr(partitions, "_BATCH_ROWS", 300)
    draw = np.random.default_rng(0)
    texts = draw.normal(size=(150, 64))[draw.integers(150, size=1201)]
    noise = draw.normal(size=texts.shape) * draw.choice([0, 0.2, 0.4], (len(texts), 1))
    np.save(tmp_path / "vectors.npy", unit((texts + noise).astype(np.float32)))
    return np.load(tmp_path / "vectors.npy", mmap_mode="r")


def test_the_repeats_are_those_of_the_exact_search(vectors):
    exact = pairs.compare(np.array(vectors), 1, 0.92, never_stop).asked
    done = []
    repeats = partitions.find_repeats(vectors, 0.92, never_stop, done.append)
    assert 500 < exact.count < 1050
    assert repeats.groups() == exact.groups()
    assert np.allclose(repeats.scores, exact.scores, atol=1)
    assert done[-2:] == [1200, 1201]


def test_the_result_is_the_same_on_any_number_of_threads(vectors, monkeypatch):
    outcomes = []
    for count in (1, 7):
        monkeypatch.setattr(threads, "default_workers", lambda count=count: count)
        outcomes.append(partitions.find_repeats(vectors, 0.3, never_stop).groups())
    assert outcomes[0] == outcomes[1]


def test_one_text_many_times_and_a_text_without_a_direction():
    vectors = unit(np.ones((3000, 8), np.float32))
    vectors[1500] = 0
    assert partitions.find_repeats(vectors, 1, never_stop).groups() == [[n for n in range(3000) if n != 1500]]


@pytest.mark.parametrize(("rows", "queries"), [(1201, 50), (1201, 1), (2, 50)])
def test_the_closest_have_exact_scores_and_come_in_order(vectors, rows, queries):
    asked = unit(vectors[:queries] + np.float32(0.02))
    every_score = rounded(asked @ vectors[:rows].T)
    index = neighbours.NeighbourIndex.of(vectors[:rows], never_stop)
    partners, scores = index.closest(asked, 3, np.full(queries, NO_EQUAL))
    assert np.allclose(scores, np.take_along_axis(every_score, partners, axis=1), atol=1)
    assert np.allclose(scores, -np.sort(-every_score, axis=1)[:, :3], atol=1)


def test_equal_vectors_are_found_even_if_the_graph_finds_nothing(vectors, monkeypatch):
    def propose_the_first_row(_, queries, count):
        return np.zeros((len(queries), count), np.intp)

    monkeypatch.setattr(neighbours.NeighbourIndex, "_propose", propose_the_first_row)
    asked = np.array([vectors[900], -vectors[900]])
    equals = EqualVectors(vectors, never_stop).first_of(asked)
    partners, scores = neighbours.NeighbourIndex.of(vectors, never_stop).closest(asked, 1, equals)
    assert np.array_equal(vectors[partners[0, 0]], asked[0])
    assert (scores[0, 0], equals[1]) == (10_000, NO_EQUAL)


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    with pytest.raises(SemanticsError, match=r"mcp-local-semantics\[large\]"):
        neighbours.require_library()
