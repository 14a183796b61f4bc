import os

import pytest

from bvdesk.parallel.job import create_call_job
from bvdesk.state import scheduler
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.widgets.stale_overlay import StaleOverlay
from tests.ui.input_events import click, get_control


def get_overlay_texts(window):
    return [overlay.text for overlay in window.findChildren(StaleOverlay) if overlay.isVisible()]


def is_equation_stale(window):
    return "Out of date" in window.verdict_bar.equation_label.text()


def test_a_stopped_run_marks_the_plots_the_view_and_the_equation(window, wait_until_idle):
    window.state.open_view("pins")  # the view that displaces no plot
    window.state.update_settings(seed=5)
    window.state.stop()
    assert get_overlay_texts(window) == ["Out of date: the run was stopped"] * 4
    assert is_equation_stale(window)
    click(window.verdict_bar.stop_button)
    wait_until_idle(window)
    assert not get_overlay_texts(window) and not is_equation_stale(window)


def test_a_failed_run_is_marked_and_can_be_run_again(window, wait_until_idle, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(scheduler, "create_sweep_job", lambda *_, **__: create_call_job(os._exit, 1))
        window.state.update_settings(seed=5)
        wait_until_idle(window)
        window.state.update_settings(degree=9)
        wait_until_idle(window)
    assert get_overlay_texts(window) == ["Out of date: the run failed"] * 3
    assert is_equation_stale(window)
    click(window.verdict_bar.stop_button)
    assert wait_until_idle(window).plan.experiment.seed == 5 and not get_overlay_texts(window)


@pytest.mark.parametrize("is_dragging", [False, True])
def test_a_slow_run_is_marked_after_a_delay(window, qtbot, monkeypatch, is_dragging):
    monkeypatch.setattr(QtJobRunner, "submit", lambda *_: None)  # no sweep ever finishes
    slider = get_control(window, "noise").slider
    slider.setSliderDown(is_dragging)
    slider.setValue(slider.maximum())
    assert not get_overlay_texts(window) and not is_equation_stale(window)
    qtbot.waitUntil(lambda: get_overlay_texts(window) == ["Out of date: computing…"] * 3)
    qtbot.waitUntil(lambda: is_equation_stale(window))
