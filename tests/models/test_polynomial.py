"""Polynomial fits, checked against exact rational arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, create_single_set, draw_batch

FAMILY = FAMILIES["polynomial"]
QUERY_X = np.linspace(-1, 1, 9)
NEGLIGIBLE_STRENGTH = Fraction(1, 10**80)  # approximates the limit of ridge as λ → 0


def build_design_matrix(x, degree):
    return np.array([[Fraction(value) ** power for power in range(degree + 1)] for value in x])


def solve_exactly(x, y, degree, strength=0):
    """Return the solution of the normal equations, by Gauss–Jordan elimination."""
    design = build_design_matrix(x, degree)
    system = design.T @ np.column_stack([design, [Fraction(value) for value in y]])
    for power in range(1, degree + 1):
        system[power, power] += len(y) * Fraction(strength)
    for pivot in range(degree + 1):
        row = system[pivot] / system[pivot, pivot]
        system -= np.outer(system[:, pivot], row)
        system[pivot] = row
    return system[:, -1]


def predict_exactly(x, y, degree, query_x, strength=0):
    return (build_design_matrix(query_x, degree) @ solve_exactly(x, y, degree, strength)).astype(float)


def fit_and_predict(x, y, degrees, query_x, penalty="none", **values):
    fits = FAMILY.fit(
        create_single_set(x, y), create_hyperparameters(FAMILY, penalty, **values), "degree", degrees
    )
    return fits.predict(np.reshape(query_x, (1, -1, 1)))[0, 0]


def draw_quantized_set(row_count):
    """Return x and y. The inputs have few binary digits, which keeps the fractions small."""
    batch = draw_batch(1, row_count)
    return np.round(batch.x.ravel() * 4096) / 4096, batch.y.ravel()


def test_degree_ten_far_from_the_origin_keeps_eleven_digits():
    """Like NIST's Filip problem, whose raw powers have a condition number of 10¹⁵."""
    rng = np.random.default_rng(0)
    x = np.round(rng.uniform(-8.8, -3.1, 82) * 1024) / 1024
    y = 0.85 + 0.07 * np.tanh(x + 6.5) + 0.003 * rng.standard_normal(82)
    scaled_x = 2 * (x - x.min()) / np.ptp(x) - 1
    actual, expected = fit_and_predict(scaled_x, y, [10], scaled_x)[0], predict_exactly(x, y, 10, x)
    assert_allclose(actual, expected, rtol=1e-11)
    assert_allclose(np.sum((y - actual) ** 2), np.sum((y - expected) ** 2), rtol=1e-11)


def test_inputs_clustered_by_an_outlier_lose_no_accuracy():
    x, y = draw_quantized_set(30)
    x = np.append(x[1:] / 1024 - 1023 / 1024, 1)
    assert_allclose(fit_and_predict(x, y, [8], x)[0], predict_exactly(x, y, 8, x), atol=1e-8)


def test_a_degree_near_the_number_of_rows_is_exact_between_them():
    x, y = draw_quantized_set(24)
    assert_allclose(fit_and_predict(x, y, [22], QUERY_X)[0], predict_exactly(x, y, 22, QUERY_X), rtol=1e-8)


@pytest.mark.parametrize("copy_count", [1, 3], ids=["distinct x", "tied x"])
def test_more_coefficients_than_distinct_points_give_the_minimum_norm(copy_count):
    x, y = np.tile(draw_quantized_set(6)[0], copy_count), draw_quantized_set(6 * copy_count)[1]
    degrees = [4, 5, 6, 9, 14]
    for degree, actual in zip(degrees, fit_and_predict(x, y, degrees, QUERY_X), strict=True):
        assert_allclose(
            actual, predict_exactly(x, y, degree, QUERY_X, NEGLIGIBLE_STRENGTH), rtol=1e-8, atol=1e-9
        )


@pytest.mark.parametrize("strength", [1e-12, 1e-6, 1e4])
@pytest.mark.parametrize("row_count", [8, 30])
def test_ridge_is_exact_over_its_whole_range(row_count, strength):
    x, y = draw_quantized_set(row_count)
    actual = fit_and_predict(x, y, [14], QUERY_X, "ridge", strength=strength)[0]
    assert_allclose(actual, predict_exactly(x, y, 14, QUERY_X, strength), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("penalty", FAMILY.penalties)
def test_constant_y_stays_constant_at_any_degree(penalty):
    assert_allclose(
        fit_and_predict(draw_quantized_set(7)[0], np.full(7, 1e6 / 3), range(31), QUERY_X, penalty),
        1e6 / 3,
        rtol=1e-14,
    )


def test_reported_coefficients_are_in_the_monomial_basis():
    x, y = draw_quantized_set(20)
    coefficient_path = FAMILY.compute_coefficient_path(
        create_single_set(x, y), create_hyperparameters(FAMILY), "degree", [2, 6], ["x"]
    )
    for index, degree in enumerate([2, 6]):
        expected = np.pad(solve_exactly(x, y, degree).astype(float), (0, 6 - degree))
        assert_allclose(
            [coefficient_path.intercept[index], *coefficient_path.coefficients[index]], expected, atol=1e-9
        )


def test_an_equation_brackets_the_names_of_categories():
    batch = create_single_set([[-1, 1], [0, 0], [1, 1], [1, 0]], [-4, 1, 0, 3], indicator_count=1)
    column_count, hyperparameters = ["mass", "species = Adelie"], create_hyperparameters(FAMILY, degree=1)
    text = FAMILY.format_equation(batch, hyperparameters, column_count, np.zeros(2), np.ones(2))
    assert text == "1 + 2*mass - 3*[species = Adelie]"
