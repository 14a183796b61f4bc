import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import enet_path

from bvdesk.models.solvers.lasso import solve_path


@pytest.mark.parametrize("row_count", [60, 400])
@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
def test_sparse_paths_of_many_terms_equal_scikit_learn(row_count, l1_ratio):
    rng, alphas = np.random.default_rng(0), np.geomspace(0.3, 1e-3, 8)
    a = rng.normal(size=(3, row_count, 150))
    # Different noise levels make the sets converge after different numbers of steps.
    b = a[:, :, :5].sum(axis=2) + rng.normal(size=(3, row_count)) * [[0.01], [1], [3]]
    l1, l2 = 2 * row_count * alphas * l1_ratio, row_count * alphas * (1 - l1_ratio)
    for actual, x, y in zip(solve_path(a, b, np.full(8, 150), l1, l2), a, b, strict=True):
        expected = enet_path(x, y, l1_ratio=l1_ratio, alphas=alphas, tol=1e-13, max_iter=10**6)[1]
        assert_allclose(actual, expected.T, atol=1e-6)
