"""Time each family and kind of sweep through Python, the command line and the window. Needs a display.

    xvfb-run python tests/benchmarks/interfaces.py [--size N] [--features N] [--table] [--sets N] [FAMILY ...]

Python and the command line include cross-validation and the verdict. The ratio to mlxtend is for the sweep
alone, with mlxtend's time extrapolated from three training sets.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from families import peer_models
from mlxtend.evaluate import bias_variance_decomp
from window import Driver

import bvdesk
from bvdesk.analysis.fitting import create_reference_batch
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.data.loading import read_tables
from bvdesk.data.splits import MAX_TEST_ROWS
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.models.registry import FAMILIES
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.teaching.lesson_file import list_built_in_lessons

MLXTEND_SET_COUNT = 3
HEADER = "Family | Sweep | mlxtend | Python | Command line | Peak memory | First plot | Finished | Stall"
MAIN_WITH_PEAK_MEMORY = """
import sys
from bvdesk.cli import main
main(sys.argv[1:])
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""


def time_call(function, *args, **kwargs):
    """Return the wall-clock seconds that the call takes."""
    start_time = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - start_time


def create_data(options, directory):
    if not options.table:
        return bvdesk.Generator(size=options.size, irrelevant=options.features - 1)
    rng, names = np.random.default_rng(0), [f"x{index}" for index in range(options.features)]
    x = rng.uniform(-1, 1, (options.size, options.features))
    rows = np.column_stack([x, np.sin(np.pi * x[:, 0]) + 0.3 * rng.normal(size=options.size)])
    np.savetxt(directory / "table.csv", rows, "%.6f", ",", header=",".join([*names, "y"]), comments="")
    return bvdesk.TableData(str(directory / "table.csv"), "y", names, rows="independent")


def generate_plans(options, data):
    """Yield a plan for each selected family and each parameter that can be swept on `data`."""
    tables = read_tables(data) if options.table else None
    for name in options.families or [name for name, family in FAMILIES.items() if family.regresses]:
        family = FAMILIES[name]
        experiment = bvdesk.Experiment(repeats=options.sets, data=data)
        experiment = experiment.changed(family=name, penalty=family.penalties[0])
        if name == "polynomial" and options.features > 5:
            experiment = experiment.changed(degree=1)
        sweeps = [(parameter.name, {}) for parameter in family.parameters]
        if "ridge" in family.penalties:
            sweeps.append(("strength", {"penalty": "ridge"}))
        sweeps += [("size", {}), ("noise", {}), ("visible_features", {})]
        for index, (parameter_name, changes) in enumerate(sweeps):
            if index and options.sweeps and parameter_name not in options.sweeps:
                continue
            try:
                yield create_plan(experiment.changed(sweep=bvdesk.Sweep(parameter_name), **changes), tables)
            except bvdesk.InputError:  # not a parameter of this data, or over a size limit
                continue


