import math

import pytest

from tests.state.table_files import write_table
from tests.ui.input_events import click, drop_file


def test_a_ranked_model_is_shown_with_its_terms_and_can_be_adopted(window, wait_until_idle, qtbot, tmp_path):
    state, compare_button = window.state, window.verdict_bar.compare_button
    assert not compare_button.isVisible()
    drop_file(window, write_table(tmp_path / "trial.csv"))
    wait_until_idle(window)
    assert window.plot_area.fits.title == "Predicted against actual"
    assert "thin curves" not in window.verdict_bar.notes_label.full_text
    window.commands.run_command("curves")
    assert "thin curves" in window.verdict_bar.notes_label.full_text
    assert window.plot_area.fits.title.startswith("Fitted curves along")

    click(compare_button)
    table = window.plot_area.view_stack.current_view.table
    qtbot.waitUntil(lambda: table.cellWidget(1, 2) is not None, timeout=60_000)
    models = state.ranking.models
    assert table.rowCount() == len(models)
    assert "recommended" in table.item(state.ranking.recommended_index, 3).text()
    displayed_rmse = table.item(1, 1).value
    assert sum(table.cellWidget(1, 2).terms.values()) == pytest.approx(displayed_rmse**2)

    click(table.cellWidget(1, 4))
    point = wait_until_idle(window).current_point
    assert state.plan.family.name == models[1].family.name and table.item(1, 4).text() == "in use"
    assert math.sqrt(point.cv_error.value) == pytest.approx(displayed_rmse)
