"""Time the table reader: python tests/benchmarks/loading.py. Exits 1 if it misses a target."""

import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from bvdesk.tables.reader import read_table

ROW_COUNT = 1_000_000
MAX_SECONDS = 4
MAX_MEGABYTES = 600
MAX_SLOWDOWN = 1.5  # in the time per row, from a quarter of the rows to all of them
BLOCK_ROWS = 50_000


def generate_full_precision(rng):
    return [",".join(map(repr, row)) for row in rng.normal(size=(BLOCK_ROWS, 5)).tolist()]


def generate_decimal_commas(rng):
    rows = rng.normal(0, 500, size=(BLOCK_ROWS, 5)).tolist()
    return [";".join(f"{value:.3f}" for value in row).replace(".", ",") for row in rows]


def generate_mixed_kinds(rng):
    times = rng.integers(0, 2**31, BLOCK_ROWS).astype("datetime64[s]").astype(str)
    towns = rng.choice(["Köln", "Zürich", '"Paris, TX"', ""], BLOCK_ROWS)
    numbers = rng.normal(0, 500, BLOCK_ROWS)
    return [
        f"u{rng.integers(1e9)},{timestamp},{town},{x:.2f},{'NA' if x > 900 else round(x * x)}"
        for timestamp, town, x in zip(times, towns, numbers, strict=True)
    ]


STYLES = (
    (generate_full_precision, "a,b,c,d,e", "utf-8"),
    (generate_decimal_commas, "Größe;b;c;d;e", "cp1252"),
    (generate_mixed_kinds, "user,time,town,x,y", "utf-8"),
)


def measure_read(path, row_count):
    """Return the CPU seconds of reading `path`, and the peak memory of the process in megabytes."""
    rss_samples, finished = [], threading.Event()

    def sample_memory():
        while not finished.wait(0.005):
            rss_samples.append(psutil.Process().memory_info().rss)

    threading.Thread(target=sample_memory, daemon=True).start()
    start = time.thread_time()
    table = read_table(path)
    seconds = time.thread_time() - start
    finished.set()
    assert (table.row_count, len(table.columns)) == (row_count, 5)
    return seconds, max(rss_samples) / 1e6


def run_benchmark(path, generate_lines, header, encoding, row_count):
    rng = np.random.default_rng(0)
    with path.open("w", encoding=encoding) as file:
        print(header, file=file)
        for _ in range(row_count // BLOCK_ROWS):
            print("\n".join(generate_lines(rng)), file=file)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        seconds, megabytes = executor.submit(measure_read, path, row_count).result()
    name = generate_lines.__name__.removeprefix("generate_")
    print(f"{name:15} {row_count:>9,} rows {seconds:5.2f} s {megabytes:4.0f} MB")
    return seconds, megabytes


def main():
    is_met = True
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table.csv"
        for style in STYLES:
            quarter_seconds, _ = run_benchmark(path, *style, ROW_COUNT // 4)
            seconds, megabytes = run_benchmark(path, *style, ROW_COUNT)
            is_met &= (
                seconds <= min(MAX_SECONDS, 4 * MAX_SLOWDOWN * quarter_seconds) and megabytes <= MAX_MEGABYTES
            )
    print("All targets met." if is_met else "A target was missed.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
