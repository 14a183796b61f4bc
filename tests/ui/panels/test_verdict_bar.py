from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QApplication

from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import Sweep
from bvdesk.state.sketch import DEFAULT_SKETCH
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.panels.verdict_bar import VerdictBar
from tests.ui.input_events import click, drag_through


def test_stop_keeps_the_partial_result_and_the_cursor_still_moves(window, qtbot):
    state, bar = window.state, window.verdict_bar
    state.update_settings(repeats=100_000, size=1000)
    qtbot.waitUntil(
        lambda: state.plot_data.result.total_count == 100_000 and bar.stop_button.isVisible(), timeout=60_000
    )
    click(bar.stop_button)
    partial_result = state.plot_data.result
    drag_through(window.plot_area.errors, (9, 0.1))
    QApplication.processEvents()
    assert not any(runner.is_busy for runner in window.findChildren(QtJobRunner))  # so no item can follow
    assert state.plot_data.result is partial_result and not partial_result.is_complete
    assert state.plot_data.current_point.value == 9 and "Stopped" in bar.verdict_label.text()
    click(bar.stop_button)
    assert not state.is_idle  # the fixture then closes the window during this run


def test_a_very_long_run_displays_its_duration_before_its_first_result(window, qtbot):
    window.state.update_settings(family="network")
    window.state.update_settings(units=1000, size=100_000, sweep=Sweep(None, [1000]))
    progress_bar = window.verdict_bar.progress_bar
    qtbot.waitUntil(lambda: progress_bar.text().endswith(("hours left", "days left")), timeout=120_000)
    assert progress_bar.isVisible() and progress_bar.text().startswith("0 of 200 sets")


def test_a_term_is_defined_for_the_central_prediction_of_the_loss(qtbot, state, runtime):
    qtbot.addWidget(bar := VerdictBar(state))
    bar.show()
    for loss, name, expected_text in (
        ("zero-one", "bias", "majority vote"),
        ("brier", "bias2", "average fit"),
    ):
        state.update_settings(data=ClassGenerator(), family="neighbors", repeats=4, loss=loss)
        runtime.run_until_idle()
        bar.equation_label.linkHovered.emit(name)
        assert expected_text in bar.equation_label.callout.text()


def test_pointing_at_a_term_highlights_it_until_the_pointer_leaves(qtbot, state):
    qtbot.addWidget(bar := VerdictBar(state))
    state.update_settings(degree=9)
    bar.resize(900, 80)
    bar.show()
    label, names = bar.equation_label, []
    for x in range(0, label.width(), 10):
        qtbot.mouseMove(label, QPoint(x, label.height() // 2))
        names.append(state.display_options.highlighted_term)
    assert list(dict.fromkeys(filter(None, names))) == ["error", "bias2", "variance", "noise"]
    qtbot.keyClick(label, Qt.Key.Key_Right)
    qtbot.keyClick(label, Qt.Key.Key_Right)
    assert state.display_options.highlighted_term == "bias2" and label.callout.isVisible()
    QApplication.sendEvent(label, QEvent(QEvent.Type.Leave))
    assert state.display_options.highlighted_term is None and not label.callout.isVisible()


def test_notes_are_folded_behind_their_count(qtbot, state, runtime):
    qtbot.addWidget(bar := VerdictBar(state))
    bar.show()
    state.update_settings(data=DEFAULT_SKETCH.to_table_data(), degree=1)
    runtime.run_until_idle()
    note_count = bar.notes_label.full_text.count("•")
    assert bar.notes_button.text().startswith(f"{note_count} notes") and not bar.notes_label.isVisible()
    click(bar.notes_button)
    assert bar.notes_label.isVisible() and "6 of 6 rows used" in bar.notes_label.text()
