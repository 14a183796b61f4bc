"""Measure `bvdesk.decompose` on scikit-learn estimators against mlxtend's `bias_variance_decomp`.

Usage: python tests/benchmarks/estimators.py [--runs 3] [--cpu-time] [CASE ...]

"Same fits" gives mlxtend bvdesk's own training sets and test rows, in place of its bootstrap samples and its
one test set. "Defaults" is mlxtend's usual call: 200 rounds on three quarters of the rows, scaled up from 20.
"Cold" includes the start of the worker process. Each time is the least of the runs, with one BLAS thread; a
cold call and a slow case run once. The default cases take about two minutes, and the others two more.
Targets for the same fits: 1× on one core, and 1.7× on two. `--cpu-time` measures only one core, in
processor time, which suits a busy machine.
"""

import argparse
import importlib
import time
from functools import partial
from unittest import mock

import numpy as np
from sklearn import datasets, ensemble, linear_model, neighbors, svm, tree
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import bvdesk
from bvdesk.parallel.job import create_call_job
from bvdesk.parallel.lease import JobRequest, ProcessLease
from bvdesk.parallel.pool import get_shared_pool

PEER = importlib.import_module("mlxtend.evaluate.bias_variance_decomp")
CASES = {  # estimator, row count
    "ridge": (linear_model.Ridge(), 300),
    "tree": (tree.DecisionTreeRegressor(), 300),
    "class-tree": (tree.DecisionTreeClassifier(), 300),
    "logistic-pipeline": (make_pipeline(StandardScaler(), linear_model.LogisticRegression()), 1000),
    "neighbors": (neighbors.KNeighborsRegressor(), 5000),
    "large-tree": (tree.DecisionTreeRegressor(), 10_000),
    "svm": (svm.SVC(), 3000),
    "forest": (ensemble.RandomForestRegressor(30), 1000),
    "boosting": (ensemble.GradientBoostingClassifier(), 1000),
}
DEFAULT_CASES = ("ridge", "class-tree", "logistic-pipeline", "neighbors", "svm", "forest")
DEFAULT_ROUND_COUNT, TIMED_ROUND_COUNT = 200, 20  # of mlxtend's usual call
MAX_REPEATED_SECONDS = 3  # a case whose fits take longer runs once


def record_fits(estimator, x, y):
    """Return the row indices of the training set and of the predicted rows in each fit of `decompose`."""
    training_sets, test_sets = [], []

    class Recorder(DummyClassifier if is_classifier(estimator) else DummyRegressor):
        def fit(self, x, y):
            training_sets.append(x[:, 0])
            return super().fit(x, y)

        def predict(self, x):
            test_sets.append(x[:, 0])
            return super().predict(x)

    bvdesk.decompose(Recorder(), np.arange(len(x))[:, None], y, n_jobs=1, progress=False)
    return training_sets, test_sets


def run_peer(estimator, x, y, round_count, wrap=lambda estimator: estimator):
    loss, test_size = "0-1_loss" if is_classifier(estimator) else "mse", len(x) // 4
    arrays = x[test_size:], y[test_size:], x[:test_size], y[:test_size]
    PEER.bias_variance_decomp(wrap(clone(estimator)), *arrays, loss, round_count, random_seed=0)


def run_peer_on_same_fits(estimator, x, y, training_sets, test_sets):
    samples, queries = ((x[rows], y[rows]) for rows in training_sets), (x[rows] for rows in test_sets)

    class Redirector:
        def __init__(self, estimator):
            self.estimator = estimator

        def fit(self, x, y):
            self.estimator.fit(x, y)
            return self

        def predict(self, x):
            return np.resize(self.estimator.predict(next(queries)), len(x))

    with mock.patch.object(PEER, "_draw_bootstrap_sample", lambda *_: next(samples)):
        run_peer(estimator, x, y, len(training_sets), Redirector)


def measure_case(estimator, row_count, run_count, uses_cpu_time):
    """Return the number of fits, and the seconds of each variant by name."""
    x, y = datasets.make_friedman1(row_count, noise=1, random_state=0)
    y = (y > np.median(y)).astype(int) if is_classifier(estimator) else y
    training_sets, test_sets = record_fits(estimator, x, y)
    decompose = partial(bvdesk.decompose, estimator, x, y, progress=False)
    variants = {
        "same fits": partial(run_peer_on_same_fits, estimator, x, y, training_sets, test_sets),
        "defaults": partial(run_peer, estimator, x, y, TIMED_ROUND_COUNT),
        "one core": partial(decompose, n_jobs=1),
    }
    if not uses_cpu_time:
        variants |= dict.fromkeys(("two, cold", "two, warm"), partial(decompose, n_jobs=2))
    clock = time.process_time if uses_cpu_time else time.perf_counter
    seconds = dict.fromkeys(variants, np.inf)
    get_shared_pool().close()
    for _ in range(run_count):
        for name, run_variant in variants.items():
            if name == "two, warm":  # a short cold run ends before its worker is ready
                wait_for_worker(estimator)
            start_time = clock()
            run_variant()
            seconds[name] = min(seconds[name], clock() - start_time)
        variants.pop("two, cold", None)
        if seconds["same fits"] > MAX_REPEATED_SECONDS:
            break
    seconds["defaults"] *= DEFAULT_ROUND_COUNT / TIMED_ROUND_COUNT
    return len(training_sets), seconds


def wait_for_worker(estimator):
    lease = ProcessLease(get_shared_pool())
    job = create_call_job(repr, estimator, libraries=("bvdesk.models.estimator_fitter",))
    lease.run_job(JobRequest(job), lambda item: None)
    lease.release_process()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true")
    arguments = parser.parse_args()
    print("| Estimator | Rows | Fits | mlxtend, s | One core | Two, cold | Two, warm | Defaults, one core |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name in arguments.cases or DEFAULT_CASES:
        estimator, row_count = CASES[name]
        with threadpool_limits(1):
            fit_count, seconds = measure_case(estimator, row_count, arguments.runs, arguments.cpu_time)
        ratios = [
            f"{seconds['same fits'] / seconds[variant]:.2f}×" if variant in seconds else "–"
            for variant in ("one core", "two, cold", "two, warm")
        ]
        cells = [name, f"{row_count:,}", str(fit_count), f"{seconds['same fits']:.2f}", *ratios]
        print(f"| {' | '.join(cells)} | {seconds['defaults'] / seconds['one core']:.2f}× |", flush=True)


if __name__ == "__main__":
    main()
