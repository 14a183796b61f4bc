"""Measure `bvdesk.compare` against a 10-fold `GridSearchCV` on the same rows and encoded columns.

Usage: python -m tests.benchmarks.compare [--speed] [--cache FILE.json] TABLE.csv[:TARGET] ...

The target defaults to the last column; `public_tables.py` writes such tables. Each table is split into
thirds, and each is predicted by the models chosen on the other two. Target: a geometric mean error ratio of
at most 1.00. With --speed, each search runs once on all rows as a new process. Target: 3 times the speed.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SPLIT_COUNT = 3
MAX_DEGREE_2_COLUMNS = 60
MIN_SPEED_RATIO = 3


def create_grid_search(column_count, is_classification, job_count):
    from sklearn import ensemble, linear_model, neighbors, svm
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import GridSearchCV, KFold
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    suffix = "Classifier" if is_classification else "Regressor"
    strengths = [0.01, 0.1, 1, 10, 100]
    linear_grid = (
        {"model": [linear_model.LogisticRegression(max_iter=1000)], "model__alpha": strengths}
        if is_classification
        else {"model": [linear_model.Ridge()], "model__alpha": strengths}
    )
    degrees = (1, 2) if column_count <= MAX_DEGREE_2_COLUMNS else (1,)
    grids = [
        {"terms": [PolynomialFeatures(degree) for degree in degrees], **linear_grid},
        {"model": [getattr(neighbors, f"KNeighbors{suffix}")()], "model__n_neighbors": [1, 3, 5, 10, 20]},
        {
            "model": [getattr(ensemble, f"RandomForest{suffix}")(random_state=0)],
            "model__max_features": ["sqrt", 0.5],
            "model__min_samples_leaf": [1, 5],
        },
        {
            "model": [getattr(ensemble, f"HistGradientBoosting{suffix}")(random_state=0)],
            "model__max_depth": [3, None],
            "model__learning_rate": [0.05, 0.1],
        },
        {"model": [svm.SVC() if is_classification else svm.SVR()], "model__C": [0.1, 1, 10]},
    ]
    steps = {"impute": SimpleImputer(), "scale": StandardScaler(), "terms": "passthrough", "model": svm.SVR()}
    if is_classification:
        steps["model"] = svm.SVC()
    scoring = "accuracy" if is_classification else "neg_mean_squared_error"
    folds = KFold(10, shuffle=True, random_state=0)
    return GridSearchCV(Pipeline(list(steps.items())), grids, scoring=scoring, cv=folds, n_jobs=job_count)


def search_with_sklearn(x, y, is_classification, job_count):
    """Return the predict function of the grid search's choice. Numeric targets are standardized for SVR."""
    mean, scale = (0, 1) if is_classification else (y.mean(), y.std())
    search = create_grid_search(x.shape[1], is_classification, job_count).fit(x, (y - mean) / scale)
    return lambda query_x: search.predict(query_x) * scale + mean


def write_splits(path, directory, seed):
    """Yield the paths of a training file and a test file for each split of the table at `path`."""
    header, *lines = path.read_text(encoding="utf-8").strip().splitlines()
    lines = np.random.default_rng(seed).permutation(lines)
    for index in range(SPLIT_COUNT):
        is_test = np.arange(len(lines)) % SPLIT_COUNT == index
        paths = directory / "train.csv", directory / "test.csv"
        for part_path, part in zip(paths, (lines[~is_test], lines[is_test]), strict=True):
            part_path.write_text("\n".join([header, *part]), encoding="utf-8")
        yield paths


