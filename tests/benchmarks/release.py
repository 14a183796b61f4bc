"""Time the whole `bvdesk run` against a checkout of release 0.1.0, and print a Markdown table.

    python tests/benchmarks/release.py CHECKOUT [CASE ...] [--sets N]

`git worktree add CHECKOUT 4541dec` creates the checkout. Each run is a new process, so its time includes
Python's start. Times are wall-clock times: run this on two idle cores. The last column is the largest
relative difference between the two releases' test errors.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
SINE, MOONS = 'function = "sin(pi*x)"', 'shape = "moons"'
EXPERIMENT_TEMPLATE = """\
repeats = {set_count}
[data]
{case.data}
size = {case.size}
[model]
family = "{case.family}"
[regularization]
penalty = "{case.penalty}"
"""


@dataclass(frozen=True)
class BenchmarkCase:
    data: str
    size: int
    family: str
    min_speedup: float
    penalty: str = "none"


CASES = {
    "kernel": BenchmarkCase(SINE, 300, "kernel", 8, "ridge"),
    "class-bases": BenchmarkCase(MOONS, 100, "gaussian-basis", 4),
    "network": BenchmarkCase(SINE, 50, "network", 3),
    "class-svm": BenchmarkCase(MOONS, 100, "svm", 2.5),
    "random-features": BenchmarkCase(SINE, 50, "random-features", 2),
    "class-random-features": BenchmarkCase(MOONS, 100, "random-features", 2),
    # These stand for any run that takes 0.1.0 over five seconds.
    "class-degree": BenchmarkCase(MOONS, 100, "polynomial", 1.7),
    "forest": BenchmarkCase(SINE, 1000, "forest", 1.7),
}


def run_bvdesk(checkout, experiment_path):
    """Return the seconds that `bvdesk run` takes with the package in `checkout`, and its test errors."""
    command = [sys.executable, "-P", "-m", "bvdesk", "run", "--json", experiment_path]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    start_time = time.perf_counter()
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - start_time, np.array(json.loads(output)["test_error"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a checkout of release 0.1.0")
    parser.add_argument("cases", nargs="*", choices=CASES, help="the default is all")
    parser.add_argument("--sets", type=int, default=200, help="training sets")
    arguments = parser.parse_args()
    if not (arguments.checkout / "bvdesk").is_dir():  # or the installed package would be timed twice
        parser.error(f"{arguments.checkout} has no bvdesk directory")
    checkouts = arguments.checkout.resolve(), REPOSITORY_ROOT

    print("| Case | n | 0.1.0, s | Now, s | Speedup | Target | Difference |\n|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "case.bvdesk"
        path.write_text("repeats = 2")
        for checkout in checkouts:  # fills the bytecode and file caches
            run_bvdesk(checkout, path)
        for name in arguments.cases or CASES:
            case = CASES[name]
            path.write_text(EXPERIMENT_TEMPLATE.format(case=case, set_count=arguments.sets))
            (old_seconds, old_errors), (seconds, errors) = (
                run_bvdesk(checkout, path) for checkout in checkouts
            )
            speedup = old_seconds / seconds
            emphasis = "**" if speedup < case.min_speedup else ""
            print(
                f"| {name} | {case.size:,} | {old_seconds:.1f} | {seconds:.1f} "
                f"| {emphasis}{speedup:.1f}×{emphasis} | {case.min_speedup}× "
                f"| {np.abs(errors / old_errors - 1).max():.0e} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
