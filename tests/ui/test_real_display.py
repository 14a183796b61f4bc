"""End-to-end tests of the program on an X server, with input from xdotool."""

import os
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QImage

from tests.ui.input_events import get_pixels

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs an X server")
VARIANCE_COLOR, BIAS_COLOR = (234, 173, 38), (38, 135, 190)  # as rendered in the decomposition plot
TIMEOUT_MILLISECONDS = 90_000
SCREENSHOT_SCRIPT = """
import sys
from PySide6.QtGui import QGuiApplication
application = QGuiApplication([])
application.primaryScreen().grabWindow(0).save(sys.argv[1])
"""


class XDisplay:
    def __init__(self, number, screenshot_path):
        self.processes = []
        self._environment = {**os.environ, "DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}
        self._screenshot_path = screenshot_path

    def launch_program(self, *arguments):
        command = [sys.executable, "-m", "bvdesk", *arguments]
        process = subprocess.Popen(command, env=self._environment, stderr=subprocess.PIPE, text=True)
        self.processes.append(process)
        return process

    def run_command(self, *command):
        subprocess.run(command, env=self._environment, check=True, timeout=60)

    def take_screenshot(self):
        """Return an array of shape (row_count, column_count, 3)."""
        self.run_command(sys.executable, "-c", SCREENSHOT_SCRIPT, self._screenshot_path)
        return get_pixels(QImage(str(self._screenshot_path)))

    def count_pixels(self, color):
        return len(find_pixels(self.take_screenshot(), color)[0])


@pytest.fixture
def display(tmp_path):
    assert shutil.which("Xvfb") and shutil.which("xdotool"), "run: python packaging/start.py --test"
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x640x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        x_display = XDisplay(server.stdout.readline().strip(), tmp_path / "screenshot.png")
        yield x_display
        for process in x_display.processes:
            process.kill()
            process.communicate()
        server.terminate()


def find_pixels(image, color):
    """Return the row indices and the column indices of the pixels that have `color`."""
    return np.nonzero(np.abs(image - color).max(axis=2) <= 3)


def test_window_paints_the_decomposition_and_a_click_on_it_changes_the_fits(display, qtbot):
    display.launch_program()
    qtbot.waitUntil(lambda: display.count_pixels(VARIANCE_COLOR) > 3000, timeout=TIMEOUT_MILLISECONDS)
    initial_image = display.take_screenshot()
    variance_rows, variance_columns = find_pixels(initial_image, VARIANCE_COLOR)
    _, bias_columns = find_pixels(initial_image, BIAS_COLOR)
    assert len(bias_columns) > 1000 and np.median(bias_columns) + 200 < np.median(variance_columns)
    position = [str(int(np.quantile(indices, 0.7))) for indices in (variance_columns, variance_rows)]
    display.run_command("xdotool", "mousemove", *position, "click", "1")
    fits_region = np.s_[150:500, 340:760]
    qtbot.waitUntil(
        lambda: (display.take_screenshot() != initial_image)[fits_region].any(axis=2).sum() > 10_000,
        timeout=TIMEOUT_MILLISECONDS,
    )


@pytest.mark.parametrize("exit_method", ["quit", "kill"])
def test_no_child_process_survives_an_exit_during_a_sweep(display, qtbot, tmp_path, exit_method):
    (tmp_path / "long.bvdesk").write_text("repeats = 100000\n[data]\nsize = 2000\n")
    process = display.launch_program(str(tmp_path / "long.bvdesk"))
    qtbot.waitUntil(lambda: display.count_pixels(BIAS_COLOR) > 1000, timeout=TIMEOUT_MILLISECONDS)
    children = psutil.Process(process.pid).children()
    assert children
    if exit_method == "quit":
        # With no window manager, a click only makes the app request focus, and the key can arrive first.
        search_arguments = ["search", "--sync", "--onlyvisible", "--name", "long.bvdesk"]
        display.run_command("xdotool", *search_arguments, "windowfocus", "--sync")
        display.run_command("xdotool", "key", "ctrl+q")
    else:
        process.kill()
    _, stderr = process.communicate(timeout=60)  # also waits until every child has closed the pipe
    if exit_method == "quit":
        assert process.returncode == 0 and "Traceback" not in stderr
    qtbot.waitUntil(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
