from dataclasses import replace

import numpy as np
import pytest

from bvdesk import Sweep, run
from bvdesk.analysis.estimate import BLOCK_COUNT, Estimate
from bvdesk.analysis.model_selection import diagnose_points
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import Diagnosis, diagnose_point, find_recommended_point
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.reporting.verdict import format_verdict_headline, format_verdict_reason
from tests.analysis.builders import (
    compute_current_point,
    compute_plan_verdict,
    compute_table_ranking,
    create_sine_table,
    create_synthetic_plan,
    create_table,
    create_table_plan,
)
from tests.benchmarks import verdicts

RIGHT, UNDER, OVER, USELESS, UNKNOWN = Diagnosis


def summarize_verdict(verdict):
    """Return what a user sees. The errors in two verdicts from different sweeps may differ by rounding."""
    return verdict.diagnosis, format_verdict_reason(verdict)


@pytest.fixture(scope="module")
def best_point():
    unit_error = Estimate.from_exact_value(1)
    point = compute_current_point(create_synthetic_plan())
    return replace(point, test_error=unit_error, train_error=unit_error, baseline=unit_error * 2)


@pytest.mark.parametrize(
    ("error", "standard_error", "train_error", "expected"),
    [
        (1.04, 0.001, 2, RIGHT),
        (1.06, 0.001, 2, UNDER),
        (1.06, 0.001, 0.5, OVER),
        (1.1, 0.12, 0.5, RIGHT),
        (1.2, 0.1, 0.5, OVER),
        (1.2, 0.16, 0.5, UNKNOWN),
        (1.5, 0.5, 0.5, UNKNOWN),
        (500, 600, 0.5, OVER),
    ],
)
def test_diagnosis_follows_from_excess_error_and_training_error(
    best_point, error, standard_error, train_error, expected
):
    test_error = Estimate(error, np.full(BLOCK_COUNT, standard_error / BLOCK_COUNT**0.5))
    point = replace(best_point, test_error=test_error, train_error=Estimate.from_exact_value(train_error))
    assert diagnose_point(point, best_point) is expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"degree": 1}, UNDER),
        ({"degree": 3}, RIGHT),
        ({"degree": 12}, OVER),
        ({"degree": 30, "size": 10}, OVER),
        ({"family": "linear"}, UNDER),
        ({"family": "linear", "function": "x"}, RIGHT),
        ({"degree": 12, "penalty": "ridge", "strength": 10}, UNDER),
        ({"degree": 14, "penalty": "ridge", "strength": 1e-8}, OVER),
        ({"family": "neighbors", "k": 1}, OVER),
        ({"family": "neighbors", "k": 30}, UNDER),
        ({"function": "x^2", "noise": 0, "degree": 6}, RIGHT),
        ({"function": "0"}, USELESS),
        ({"function": "0.1", "noise": 0}, USELESS),
        ({"repeats": 3}, UNKNOWN),
    ],
    ids=str,
)
def test_verdict_is_independent_of_the_swept_parameter(changes, expected):
    experiment = OPENING_EXAMPLE.changed(**{"repeats": 100} | changes)
    plan = create_plan(experiment)
    sweeps = [Sweep(), *(Sweep(name, plan.get_grid(name)[-8:-6] or None) for name in plan.parameters)]
    ((diagnosis, _),) = {summarize_verdict(run(experiment.changed(sweep=sweep)).verdict) for sweep in sweeps}
    assert diagnosis is expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [({"degree": 1}, UNDER), ({"degree": 5}, RIGHT), ({"family": "neighbors", "k": 1}, OVER)],
    ids=str,
)
def test_table_verdict_uses_cross_validation(changes, expected):
    verdict = compute_plan_verdict(create_table_plan(create_sine_table(0, 400), **changes))
    assert (verdict.diagnosis, verdict.best_model.cv_row_count) == (expected, 400)
    assert expected is RIGHT or "would cut the RMSE from" in format_verdict_reason(verdict)


def test_table_verdict_is_independent_of_the_sweep_and_the_repeat_count():
    for degree in range(6, 16):
        plan = create_table_plan(create_sine_table(degree, 50), degree=degree)
        degree_verdict = compute_plan_verdict(plan.with_sweep("degree", plan.get_grid("degree")))
        size_verdict = compute_plan_verdict(plan.with_settings(sweep=Sweep("size")))
        assert summarize_verdict(degree_verdict) == summarize_verdict(size_verdict)


