"""Time each family's default sweep against mlxtend's `bias_variance_decomp`, and print a Markdown table.

    python tests/benchmarks/families.py [SWEEP ...] [--size N] [--features N] [--sets N] [--peer-sets N]
                                        [--careful] [--first-picture]

bvdesk runs its whole engine, without cross-validation. mlxtend is called once for each swept value, with the
family's own scikit-learn estimator and the same test points. The estimator has scikit-learn's default solver
and tolerance wherever those give the same answer. Times are processor time on one thread.
"""

import argparse
import time
import warnings
from dataclasses import dataclass, field

import numpy as np
from mlxtend.evaluate import bias_variance_decomp
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn_baselines import select_baseline
from threadpoolctl import threadpool_limits

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep, stream_sweep
from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import Experiment, Sweep
from bvdesk.experiment.generator import Generator
from bvdesk.models.family import DataShape
from bvdesk.utils.errors import InputError

DEFAULT_MIN_SPEEDUP = 2  # for sizes without an entry in `min_speedups`
PREDICTION_TOLERANCE = 0.01  # relative to the standard deviation of y, or absolute in probability
STRENGTH_SWEEP = Sweep("strength")


@dataclass(frozen=True)
class BenchmarkCase:
    family: str
    min_speedups: dict[int, int]  # training size → speedup over mlxtend, with the fewest features
    settings: dict = field(default_factory=dict)
    one_feature_settings: dict = field(default_factory=dict)  # settings too large for several features
    is_classification: bool = False


def create_strength_settings(penalty):
    return {"penalty": penalty, "sweep": STRENGTH_SWEEP}


CASES = {
    "degree": BenchmarkCase("polynomial", {50: 200, 1000: 50}),
    "harmonics": BenchmarkCase("fourier", {50: 200}),
    "ridge": BenchmarkCase(
        "polynomial", {50: 200, 1000: 50}, {**create_strength_settings("ridge"), "degree": 2}, {"degree": 12}
    ),
    "spline-ridge": BenchmarkCase("spline", {50: 200}, create_strength_settings("ridge"), {"knots": 12}),
    "gaussian-ridge": BenchmarkCase(
        "gaussian-basis", {50: 200}, create_strength_settings("ridge"), {"bases": 12}
    ),
    "fourier-ridge": BenchmarkCase("fourier", {50: 200}, create_strength_settings("ridge"), {"harmonics": 6}),
    "kernel": BenchmarkCase("kernel", {50: 100}, create_strength_settings("ridge")),
    "neighbors": BenchmarkCase("neighbors", {50: 50, 1000: 30}),
    "knots": BenchmarkCase("spline", {50: 50}),
    "bases": BenchmarkCase("gaussian-basis", {50: 50}),
    "random-features": BenchmarkCase("random-features", {50: 50}),
    "lasso": BenchmarkCase(
        "polynomial", {50: 30, 1000: 30}, {**create_strength_settings("lasso"), "degree": 2}, {"degree": 12}
    ),
    "tree": BenchmarkCase("tree", {50: 30, 1000: 10}),
    "network": BenchmarkCase("network", {50: 20}),
    "elastic-net": BenchmarkCase(
        "polynomial", {50: 10}, {**create_strength_settings("elastic-net"), "degree": 2}, {"degree": 12}
    ),
    "forest": BenchmarkCase("forest", {50: 5}),
    "boosting": BenchmarkCase("boosting", {50: 5}),
    "class-neighbors": BenchmarkCase("neighbors", {100: 20}, is_classification=True),
    "class-tree": BenchmarkCase("tree", {100: 20}, is_classification=True),
    "class-degree": BenchmarkCase("polynomial", {100: 5}, is_classification=True),
    "class-ridge": BenchmarkCase(
        "polynomial", {100: 5}, create_strength_settings("ridge"), is_classification=True
    ),
    "class-lasso": BenchmarkCase(
        "polynomial", {100: 5}, create_strength_settings("lasso"), is_classification=True
    ),
    "class-knots": BenchmarkCase("spline", {100: 5}, is_classification=True),
    "class-bases": BenchmarkCase("gaussian-basis", {100: 5}, is_classification=True),
    "class-harmonics": BenchmarkCase("fourier", {100: 5}, is_classification=True),
    "class-random-features": BenchmarkCase("random-features", {100: 5}, is_classification=True),
    "class-forest": BenchmarkCase("forest", {100: 5}, is_classification=True),
    "class-boosting": BenchmarkCase("boosting", {100: 5}, is_classification=True),
    "class-network": BenchmarkCase("network", {100: 5}, is_classification=True),
    "class-svm": BenchmarkCase("svm", {100: 2}, is_classification=True),
}


