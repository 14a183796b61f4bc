"""Tall, wide and ill-conditioned fits use separate code paths, which must give the same results."""

import pytest
from numpy.testing import assert_allclose

from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_estimator, create_hyperparameters, draw_batch, draw_query_points


@pytest.mark.parametrize(
    ("name", "penalty", "parameter", "values", "row_count", "column_count"),
    [
        ("polynomial", "none", "degree", [1, 9], 20_000, 1),
        ("polynomial", "ridge", "degree", [1, 3], 5_000, 4),
        ("polynomial", "none", "degree", [2, 5], 30, 4),
        ("spline", "none", "knots", [3, 12], 10_000, 2),
        ("random-features", "none", "units", [10, 28, 45, 400], 30, 1),
        ("random-features", "ridge", "units", [10, 29, 100, 400], 30, 1),
        ("random-features", "none", "units", [10, 60, 400], 30, 3),
        ("kernel", "ridge", "strength", [1e-6, 1e-4, 1e-2, 0.1, 1, 10], 300, 2),
    ],
)
def test_a_large_fit_equals_the_script_estimator(name, penalty, parameter, values, row_count, column_count):
    family, batch = FAMILIES[name], draw_batch(2, row_count, column_count)
    hyperparameters, query_x = create_hyperparameters(family, penalty), draw_query_points(batch)
    actual = family.fit(batch, hyperparameters, parameter, values).predict(query_x)
    for index, value in enumerate(values):
        estimator = create_estimator(family, hyperparameters.with_value(parameter, value), batch.shape, 0)
        assert_allclose(
            actual[1, 0, index], estimator.fit(batch.x[1], batch.y[1, 0]).predict(query_x[0]), atol=1e-6
        )


@pytest.mark.parametrize(("column_count", "gamma"), [(1, 3.2), (1, 1e5), (2, 0.3), (2, 30), (3, 1)])
def test_a_large_kernel_path_equals_scikit_learn_at_any_rank(column_count, gamma):
    family, batch = FAMILIES["kernel"], draw_batch(2, 400, column_count)
    hyperparameters, query_x = create_hyperparameters(family, "ridge", gamma=gamma), draw_query_points(batch)
    strengths = [1e-8, 1e-6, 1e-4, 1e-2, 1.0]
    actual = family.fit(batch, hyperparameters, "strength", strengths).predict(query_x)
    for index, strength in enumerate(strengths):
        estimator = create_estimator(
            family, hyperparameters.with_value("strength", strength), batch.shape, 0
        ).fit(batch.x[1], batch.y[1, 0])
        assert_allclose(actual[1, 0, index], estimator.predict(query_x[0]), rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("row_count", "column_count", "degree"), [(120, 9, 3), (120, 6, 6), (400, 1, 5), (3000, 5, 3)]
)
def test_wide_and_tall_sets_in_several_blocks_equal_scikit_learn_ridge(row_count, column_count, degree):
    family, batch = FAMILIES["polynomial"], draw_batch(5, row_count, column_count, target_count=2)
    hyperparameters = create_hyperparameters(family, "ridge", degree=degree)
    query_x = draw_query_points(batch)
    strengths = [1e-8, 1e-3, 1.0]
    actual = family.fit(batch, hyperparameters, "strength", strengths).predict(query_x)
    for index, strength in enumerate(strengths):
        estimator = create_estimator(
            family, hyperparameters.with_value("strength", strength), batch.shape, 0
        ).fit(batch.x[4], batch.y[4].T)
        assert_allclose(actual[4, :, index].T, estimator.predict(query_x[0]), atol=1e-6)
