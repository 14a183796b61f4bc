import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.ui.views.dartboard import DartboardView
from bvdesk.ui.views.small_multiples import FitComparisonView, SmallMultiplesView
from tests.ui.input_events import click, drag_through, select_option

SIZE = (1000, 500)


def test_pointing_at_a_dart_lights_the_curve_with_those_errors(show_plot):
    fits, board = show_plot(DartboardView(), size=SIZE).plots
    (series,) = board.layers.data_series
    index = series.x.argmax()
    QTest.mouseMove(board.viewport(), board.map_to_widget(series.x[index] + 0.01, series.y[index]).toPoint())
    x, curve = fits.layers.series["one fit"]
    errors = (curve - np.sin(np.pi * x))[[150, 50]]
    assert index > 0 and errors == pytest.approx([series.x[index], series.y[index]])
    QTest.keyClick(board, Qt.Key.Key_Left)
    assert board.plot_data.display_options.highlighted_fit_index == index - 1


def test_dragging_a_probe_moves_only_that_one_even_past_the_other(show_plot):
    fits, board = show_plot(DartboardView(), size=SIZE).plots
    drag_through(fits, (-0.45, 0), (0.45, 0), (0.8, 0))
    assert board.layers.x_scale.title == "Error at x = 0.5"
    assert float(board.layers.y_scale.title.removeprefix("Error at x = ")) == pytest.approx(0.8, abs=0.015)


def test_a_chosen_panel_is_titled_by_its_own_diagnosis_until_it_is_automatic_again(show_plot):
    view = show_plot(FitComparisonView(), size=SIZE)
    automatic_values = [plot.point.value for plot in view.plots]
    select_option(view.value_selectors[1], "1")
    assert [plot.point.value for plot in view.plots] == [automatic_values[0], 1, automatic_values[2]]
    assert view.plots[1].title == "Underfitting"
    click(view.automatic_button)
    assert [plot.point.value for plot in view.plots] == automatic_values


def test_small_multiples_pair_each_model_with_its_average(show_plot):
    view = show_plot(SmallMultiplesView(), size=SIZE)
    select_option(view.count_selector, "3 columns")
    assert [plot.point.value for plot in view.plots] == [0, 3, 15] * 2
    x, mean = view.plots[-1].layers.series["their average"]
    assert mean == pytest.approx(np.sin(np.pi * x), abs=0.01)