def measure_split(train_path, test_path, target, peer_errors):
    """Return both held-out errors, and the plan of the recommended model. `peer_errors` is a cache."""
    import bvdesk
    from bvdesk.analysis.sweep import run_sweep
    from bvdesk.api import open_plan

    experiment = bvdesk.compare(train_path, target=target).recommended_experiment
    plan, _ = open_plan(experiment.changed(test_table=str(test_path), max_rows=20_000, repeats=2))
    error = run_sweep(plan.without_sweep(), validate=False).sweep_points[0].fit.test_file_error.value
    dataset = plan.dataset
    test_x, test_y = dataset.test_set[:2]
    key = hashlib.sha256(b"".join(map(np.ndarray.tobytes, (dataset.x, dataset.y, test_x)))).hexdigest()
    if key not in peer_errors:
        predictions = search_with_sklearn(dataset.x, dataset.y, dataset.class_count, job_count=1)(test_x)
        losses = predictions != test_y if dataset.class_count else (predictions - test_y) ** 2
        peer_errors[key] = float(losses.mean())
    return error, peer_errors[key], plan


def measure_accuracy(tables, directory, cache_path, seed):
    """Print each table's error ratio and their geometric mean. Return whether the target is met."""
    peer_errors = json.loads(cache_path.read_text()) if cache_path.exists() else {}
    log_ratios = []
    for path, target in tables:
        results = [
            measure_split(*paths, target, peer_errors) for paths in write_splits(path, directory, seed)
        ]
        cache_path.write_text(json.dumps(peer_errors))
        errors, other_errors, plans = zip(*results, strict=True)
        # Half a misclassified row keeps the ratio finite.
        offset = 0.5 / len(plans[0].dataset.test_set[1]) if plans[0].dataset.class_count else 0
        log_ratios.append(np.log((sum(errors) + offset) / (sum(other_errors) + offset)))
        print(
            f"{path.stem:16} {np.mean(errors):10.4g} / {np.mean(other_errors):<10.4g} = "
            f"{np.exp(log_ratios[-1]):.2f}  {', '.join(plan.family.name for plan in plans)}",
            flush=True,
        )
    ratio = np.exp(np.mean(log_ratios))
    margin = f" ± {ratio * np.std(log_ratios, ddof=1) / len(tables) ** 0.5:.3f} SE" if tables[1:] else ""
    print(f"Error ratio: geometric mean {ratio:.3f}{margin}, median {np.exp(np.median(log_ratios)):.3f}")
    return ratio <= 1


def time_module(*arguments):
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start_time


def measure_speed(tables, directory):
    """Print each table's speed ratio. Return whether all meet the target."""
    from bvdesk.api import open_plan

    ratios, array_path = [], directory / "rows.npz"
    for path, target in tables:
        dataset = open_plan(path, target, overrides={"max_rows": 20_000})[0].dataset
        np.savez(array_path, x=dataset.x, y=dataset.y, is_classification=bool(dataset.class_count))
        seconds = time_module("bvdesk", "compare", path, "--target", target)
        peer_seconds = time_module(__spec__.name, "--peer", array_path)
        ratios.append(peer_seconds / seconds)
        print(f"{path.stem:16} {seconds:.1f} s against {peer_seconds:.1f} s = {ratios[-1]:.1f}×", flush=True)
    return min(ratios) >= MIN_SPEED_RATIO


def parse_table(text):
    """Return the path and the target of "TABLE.csv[:TARGET]"."""
    stem, _, target = text.rpartition(".csv")
    with (path := Path(f"{stem}.csv")).open(encoding="utf-8") as file:
        return path, target[1:] or next(csv.reader(file))[-1]


def main():
    if sys.argv[1:2] == ["--peer"]:
        search_with_sklearn(**np.load(sys.argv[2]), job_count=2)
        return 0
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=parse_table, metavar="TABLE.csv[:TARGET]")
    parser.add_argument("--speed", action="store_true", help="measure time instead of accuracy")
    parser.add_argument("--cache", type=Path, help="a JSON file for the grid search's held-out errors")
    parser.add_argument("--seed", type=int, default=0, help="of the splits")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        if arguments.speed:
            return int(not measure_speed(arguments.tables, directory))
        cache_path = arguments.cache or directory / "cache.json"
        return int(not measure_accuracy(arguments.tables, directory, cache_path, arguments.seed))


if __name__ == "__main__":
    sys.exit(main())
