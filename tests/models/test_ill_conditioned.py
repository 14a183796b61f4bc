"""Least squares with nearly or exactly collinear terms."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, draw_batch

PATHS = {
    "polynomial": ("degree", range(13)),
    "fourier": ("harmonics", range(0, 31, 3)),
    "spline": ("knots", [2, 5, 30]),
    "gaussian-basis": ("bases", [1, 3, 6, 12, 50]),
    "random-features": ("units", [1, 3, 10, 30, 40, 50, 200]),
    "kernel": ("gamma", [0.01, 3, 1000]),
}


def compute_training_errors(name, batch):
    family = FAMILIES[name]
    predicted = family.fit(batch, create_hyperparameters(family), *PATHS[name]).predict(batch.x)
    return np.mean((predicted - batch.y[:, :, None]) ** 2, axis=3)[:, 0]


@pytest.mark.parametrize("width", [1e-2, 1e-4, 1e-7, 1e-13])
@pytest.mark.parametrize(("column_count", "clustered_count"), [(1, 1), (2, 2), (3, 1)])
@pytest.mark.parametrize("name", PATHS)
def test_inputs_clustered_by_an_outlier_are_fitted_no_worse_than_by_the_mean(
    name, column_count, clustered_count, width
):
    """Half of the sets contain an outlier, like the missing-value code −9999."""
    batch = draw_batch(12, 40, column_count)
    x = batch.x.copy()
    x[:, :, :clustered_count] = 1 - width * (1 + x[:, :, :clustered_count])
    x[::2, :4, :clustered_count] = -1
    assert (compute_training_errors(name, replace(batch, x=x)) <= batch.y.var(axis=2) * (1 + 1e-6)).all()


@pytest.mark.parametrize("row_count", [4, 6, 12, 30])
def test_many_random_features_on_three_distinct_inputs_give_the_mean_at_each(row_count):
    family, batch = FAMILIES["random-features"], draw_batch(300, row_count)
    batch = replace(batch, x=np.round(batch.x))
    is_same_input = batch.x == batch.x.mT
    fits = family.fit(batch, create_hyperparameters(family), "units", [30, 50, 100])
    means = (batch.y @ is_same_input / is_same_input.sum(axis=1)[:, None])[:, :, None]
    assert_allclose(fits.predict(batch.x) - means, 0, atol=1e-8)
