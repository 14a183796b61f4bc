from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QLineF

from bvdesk.ui.plots.annotations import TextItem
from bvdesk.ui.plots.decomposition import DecompositionPlot
from bvdesk.ui.plots.errors import ErrorsPlot
from tests.ui.input_events import click
from tests.ui.plots.item_geometry import get_vertex_heights


def get_label_rects(plot):
    """Return the widget rectangle of the letters of each visible label."""
    rects = {}
    for item in plot.scene().items():
        if isinstance(item, TextItem) and item.isVisible():
            rect = item.deviceTransform(plot.viewportTransform()).mapRect(item.boundingRect())
            rects[item.text()] = rect.adjusted(0, rect.height() / 8, 0, -rect.height() / 8)
    return rects


def get_widget_path(plot, key):
    item = plot.layers._items[key]
    return item.deviceTransform(plot.viewportTransform()).map(item.path())


def test_the_lines_button_draws_each_term_unstacked_and_their_total(show_plot):
    plot = show_plot(DecompositionPlot())
    click(plot.style_control.group.button(1))
    layers, points = plot.layers, plot.plot_data.result.sweep_points
    expected = {name: np.array([point.terms[name].value for point in points]) for name in points[0].terms}
    expected["error"] = sum(expected.values())
    for name, values in expected.items():
        heights = get_vertex_heights(layers._items[f"{name}/line"])
        assert heights == pytest.approx(layers.y_scale.normalize(values))
    assert not layers._items["variance"].isVisible()


def test_the_stack_closes_up_over_a_hidden_term(show_plot):
    plot = show_plot(DecompositionPlot(), hidden_layers=frozenset({"noise"}))
    rect = plot.layers._items["bias2"].path().boundingRect()
    assert rect.top() == 0
    assert plot.layers.y_scale.denormalize(rect.bottom()) == pytest.approx(0.5, abs=0.01)  # mean of sin²


def test_the_star_marks_the_least_test_error(show_plot):
    plot = show_plot(DecompositionPlot())
    best = min(plot.plot_data.result.sweep_points, key=lambda point: point.test_error.value)
    position = plot.layers._items["best"].pos()
    assert plot.layers.x_scale.denormalize(position.x()) == pytest.approx(best.value)
    assert plot.layers.y_scale.denormalize(position.y()) == pytest.approx(best.test_error.value)


def test_a_logarithmic_axis_spans_the_plotted_errors_with_small_margins(show_plot):
    layers = show_plot(ErrorsPlot(), log_errors=True).layers
    positions = layers.y_scale.normalize([layers.series[label][1] for label in ("training", "test")])
    assert 0 < positions.min() < 0.1 and 0.8 < positions.max() < 1


def test_highlighting_a_term_dims_the_others(show_plot):
    items = show_plot(DecompositionPlot(), highlighted_term="variance").layers._items
    assert items["variance"].opacity() == 1 and max(items[key].opacity() for key in ("bias2", "noise")) < 0.3


@pytest.mark.parametrize("plot_class", [ErrorsPlot, DecompositionPlot])
def test_no_label_meets_another_or_the_cursor_at_any_cursor_position(show_plot, plot_class):
    plot = show_plot(plot_class())
    for degree in plot.plot_data.result.values:
        plot.show_result(replace(plot.plot_data, plan=plot.plot_data.plan.with_settings(degree=degree)))
        rects = list(get_label_rects(plot).values())
        assert len(rects) >= 3
        for index, rect in enumerate(rects):
            assert not any(rect.intersects(other) for other in rects[:index])
            assert not get_widget_path(plot, "cursor").intersects(rect)


def test_the_gap_label_stays_beside_its_bar(show_plot):
    plot = show_plot(ErrorsPlot())
    for degree in (0, 3, 15):
        plot.show_result(replace(plot.plot_data, plan=plot.plot_data.plan.with_settings(degree=degree)))
        (label,) = (rect for text, rect in get_label_rects(plot).items() if text.startswith("gap"))
        bar = get_widget_path(plot, "gap").boundingRect()
        assert QLineF(label.center(), bar.center()).length() < label.width() / 2 + bar.height() / 2 + 25


def test_no_label_has_a_number_while_values_are_hidden(show_plot):
    plot = show_plot(ErrorsPlot(), hidden_layers=frozenset({"values"}))
    assert "gap" in get_label_rects(plot)
