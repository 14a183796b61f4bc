import pytest
from PySide6.QtCore import QSize

from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.utils.errors import InputError


def test_a_view_whose_job_fails_displays_the_error(window, open_view):
    window.state.update_settings(family="tree")
    open_view("coefficients")
    view_stack = window.plot_area.view_stack
    assert "no coefficients" in view_stack.message_label.text() and not view_stack.is_ready


@pytest.mark.parametrize(("name", "requirement"), [("final-model", "a table"), ("term-maps", "classes")])
def test_an_unmet_requirement_is_named_in_the_error(state, name, requirement):
    with pytest.raises(InputError, match=f"needs {requirement}"):
        VIEWS[name].validate_plan(state.plan)


def test_an_exception_during_a_plot_resize_is_reported_without_a_crash(window, open_view, qtbot, monkeypatch):
    (plot,) = open_view("along-x").plots
    open_view("numbers")
    window.resize(1200, 600)
    qtbot.waitUntil(lambda: window.windowHandle().size() == QSize(1200, 600))
    with qtbot.captureExceptions() as exceptions, monkeypatch.context() as patch:
        patch.setattr(plot, "_update_layout", lambda: 1 / 0)
        plot.resize(300, 200)
        window.plot_area.view_stack._stack.setCurrentWidget(plot.parent())
    assert exceptions and exceptions[0][0] is ZeroDivisionError
