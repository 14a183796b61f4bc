import numpy as np
import pytest

from bvdesk.ui.views.derivation import DerivationView, compute_line_values
from tests.ui.views.view_rendering import create_plot_data, hide_layers


def test_the_numbers_of_a_constant_fit_equal_the_closed_form():
    plot_data = create_plot_data(function="sin(pi*x)", inputs="grid", size=20, noise=0.5, degree=0)
    x = plot_data.current_point.fit.points.x_axis_grid[plot_data.display_options.probe_index]
    values, bias2, variance = compute_line_values(plot_data), np.sin(np.pi * x) ** 2, 0.25 / 20
    assert values["fit_error"] == pytest.approx(bias2 + variance, rel=0.02)
    assert values["error"] - values["fit_error"] == pytest.approx(0.25)
    assert values["mean/bias2"] == pytest.approx(0.5, rel=0.02)


def test_a_lesson_shows_the_lines_one_at_a_time(qtbot):
    qtbot.addWidget(view := DerivationView())
    view.show_result(hide_layers(create_plot_data(), "line3", "line4", "line5"))
    assert [widget.isHidden() for widget in view.line_widgets] == [False, False, True, True, True]
    assert view.line_widgets[1].formula_label.accessibleName() == "= 𝔼_D[(f − h_D)²] + σ²"
