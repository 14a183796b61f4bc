"""The decomposition of generated data, against closed forms, published values and scikit-learn."""

import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

from bvdesk import ClassGenerator
from bvdesk.analysis.sweep import run_sweep
from bvdesk.reporting.notes import format_result_notes
from tests.analysis.builders import compute_current_point, create_sweep, create_synthetic_plan

CENTER_INDEX = 100  # of the plot points


def sum_terms(point):
    return point.terms["bias2"] + point.terms["variance"] + point.terms["noise"]


def test_two_point_fits_to_a_sine_match_the_values_from_quadrature():
    plan = create_synthetic_plan(size=2, noise=0, repeats=100_000, sweep=create_sweep("degree", 0, 1))
    for point, expected in zip(run_sweep(plan).sweep_points, [(0.5, 0.25), (0.20672, 1.67628)], strict=True):
        actual = point.terms["bias2"].value, point.terms["variance"].value
        assert actual == pytest.approx(expected, rel=0.025)
        assert point.terms["noise"].value == 0


@pytest.mark.parametrize("seed", range(5))
def test_variance_does_not_inflate_bias(seed):
    terms = compute_current_point(create_synthetic_plan(degree=12, seed=seed)).terms
    assert terms["bias2"].value < 0.001 and terms["variance"].value > 1


def test_bias_of_a_nonlinear_fit_is_corrected_for_few_repeats():
    changes = {"function": "0", "noise": 1, "family": "tree", "depth": 30, "repeats": 20}
    plans = [create_synthetic_plan(**changes, seed=seed) for seed in range(20)]
    bias2 = [compute_current_point(plan, validate=False).terms["bias2"].value for plan in plans]
    assert np.mean(bias2) < 0.015  # 1/20 without the correction


def test_neighbors_on_fixed_inputs_have_variance_sigma_squared_over_k():
    plan = create_synthetic_plan(
        inputs="grid", family="neighbors", repeats=4000, sweep=create_sweep("k", 1, 3, 10)
    )
    for point in run_sweep(plan).sweep_points:
        assert point.terms["variance"].value == pytest.approx(0.09 / point.value, rel=0.06)


def test_least_squares_on_fixed_inputs_has_the_variance_of_its_hat_matrix():
    point = compute_current_point(
        create_synthetic_plan(function="x^3", inputs="grid", size=12, degree=4, repeats=20_000)
    )
    design, grid_design = np.vander(np.linspace(-1, 1, 12), 5), np.vander(point.predictions.term_positions, 5)
    expected = 0.09 * np.einsum("ij,jk,ik->i", grid_design, np.linalg.inv(design.T @ design), grid_design)
    np.testing.assert_allclose(point.predictions.terms["variance"], expected, rtol=0.05)
    assert point.train_error.value == pytest.approx(0.09 * (1 - 5 / 12), rel=0.02)


@pytest.mark.parametrize(("input_count", "expected"), [(4, 0.10), (6, 0.60), (10, 0.99)])
def test_bias_of_one_neighbor_grows_with_the_dimension(input_count, expected):
    squares = "+".join(f"x{index + 1}^2" for index in range(input_count))
    plan = create_synthetic_plan(
        function=f"exp(-8*({squares}))", size=1000, noise=0, family="neighbors", k=1, repeats=400
    )
    assert compute_current_point(plan, validate=False).predictions.terms["bias2"][
        CENTER_INDEX
    ] == pytest.approx(expected, rel=0.2)


def test_minimum_norm_regression_shows_double_descent_in_the_feature_count():
    # Belkin, Hsu and Xu's risk for Gaussian features nearly holds for uniform ones. The intercept uses a row.
    function, n = "+".join(f"x{index + 1}" for index in range(100)), 20
    plan = create_synthetic_plan(
        function=function, size=n + 1, family="linear", sweep=create_sweep("visible_features", 8, 30, 100)
    )
    for point in run_sweep(plan.with_settings(repeats=500), validate=False).sweep_points:
        p = point.value
        s = 0.09 + (100 - p) / 3
        risk = s * (1 + p / (n - p - 1)) if p < n else p / 3 * (1 - n / p) + s * (1 + n / (p - n - 1))
        assert point.test_error.value == pytest.approx(risk * (1 + 1 / (n + 1)), rel=0.2)


