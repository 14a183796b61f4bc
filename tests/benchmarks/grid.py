"""Run the sweeps of families.py on a grid of data shapes: python tests/benchmarks/grid.py [SWEEP ...]

A cell is "speedup over mlxtend / speedup over sklearn_baselines.py", and is bold if it is below 2 / 1. Each
case uses as many training sets as bvdesk fits in `--seconds`, up to 200; reference times are extrapolated.
"""

import argparse
import importlib
import multiprocessing
import warnings

from families import (
    CASES,
    DEFAULT_MIN_SPEEDUP,
    create_experiment,
    peer_models,
    run_baseline_sweep,
    run_mlxtend_sweep,
    time_engine,
    time_reference,
)
from threadpoolctl import threadpool_limits

from bvdesk.analysis.planning import create_plan
from bvdesk.utils.errors import InputError

SIZES, FEATURE_COUNTS = (15, 300, 3000, 30_000), (1, 5, 40)
REFERENCE_SECONDS = 0.6


def measure_cell(name, size, feature_count, budget_seconds):
    case = CASES[name]
    experiment = create_experiment(case, size, max(feature_count, 1 + case.is_classification), 2)
    try:
        plan = create_plan(experiment)
    except InputError:
        return "refused"
    for library in plan.libraries:
        importlib.import_module(library)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        engine_seconds = time_engine(experiment)
        while (
            set_count := min(200, int(budget_seconds / engine_seconds * experiment.repeats))
        ) >= 2 * experiment.repeats:
            experiment = experiment.changed(repeats=set_count)
            engine_seconds = time_engine(experiment)
        plan = create_plan(experiment)
        models = list(peer_models(plan))
        mlxtend_speedup, baseline_speedup = (
            time_reference(sweep, plan, models, choose_timed_set_count) / engine_seconds
            for sweep in (run_mlxtend_sweep, run_baseline_sweep)
        )
    text = " / ".join(f"{ratio:.{int(ratio < 10)}f}" for ratio in (mlxtend_speedup, baseline_speedup))
    return text if mlxtend_speedup >= DEFAULT_MIN_SPEEDUP and baseline_speedup >= 1 else f"**{text}**"


def choose_timed_set_count(single_set_seconds):
    return (
        max(2, int(REFERENCE_SECONDS / single_set_seconds))
        if single_set_seconds < 5 * REFERENCE_SECONDS
        else 1
    )


def measure_cell_with_timeout(timeout, *case):
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(measure_cell, case).get(timeout)
        except multiprocessing.TimeoutError:
            return "–"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sweeps", nargs="*", metavar="SWEEP")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--features", type=int, nargs="+", default=FEATURE_COUNTS)
    parser.add_argument("--seconds", type=float, default=3, help="for bvdesk's own run of a case")
    parser.add_argument("--timeout", type=float, default=60, help="seconds; a slower case prints –")
    options = parser.parse_args()
    shapes = [(size, feature_count) for size in options.sizes for feature_count in options.features]
    print("| Sweep |", " | ".join(f"{size:,} × {feature_count}" for size, feature_count in shapes), "|")
    print("|---|" + "--:|" * len(shapes))
    for name in options.sweeps or CASES:
        cells = (
            measure_cell_with_timeout(options.timeout, name, *shape, options.seconds) for shape in shapes
        )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
