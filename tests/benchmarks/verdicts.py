"""Calibration of a table's verdict and of its forecast for twice the rows, against a known truth.

Run `python -m tests.benchmarks.verdicts [--quick]`. A model's true error is its mean test error over
independent tables of the same size. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from functools import cache

import numpy as np

from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.size_forecast import forecast_double_size
from bvdesk.analysis.verdict import Diagnosis
from tests.analysis.builders import (
    compute_current_point,
    compute_plan_verdict,
    compute_table_ranking,
    create_table,
    create_table_plan,
)
from tests.benchmarks.calibration import draw_classes, draw_friedman, draw_sine

MAX_FALSE_FLAG_RATE = 0.2
MIN_DETECTION_RATE = 0.93
MIN_FORECAST_COVERAGE = 0.8
MAX_GOOD_RATIO = 1.05  # of a model's true error to the lowest true error of its case
MIN_FLAW_RATIO = 1.5
TRUTH_TABLE_COUNT = 100
TRUTH_TEST_ROWS = 1000


def draw_plane(rng, row_count):
    x = rng.normal(size=(row_count, 3))
    return x, x @ [2.0, 1.0, -1.0] + rng.normal(size=row_count)


def list_models(family, name, values):
    return [(("family", family), (name, value)) for value in values]


OTHER_MODELS = list_models("neighbors", "k", (1, 5, 20)) + list_models("tree", "depth", (1, 4, 12))
# Each case includes a polynomial that is near the best of all families, so that "good" is meaningful.
VERDICT_CASES = [
    (draw_sine, 60, list_models("polynomial", "degree", (1, 2, 3, 4, 5)) + OTHER_MODELS),
    (draw_sine, 200, list_models("polynomial", "degree", (1, 3, 4, 5, 6, 7)) + OTHER_MODELS),
    (draw_plane, 100, list_models("polynomial", "degree", (0, 1, 2, 4)) + OTHER_MODELS),
]
CLASS_VERDICT_CASES = [
    (
        draw_classes,
        400,
        list_models("polynomial", "degree", (0, 1, 3, 4))
        + list_models("neighbors", "k", (1, 25))
        + list_models("tree", "depth", (1, 12)),
    )
]
FORECAST_CASES = [
    (draw_sine, 60, list_models("polynomial", "degree", (1, 3, 5))),
    (draw_friedman, 200, list_models("polynomial", "degree", (1, 2))),
    (draw_sine, 100, list_models("neighbors", "k", (15,))),
    (draw_friedman, 200, list_models("neighbors", "k", (5,)) + list_models("tree", "depth", (8,))),
]


def create_case_plan(draw, row_count, model, seed):
    """Return a plan of `model` on a new table, and that table."""
    x, y = draw(np.random.default_rng([seed, row_count]), row_count)
    columns = {f"x{index}": values for index, values in enumerate(x.T)}
    table = create_table(**columns, y=y)
    return create_table_plan(table, tuple(columns), repeats=40, **dict(model)), table


@cache
def compute_true_error(draw, row_count, model):
    total_count = TRUTH_TABLE_COUNT * row_count
    plan, _ = create_case_plan(draw, total_count, (*model, ("max_rows", total_count)), seed=10**6)
    plan = plan.without_sweep()
    train_rows = np.arange(total_count).reshape(-1, row_count)
    # All sizes share the test rows, so that the difference between two true errors is precise.
    x, y = draw(np.random.default_rng(10**7), TRUTH_TEST_ROWS)
    predictions = fit_rows(plan, train_rows).predict_channels(np.broadcast_to(x, (len(train_rows), *x.shape)))
    if labels := plan.source.target.labels:
        y = np.array([labels.index(label) for label in y])
    return float(plan.loss.compute_pointwise(predictions, y).mean())


def measure_flag_rates(cases, table_count):
    """Return the shares of good models and of clearly flawed ones that are called underfit or overfit."""
    good_flags, flaw_flags = [], []
    for draw, row_count, models in cases:
        errors = np.array([compute_true_error(draw, row_count, model) for model in models])
        for seed in range(table_count):
            plan, table = create_case_plan(draw, row_count, models[0], seed)
            ranking = compute_table_ranking(plan, table)
            for model, ratio in zip(models, errors / errors.min(), strict=True):
                if ratio <= MAX_GOOD_RATIO or ratio >= MIN_FLAW_RATIO:
                    verdict = compute_plan_verdict(create_case_plan(draw, row_count, model, seed)[0], ranking)
                    is_flagged = verdict.diagnosis in (Diagnosis.UNDER, Diagnosis.OVER)
                    (good_flags if ratio <= MAX_GOOD_RATIO else flaw_flags).append(is_flagged)
    return float(np.mean(good_flags)), float(np.mean(flaw_flags))


def measure_forecast_coverage(draw, row_count, model, table_count):
    """Return the share of tables whose range of relative gain contains the true one."""
    true_gain = 1 - compute_true_error(draw, 2 * row_count, model) / compute_true_error(
        draw, row_count, model
    )
    covered_count = 0
    for seed in range(table_count):
        plan = create_case_plan(draw, row_count, model, seed)[0].without_sweep()
        point = compute_current_point(plan)
        low, high = forecast_double_size(plan, point).gain_range
        covered_count += low <= true_gain * point.cv_error.value <= high
    return covered_count / table_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    is_quick = parser.parse_args().quick
    coverages = []
    for draw, row_count, models in FORECAST_CASES:
        for model in models:
            coverages.append(measure_forecast_coverage(draw, row_count, model, 20 if is_quick else 100))
            print(f"{draw.__name__}, {row_count} rows, {dict(model)}: range covers {coverages[-1]:.0%}")
    print(f"Forecast ranges cover {np.mean(coverages):.0%}", flush=True)
    is_missed = np.mean(coverages) < MIN_FORECAST_COVERAGE
    for task, cases in (("Regression", VERDICT_CASES), ("Classes", CLASS_VERDICT_CASES)):
        false_flag_rate, detection_rate = measure_flag_rates(cases, 5 if is_quick else 50)
        print(f"{task}: good models flagged {false_flag_rate:.0%}, clear flaws found {detection_rate:.0%}")
        is_missed |= false_flag_rate > MAX_FALSE_FLAG_RATE or detection_rate < MIN_DETECTION_RATE
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main())