def create_polynomial_pipeline(degree, regression):
    return make_pipeline(PolynomialFeatures(degree, include_bias=False), regression)


TIGHT_TOLERANCE = {"tol": 1e-13, "max_iter": 100_000}
REFERENCE_ESTIMATORS = [
    ({"degree": 7}, create_polynomial_pipeline(7, LinearRegression(tol=1e-15))),
    ({"degree": 9, "penalty": "ridge"}, create_polynomial_pipeline(9, Ridge(30 * 0.01))),
    ({"degree": 5, "penalty": "lasso"}, create_polynomial_pipeline(5, Lasso(0.01 / 2, **TIGHT_TOLERANCE))),
    (
        {"degree": 5, "penalty": "elastic-net"},
        create_polynomial_pipeline(5, ElasticNet(0.0075, l1_ratio=1 / 3, **TIGHT_TOLERANCE)),
    ),
    ({"family": "neighbors", "k": 4}, KNeighborsRegressor(4)),
    ({"family": "tree", "depth": 3}, DecisionTreeRegressor(max_depth=3)),
]


@pytest.mark.parametrize(
    ("changes", "estimator"), REFERENCE_ESTIMATORS, ids=[str(changes) for changes, _ in REFERENCE_ESTIMATORS]
)
def test_terms_agree_with_scikit_learn_on_the_same_training_sets(changes, estimator):
    plan = create_synthetic_plan(repeats=25, domain=(0, 2), **changes)
    point, test_x = compute_current_point(plan), plan.source.test_x
    x, y, noiseless = plan.source.draw_training_sets(range(25))
    fits, train_errors, bias_fits = [], [], []
    for inputs, targets, true_values in zip(x, y, noiseless, strict=True):
        fits.append(estimator.fit(inputs, targets).predict(test_x))
        train_errors.append(np.mean((estimator.predict(inputs) - targets) ** 2))
        bias_fits.append(
            estimator.fit(inputs, true_values).predict(test_x) if plan.without_sweep().is_linear else fits[-1]
        )
    bias2 = (np.mean(bias_fits, axis=0) - np.sin(np.pi * (test_x[:, 0] + 1))) ** 2 - np.var(
        bias_fits, axis=0, ddof=1
    ) / 25
    np.testing.assert_allclose(point.predictions.sample_curves, fits, atol=1e-5)
    np.testing.assert_allclose(point.fit.curve, fits[0], atol=1e-5)
    assert point.terms["variance"].value == pytest.approx(np.var(fits, axis=0, ddof=1).mean(), rel=1e-4)
    assert point.terms["bias2"].value == pytest.approx(max(bias2.mean(), 0), rel=1e-3, abs=1e-9)
    assert point.train_error.value == pytest.approx(np.mean(train_errors), rel=1e-4)


@pytest.mark.parametrize(
    "changes",
    [
        {"inputs": "stratified", "sweep": create_sweep("degree", 0, 3, 9)},
        {"noise_kind": "heavy-tailed", "family": "tree"},
        {"noise_kind": "x-dependent", "family": "neighbors", "sweep": create_sweep("size", 10, 50)},
        {
            "function": "x1*x2",
            "irrelevant": 1,
            "degree": 2,
            "sweep": create_sweep("visible_features", 1, 2, 3),
        },
        {"sweep": create_sweep("noise", 0.1, 1)},
    ],
    ids=str,
)
def test_terms_sum_to_the_independently_measured_test_error(changes):
    for point in run_sweep(create_synthetic_plan(repeats=1000, **changes), validate=False).sweep_points:
        assert sum_terms(point).value == pytest.approx(point.test_error.value, rel=0.03)
        assert sum_terms(point).value != pytest.approx(point.test_error.value, rel=1e-9)


