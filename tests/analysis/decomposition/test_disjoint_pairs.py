"""The decomposition of tables that are drawn from a known function."""

import numpy as np
import pytest

from bvdesk.analysis.sweep import run_sweep
from bvdesk.reporting.notes import format_result_notes
from tests.analysis.builders import (
    compute_current_point,
    create_sine_table,
    create_sweep,
    create_synthetic_plan,
    create_table,
    create_table_plan,
)


@pytest.mark.parametrize(
    ("family", "sweep"),
    [
        ("polynomial", create_sweep("degree", 1, 3)),
        ("neighbors", create_sweep("k", 1, 10)),
        ("tree", create_sweep("depth", 2, 30)),
    ],
)
def test_terms_are_calibrated_and_two_standard_errors_cover_the_true_value(family, sweep):
    expected_points = run_sweep(
        create_synthetic_plan(family=family, sweep=sweep, size=120, repeats=4000), validate=False
    ).sweep_points
    plans = [
        create_table_plan(create_sine_table(seed, 300), family=family, sweep=sweep, seed=seed, size=120)
        for seed in range(200)
    ]
    runs = [run_sweep(plan, validate=False).sweep_points for plan in plans]
    for expected_point, *points in zip(expected_points, *runs, strict=True):
        assert points[0].training_size == 120
        for name, expected_term in expected_point.terms.items():
            values, errors = np.array(
                [(point.terms[name].value, point.terms[name].standard_error) for point in points]
            ).T
            assert np.mean(np.abs(values - expected_term.value) <= 2 * errors) >= 0.85
            if name != "bias2":
                assert values.mean() == pytest.approx(expected_term.value, rel=0.1)
                assert errors.mean() < 0.25 * expected_term.value


def test_terms_are_nonnegative_and_sum_to_the_test_error():
    for point in run_sweep(create_table_plan(create_sine_table(0, 60), size=24)).sweep_points:
        values = [term.value for term in point.terms.values()]
        assert min(values) >= 0 and sum(values) == pytest.approx(point.test_error.value)


def test_more_pairs_do_not_reduce_the_sampling_error_of_the_table():
    few_pairs, many_pairs = (
        compute_current_point(
            create_table_plan(create_sine_table(0, 100), degree=1, repeats=repeats, size=40)
        )
        for repeats in (200, 5000)
    )
    assert many_pairs.test_error.standard_error > 0.6 * few_pairs.test_error.standard_error


def test_noise_is_estimated_only_under_a_stated_assumption():
    rng = np.random.default_rng(0)
    a, b, noise = rng.random(2000), rng.random(2000), rng.normal(0, 0.3, 2000)
    replicated_table = create_table(x=a // 0.2, z=b // 0.2, y=(a // 0.2) * (b // 0.2) + noise)
    for plan, assumption in [
        (create_table_plan(create_sine_table(0, 2000)), "neighbouring x"),
        (create_table_plan(replicated_table, ("x", "z")), "identical"),
    ]:
        result = run_sweep(plan.with_settings(degree=0).without_sweep())
        assert result.sweep_points[0].terms["noise"].value == pytest.approx(0.09, rel=0.2)
        assert any(assumption in note for note in format_result_notes(plan, result))
    for plan in (
        create_table_plan(create_sine_table(0, 49)),
        create_table_plan(create_table(x=a, z=b, y=noise), ("x", "z")),
    ):
        assert list(compute_current_point(plan).terms) == ["bias2_plus_noise", "variance"]
    assert "noise" in compute_current_point(create_table_plan(create_sine_table(0, 50))).terms


def test_sampling_error_of_the_noise_estimate_does_not_mask_a_small_bias():
    # A line's bias² on 0.3x² is 0.09 · 4/45, within the sampling error of a difference-based estimate.
    samples = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, 400)
        table = create_table(x=x, y=x + 0.3 * x**2 + rng.normal(0, 0.3, 400))
        points = run_sweep(
            create_table_plan(table, sweep=create_sweep("degree", 0, 1, 2, 3), size=160), validate=False
        ).sweep_points
        noise = [point.terms["noise"].value for point in points]
        samples.append((points[1].bias.value, np.ptp(noise) / max(noise)))
    bias2, noise_range = np.transpose(samples)
    assert np.mean(bias2 == 0) < 0.04 and np.median(bias2) == pytest.approx(0.008, rel=0.3)
    assert np.mean(noise_range) < 0.01


def test_training_size_is_reported():
    table = create_sine_table(0, 100)
    plan = create_table_plan(table, size=40).without_sweep()
    assert any("training sets of 40 rows" in note for note in format_result_notes(plan, run_sweep(plan)))
    result = run_sweep(create_table_plan(table, sweep=create_sweep("size", 10, 40)))
    assert [point.training_size for point in result.sweep_points] == [10, 40]


def test_grouping_prevents_leakage_between_rows_of_one_subject():
    rng, subject = np.random.default_rng(0), np.arange(1000) // 5
    x, y = rng.normal(size=(2, 200))[:, subject] + rng.normal(size=(2, 1000)) * [[1e-6], [0.1]]
    table, model = create_table(x=x, y=y, subject=subject), {"family": "neighbors", "k": 1}
    assert compute_current_point(create_table_plan(table, **model)).cv.error.value < 0.05
    grouped = compute_current_point(
        create_table_plan(table, rows="grouped", rows_by="subject", size=400, **model)
    )
    assert min(grouped.cv.error.value, grouped.test_error.value) > 1.2
    assert grouped.terms["noise"].value > 0.6


def test_ordering_prevents_leakage_from_later_rows():
    time = np.random.default_rng(0).permutation(300)
    table, model = create_table(x=time, y=time / 10), {"family": "tree", "depth": 30}
    assert compute_current_point(create_table_plan(table, **model)).cv.error.value < 0.1
    forward = compute_current_point(create_table_plan(table, rows="ordered", rows_by="x", size=75, **model))
    assert forward.cv.error.value == pytest.approx(np.mean((np.arange(1, 51) / 10) ** 2))
    assert forward.test_error.value >= forward.cv.error.value


def test_tied_inputs_are_fitted_by_their_means_at_any_sufficient_degree():
    x, y = np.arange(60) % 3, np.random.default_rng(0).normal(size=60)
    within_variance = y.reshape(20, 3).var(axis=0).mean()
    for point in run_sweep(
        create_table_plan(create_table(x=x, y=y), sweep=create_sweep("degree", 2, 3, 30))
    ).sweep_points:
        assert point.fit.train_error.value == pytest.approx(within_variance)
        assert point.terms["variance"].value < within_variance


def test_constant_target_has_zero_error():
    point = compute_current_point(create_table_plan(create_table(x=np.arange(70), y=np.full(70, 0.1))))
    assert point.test_error.value == point.cv.error.value == point.cv.baseline.value == 0


@pytest.mark.parametrize("changes", [{"degree": 8}, {"penalty": "ridge"}, {"family": "neighbors"}], ids=str)
def test_terms_scale_with_the_square_of_the_target_unit(changes):
    table = create_sine_table(0, 100)
    x, y = (column.values for column in table.columns)
    original = compute_current_point(create_table_plan(table, **changes))
    scaled = compute_current_point(
        create_table_plan(create_table(x=2e9 + 1e4 * x, y=1e-12 * (y + 273)), **changes)
    )
    for expected, actual in [
        *zip(original.terms.values(), scaled.terms.values(), strict=True),
        (original.cv.error, scaled.cv.error),
    ]:
        assert (actual.value * 1e24, actual.standard_error * 1e24) == pytest.approx(
            (expected.value, expected.standard_error), rel=1e-5
        )
