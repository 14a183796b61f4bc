"""Closed forms and published values that depend only on a family."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.models.family import TrainingBatch
from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, draw_batch, draw_inputs, draw_query_points


def fit_and_predict(name, batch, query_x, parameter, values, penalty="none", **overrides):
    family = FAMILIES[name]
    return family.fit(batch, create_hyperparameters(family, penalty, **overrides), parameter, values).predict(
        query_x
    )


def compute_unit_noise_variance(name, batch, query_x, parameter, values):
    """Return Σ wᵢ², the variance of the linear fit Σ wᵢyᵢ for σ = 1. Unit targets yield the wᵢ."""
    unit_target_batch = TrainingBatch(batch.x, np.eye(batch.shape.row_count)[None], batch.seeds)
    return (fit_and_predict(name, unit_target_batch, query_x, parameter, values)[0] ** 2).sum(axis=0)


def create_batch(x, y):
    return TrainingBatch(x, y[:, None], np.arange(len(x)))


def assert_mean_close(samples, expected, rounding=0.0):
    assert abs(samples.mean() - expected) < 5 * samples.std() / len(samples) ** 0.5 + rounding


@pytest.mark.parametrize("column_count", [1, 3])
def test_k_neighbors_have_variance_sigma_squared_over_k(column_count):
    """The Elements of Statistical Learning, equation 7.10."""
    batch, k_values = draw_batch(1, 40, column_count), np.array([1, 2, 5, 17, 40])
    variance = compute_unit_noise_variance("neighbors", batch, draw_query_points(batch), "k", k_values)
    assert_allclose(variance * k_values[:, None], 1)


@pytest.mark.parametrize("degree", [0, 1, 4, 7])
def test_least_squares_has_the_variance_of_its_hat_matrix(degree):
    """The Elements of Statistical Learning, equations 7.11 and 7.12."""
    batch = draw_batch(1, 40)
    query_x = draw_query_points(batch)
    design, x0 = np.vander(batch.x.ravel(), degree + 1), np.vander(query_x.ravel(), degree + 1)
    expected = np.vecdot(x0 @ np.linalg.inv(design.T @ design), x0)
    assert_allclose(
        compute_unit_noise_variance("polynomial", batch, query_x, "degree", [degree])[0], expected
    )
    training_predictions = compute_unit_noise_variance("polynomial", batch, batch.x, "degree", [degree])
    assert_allclose(training_predictions.mean(), (degree + 1) / 40)


@pytest.mark.parametrize(("column_count", "bias2"), [(4, 0.10), (6, 0.60), (10, 0.99)])
def test_one_neighbour_has_the_published_bias_in_high_dimensions(column_count, bias2):
    """The setting of The Elements of Statistical Learning, figure 2.7."""
    x = np.random.default_rng(0).uniform(-1, 1, (600, 1000, column_count))
    batch = create_batch(x, np.exp(-8 * np.vecdot(x, x)))
    at_origin = fit_and_predict("neighbors", batch, np.zeros((1, 1, column_count)), "k", [1]).ravel()
    assert_mean_close(1 - at_origin, bias2**0.5, rounding=0.005 / (2 * bias2**0.5))


@pytest.mark.parametrize("feature_count", [5, 12, 30, 60])
def test_the_minimum_norm_fit_has_the_risk_of_belkin_hsu_and_xu(feature_count):
    """Their model has no intercept; an unpenalized intercept uses exactly one extra row."""
    rng, n, noise = np.random.default_rng(0), 20, 0.3
    beta = np.full(60, 60**-0.5)
    x = rng.standard_normal((2000, n + 1, len(beta)))
    batch = create_batch(x[:, :, :feature_count], x @ beta + noise * rng.standard_normal(x.shape[:2]))
    predictions = fit_and_predict(
        "linear", batch, np.eye(feature_count + 1, feature_count)[None], "strength", [1.0]
    )[:, 0, 0]
    residual_variance = noise**2 + np.sum(beta[feature_count:] ** 2)
    risks = residual_variance + np.sum(
        (predictions[:, :-1] - predictions[:, -1:] - beta[:feature_count]) ** 2, axis=1
    )
    if feature_count < n:
        assert_mean_close(risks, residual_variance * (1 + feature_count / (n - feature_count - 1)))
    else:
        assert_mean_close(
            risks,
            np.sum(beta[:feature_count] ** 2) * (1 - n / feature_count)
            + residual_variance * (1 + n / (feature_count - n - 1)),
        )


@pytest.mark.parametrize(("row_count", "column_count"), [(25, 1), (60, 1), (30, 2), (30, 5)])
def test_random_features_show_double_descent_and_ridge_removes_the_peak(row_count, column_count):
    rng = np.random.default_rng(0)
    x, query_x = draw_inputs(rng, 100, row_count, column_count), draw_inputs(rng, 1, 200, column_count)
    batch = create_batch(x, np.sin(np.pi * x[:, :, 0]) + 0.3 * rng.standard_normal((100, row_count)))
    units = [row_count // 4, row_count // 2, row_count - 1, 2 * row_count, 10 * row_count]

    def compute_median_errors(penalty):
        fitted = fit_and_predict("random-features", batch, query_x, "units", units, penalty)[:, 0]
        return np.median(np.mean((fitted - np.sin(np.pi * query_x[0, :, 0])) ** 2, axis=2), axis=0)

    unpenalized, ridge = compute_median_errors("none"), compute_median_errors("ridge")
    assert unpenalized[2] > 3 * max(unpenalized[:2].max(), unpenalized[3])
    assert unpenalized[4] < unpenalized[3]
    assert ridge[2] < min(unpenalized[2] / 5, 1.5 * ridge[:2].max())
    training_predictions = fit_and_predict("random-features", batch, x, "units", [row_count - 1])[:, :, 0]
    assert_allclose(training_predictions, batch.y, atol=1e-4)
