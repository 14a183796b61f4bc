"""The controls on an `AppState` of their own, without the window or worker processes."""

import pytest

from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Sweep
from bvdesk.experiment.generator import NAMED_FUNCTIONS
from bvdesk.models.registry import FAMILIES
from bvdesk.ui.application import get_application
from bvdesk.ui.panels.sidebar import Sidebar
from bvdesk.utils.number_parsing import parse_number
from tests.ui.input_events import select_option, type_text


@pytest.fixture
def sidebar(qtbot, state):
    get_application()
    qtbot.addWidget(widget := Sidebar(state))
    state.change_rejected.connect(widget.show_error)
    for panel in widget.panels:
        panel.advanced_button.setChecked(True)
    widget.show()
    return widget


def type_value(sidebar, name, text):
    control = sidebar.get_row(name).control
    type_text(getattr(control, "line_edit", control), text)


def select_value(sidebar, name, label):
    select_option(sidebar.get_row(name).control, label)


@pytest.mark.parametrize(
    ("name", "text", "expected_message"),
    [
        ("function", "log(x)", "not finite"),
        ("function", "import os", "cannot be read"),
        ("degree", "31", "30"),
        ("size", "10.000", "ambiguous"),
        ("seed", "10.000", "ambiguous"),
        ("noise", "much", "not a number"),
    ],
)
def test_invalid_input_is_reported_beside_its_control_until_the_next_change(
    sidebar, state, name, text, expected_message
):
    plot_data = state.plot_data
    type_value(sidebar, name, text)
    error_label = sidebar.get_row(name).error_label
    assert error_label.isVisible() and expected_message in error_label.text()
    assert state.plot_data is plot_data and state.experiment == OPENING_EXAMPLE
    state.update_settings(seed=1)
    assert not error_label.isVisible()


def test_a_control_parses_a_thousands_separator_as_a_lesson_answer_does(sidebar, state):
    state.update_settings(penalty="ridge")
    type_value(sidebar, "strength", "1,500")
    assert state.plan.get_value("strength") == parse_number("1,500") == 1500


def test_a_rejected_formula_is_accepted_once_the_domain_makes_it_valid(sidebar, state):
    type_value(sidebar, "function", "log(x)")
    type_text(sidebar.get_row("domain").control.bound_edits[0], "0.1")
    assert (state.experiment.data.function, state.experiment.data.domain) == ("log(x)", (0.1, 1))
    assert sidebar.get_row("named_function").control.currentText() == "Your own"


def test_another_pattern_keeps_the_data_settings_only_for_the_same_kind_of_generator(sidebar, state):
    state.update_settings(size=57)
    select_value(sidebar, "named_function", "Runge")
    assert (state.experiment.data.function, state.experiment.data.size) == (NAMED_FUNCTIONS["Runge"], 57)
    select_value(sidebar, "named_function", "Classes: 2 Gaussians")
    assert state.experiment.data == ClassGenerator(shape="gaussians")


def test_selecting_a_function_resets_the_settings_that_need_classes(sidebar, state, runtime):
    select_value(sidebar, "named_function", "Classes: 2 Gaussians")
    state.update_settings(family="svm", loss="brier", repeats=40)
    assert (state.plan.family.name, state.plan.loss.name) == ("svm", "brier")
    select_value(sidebar, "named_function", "Sine")
    runtime.run_until_idle()
    plan = state.plot_data.plan
    assert plan.experiment.data == OPENING_EXAMPLE.data
    assert (plan.family.name, plan.loss.name) == ("polynomial", "squared")


def test_removing_the_penalty_resets_a_sweep_of_its_strength(sidebar, state, runtime):
    state.update_settings(penalty="ridge", sweep=Sweep("strength"))
    runtime.run_until_idle()
    select_value(sidebar, "penalty", "None")
    runtime.run_until_idle()
    assert state.plot_data.result.parameter.name == "degree"


def test_a_family_starts_with_its_default_penalty_and_restores_its_previous_settings(sidebar, state):
    type_value(sidebar, "degree", "12")
    select_value(sidebar, "family", FAMILIES["kernel"].label)
    assert state.plan.hyperparameters.penalty == "ridge"
    select_value(sidebar, "family", FAMILIES["polynomial"].label)
    assert (state.plan.get_value("degree"), state.plan.hyperparameters.penalty) == (12, "none")
