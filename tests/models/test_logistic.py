"""Logistic regression, checked against its optimality conditions and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures

from bvdesk.models.family import DataShape
from bvdesk.models.registry import FAMILIES
from tests.models.cases import (
    create_estimator,
    create_hyperparameters,
    create_single_set,
    draw_class_batch,
    draw_query_points,
    with_labels,
)

FAMILY = FAMILIES["polynomial"]


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize(("row_count", "degree"), [(100, 3), (100, 5), (60, 8), (20, 8)])
@pytest.mark.parametrize(("penalty", "l1_ratio"), [("ridge", 0), ("lasso", 1), ("elastic-net", 0.5)])
def test_the_optimality_conditions_hold_along_a_path(penalty, l1_ratio, row_count, degree, class_count):
    batch, strengths = draw_class_batch(class_count, 1, row_count), [1e-8, 1e-6, 1e-4, 1e-2, 1.0]
    hyperparameters = create_hyperparameters(FAMILY, penalty, degree=degree)
    coefficient_path = FAMILY.compute_coefficient_path(
        batch, hyperparameters, "strength", strengths, ["a", "b"]
    )
    predicted = FAMILY.fit(batch, hyperparameters, "strength", strengths).predict(batch.x)[0]
    terms = PolynomialFeatures(degree, include_bias=False).fit_transform(batch.x[0])
    for index, strength in enumerate(strengths):
        theta = coefficient_path.coefficients[index].reshape(-1, terms.shape[1])
        errors = (predicted[:, index] - batch.y[0])[-len(theta) :]
        gradient = errors @ terms / row_count + 2 * strength * (1 - l1_ratio) * theta
        violations = np.abs(gradient + strength * l1_ratio * np.sign(theta)) - strength * l1_ratio * (
            theta == 0
        )
        assert violations.max() < 1e-9 + 1e-3 * strength
        assert np.abs(errors.mean(axis=1)).max() < 1e-9 + 1e-3 * strength
        cost = l1_ratio * np.abs(theta).sum() + (1 - l1_ratio) * (theta**2).sum()
        assert coefficient_path.penalty[index] == pytest.approx(strength * cost)


@pytest.mark.parametrize("degree", [1, 5, 12])
def test_an_unpenalized_fit_separates_separable_classes_with_finite_weights(degree):
    batch, hyperparameters = draw_class_batch(2, 3, 40), create_hyperparameters(FAMILY)
    batch = with_labels(batch, batch.x[:, :, 0] > batch.x[:, :, 1], 2)
    assert_allclose(
        FAMILY.fit(batch, hyperparameters, "degree", [degree]).predict(batch.x)[:, :, 0], batch.y, atol=0.01
    )
    assert np.isfinite(
        FAMILY.compute_coefficient_path(batch, hyperparameters, "degree", [degree], ["a", "b"]).coefficients
    ).all()


@pytest.mark.parametrize("seed", range(3))
def test_an_unpenalized_high_degree_has_zero_training_error(seed):
    x, labels = make_moons(100, noise=0.35, random_state=seed)
    batch = with_labels(create_single_set(x / np.abs(x).max(axis=0), labels), labels[None], 2)
    predicted = FAMILY.fit(batch, create_hyperparameters(FAMILY), "degree", [3, 10]).predict(batch.x)[0, 1]
    cubic_error_count, high_degree_error_count = ((predicted > 0.5) != labels).sum(axis=1)
    assert cubic_error_count > high_degree_error_count == 0


@pytest.mark.parametrize("class_count", [2, 3])
def test_an_unpenalized_fit_maximizes_the_likelihood_on_clustered_inputs(class_count):
    batch, hyperparameters = draw_class_batch(class_count, 1, 200), create_hyperparameters(FAMILY)
    terms = PolynomialFeatures(2, include_bias=False).fit_transform(batch.x[0])
    estimator = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10).fit(
        terms, batch.y[0].argmax(0)
    )
    clustered_batch = replace(batch, x=0.9 + batch.x / 1000)
    actual = FAMILY.fit(clustered_batch, hyperparameters, "degree", [2]).predict(clustered_batch.x)[0, :, 0]
    assert_allclose(actual.T, estimator.predict_proba(terms), atol=1e-6)
    coefficient_path = FAMILY.compute_coefficient_path(
        clustered_batch, hyperparameters, "degree", [2], ["a", "b"]
    )
    assert (coefficient_path.degrees_of_freedom[0], coefficient_path.penalty[0]) == (6 * (class_count - 1), 0)


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_more_terms_than_rows_equal_scikit_learn(penalty, class_count):
    family, batch = FAMILIES["random-features"], draw_class_batch(class_count, 1, 30)
    hyperparameters, query_x = create_hyperparameters(family, penalty), draw_query_points(batch)
    actual = family.fit(batch, hyperparameters, "units", [20, 50, 150]).predict(query_x)
    for index, unit_count in enumerate([20, 50, 150]):
        estimator = create_estimator(family, hyperparameters.with_value("units", unit_count), batch.shape, 0)
        estimator.fit(batch.x[0], batch.y[0].argmax(axis=0))
        assert_allclose(actual[0, :, index].T, estimator.predict_proba(query_x[0]), atol=1e-3)


def test_the_equation_is_the_log_odds_in_original_units():
    batch, hyperparameters = draw_class_batch(2, 1), create_hyperparameters(FAMILY, degree=2)
    center, half_range = np.array([10.0, -3.0]), np.array([2.0, 5.0])
    text = FAMILY.format_equation(batch, hyperparameters, ["a", "b"], center, half_range)
    a, b = (center + half_range * batch.x[0]).T
    predicted = FAMILY.fit(batch, hyperparameters, "degree", [2]).predict(batch.x)[0, 1, 0]
    assert_allclose(expit(eval(text.replace("^", "**"), {"a": a, "b": b})), predicted, atol=1e-5)
    assert (
        FAMILY.format_equation(draw_class_batch(3, 1), hyperparameters, ["a", "b"], center, half_range)
        is None
    )


def test_coefficients_are_named_by_class_and_equal_scikit_learn():
    batch, hyperparameters = draw_class_batch(3, 1), create_hyperparameters(FAMILY, "ridge", degree=1)
    coefficient_path = FAMILY.compute_coefficient_path(
        batch, hyperparameters, "degree", [1], ["a", "b"], ["red", "green", "blue"]
    )
    estimator = create_estimator(FAMILY, hyperparameters, batch.shape, 0).fit(
        batch.x[0], batch.y[0].argmax(axis=0)
    )[-1]
    assert coefficient_path.names == ("red: a", "red: b", "green: a", "green: b", "blue: a", "blue: b")
    assert_allclose(coefficient_path.coefficients[0], estimator.coef_.ravel(), atol=1e-6)
    assert_allclose(coefficient_path.intercept, estimator.intercept_[:1], atol=1e-6)


@pytest.mark.parametrize("class_count", [2, 3])
def test_degrees_of_freedom_range_from_all_coefficients_to_the_intercepts(class_count):
    batch = draw_class_batch(class_count, 1, 200)
    hyperparameters = create_hyperparameters(FAMILY, "ridge", degree=2)
    coefficient_path = FAMILY.compute_coefficient_path(
        batch, hyperparameters, "strength", [1e-12, 1e6], ["a", "b"]
    )
    assert_allclose(coefficient_path.degrees_of_freedom, [6 * (class_count - 1), class_count - 1], atol=1e-3)


def test_more_classes_lower_the_coefficient_limit():
    hyperparameters = create_hyperparameters(FAMILY, degree=4)
    assert FAMILY.get_infeasibility_reason(hyperparameters, DataShape(5000, 6, 0, 2)) is None
    assert "of 20 classes" in FAMILY.get_infeasibility_reason(hyperparameters, DataShape(5000, 6, 0, 20))


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize(("penalty", "row_count", "degree"), [("none", 1500, 3), ("ridge", 20, 8)])
def test_tall_and_wide_sets_equal_the_script(penalty, row_count, degree, class_count):
    batch = draw_class_batch(class_count, 2, row_count)
    hyperparameters = create_hyperparameters(FAMILY, penalty, degree=degree)
    actual = FAMILY.fit(batch, hyperparameters, "strength", [1e-4, 1e-2]).predict(draw_query_points(batch))
    estimator = create_estimator(FAMILY, hyperparameters.with_value("strength", 1e-4), batch.shape, 0).fit(
        batch.x[1], batch.y[1].argmax(0)
    )
    assert_allclose(actual[1, :, 0].T, estimator.predict_proba(draw_query_points(batch)[0]), atol=1e-5)
