"""Calibration of the variance shown for a table, against the truth at the table's full size.

Run `python -m tests.benchmarks.calibration [--quick] [NAME ...]`. The truth comes from fits to independent
tables of the same size. The exit status is 1 if a case misses a target.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.loss import CentralPrediction
from bvdesk.analysis.model_terms import estimate_model_terms
from tests.analysis.builders import compute_current_point, create_table, create_table_plan

MAX_RATIO_ERROR = 0.25
MIN_COVERAGE = 0.85
TRUTH_TEST_ROWS = 2000
GROUP_SIZE = 4


def draw_sine(rng, row_count):
    x = rng.uniform(-1, 1, (row_count, 1))
    return x, np.sin(np.pi * x[:, 0]) + 0.3 * rng.normal(size=row_count)


def draw_friedman(rng, row_count):
    x = rng.random((row_count, 5))
    f = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return x, f + rng.normal(size=row_count)


def draw_spectra(rng, row_count):
    """Return 200 collinear inputs: three smooth curves with random weights, and a little noise."""
    weights = rng.normal(size=(row_count, 3))
    curves = np.cos(np.outer([1, 2, 3], np.linspace(0, np.pi, 200)))
    x = weights @ curves + 0.05 * rng.normal(size=(row_count, 200))
    return x, weights.sum(axis=1) + 0.2 * rng.normal(size=row_count)


def draw_subjects(rng, row_count):
    """Return runs of GROUP_SIZE rows that share most of their x and of their noise."""
    x, y = (np.repeat(values, GROUP_SIZE, axis=0) for values in draw_sine(rng, row_count // GROUP_SIZE))
    return x + 0.01 * rng.normal(size=x.shape), y + 0.1 * rng.normal(size=row_count)


def compute_class_probability(x):
    """Return the probability of the second class at `x` (rows, 2)."""
    return 1 / (1 + np.exp(-4 * (x[:, 1] - 0.6 * np.sin(np.pi * x[:, 0]))))


def draw_classes(rng, row_count):
    x = rng.uniform(-1, 1, (row_count, 2))
    return x, np.where(rng.random(row_count) < compute_class_probability(x), "b", "a")


@dataclass(frozen=True)
class Case:
    draw_rows: Callable
    row_count: int
    settings: dict = field(default_factory=dict)
    is_slow: bool = False

    def create_plan(self, rng, row_count, **changes):
        x, y = self.draw_rows(rng, row_count)
        features = {f"x{index}": column for index, column in enumerate(x.T)}
        table = create_table(**features, y=y, subject=np.arange(row_count) // GROUP_SIZE)
        return create_table_plan(table, tuple(features), **self.settings | changes).without_sweep()


GROUPED, ORDERED, BRIER = {"rows": "grouped", "rows_by": "subject"}, {"rows": "ordered"}, {"loss": "brier"}
LOG = {"loss": "log"}
CUBIC, NEIGHBORS = {"family": "polynomial", "degree": 3}, {"family": "neighbors", "k": 5}
TREE, LINEAR = {"family": "tree", "depth": 6}, {"family": "linear"}
RIDGE = {"family": "polynomial", "degree": 3, "penalty": "ridge", "strength": 0.1}
CASES = {
    "linear": Case(draw_friedman, 200, LINEAR),
    "linear-interpolating": Case(draw_spectra, 60, LINEAR, is_slow=True),
    "polynomial-3": Case(draw_sine, 100, CUBIC),
    "polynomial-7": Case(draw_sine, 200, CUBIC | {"degree": 7}),
    "ridge": Case(draw_friedman, 200, RIDGE),
    "lasso": Case(draw_friedman, 200, RIDGE | {"degree": 2, "penalty": "lasso"}),
    "spline": Case(draw_sine, 200, {"family": "spline"}),
    "fourier": Case(draw_sine, 200, {"family": "fourier"}),
    "gaussian-basis": Case(draw_sine, 200, {"family": "gaussian-basis"}),
    "random-features": Case(draw_friedman, 200, {"family": "random-features"}),
    "kernel": Case(draw_friedman, 200, {"family": "kernel"}),
    "neighbors-1": Case(draw_sine, 200, NEIGHBORS | {"k": 1}),
    "neighbors-5": Case(draw_friedman, 200, NEIGHBORS),
    "tree-2": Case(draw_sine, 200, TREE | {"depth": 2}),
    "tree-6": Case(draw_friedman, 200, TREE),
    "forest": Case(draw_friedman, 120, {"family": "forest"}, is_slow=True),
    "boosting": Case(draw_friedman, 120, {"family": "boosting"}, is_slow=True),
    "histogram-boosting": Case(draw_friedman, 120, {"family": "histogram-boosting"}, is_slow=True),
    "network": Case(draw_sine, 120, {"family": "network"}, is_slow=True),
    "grouped-polynomial": Case(draw_subjects, 400, CUBIC | GROUPED),
    "grouped-neighbors": Case(draw_subjects, 400, NEIGHBORS | GROUPED),
    "ordered-linear": Case(draw_friedman, 200, LINEAR | ORDERED),
    "ordered-tree": Case(draw_friedman, 200, TREE | ORDERED),
    "brier-logistic": Case(draw_classes, 200, LINEAR | BRIER),
    "brier-neighbors": Case(draw_classes, 200, NEIGHBORS | BRIER),
    "brier-tree": Case(draw_classes, 200, TREE | BRIER),
    "brier-svm": Case(draw_classes, 200, {"family": "svm"} | BRIER, is_slow=True),
    "log-logistic": Case(draw_classes, 200, LINEAR | LOG),
    "log-neighbors": Case(draw_classes, 200, NEIGHBORS | LOG),
    "log-tree": Case(draw_classes, 200, TREE | LOG),
    "zero-one-logistic": Case(draw_classes, 200, CUBIC),
    "zero-one-neighbors": Case(draw_classes, 200, NEIGHBORS),
    "zero-one-neighbors-1": Case(draw_classes, 200, NEIGHBORS | {"k": 1}),
    "zero-one-tree": Case(draw_classes, 200, TREE),
}


def compute_true_variance(case, rng, set_count):
    """Return the variance, or the net variance, of fits to `set_count` independent tables."""
    training_row_count = set_count * case.row_count
    row_count = training_row_count + TRUTH_TEST_ROWS
    # The tables are slices of one long table, which a family's row limit would refuse.
    source = Case(case.draw_rows, row_count, LINEAR).create_plan(rng, row_count, max_rows=row_count).source
    plan = replace(case.create_plan(rng, case.row_count), source=source)
    dataset, loss = plan.dataset, plan.loss
    fits = fit_rows(plan, np.arange(training_row_count).reshape(set_count, -1))
    outputs = loss.compute_outputs(fits.predict_channels(dataset.x[None, training_row_count:]))[:, :, 0]
    if loss.central_prediction is CentralPrediction.MAJORITY_VOTE:
        vote_share, probability = (
            outputs[:, 1].mean(axis=0),
            compute_class_probability(dataset.x[training_row_count:]),
        )
        return np.mean(((vote_share > 0.5) - vote_share) * (2 * probability - 1))
    outputs = outputs[:, :, None]
    mean_squared_norm = np.mean([loss.compute_squared_norm(output) for output in outputs], axis=0)
    return loss.compute_variance(outputs.mean(axis=0), mean_squared_norm, set_count).mean()


def estimate_variance(plan):
    """Return the variance shown. For classes, `estimate_model_terms` gives it without the slow plot grid."""
    if plan.loss.class_count:
        return estimate_model_terms(plan, cross_validate(plan)[0].error).variance
    return compute_current_point(plan).variance


def measure_case(case, seed, table_count, set_count):
    """Return the median ratio of the variance shown to the truth, the coverage, and the relative SE."""
    rng = np.random.default_rng(seed)
    truth = compute_true_variance(case, rng, set_count)
    plans = (case.create_plan(rng, case.row_count, seed=index) for index in range(table_count))
    variances = map(estimate_variance, plans)
    values, errors = np.array([(variance.value, variance.standard_error) for variance in variances]).T
    return np.median(values) / truth, np.mean(np.abs(values - truth) <= 2 * errors), np.median(errors) / truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fewer tables, and no slow families")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("names", nargs="*", choices=list(CASES), metavar="NAME")
    arguments = parser.parse_args()
    miss_count = 0
    print(f"{'case':20} tables  ratio  coverage  SE/truth")
    for name in arguments.names or [name for name in CASES if not (arguments.quick and CASES[name].is_slow)]:
        case = CASES[name]
        table_count = (15 if case.is_slow else 30) * (1 if arguments.quick else 2)
        ratio, coverage, error = measure_case(case, arguments.seed, table_count, 150 if case.is_slow else 300)
        is_miss = abs(ratio - 1) > MAX_RATIO_ERROR or coverage < MIN_COVERAGE
        miss_count += is_miss
        row = f"{name:20} {table_count:6} {ratio:6.2f} {coverage:9.2f} {error:9.2f}"
        print(f"{row}  MISS" if is_miss else row, flush=True)
    return int(miss_count > 0)


if __name__ == "__main__":
    sys.exit(main())