def create_experiment(case, size, feature_count, set_count):
    settings = case.settings | (case.one_feature_settings if feature_count == 1 else {})
    if case.is_classification:
        data = ClassGenerator(shape="moons", size=size, irrelevant=feature_count - 2)
    else:
        data = Generator(size=size, irrelevant=feature_count - 1)
    return Experiment(repeats=set_count, data=data).changed(family=case.family, **settings)


def measure_cpu_seconds(function):
    """Return the minimum CPU time of up to five calls of `function`, stopping after 0.5 s in total."""
    times = []
    while len(times) < 5 and sum(times) < 0.5:
        start_time = time.process_time()
        function()
        times.append(time.process_time() - start_time)
    return min(times)


def compute_first_result(experiment):
    """Return the first result that includes cross-validation."""
    return next(result for result in stream_sweep(create_plan(experiment)) if result.sweep_points[0].cv)


def apply_default_solver_settings(model, plan):
    """Return `model` with as many default solver settings as leave its predictions unchanged."""

    def get_final_step(estimator):
        return estimator[-1] if isinstance(estimator, Pipeline) else estimator

    def fit_and_predict(estimator):
        estimator.fit(plan.dataset.x, plan.dataset.y)
        test_x = plan.source.test_x
        return (
            estimator.predict_proba(test_x)
            if plan.dataset.class_count
            else estimator.predict(test_x) / plan.dataset.y.std()
        )

    estimator_class = type(get_final_step(model))
    if not estimator_class.__module__.startswith("sklearn.linear_model"):
        return model
    defaults, expected = estimator_class().get_params(), fit_and_predict(model)
    requires_solver = defaults.get("solver") and getattr(
        get_final_step(model), "l1_ratio", 0
    )  # no other solver supports the penalty
    for names in (("solver", "tol", "max_iter"), ("tol", "max_iter"), ("tol",))[bool(requires_solver) :]:
        candidate = clone(model)
        get_final_step(candidate).set_params(**{name: defaults[name] for name in names if name in defaults})
        if np.sqrt(np.mean((fit_and_predict(candidate) - expected) ** 2)) < PREDICTION_TOLERANCE:
            return candidate
    return model


def create_reference_estimators(plan):
    hyperparameters, parameter, values = plan.path
    shape = DataShape(*plan.dataset.x.shape, class_count=plan.dataset.class_count)
    for value in values:
        namespace = {}
        exec(plan.family.generate_script(hyperparameters.with_value(parameter, value), shape, 0), namespace)
        yield apply_default_solver_settings(namespace["model"], plan)


def run_mlxtend_sweep(plan, models, set_count):
    x, y, test_x = plan.dataset.x, plan.dataset.y, plan.source.test_x
    test_y, loss = plan.source.compute_true_values(test_x), "mse"
    if plan.dataset.class_count:
        y, test_y, loss = y.astype(int), test_y.argmax(axis=0), "0-1_loss"
    for model in models:
        bias_variance_decomp(model, x, y, test_x, test_y, loss=loss, num_rounds=set_count, random_seed=0)


def run_baseline_sweep(plan, models, set_count):
    """Fit and predict at the test points, without computing the decomposition."""
    baseline = select_baseline(plan.family.name, plan.path[1])
    (x, y, *_) = plan.source.draw_training_sets(range(set_count))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for set_x, set_y in zip(x, y, strict=True):
            baseline(models, set_x, set_y, plan.source.test_x)