@pytest.mark.parametrize("changes", [{"degree": 1}, {"family": "tree"}], ids=str)
def test_standard_errors_match_the_standard_deviation_between_seeds(changes):
    plans = [create_synthetic_plan(seed=seed, repeats=100, **changes) for seed in range(100)]
    points = [compute_current_point(plan, validate=False) for plan in plans]
    for name in ("bias", "variance", "test_error"):
        estimates = [getattr(point, name) for point in points]
        values, errors = np.array([(estimate.value, estimate.standard_error) for estimate in estimates]).T
        assert np.mean(np.abs(values - values.mean()) <= 2 * errors) >= 0.85
        assert errors.mean() < 2 * values.std()


def test_degree_above_the_training_size_gives_the_minimum_norm_fit():
    plan = create_synthetic_plan(size=4, degree=9, inputs="stratified")
    point, (x, y) = compute_current_point(plan), (plan.dataset.x[:, 0], plan.dataset.y)
    design, grid_design = (
        np.power.outer(values, np.arange(1, 10)) for values in (x, point.fit.points.x_axis_grid)
    )
    theta = np.linalg.pinv(design - design.mean(axis=0), rcond=1e-12) @ (y - y.mean())
    np.testing.assert_allclose(
        point.fit.curve, y.mean() + (grid_design - design.mean(axis=0)) @ theta, atol=1e-7
    )
    assert point.train_error.value < 1e-20


def test_correct_model_without_noise_has_zero_error():
    point = compute_current_point(create_synthetic_plan(function="x^2", noise=0, degree=2))
    assert max(sum_terms(point).value, point.test_error.value, point.cv.error.value) < 1e-25


@pytest.mark.parametrize("factor", [1e-20, 1e20])
def test_terms_scale_with_the_square_of_the_target_unit(factor):
    original = compute_current_point(create_synthetic_plan(function="sin(pi*x)"))
    scaled = compute_current_point(
        create_synthetic_plan(
            function=f"{factor}*(1e6 + sin(x*pi/50))", domain=(950, 1050), noise=0.3 * factor
        )
    )
    for name, term in original.terms.items():
        assert scaled.terms[name].value == pytest.approx(term.value * factor**2, rel=1e-5, abs=0)
        assert scaled.terms[name].standard_error == pytest.approx(
            term.standard_error * factor**2, rel=1e-4, abs=0
        )


def test_run_dominated_by_outlier_fits_is_unresolved_and_nonnegative():
    plan = create_synthetic_plan(function="sign(x)", sweep=create_sweep("degree", 1, 16))
    result = run_sweep(plan)
    stable, unstable = result.sweep_points
    assert stable.is_converged and not stable.is_unresolved("variance")
    assert unstable.is_unresolved("bias2") and unstable.is_unresolved("variance")
    assert not unstable.is_unresolved("noise")
    assert unstable.terms["bias2"].value >= 0 and (unstable.predictions.terms["bias2"] >= 0).all()
    (note,) = format_result_notes(plan, result)
    assert "not settled at degree = 16" in note


@pytest.mark.parametrize(
    "changes",
    [
        {"family": "neighbors"},
        {"family": "tree"},
        {"family": "polynomial"},
        {"family": "tree", "data": ClassGenerator(size=20), "sweep": create_sweep("depth", 1, 2)},
    ],
)
def test_memory_does_not_grow_with_repeats(changes):
    def measure_peak_bytes(repeats):
        tracemalloc.start()
        run_sweep(create_synthetic_plan(**changes, repeats=repeats))
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    assert measure_peak_bytes(10_000) < 1.2 * measure_peak_bytes(1000)
