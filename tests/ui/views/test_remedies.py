import pytest

from tests.ui.input_events import click


def test_applying_a_remedy_changes_the_error_by_the_listed_amount(window, open_view, wait_until_idle):
    window.state.update_settings(degree=14)
    table = open_view("remedies").table
    old_error, listed_change = window.state.plot_data.current_point.test_error.value, table.item(0, 3).value
    click(table.cellWidget(0, 4))
    new_error = wait_until_idle(window).current_point.test_error.value
    assert listed_change < 0 and new_error == pytest.approx(old_error + listed_change)