def time_reference(sweep, plan, models, reference_set_count):
    """Return the CPU time of `sweep` on the plan's training sets, extrapolated from fewer sets.

    `reference_set_count` is a count, or a function from one set's time to a count.
    """
    set_count = plan.experiment.repeats
    # mlxtend computes its majority vote once per call, so that cost must not be extrapolated.
    single_set_seconds = measure_cpu_seconds(lambda: sweep(plan, models, 1))
    timed_set_count = min(
        set_count,
        reference_set_count(single_set_seconds) if callable(reference_set_count) else reference_set_count,
    )
    if timed_set_count == 1:
        return single_set_seconds * set_count
    return single_set_seconds + (
        measure_cpu_seconds(lambda: sweep(plan, models, timed_set_count)) - single_set_seconds
    ) * (set_count - 1) / (timed_set_count - 1)


def time_engine(experiment):
    return measure_cpu_seconds(lambda: run_sweep(create_plan(experiment), validate=False))


def measure_case(name, options):
    case, reference_set_count = CASES[name], options.peer_sets or options.sets
    size, min_feature_count = options.size or min(case.min_speedups), 2 if case.is_classification else 1
    feature_count = max(options.features, min_feature_count)
    experiment = create_experiment(case, size, feature_count, options.sets)
    try:
        plan = create_plan(experiment)
    except InputError:
        return [name, size, feature_count, "refused"]
    engine_seconds, models = time_engine(experiment), list(create_reference_estimators(plan))
    mlxtend_seconds = time_reference(run_mlxtend_sweep, plan, models, reference_set_count)
    baseline_seconds = (
        time_reference(run_baseline_sweep, plan, models, reference_set_count) if options.careful else None
    )
    target = (
        case.min_speedups.get(size, DEFAULT_MIN_SPEEDUP)
        if feature_count == min_feature_count
        else DEFAULT_MIN_SPEEDUP
    )
    is_target_met = mlxtend_seconds >= target * engine_seconds and (
        baseline_seconds is None or baseline_seconds >= engine_seconds
    )
    return [
        name,
        size,
        feature_count,
        len(plan.values),
        f"{1000 * engine_seconds:,.0f}",
        f"{1000 * mlxtend_seconds:,.0f}",
        f"{mlxtend_seconds / engine_seconds:.1f}×",
        f"{target}×",
        f"{baseline_seconds / engine_seconds:.1f}×" if baseline_seconds else "",
        "yes" if is_target_met else "NO",
        f"{1000 * measure_cpu_seconds(lambda: compute_first_result(experiment)):,.0f}"
        if options.first_picture
        else "",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "sweeps", nargs="*", metavar="SWEEP", help=f"any of {', '.join(CASES)}; all by default"
    )
    parser.add_argument("--size", type=int, help="rows in a training set; 50, or 100 with classes")
    parser.add_argument("--features", type=int, default=1)
    parser.add_argument("--sets", type=int, default=200, help="training sets")
    parser.add_argument("--peer-sets", type=int, help="time the peers on this many sets, and scale up")
    parser.add_argument("--careful", action="store_true", help="also time a loop that reuses paths")
    parser.add_argument("--first-picture", action="store_true", help="also time that, with cross-validation")
    options = parser.parse_args()
    if unknown := set(options.sweeps) - set(CASES):
        parser.error(f"no such sweep: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")  # the reference solvers warn about convergence on every set
    scaled = f" (peers scaled up from {options.peer_sets})" if options.peer_sets else ""
    print(f"{options.sets} sets{scaled}\n")
    print("| Sweep | n | Features | Values | bvdesk, ms | mlxtend, ms | Ratio | Target ", end="")
    print("| Careful loop | Met | First picture, ms |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|---|--:|")
    with threadpool_limits(1):
        for name in options.sweeps or CASES:
            print("|", " | ".join(map(str, measure_case(name, options))), "|", flush=True)


if __name__ == "__main__":
    main()
