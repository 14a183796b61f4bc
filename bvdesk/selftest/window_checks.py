"""The checks that run in the main window."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QColor, QFontInfo, QFontMetrics, QImage
from PySide6.QtWidgets import QApplication, QWidget

from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment, Model, Sweep
from bvdesk.experiment.generator import Generator
from bvdesk.selftest.check import Check, assert_true
from bvdesk.state.plot_data import PlotData
from bvdesk.tables.samples import SAMPLES
from bvdesk.teaching.lesson_file import list_built_in_lessons
from bvdesk.teaching.step_settings import apply_step_settings
from bvdesk.ui.context import ERROR_TOPIC
from bvdesk.ui.features.about.dialog import AboutDialog
from bvdesk.ui.main_window import MainWindow
from bvdesk.ui.theme import get_theme
from bvdesk.ui.views.view_stack import VIEWS

CHECK_TIMEOUT_SECONDS = 300
POLL_MILLISECONDS = 10
COLOR_TOLERANCE = 45  # in each 8-bit channel, because fills are translucent
# A constant fitted to two points of sin πx: Learning From Data, by Abu-Mostafa, Magdon-Ismail and Lin.
TEXTBOOK_EXPERIMENT = Experiment(
    repeats=4000, data=Generator(size=2, noise=0.0), model=Model(degree=0), sweep=Sweep("degree", (0,))
)
TEXTBOOK_TERMS = {"bias2": 0.5, "variance": 0.25}


def create_window_checks(window: MainWindow, thorough: bool) -> Iterator[Check]:
    """Yield checks that change the state of `window`, to be run in order."""
    yield Check("Window", partial(_check_first_result, window))
    yield Check("Plot", partial(_check_decomposition_pixels, window))
    yield Check("Text", partial(_check_font_glyphs, window))
    yield Check("Numbers", partial(_check_textbook_terms, window))
    if thorough:
        yield Check("About", partial(_check_about_dialog, window))
        for sample in SAMPLES:
            yield Check(f"Sample {sample.path.stem}", partial(_check_sample, window, sample.path.stem))
        for name in VIEWS:
            yield Check(f"View {name}", partial(_check_view, window, name))
        for path in list_built_in_lessons():
            yield Check(f"Opening {path.stem}", partial(_check_lesson_opens, window, path))


def wait_until(window: MainWindow, condition: Callable[[], object]) -> None:
    """Run the event loop until `condition()` is true. Fail on a timeout, or if `window` is closed."""
    deadline, event_loop = time.monotonic() + CHECK_TIMEOUT_SECONDS, QEventLoop()
    while True:
        QTimer.singleShot(POLL_MILLISECONDS, event_loop.quit)
        event_loop.exec()
        if condition():
            return
        assert_true(window.isVisible(), "The window was closed.")
        assert_true(time.monotonic() < deadline, f"Timed out after {CHECK_TIMEOUT_SECONDS} seconds.")


def _wait_for_plot_data(window: MainWindow) -> PlotData:
    state = window.state
    wait_until(window, lambda: state.is_idle and not window.plot_area.view_stack.job_runner.is_busy)
    plot_data, error = state.plot_data, window.notifications.messages.get(ERROR_TOPIC)
    assert_true(plot_data and plot_data.plan is state.plan, error.text if error else "No result was drawn.")
    assert plot_data is not None
    return plot_data


def _check_first_result(window: MainWindow) -> str:
    wait_until(window, window.windowHandle().isExposed)
    _wait_for_plot_data(window)
    size, scale = window.screen().availableSize(), window.screen().devicePixelRatio()
    return f"on {QApplication.platformName()}, in {size.width()} × {size.height()} at scale {scale:g}"


def _check_decomposition_pixels(window: MainWindow) -> str:
    plot_data = _wait_for_plot_data(window)
    theme = get_theme(plot_data.display_options)
    fractions = {
        name: _measure_color_fraction(window.plot_area.decomposition, theme.get_color(name))
        for name in plot_data.current_point.terms
    }
    details = ", ".join(f"{name} {fraction:.0%}" for name, fraction in fractions.items())
    assert_true(min(fractions.values()) > 0.01, f"A colour is missing from the plot: {details}.")
    return f"pixels of {details}"


def _measure_color_fraction(widget: QWidget, color: QColor) -> float:
    """Return the fraction of the pixels of `widget` that are within `COLOR_TOLERANCE` of `color`."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)
    distances = np.abs(pixels - (color.red(), color.green(), color.blue())).max(axis=1)
    return float(np.mean(distances < COLOR_TOLERANCE))


def _check_font_glyphs(window: MainWindow) -> str:
    metrics = QFontMetrics(window.font())
    missing = [character for character in "Aé²λσ±×" if not metrics.inFontUcs4(ord(character))]
    assert_true(not missing, f"No installed font has {' '.join(missing)}.")
    return QFontInfo(window.font()).family()


def _check_textbook_terms(window: MainWindow) -> str:
    window.state.set_experiment(TEXTBOOK_EXPERIMENT)
    terms = _wait_for_plot_data(window).current_point.terms
    window.state.set_experiment(OPENING_EXAMPLE)
    details = ", ".join(
        f"{name} {terms[name].value:.3f} (exactly {expected})" for name, expected in TEXTBOOK_TERMS.items()
    )
    max_deviation = np.max([abs(terms[name].value - expected) for name, expected in TEXTBOOK_TERMS.items()])
    assert_true(max_deviation < 0.03, details)
    return details


def _check_about_dialog(window: MainWindow) -> str:
    dialog = AboutDialog(window)
    page_count = dialog.page_list.count()
    for index in range(page_count):
        dialog.page_list.setCurrentRow(index)
        assert_true(dialog.page_text.toPlainText(), f"{dialog.page_list.item(index).text()} is empty.")
    dialog.deleteLater()
    assert_true(not QApplication.windowIcon().pixmap(32).isNull(), "The icon cannot be drawn.")
    return f"{page_count} notices"


def _check_sample(window: MainWindow, name: str) -> str:
    previous_tables = window.state.tables
    window.state.set_experiment(apply_step_settings(Experiment(), {"sample": name}))
    plot_data = _wait_for_plot_data(window)
    assert_true(window.state.tables is not previous_tables, f"The sample table {name} was rejected.")
    return f"{plot_data.current_point.training_size} rows"


def _check_view(window: MainWindow, name: str) -> str:
    window.state.open_view(name)
    _wait_for_plot_data(window)
    assert_true(window.plot_area.view_stack.isVisible(), f"The view {name} did not open.")
    window.grab()  # forces a paint
    window.state.open_view(None)
    return "drawn"


def _check_lesson_opens(window: MainWindow, path: Path) -> str:
    previous_progress = window.state.project.notebook
    window.open_file(path)
    _wait_for_plot_data(window)
    assert_true(window.state.project.notebook not in (None, previous_progress), f"{path} did not open.")
    window.grab()  # forces a paint
    return "drawn"
