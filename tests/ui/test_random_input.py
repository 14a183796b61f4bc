"""Monkey test of the real window. BVDESK_MONKEY_ACTIONS and BVDESK_MONKEY_SEED set its length and seed."""

import gc
import os
import random
from collections import Counter

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QSlider,
)

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.ui.features.lessons.catalog import LessonCatalog
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.plots.plot import Plot
from tests.ui.input_events import LEFT, click, drop_file, select_option, type_text

ACTION_COUNT = int(os.environ.get("BVDESK_MONKEY_ACTIONS", 300))
SEED = int(os.environ.get("BVDESK_MONKEY_SEED", 0))
TEXTS = ["", "0", "1", "2", "7", "40", "-3", "0.001", "1e99", "nan", "x", "1/x", "x1*x2", "5", "1 2 3", "<b>"]
CONTROL_TYPES = {QSlider, QComboBox, QLineEdit, QAbstractButton, Plot}


class Monkey:
    """Sends random input. Its random delays let input arrive at every stage of a computation."""

    def __init__(self, window, table_paths):
        self.window, self.table_paths, self.rng = window, table_paths, random.Random(SEED)
        self.command_names = [name for name in window.commands.actions if name != "quit"]
        self.unused_commands = set(self.command_names)
        self.unused_control_types = set(CONTROL_TYPES)
        self._command_queue = []
        self._input_root = window.centralWidget()

    def perform_action(self):
        self._input_root = self._handle_dialogs() or self.window.centralWidget()
        weights = {
            self._drag_slider: 4,
            self._select_option: 5,
            self._type_text: 2,
            self._click_button: 3,
            self._drag_in_plot: 3,
            self._click_list_item: 1,
            self._run_command: 5,
            self._drop_table: 0.4,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()
        QTest.qWait(self.rng.choice([0, 0, 5, 30, 100]))

    def _handle_dialogs(self):
        """Answer or close the open dialogs. Return one that stays open, to receive the next input."""
        while dialog := self._choose_widget(QDialog, self.window):
            if isinstance(dialog, QMessageBox):
                click(self.rng.choice(dialog.buttons()))
            elif self.rng.random() < 0.3:
                dialog.reject()
            else:
                return dialog
        return None

    def _choose_widget(self, widget_type, root=None):
        widgets = [
            child for child in (root or self._input_root).findChildren(widget_type) if child.isVisible()
        ]
        if not widgets:
            return None
        self.unused_control_types.discard(widget_type)
        return self.rng.choice(widgets)

    def _drag_slider(self):
        if slider := self._choose_widget(QSlider):
            slider.setSliderDown(True)
            for _ in range(self.rng.randint(1, 4)):
                slider.setValue(self.rng.randint(0, slider.maximum()))
                QTest.qWait(self.rng.choice([0, 0, 15]))
            slider.setSliderDown(False)

    def _select_option(self):
        if (combo_box := self._choose_widget(QComboBox)) and combo_box.count():
            select_option(combo_box, combo_box.itemText(self.rng.randrange(combo_box.count())))

    def _type_text(self):
        if line_edit := self._choose_widget(QLineEdit):
            type_text(line_edit, self.rng.choice(TEXTS))

    def _click_button(self):
        if button := self._choose_widget(QAbstractButton):
            click(button)

    def _drag_in_plot(self):
        if plot := self._choose_widget(Plot):
            viewport = plot.viewport()
            hover, start, middle, end = (
                QPoint(self.rng.randrange(1, viewport.width()), self.rng.randrange(1, viewport.height()))
                for _ in range(4)
            )
            QTest.mouseMove(viewport, hover)
            QTest.mousePress(viewport, LEFT, pos=start)
            QTest.mouseMove(viewport, middle)
            QTest.mouseRelease(viewport, LEFT, pos=end)

    def _click_list_item(self):
        if list_widget := self._choose_widget(QListWidget):
            x = self.rng.choice([10, 80])  # the check box or the label
            QTest.mouseClick(
                list_widget.viewport(), LEFT, pos=QPoint(x, self.rng.randrange(list_widget.height()))
            )

    def _run_command(self):
        if not self._command_queue:  # sampling without replacement reaches every command in a short run
            self._command_queue = [*self.command_names, "undo"]
            self.rng.shuffle(self._command_queue)
        name = self._command_queue.pop()
        self.unused_commands.discard(name)
        self.window.commands.run_command(name)

    def _drop_table(self):
        drop_file(self.window, self.rng.choice(self.table_paths))


@pytest.fixture(autouse=True)
def canceled_file_dialogs(monkeypatch):
    """A real file dialog would block in its own event loop."""
    monkeypatch.setattr(QFileDialog, "exec", lambda _: False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: ("", ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")


@pytest.fixture
def table_paths(tmp_path):
    rng = np.random.default_rng(0)
    grouped_rows = [
        f"S{index // 3},{rng.normal():.3f},{rng.integers(3)},{'abc'[index % 3]},7,{rng.normal():.3f}"
        for index in range(45)
    ]
    contents = {
        "grouped": "subject_id,a,level,kind,constant,y\n" + "\n".join(grouped_rows),
        "one_row": "x,y\n1,2\n",
        "empty": "",
        "six_rows": "x,y\n1,2\n2,NA\n2,1\n3,7\n5,4\n8,8\n",
    }
    for name, content in contents.items():
        (tmp_path / f"{name}.csv").write_text(content)
    QApplication.clipboard().setText(contents["six_rows"])  # for the paste command
    return [tmp_path / f"{name}.csv" for name in (*contents, "missing")]


@pytest.mark.worker_processes
def test_random_input_causes_no_exception_leak_or_stale_plot(window, table_paths, wait_until_idle):
    window.context.close_guards.clear()  # their save prompt blocks
    monkey, process, megabytes, action_count = Monkey(window, table_paths), psutil.Process(), [], 0
    while action_count < ACTION_COUNT or monkey.unused_commands:
        monkey.perform_action()
        if action_count % 50 == 0:
            gc.collect()
            megabytes.append(process.memory_info().rss / 1e6)
        action_count += 1
    print(f"Resident MB at each tenth of the run: {np.round(megabytes[:: max(len(megabytes) // 10, 1)])}")
    midpoint = len(megabytes) // 2
    assert max(megabytes[midpoint:]) < max(megabytes[:midpoint]) + 100
    runner_counts = Counter(type(runner.parent()) for runner in window.findChildren(QtJobRunner))
    assert runner_counts.pop(type(window)) == 4  # two for sweeps, one for rankings, and one for tables
    assert runner_counts.pop(LessonCatalog) == 2  # one opens a lesson, and one lists the site's lessons
    assert set(runner_counts.values()) == {1}, runner_counts
    assert not monkey.unused_control_types

    window.state.set_layout(None, None)
    window.commands.run_command("stop")
    window.state.update_settings(repeats=20, leave_one_out=False, seed=12345)
    wait_until_idle(window)
    expected = run_sweep(create_plan(window.state.plan.experiment))
    label = "cross-validation" if window.state.plan.is_full_size else "test"
    _, plotted_errors = window.plot_area.errors.layers.series[label]
    assert plotted_errors == pytest.approx(
        [point.test_error.value for point in expected.sweep_points], rel=1e-6
    )
    window.state.update_settings(repeats=100_000)  # the fixture closes the window during this sweep
