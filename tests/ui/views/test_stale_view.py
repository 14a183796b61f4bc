"""A view that displays a previous plan must not act on it. Sweeps finish only in `runtime.run_until_idle`."""

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from bvdesk.ui.application import get_application
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.panels.plot_area import PlotArea
from bvdesk.ui.views import final_model
from tests.state.table_files import load_table, write_table
from tests.ui.input_events import click, drag_through


@pytest.fixture
def view_stack(qtbot, state):
    get_application()
    plot_area = PlotArea(state)
    qtbot.addWidget(plot_area, before_close_func=close_job_runners)
    plot_area.resize(1200, 700)
    plot_area.show()
    yield plot_area.view_stack  # a return would drop the last reference to `plot_area`


def close_job_runners(widget):
    for runner in widget.findChildren(QtJobRunner):
        runner.close()


@pytest.fixture
def wait_for_view(qtbot, runtime, view_stack):
    """A function that finishes the sweeps and the open view's job, and returns the view."""

    def finish_jobs():
        runtime.run_until_idle()
        qtbot.waitUntil(lambda: view_stack.is_ready, timeout=120_000)
        QApplication.processEvents()  # lays out the buttons, which have no size before
        return view_stack.current_view

    return finish_jobs


def find_button(view, text):
    return next(
        button for button in view.findChildren(QPushButton) if button.text() == text and button.isVisible()
    )


def click_button(text):
    return lambda view: click(find_button(view, text))


@pytest.mark.parametrize(
    ("view_name", "trigger_action"),
    [
        ("remedies", click_button("Apply")),
        ("rows", click_button("Exclude")),
        ("pins", click_button("Remove")),
        ("choosing", lambda view: click(view.buttons[1])),
        ("numbers", lambda view: view.table.cellActivated.emit(1, 0)),
        ("trio", lambda view: drag_through(view.plots[1], (0, 0))),
    ],
)
def test_a_view_changes_the_project_only_once_its_result_is_current(
    state, runtime, wait_for_view, tmp_path, view_name, trigger_action
):
    load_table(state, runtime, write_table(tmp_path / "table.csv"))
    state.update_settings(degree=9, repeats=10)
    state.pin_model()
    state.open_view(view_name)
    view = wait_for_view()
    state.update_settings(seed=5)
    project = state.project
    trigger_action(view)
    assert state.project is project
    trigger_action(wait_for_view())
    assert state.project != project and state.experiment.seed == 5


@pytest.mark.parametrize(
    ("button_text", "output_name"),
    [("Save predictions…", "output.csv"), ("Predict another file…", "output.xlsx")],
)
def test_predictions_are_saved_only_once_the_result_is_current(
    state, runtime, wait_for_view, qtbot, tmp_path, monkeypatch, button_text, output_name
):
    table_path, output_path, prompt_titles = write_table(tmp_path / "table.csv"), tmp_path / output_name, []
    for name, path in (("prompt_open_path", table_path), ("prompt_save_path", output_path)):
        monkeypatch.setattr(
            final_model, name, lambda _, title, *__, path=path: prompt_titles.append(title) or path
        )
    load_table(state, runtime, table_path)
    state.open_view("final-model")
    button = find_button(wait_for_view(), button_text)
    state.update_settings(degree=2, seed=5)
    click(button)
    assert prompt_titles == []
    wait_for_view()
    click(button)
    qtbot.waitUntil(output_path.exists, timeout=120_000)


def test_buttons_are_disabled_while_the_stale_notice_is_visible(state, wait_for_view):
    state.open_view("choosing")
    buttons = wait_for_view().buttons
    state.update_settings(seed=5)
    state.stop()
    assert not any(button.isEnabled() for button in buttons)
    state.scheduler.resume()
    wait_for_view()
    assert all(button.isEnabled() for button in buttons)
