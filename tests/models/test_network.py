import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_estimator, create_hyperparameters, draw_batch, draw_query_points

FAMILY = FAMILIES["network"]


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize(
    ("row_count", "parameter", "values"),
    [(3000, "units", [3, 40]), (30, "units", list(range(1, 16))), (30, "strength", np.logspace(-5, 0, 14))],
)
def test_large_sets_and_long_paths_equal_scikit_learn(row_count, parameter, values):
    batch, hyperparameters = draw_batch(2, row_count, 3), create_hyperparameters(FAMILY, "ridge", epochs=40)
    query_x = draw_query_points(batch)
    actual = FAMILY.fit(batch, hyperparameters, parameter, values).predict(query_x)
    for index, value in enumerate(values):
        estimator = create_estimator(
            FAMILY, hyperparameters.with_value(parameter, value), batch.shape, batch.seeds[1]
        )
        assert_allclose(
            actual[1, 0, index], estimator.fit(batch.x[1], batch.y[1, 0]).predict(query_x[0]), atol=1e-8
        )


def test_the_default_network_converges_to_the_noise_variance():
    batch = draw_batch(10, 100)
    fitted = FAMILY.fit(batch, create_hyperparameters(FAMILY), "units", [8]).predict(batch.x)[:, 0, 0]
    assert np.mean((fitted - batch.y[:, 0]) ** 2) < 1.1 * 0.3**2


def test_strong_weight_decay_predicts_the_mean():
    batch = draw_batch()
    fits = FAMILY.fit(batch, create_hyperparameters(FAMILY, "ridge"), "strength", [100.0])
    assert np.abs(fits.predict(draw_query_points(batch))[:, 0, 0] - batch.y.mean(axis=2)).max() < 0.02


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_unstacked_networks_on_a_large_set_equal_scikit_learn():
    batch = draw_batch(1, 1500, 2)
    hyperparameters, query_x = create_hyperparameters(FAMILY, epochs=40), draw_query_points(batch)
    actual = FAMILY.fit(batch, hyperparameters, "units", [1, 32]).predict(query_x)
    for index, unit_count in enumerate([1, 32]):
        estimator = create_estimator(
            FAMILY, hyperparameters.with_value("units", unit_count), batch.shape, batch.seeds[0]
        )
        assert_allclose(
            actual[0, 0, index], estimator.fit(batch.x[0], batch.y[0, 0]).predict(query_x[0]), atol=1e-6
        )