def time_mlxtend(plan):
    seconds = 0.0
    for subplan in plan.split_by_dataset():
        batch, _ = create_reference_batch(subplan)
        x, y, size = batch.x[0], batch.y[0, 0], subplan.training_size
        if function := subplan.source.true_function:
            test_x = function.test_x[:, : x.shape[1]]
        else:
            test_x = x[-min(MAX_TEST_ROWS, len(x) // 5) :]
        dataset = replace(subplan.dataset, x=x[:size], y=y[:size])
        scaled_plan = SimpleNamespace(
            path=subplan.path, family=subplan.family, dataset=dataset, source=SimpleNamespace(test_x=test_x)
        )
        for model in peer_models(scaled_plan):
            arguments = model, dataset.x, dataset.y, test_x, np.zeros(len(test_x))
            seconds += time_call(bias_variance_decomp, *arguments, loss="mse", num_rounds=MLXTEND_SET_COUNT)
    return seconds * plan.experiment.repeats / MLXTEND_SET_COUNT


def time_window(driver, experiment):
    """Return the seconds to the first plot, to the complete result, and of the longest event loop stall."""
    state, plot, start_time = driver.state, driver.window.plot_area.decomposition, time.perf_counter()
    stalls = [
        time_call(state.set_experiment, experiment),
        driver.wait_until(lambda: not state.is_loading and plot.plot_data.plan is state.plan),
    ]
    first_plot_seconds = time.perf_counter() - start_time
    stalls.append(driver.wait_until_idle())
    return first_plot_seconds, time.perf_counter() - start_time, max(stalls)


def measure_plan(plan, driver, directory):
    """Return the cells of one row under HEADER."""
    experiment, path = plan.experiment, directory / "case.bvdesk"
    run_sweep(plan.without_sweep().with_settings(repeats=2), validate=False)  # imports its libraries
    speedup = time_mlxtend(plan) / time_call(run_sweep, plan, validate=False)
    python_seconds = time_call(bvdesk.run, experiment)
    save_project(Project(experiment), path)
    start_time = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", MAIN_WITH_PEAK_MEMORY, "run", path], text=True)
    cli_seconds, peak_kilobytes = time.perf_counter() - start_time, int(output.split()[-1])
    uncached_experiment = experiment.changed(seed=time.time_ns() % 10**9)
    first_plot_seconds, window_seconds, stall_seconds = time_window(driver, uncached_experiment)
    return [
        plan.family.name,
        plan.parameter.name,
        f"{speedup:.1f}×",
        f"{python_seconds:.2f} s",
        f"{cli_seconds:.2f} s",
        f"{peak_kilobytes / 1000:.0f} MB",
        f"{1000 * first_plot_seconds:.0f} ms",
        f"{window_seconds:.2f} s",
        f"{1000 * stall_seconds:.0f} ms",
    ]


def print_feature_timings(driver, directory):
    """Time the remedies, the error map, each export format and each built-in lesson."""
    state, plot_area = driver.state, driver.window.plot_area

    def open_view(name):
        state.open_view(name)
        driver.wait_until(lambda: plot_area.view_stack.is_ready)

    def open_lesson(path):
        previous_progress = state.project.notebook
        driver.window.open_file(path)
        driver.wait_until(lambda: state.project.notebook is not previous_progress and state.is_idle)

    time_window(driver, OPENING_EXAMPLE)
    print("\n| On the opening example | Time |\n|---|--:|")
    for name in ("remedies", "map"):
        print(f"| window: {name} | {time_call(open_view, name):.2f} s |")
    save_project(Project(), project_path := directory / "case.bvdesk")
    for suffix in ("csv", "py", "png", "svg", "pdf"):
        command = [sys.executable, "-m", "bvdesk", "export", project_path, "-o", directory / f"out.{suffix}"]
        print(f"| `bvdesk export` to .{suffix} | {time_call(subprocess.check_output, command):.2f} s |")
    seconds = [time_call(open_lesson, path) for path in list_built_in_lessons()]
    print(f"| opening a lesson, median and slowest | {np.median(seconds):.2f} s, {max(seconds):.2f} s |")


def main(directory):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", metavar="FAMILY")
    parser.add_argument("--size", type=int, default=300, help="rows in a training set, or in the table")
    parser.add_argument("--features", type=int, default=1)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--table", action="store_true")
    parser.add_argument("--sweeps", nargs="+", help="only these, besides each family's first")
    parser.add_argument("--other", action="store_true", help="instead: remedies, map, exports and lessons")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    driver = Driver()
    driver.window.context.close_guards.clear()
    if options.other:
        print_feature_timings(driver, directory)
    else:
        print(f"| {HEADER} |\n|---|---|{'--:|' * 7}")
        for plan in generate_plans(options, create_data(options, directory)):
            print(f"| {' | '.join(measure_plan(plan, driver, directory))} |", flush=True)
    driver.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.environ["BVDESK_PROFILE"] = temporary_directory
        main(Path(temporary_directory))
