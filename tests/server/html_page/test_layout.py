"""The map's layout."""

import numpy as np
import pytest

from mcp_local_semantics.server.maths.layout import lay_out
from mcp_local_semantics.server.maths.vectors import unit


def go_on():
    pass


def clusters(count, size):
    """So many that two principal components cannot keep them apart."""
    draw = np.random.default_rng(0)
    labels = np.arange(count * size) % count
    vectors = draw.normal(size=(count, 64))[labels] + 0.8 * draw.normal(size=(len(labels), 64))
    return unit(vectors.astype(np.float32)), labels


@pytest.mark.parametrize("sample_size", [600, 250])
def test_neighbours_stay_together_and_the_map_is_the_same_each_time(sample_size):
    vectors, labels = clusters(30, 20)
    points = lay_out(vectors, go_on, sample_size)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    nearest = np.argsort(distances, axis=1)[:, 1:11]
    assert (labels[nearest] == labels[:, None]).mean() > 0.95
    assert len(np.unique(points, axis=0)) == len(points)
    assert np.array_equal(points, lay_out(vectors, go_on, sample_size))


@pytest.mark.parametrize("rows", [[0], [0, 1], [0, 0], [0, 1, 2], [0] * 50, [0, 1] * 25])
def test_few_vectors_and_copies_stay_in_the_unit_square(rows):
    vectors, _ = clusters(3, 1)
    points = lay_out(vectors[rows], go_on)
    assert points.shape == (len(rows), 2)
    assert ((points >= 0) & (points <= 1)).all()


def test_a_checkpoint_stops_it():
    def stop():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        lay_out(clusters(3, 5)[0], stop)
