import subprocess
import sys

import pytest

import bvdesk
from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.experiment.pinned_model import MAX_PINS
from bvdesk.experiment.table_data import TableData
from bvdesk.project.project import Project
from bvdesk.state.plot_data import StaleReason
from bvdesk.state.signals import Signal
from bvdesk.utils.errors import InputError
from tests.state.table_files import write_table


def record_emissions(signal):
    emissions = []
    signal.connect(lambda *arguments: emissions.append(arguments))
    return emissions


def test_importing_the_state_does_not_import_qt():
    source = "import sys, bvdesk.state.app_state; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", source]).returncode == 0


@pytest.mark.parametrize(
    ("degree", "diagnosis"), [(0, "underfitting"), (3, "about right"), (14, "overfitting")]
)
def test_the_verdict_equals_that_of_run(state, runtime, degree, diagnosis):
    state.update_settings(degree=degree)
    runtime.run_until_idle()
    assert state.verdict.diagnosis == bvdesk.run(state.experiment).verdict.diagnosis == diagnosis


def test_moving_along_the_sweep_starts_no_job(state, runtime):
    result = state.result
    state.update_settings(degree=9)
    assert not runtime.busy_runners and state.is_idle
    assert state.plot_data.result is result and state.plot_data.current_point.value == 9


def test_an_invalid_change_is_rejected_and_changes_nothing(state):
    rejections, plot_data = record_emissions(state.change_rejected), state.plot_data
    state.update_settings(function="sin(")
    assert [error.field for (error,) in rejections] == ["function"]
    assert state.experiment == OPENING_EXAMPLE and state.plot_data is plot_data
    assert not state.undo_stack.can_undo


def test_old_plot_data_is_marked_stale_until_the_new_result_arrives(state, runtime):
    old_result = state.result
    state.update_settings(seed=1)
    assert state.stale_reason is StaleReason.COMPUTING and state.verdict is None
    state.stop()
    assert state.stale_reason is StaleReason.STOPPED and state.is_idle
    state.scheduler.resume()
    runtime.busy_runners[0].fail_job(InputError("The process ended."))
    state.update_settings(degree=9)
    assert state.stale_reason is StaleReason.FAILED and state.plot_data.result is old_result
    state.scheduler.resume()
    runtime.run_until_idle()
    assert state.stale_reason is None and state.plot_data.result is not old_result


def test_display_options_apply_to_stale_plot_data(state):
    state.update_settings(seed=1)
    emissions = record_emissions(state.plot_data_changed)
    state.update_display_options(log_errors=True)
    assert [plot_data.display_options.log_errors for (plot_data,) in emissions] == [True]


def test_undo_reuses_a_cached_result(state, runtime):
    result = state.result
    state.update_settings(seed=1)
    runtime.run_until_idle()
    state.undo()
    assert not runtime.busy_runners and state.result is result


def test_a_second_runner_starts_only_after_the_delay(monkeypatch, runtime):
    from bvdesk.state.app_state import AppState

    monkeypatch.setattr("os.cpu_count", lambda: 2)
    AppState(runtime).update_settings(penalty="ridge")  # the verdict needs a sweep over λ as well
    assert len(runtime.busy_runners) == 1
    runtime.timers[0].expire()
    assert len(runtime.busy_runners) == 2


def test_pins_are_evaluated_and_limited(state, runtime):
    rejections = record_emissions(state.change_rejected)
    for degree in range(MAX_PINS + 1):
        state.update_settings(degree=degree)
        state.pin_model()
    runtime.run_until_idle()
    assert [pinned.point.value for pinned in state.plot_data.pinned_results] == list(range(MAX_PINS))
    assert len(rejections) == 1


def test_a_document_is_replaced_only_once_its_project_is_accepted(state, runtime, tmp_path):
    state.update_settings(degree=5)
    closings, document = record_emissions(state.document_closing), state.document
    project = Project(OPENING_EXAMPLE.changed(data=TableData(str(tmp_path / "t.csv"))))
    state.open_project(project)
    runtime.run_until_idle()
    assert state.document is document and state.undo_stack.can_undo and not closings
    write_table(tmp_path / "t.csv")
    state.open_project(project)
    runtime.run_until_idle()
    assert state.tables.main.row_count == 80 and len(closings) == 1
    assert not (state.is_modified or state.undo_stack.can_undo)


def test_a_failing_listener_is_reported_and_does_not_block_the_others(monkeypatch):
    errors, signal = [], Signal()
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, traceback: errors.append(kind))
    signal.connect(lambda value: 1 / value)
    emissions = record_emissions(signal)
    signal.emit(0)
    assert errors == [ZeroDivisionError] and emissions == [(0,)]


@pytest.mark.parametrize("data_change", [{"seed": 3}, {"noise": 0.1}, {"size": 25}, {"function": "x^2"}])
def test_generated_data_is_drawn_again_only_when_its_settings_change(state, data_change):
    dataset = state.plan.source.dataset
    state.update_settings(degree=5)
    assert state.plan.source.dataset is dataset
    state.update_settings(**data_change)
    assert state.plan.dataset.y.tolist() == create_plan(state.experiment).dataset.y.tolist()
    assert state.plan.dataset.y.tolist() != dataset.y.tolist()
