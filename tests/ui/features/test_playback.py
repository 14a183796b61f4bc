import numpy as np
import pytest

from bvdesk.experiment.experiment import Sweep
from bvdesk.ui.features import playback
from bvdesk.ui.features.playback import SweepPlayer
from tests.ui.fit_assertions import assert_least_squares_fit


@pytest.fixture
def short_frames(monkeypatch):
    for name in ("MIN_FRAME_MILLISECONDS", "MAX_FRAME_MILLISECONDS"):
        monkeypatch.setattr(playback, name, 1)


def play_to_end(window, qtbot, command_name):
    action = window.commands.actions[command_name]
    action.trigger()
    qtbot.waitUntil(lambda: not action.isChecked(), timeout=60_000)


@pytest.mark.parametrize(
    ("family", "name", "direction"), [("polynomial", "degree", 1), ("neighbors", "k", -1)]
)
def test_sweep_playback_increases_capacity_as_one_undo_entry(
    window, qtbot, wait_until_idle, short_frames, family, name, direction
):
    state, played_values = window.state, []
    state.update_settings(family=family)
    sweep_values, initial_project = wait_until_idle(window).plan.values, state.project
    state.project_changed.connect(lambda: played_values.append(state.plan.get_value(name)))
    play_to_end(window, qtbot, "play_sweep")
    assert played_values == list(sweep_values)[::direction]
    state.undo()
    assert state.project == initial_project


def test_sweep_playback_pauses_resumes_and_stops_on_a_user_change(window):
    state, action = window.state, window.commands.actions["play_sweep"]
    for _ in range(3):
        action.trigger()
    assert state.plan.get_value("degree") == 1 and action.isChecked()
    state.update_settings(noise=0.2)
    assert not action.isChecked() and not window.findChild(SweepPlayer).timer.isActive()
    state.undo()
    assert (state.plan.get_value("degree"), state.plan.get_value("noise")) == (1, 0.5)


def test_playback_does_not_cancel_the_loading_of_a_table(window, wait_until_idle):
    window.commands.run_command("play_sweep")
    window.commands.run_command("sample_penguins")
    window.findChild(SweepPlayer).timer.timeout.emit()
    assert not wait_until_idle(window).current_point.has_ground_truth


def test_training_set_playback_shows_each_set_and_leaves_the_project_unchanged(window, qtbot, short_frames):
    state, initial_project, set_indices = window.state, window.state.project, []
    state.plot_data_changed.connect(
        lambda plot_data: set_indices.append(plot_data.display_options.training_set_index)
    )
    play_to_end(window, qtbot, "play_sets")
    assert set_indices == [*range(50), None]
    assert state.project is initial_project and not state.undo_stack.past


@pytest.mark.parametrize(
    ("uses_table", "parameter_name"), [(False, "size"), (True, "size"), (True, "degree")]
)
def test_each_training_set_is_shown_with_its_own_fit(window, wait_until_idle, uses_table, parameter_name):
    if uses_table:
        window.commands.run_command("sample_penguins")
        wait_until_idle(window)
    window.state.update_settings(degree=1, sweep=Sweep(parameter_name))
    wait_until_idle(window)
    plot, curves = window.plot_area.fits, []
    for _ in range(4):
        window.commands.run_command("next_set")
        assert_least_squares_fit(plot, "this training set", "its fit", degree=1)
        curves.append(plot.layers.series["its fit"][1])
    assert len(np.unique(curves, axis=0)) == 4
    np.testing.assert_allclose(plot.layers.series["their average"][1], np.mean(curves, axis=0))
    window.commands.run_command("stop")
    assert window.state.display_options.training_set_index is None
