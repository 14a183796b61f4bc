"""The decomposition of a table's cross-validation error at its full size."""

import numpy as np
import pytest

from bvdesk.analysis.decomposition.full_size import draw_pictured_rows
from bvdesk.analysis.decomposition.overlapping_splits import draw_overlapping_split
from bvdesk.analysis.model_terms import estimate_model_terms, get_min_bias, get_noise_bound
from bvdesk.analysis.sweep import run_sweep, stream_sweep
from bvdesk.reporting.decomposition import format_equation_terms
from bvdesk.reporting.notes import format_result_notes
from tests.analysis.builders import (
    compute_current_point,
    create_sine_table,
    create_sweep,
    create_table,
    create_table_plan,
)
from tests.benchmarks.calibration import CASES, measure_case

CASE_NAMES = [
    "linear",
    "tree-6",
    "grouped-neighbors",
    "ordered-linear",
    "brier-tree",
    "zero-one-neighbors",
    "zero-one-tree",
]


def create_case_plan(name, row_count=120, **changes):
    return CASES[name].create_plan(np.random.default_rng(0), row_count, **changes)


@pytest.mark.parametrize("name", CASE_NAMES)
def test_terms_sum_to_the_cross_validation_error_and_equal_those_of_the_single_model(name):
    plan = create_case_plan(name, repeats=48)
    *_, result = stream_sweep(plan)
    (point,) = result.sweep_points
    assert sum(term.value for term in point.terms.values()) == pytest.approx(point.cv_error.value)
    assert point.is_full_size and point.training_size == 120
    assert point.test_error is point.cv_error and point.train_error is point.fit.train_error
    variance = estimate_model_terms(plan, point.cv_error).variance
    assert variance.standard_error == pytest.approx(point.variance.standard_error)
    if "noise" not in point.terms:  # the noise estimate can clip the variance
        assert variance.value == pytest.approx(point.variance.value)


@pytest.mark.parametrize(
    ("name", "table_count"),
    [("linear", 45), ("ordered-linear", 35), ("neighbors-5", 11), ("tree-6", 11), ("brier-neighbors", 11)],
)
def test_variance_is_calibrated_at_full_size(name, table_count):
    # Over seeds, each ratio has a standard deviation of about 0.08 or less, well within these limits.
    ratio, coverage, relative_error = measure_case(CASES[name], 0, table_count, set_count=150)
    assert 2 / 3 < ratio < 3 / 2 and coverage > 0.6 and relative_error < 0.6


def test_variance_of_least_squares_matches_the_formula_for_gaussian_features():
    rng, row_count, feature_count = np.random.default_rng(0), 400, 40
    features = {f"x{index}": rng.normal(size=row_count) for index in range(feature_count)}
    table = create_table(**features, y=rng.normal(size=row_count))
    point = compute_current_point(create_table_plan(table, tuple(features), family="linear"))
    assert point.variance.value == pytest.approx(41 / (400 - 42), rel=0.3)


def test_second_training_size_is_stated_only_if_size_is_set():
    plan = create_table_plan(create_sine_table(0, 100)).without_sweep()
    sized_plan = plan.with_settings(size=plan.max_training_size)
    assert plan.cache_key != sized_plan.cache_key
    for current_plan, is_stated in (plan, False), (sized_plan, True):
        result = run_sweep(current_plan)
        assert ("40 rows" in " ".join(format_result_notes(current_plan, result))) == is_stated
        assert ("rows" in format_equation_terms(result.sweep_points[0])[0][1]) == is_stated


@pytest.mark.parametrize("changes", [{"degree": 3}, {"family": "neighbors", "k": 3}], ids=str)
def test_spread_of_the_curves_agrees_with_the_variance(changes):
    point = compute_current_point(create_table_plan(create_sine_table(0, 400), **changes))
    spread = point.predictions.sample_curves.var(axis=0).mean()
    assert spread == pytest.approx(point.variance.value, rel=0.25)
    assert point.predictions.terms["variance"].mean() == pytest.approx(point.variance.value, rel=0.1)


def test_pictured_rows_are_the_training_set_of_the_unscaled_curve():
    plan = create_table_plan(create_sine_table(0, 60), degree=1)
    point, dataset = compute_current_point(plan), plan.dataset
    for set_index in (0, 1, 7):
        rows = draw_pictured_rows(plan, set_index)
        expected = np.polyval(np.polyfit(dataset.x[rows, 0], dataset.y[rows], 1), dataset.x_axis_grid)
        np.testing.assert_allclose(point.predictions.unscaled_curves[set_index], expected)


@pytest.mark.parametrize("changes", [{}, {"size": 24}, {"sweep": create_sweep("size", 6, 12, 24)}], ids=str)
def test_noise_has_one_value_along_a_sweep(changes):
    for seed in range(4):
        plan = create_table_plan(create_sine_table(seed, 60), family="tree", repeats=60, **changes)
        points = run_sweep(plan).sweep_points
        assert len({point.terms["noise"].value for point in points}) == 1
        for point in points:
            values = [term.value for term in point.terms.values()]
            assert min(values) >= 0 and sum(values) == pytest.approx(point.test_error.value)


@pytest.mark.parametrize("level_count", [12, 10**6])
def test_grouping_a_few_duplicate_rows_barely_changes_the_noise(level_count):
    rng = np.random.default_rng(0)
    x = rng.integers(level_count, size=500) / level_count
    y, rows = np.sin(6 * x) + rng.normal(size=500), np.r_[:500, :15]
    table = create_table(y=y[rows], x=x[rows])
    independent, grouped = (
        compute_current_point(create_table_plan(table, rows=mode, degree=5)).terms["noise"].value
        for mode in ("independent", "grouped")
    )
    assert grouped == pytest.approx(independent, rel=0.07) and grouped == pytest.approx(1, rel=0.25)


def test_best_model_bounds_the_noise_and_the_bias_of_another():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-1, 1, (2, 2000))
    table = create_table(a=a, b=b, y=3 * a * b + rng.normal(0, 0.5, 2000))
    plans = [create_table_plan(table, ("a", "b"), degree=degree) for degree in (1, 2)]
    line, best = (estimate_model_terms(plan, compute_current_point(plan).cv_error) for plan in plans)
    assert get_noise_bound(best).value == pytest.approx(0.25, rel=0.15)
    assert get_min_bias(line, best).value == pytest.approx(1, rel=0.2)  # Var(3ab) = 9 · (1/3)²


@pytest.mark.parametrize("row_count", [20, 28, 44, 400])
@pytest.mark.parametrize("name", ["linear", "grouped-neighbors", "ordered-linear"])
def test_splits_keep_test_units_and_disjoint_sets_apart(name, row_count):
    plan = create_case_plan(name, row_count)
    dataset = plan.dataset
    units = np.arange(row_count) if dataset.groups is None else dataset.groups
    for split_index in range(4):
        split = draw_overlapping_split(dataset, 0, split_index)
        assert not set(units[split.small_sets[0]]) & set(units[split.small_sets[2]])
        for rows in (*split.small_sets, *split.large_sets):
            assert len(rows) >= plan.training_size
            assert not set(units[rows]) & set(units[split.test_rows])
            assert dataset.times is None or rows.max() < split.test_rows.min()
