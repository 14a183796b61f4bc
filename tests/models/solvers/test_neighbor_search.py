import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bvdesk.models.solvers import neighbor_search


def find_neighbors_of_each_point(x, query_x, k):
    """Search one point at a time, so that a tie at one point does not force the fallback at the others."""
    searches = (neighbor_search.find_nearest_rows(x, point[None, None], k) for point in query_x)
    return np.array([next(search)[2] for search in searches])


@pytest.mark.parametrize("jitter", [0, 1e-15, 1e-13, 1e-11, 1e-6])
@pytest.mark.parametrize(("row_count", "column_count", "k"), [(40, 2, 40), (200, 3, 1), (200, 9, 30)])
def test_the_fast_search_orders_near_ties_like_the_reproducible_search(
    row_count, column_count, k, jitter, monkeypatch
):
    rng = np.random.default_rng(0)
    x = rng.integers(-7, 8, (1, row_count, column_count)) / 7
    x += jitter * rng.standard_normal(x.shape)
    query_x = rng.integers(-14, 15, (60, column_count)) / 14
    actual = find_neighbors_of_each_point(x, query_x, k)
    monkeypatch.setattr(neighbor_search, "_is_separated", lambda keys, tolerance: False)
    assert_array_equal(actual, find_neighbors_of_each_point(x, query_x, k))


def test_continuous_inputs_do_not_need_the_reproducible_distances(monkeypatch):
    rng = np.random.default_rng(0)
    x, query_x = rng.uniform(-1, 1, (1, 200, 3)), rng.uniform(-1, 1, (1, 100, 3))
    monkeypatch.delattr(neighbor_search._SquaredDistances, "compute_reproducible")
    ((_, _, actual),) = neighbor_search.find_nearest_rows(x, query_x, 20)
    distances = np.linalg.norm(query_x[:, :, None] - x[:, None], axis=3)
    assert_array_equal(actual, distances.argsort()[:, :, :20])


@pytest.mark.parametrize("k", [1, 5, 6, 7, 30, 100])
def test_tied_rows_are_ordered_by_index_for_any_k(k):
    rng = np.random.default_rng(0)
    distinct_x = rng.uniform(-1, 1, (25, 3))
    x = distinct_x[None, np.arange(100) % 25]
    ((_, _, actual),) = neighbor_search.find_nearest_rows(x, distinct_x[None], k)
    distances = np.linalg.norm(distinct_x[None, :, None] - x[:, None], axis=3)
    assert_array_equal(actual, distances.argsort(kind="stable")[:, :, :k])
