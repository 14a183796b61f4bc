"""Measure the window's latency and memory. Needs a display: xvfb-run python tests/benchmarks/window.py"""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

LAUNCH_COUNT = 7
# Each script prints the time at which its first plot has been painted.
BASELINE_SCRIPT = """
import time, PySide6, pyqtgraph as pg
application = pg.mkQApp()
plot = pg.plot([1, 3, 2])
plot.resize(1280, 640)
while not plot.windowHandle().isExposed():
    application.processEvents()
plot.repaint()
print(time.time(), flush=True)
"""
BVDESK_SCRIPT = """
import importlib.abc, os, sys, time

class PlotAreaPatcher(importlib.abc.MetaPathFinder):
    # The main window imports this module after the plot area, so patching here keeps the real import order.
    def find_spec(self, name, path, target=None):
        if name == "bvdesk.ui.panels.verdict_bar":
            from PySide6.QtCore import QTimer
            plot_area_class = sys.modules["bvdesk.ui.panels.plot_area"].PlotArea
            draw_plots = plot_area_class._draw_plots

            def print_time_and_exit(plot_area):
                plot_area.window().repaint()
                print(time.time(), flush=True)
                os._exit(0)

            def draw_plots_and_exit(plot_area, plot_data):
                draw_plots(plot_area, plot_data)
                QTimer.singleShot(0, lambda: print_time_and_exit(plot_area))

            plot_area_class._draw_plots = draw_plots_and_exit

sys.meta_path.insert(0, PlotAreaPatcher())
from bvdesk.cli import main
main([])
"""


def time_launch(script):
    start_time = time.time()
    return float(subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)) - start_time


class Driver:
    """A main window whose event loop is run step by step. All durations are in seconds."""

    def __init__(self):
        from bvdesk.ui.application import get_application
        from bvdesk.ui.main_window import MainWindow

        self.application = get_application()
        self.window = MainWindow()
        self.window.show()
        self.state = self.window.state
        self.wait_until_idle()
        gc.freeze()

    def wait_until(self, condition):
        """Process events until `condition()` is true, and return the longest stall of the event loop."""
        longest_stall = 0.0
        while True:
            start_time = time.perf_counter()
            self.application.processEvents()
            longest_stall = max(longest_stall, time.perf_counter() - start_time)
            if condition():
                self.application.processEvents()
                return longest_stall
            time.sleep(0.0005)

    def wait_until_idle(self):
        return self.wait_until(lambda: self.state.is_idle)

    def wait_until_plotted(self):
        return self.wait_until(lambda: self.state.plot_data.plan is self.state.plan)

    def time_first_plot(self, **changes):
        start_time = time.perf_counter()
        self.state.update_settings(**changes)
        self.wait_until_plotted()
        return time.perf_counter() - start_time

    def time_change(self, **changes):
        """Return the durations to the first repainted plot, and to the complete result with its verdict."""
        start_time = time.perf_counter()
        first_plot_seconds = self.time_first_plot(**changes)
        self.wait_until_idle()
        return first_plot_seconds, time.perf_counter() - start_time

    def time_cursor_move(self):
        """Return the median duration of a step of a drag along the sweep: over four passes, and the first."""
        plan = self.state.plan
        name = plan.parameter.name
        self.state.begin_drag()
        durations = [self.time_first_plot(**{name: value}) for value in plan.values * 4]
        self.state.update_settings(**{name: plan.get_value(name)})
        self.state.end_drag()
        return statistics.median(durations), statistics.median(durations[: len(plan.values)])


def print_memory_row(label):
    """Print the sum of the resident sizes, which counts a shared library once for each process."""
    import psutil

    gui_process = psutil.Process()
    sizes = [process.memory_info().rss / 1e6 for process in (gui_process, *gui_process.children())]
    parts = " + ".join(f"{size:.0f}" for size in sizes)
    print(f"| {label} | {sum(sizes):.0f} MB ({parts}) | 250 MB |", flush=True)


