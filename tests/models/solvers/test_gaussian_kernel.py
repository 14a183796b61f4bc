from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.models.registry import FAMILIES
from bvdesk.models.solvers.gaussian_kernel import iterate_kernels
from bvdesk.models.solvers.kernel_features import create_kernel_basis
from tests.models.cases import create_estimator, create_hyperparameters, draw_batch


@pytest.mark.parametrize("gamma", [1e-6, 0.01, 3.2, 1000])
def test_the_features_reproduce_the_kernel_at_any_query_point(gamma):
    x = np.linspace(-1, 1, 31)
    query_x = np.concatenate([x, np.geomspace(1, 1e5, 100), -np.geomspace(1, 1e5, 100)])
    features, query_features = (
        create_kernel_basis(gamma).expand(points[None, :, None])[0, 1:] for points in (x, query_x)
    )
    assert_allclose(features.T @ query_features, np.exp(-gamma * (x[:, None] - query_x) ** 2), 0, 1e-13)


@pytest.mark.parametrize("gammas", [[0.01, 0.032, 0.1, 0.32, 1, 2, 3.2, 10], 10.0 ** np.arange(-6, 7)])
def test_kernels_from_powers_equal_the_exponentials(gammas):
    distances = np.geomspace(1e-9, 1e4, 200)
    actual = [kernel.copy() for kernel in iterate_kernels(distances, gammas)]
    assert_allclose(actual, np.exp(-np.outer(gammas, distances)), rtol=0, atol=1e-10)


def test_a_batch_in_which_one_set_has_an_outlier_equals_scikit_learn():
    family, batch = FAMILIES["kernel"], draw_batch(2, 150, 1)
    x = batch.x.copy()
    x[1, :2, 0] = -5, 5
    hyperparameters = create_hyperparameters(family, "ridge")
    actual = family.fit(replace(batch, x=x), hyperparameters, "gamma", [3.2]).predict(x)
    for index in range(2):
        estimator = create_estimator(family, hyperparameters.with_value("gamma", 3.2), batch.shape, 0)
        expected = estimator.fit(x[index], batch.y[index, 0]).predict(x[index])
        assert_allclose(actual[index, 0, 0], expected, rtol=0, atol=1e-9)
