"""A table's controls and its main plot, on an `AppState` whose jobs are not run unless a test needs them."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.analysis.fitting import MAX_PLOTTED_POINTS
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import stream_sweep
from bvdesk.data.loading import read_tables
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.experiment.table_data import TableData
from bvdesk.project.project import Project
from bvdesk.state.app_state import ChangeRequest
from bvdesk.state.plot_data import DisplayOptions, PlotData
from bvdesk.ui.application import get_application
from bvdesk.ui.panels.sidebar import Sidebar
from bvdesk.ui.plots.predicted_vs_actual import MainFitPlot
from tests.ui.input_events import LEFT, click, select_option


def create_table_data(columns, **settings):
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
    return TableData("Pasted table", content="\n".join(lines).encode(), **settings)


@pytest.fixture
def open_table(qtbot, state):
    """A function that opens a table of 60 rows with features x0, x1, …, and returns its controls by name."""

    def open_random_table(feature_count, **other_columns):
        values = np.random.default_rng(0).uniform(1, 2, (feature_count + 1, 60)).round(4)
        columns = {f"x{index}": values[index] for index in range(feature_count)}
        data = create_table_data(columns | other_columns | {"y": values[-1]}, target="y")
        state.table_loader.load_synchronously(data)
        project = Project(state.experiment.changed(data=data))
        state.request_change(ChangeRequest(project, ("data",), is_new_table=True))
        get_application()
        qtbot.addWidget(sidebar := Sidebar(state))
        sidebars.append(sidebar)
        sidebar.data_panel.advanced_button.setChecked(True)
        sidebar.show()
        return {name: row.control for panel in sidebar.panels for name, row in panel.rows.items()}

    sidebars = []
    return open_random_table


def click_feature(feature_list, index, modifier=Qt.KeyboardModifier.NoModifier):
    position = feature_list.visualItemRect(feature_list.item(index)).center()
    QTest.mouseClick(feature_list.viewport(), LEFT, modifier, position)


def test_a_wide_table_starts_with_ridge_and_one_click_selects_all_400_columns(open_table, state):
    controls = open_table(400)
    assert state.experiment.regularization.penalty == "ridge"
    click_feature(controls["features"], 1)
    assert state.experiment.data.features == ("x1",)
    click(controls["feature_toolbar"].all_button)
    assert len(state.experiment.data.features) == 400


def test_all_and_none_apply_to_the_columns_that_match_the_search(open_table, state):
    toolbar = open_table(12)["feature_toolbar"]
    toolbar.search_edit.setText("X1")
    click(toolbar.none_button)
    assert set(state.experiment.data.features) == {f"x{index}" for index in (0, *range(2, 10))}
    toolbar.search_edit.clear()
    click(toolbar.none_button)
    assert len(state.experiment.data.features) == 9  # an empty selection is not applied
    toolbar.search_edit.setText("x1")
    click(toolbar.all_button)
    assert state.experiment.data.features == ("x1", "x10", "x11")


def test_shift_click_adds_a_range(open_table, state):
    feature_list = open_table(5)["features"]
    click_feature(feature_list, 1)
    click_feature(feature_list, 3, Qt.KeyboardModifier.ShiftModifier)
    assert state.experiment.data.features == ("x1", "x2", "x3")


def test_a_new_target_keeps_all_features_in_use_and_resets_the_task_and_transform(open_table, state):
    controls = open_table(2, passed=np.random.default_rng(1).integers(2, size=60))
    select_option(controls["target_transform"], "On a log scale")
    assert state.plan.has_log_target
    select_option(controls["target"], "passed")
    data = state.experiment.data
    assert (data.features, data.task, data.target_transform) == (("x0", "x1", "y"), "classification", None)


def test_a_category_offers_interactions_and_is_no_feature_once_it_groups_the_rows(open_table, state):
    controls = open_table(2, color=list("abcdef") * 10)
    assert controls["interactions"].isChecked()
    controls["interactions"].click()
    assert state.plan.hyperparameters["interactions"] == 0
    state.update_settings(rows="grouped", rows_by="color")
    assert state.experiment.data.features == ("x0", "x1")


def test_the_last_stop_of_the_size_slider_is_all_rows(open_table, state):
    control = open_table(2)["size"]
    assert control.line_edit.text() == "60"
    control.slider.setValue(control.slider.maximum() - 1)
    assert state.experiment.data.size == 24
    control.slider.setValue(control.slider.maximum())
    assert state.experiment.data.size is None


def test_the_main_plot_counts_every_row_even_if_only_some_are_plotted(qtbot):
    a_count, b_count = MAX_PLOTTED_POINTS, 101
    features = np.random.default_rng(0).uniform(size=(2, a_count + b_count)).round(5)
    features[0, a_count + 1 :] += 5  # one row of class b lies among those of class a
    data = create_table_data(
        {"u": features[0], "v": features[1], "kind": ["a"] * a_count + ["b"] * b_count}, target="kind"
    )
    experiment = Experiment(data=data, model=Model(degree=1), sweep=Sweep("degree", (1,)), repeats=10)
    plan = create_plan(experiment, read_tables(data))
    *_, result = stream_sweep(plan)
    get_application()
    qtbot.addWidget(plot := MainFitPlot())
    plot.show_result(PlotData(plan, result, display_options=DisplayOptions(show_predictions=True)))
    assert plot.layers.series["predicted a"][1].tolist() == [a_count, 1]
    assert plot.layers.series["predicted b"][1].tolist() == [0, b_count - 1]
    plot.show_result(PlotData(plan, result))
    assert plot.title == "Decision regions"