def print_row(label, seconds, target):
    print(f"| {label} | {1000 * seconds:.0f} ms | {target} |", flush=True)


def print_opening_example_timings(driver):
    from bvdesk.experiment.experiment import OPENING_EXAMPLE
    from bvdesk.parallel.pool import get_shared_pool

    cursor_seconds, first_visit_seconds = driver.time_cursor_move()
    print_row("moving the cursor, to repainted plots (median)", cursor_seconds, "5 ms")
    print_row("its first visit to a value (median)", first_visit_seconds, "14 ms")
    driver.state.set_experiment(OPENING_EXAMPLE)
    changes = [{"noise": step / 20} for step in range(4, 10)] + [{"size": size} for size in (20, 30, 50, 60)]
    changes += [{"seed": 1}, {"function": "1/(1+25*x^2)"}, {"noise_kind": "heavy-tailed"}, {"inputs": "grid"}]
    changes += [{"penalty": "ridge"}, {"strength": 0.001}]
    first_plot_seconds, total_seconds = zip(
        *(driver.time_change(**change) for change in changes), strict=True
    )
    print_row("another change: first picture (median)", statistics.median(first_plot_seconds), "35 ms")
    print_row(
        "another change: finished, with the verdict (median)", statistics.median(total_seconds), "150 ms"
    )
    print_memory_row("memory, all processes")
    driver.state.set_experiment(OPENING_EXAMPLE.changed(repeats=100_000))
    print_row("longest stall during 100,000 training sets", driver.wait_until_idle(), "33 ms")
    print_memory_row("memory after them")
    driver.wait_until(lambda: get_shared_pool().process_count == 1)
    print_memory_row("memory once the extra worker has exited")


def print_family_timings(driver, experiment):
    from bvdesk.models.registry import FAMILIES

    print("\n| Family | First picture | Cursor | Longest stall | Superseded, to the next first picture |")
    print("|---|---|---|---|---|")
    for name in FAMILIES:
        driver.state.set_experiment(experiment)
        driver.wait_until_idle()
        if name not in driver.state.plan.family_labels:
            continue
        first_plot_seconds, _ = driver.time_change(family=name, seed=7)
        cursor_seconds, _ = driver.time_cursor_move()
        driver.state.update_settings(repeats=100_000)
        deadline = time.perf_counter() + 1.5
        stall_seconds = driver.wait_until(lambda deadline=deadline: time.perf_counter() > deadline)
        start_time = time.perf_counter()
        driver.state.set_experiment(
            experiment.changed(seed=int(deadline * 1000))
        )  # a seed with no cached result
        driver.wait_until_plotted()
        durations = (first_plot_seconds, cursor_seconds, stall_seconds, time.perf_counter() - start_time)
        cells = [name, *(f"{1000 * seconds:.0f} ms" for seconds in durations)]
        print(f"| {' | '.join(cells)} |", flush=True)


def main():
    from bvdesk.experiment.class_generator import ClassGenerator
    from bvdesk.experiment.experiment import OPENING_EXAMPLE

    launch_pairs = [(time_launch(BASELINE_SCRIPT), time_launch(BVDESK_SCRIPT)) for _ in range(LAUNCH_COUNT)]
    baseline_seconds, launch_seconds = map(statistics.median, zip(*launch_pairs, strict=True))
    ratio = launch_seconds / baseline_seconds
    print("| What | Measured | Target |\n|---|---|---|")
    print(f"| launch to first result | {launch_seconds:.2f} s, {ratio:.2f}× a bare window | 1.3× |")
    driver = Driver()
    print_opening_example_timings(driver)
    print_family_timings(driver, OPENING_EXAMPLE)
    print_family_timings(driver, OPENING_EXAMPLE.changed(data=ClassGenerator()))
    driver.window.context.close_guards.clear()
    driver.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as profile_directory:
        os.environ["BVDESK_PROFILE"] = profile_directory
        main()
