import pytest
from PySide6.QtCore import Qt

from bvdesk.experiment.experiment import Sweep
from tests.ui.input_events import click


def get_header(table):
    return [table.horizontalHeaderItem(index).text() for index in range(table.columnCount())]


def test_the_hint_is_visible_only_if_a_term_is_unresolved(window, open_view):
    assert not open_view("numbers").hint_label.isVisible()
    window.state.update_settings(inputs="random", size=20)
    assert open_view("numbers").hint_label.isVisible()


def test_a_sweep_of_noise_has_separate_columns_for_the_parameter_and_the_term(window, open_view):
    window.state.update_settings(sweep=Sweep("noise", (0.5, 2)), repeats=20)
    table = open_view("numbers").table
    term_column = get_header(table).index("noise")
    assert [table.item(1, column).value for column in (0, term_column)] == [2, 4]


def test_a_pin_is_refitted_on_new_data_sorts_numerically_and_can_be_removed(window, wait_until_idle):
    window.state.update_settings(degree=12)
    window.commands.actions["pin"].trigger()
    window.state.update_settings(degree=3, seed=5)
    plot_data = wait_until_idle(window)
    expected_error = plot_data.result.get_point(12).test_error.value
    assert plot_data.pinned_results[0].point.test_error.value == pytest.approx(expected_error)
    assert "A: degree 12" in window.plot_area.fits.layers.series
    table = window.plot_area.view_stack.current_view.table
    assert get_header(table) == ["Model", "bias²", "variance", "test", ""]
    table.sortItems(2, Qt.SortOrder.DescendingOrder)
    model_names = [table.item(row, 0).text() for row in range(table.rowCount())]
    assert model_names == ["A: Polynomial, degree 12", "Now: Polynomial, degree 3"]
    click(table.cellWidget(0, 4))
    assert window.state.project.pins == ()