def test_table_without_signal_is_no_better_than_the_mean():
    tables = [create_table(x=x, y=y) for x, y in np.random.default_rng(0).random((20, 2, 200))]
    assert sum(compute_plan_verdict(create_table_plan(table)).diagnosis is USELESS for table in tables) >= 16
    constant_table = create_table(x=np.arange(70), y=np.full(70, 0.1))
    assert compute_plan_verdict(create_table_plan(constant_table)).diagnosis is USELESS


def test_one_neighbor_overfits_even_if_tied_x_raises_its_training_error():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 10, 1000)
    table = create_table(x=x, y=x + rng.normal(size=1000))
    assert (
        compute_plan_verdict(create_table_plan(table, family="neighbors", k=1, repeats=2)).diagnosis is OVER
    )


def test_next_degree_is_evaluated_even_if_the_default_grid_omits_it():
    rng = np.random.default_rng(0)
    x = {f"x{index}": rng.normal(size=1200) for index in range(30)}
    y = x["x0"] + 2 * x["x1"] * x["x2"] + 0.1 * rng.normal(size=1200)
    plan = create_table_plan(create_table(**x, y=y), tuple(x), degree=1, repeats=2)
    assert compute_plan_verdict(plan).diagnosis is UNDER
    assert plan.with_settings(degree=3).values == (0, 1, 2, 3)


def test_hidden_features_cause_underfitting():
    plan = create_synthetic_plan(function="x1 + x2 + x3", degree=1, size=50, visible_features=1)
    assert compute_plan_verdict(plan).diagnosis is UNDER


def test_tolerance_does_not_grow_with_the_noise():
    plan = create_synthetic_plan(function="sin(pi*x)", noise=2, size=2000, degree=1, repeats=40)
    assert compute_plan_verdict(plan).diagnosis is UNDER


def test_least_flexible_tie_is_recommended(best_point):
    influences = np.resize([0.01, -0.01], BLOCK_COUNT)
    points = [
        replace(best_point, value=value, test_error=Estimate(error, influences * (error > 1)))
        for value, error in enumerate([1.5, 1.02, 1.0, 1.01, 1.5])
    ]
    assert [find_recommended_point(points, sign).value for sign in (1, -1)] == [1, 3]


def test_best_polynomial_underfits_a_step_function_that_a_tree_fits():
    rng = np.random.default_rng(0)
    x, z = rng.uniform(-1, 1, (2, 150)).round(1)
    table = create_table(x=x, z=z, y=10.0 * (x > 0) * (z > 0) + 0.5 * rng.normal(size=150))
    plan = create_table_plan(table, ("x", "z"), repeats=2)
    plan = plan.with_settings(degree=compute_plan_verdict(plan).best_model.value)
    assert compute_plan_verdict(plan).diagnosis is RIGHT
    ranking = compute_table_ranking(plan, table)
    verdict = compute_plan_verdict(plan, ranking)
    assert verdict.diagnosis is UNDER and verdict.ranked_model.family.name != "polynomial"
    rmse = verdict.ranked_model.error.value**0.5
    assert rmse == pytest.approx(0.5, rel=0.3)
    assert format_verdict_reason(verdict).endswith(f"from {verdict.current_error**0.5:.2f} to {rmse:.3f}.")
    assert RIGHT not in diagnose_points(run_sweep(plan), ranking)


@pytest.mark.parametrize("weight", [0, 2])
def test_verdict_names_an_unused_column_only_if_it_helps(weight):
    x, z, noise = np.random.default_rng(0).normal(size=(3, 60))
    table = create_table(x=x, z=z, y=3 * x + weight * z + noise)
    plan = create_table_plan(table, degree=1, repeats=2)
    verdict = compute_plan_verdict(plan, compute_table_ranking(plan, table))
    assert verdict.diagnosis is RIGHT
    assert ("Adding z would cut the RMSE" in format_verdict_reason(verdict)) == bool(weight)
    assert format_verdict_headline(verdict) == ("Too few features" if weight else "About right")


def test_verdict_on_a_sample_says_so():
    verdict = compute_plan_verdict(create_table_plan(create_sine_table(0, 400), max_rows=200, repeats=2))
    assert format_verdict_reason(verdict).endswith("a sample of 200 rows.")


def test_verdicts_on_tables_from_a_known_function_meet_the_calibration_targets():
    false_flag_rate, detection_rate = verdicts.measure_flag_rates(verdicts.VERDICT_CASES[:1], table_count=10)
    assert false_flag_rate <= verdicts.MAX_FALSE_FLAG_RATE and detection_rate >= verdicts.MIN_DETECTION_RATE
