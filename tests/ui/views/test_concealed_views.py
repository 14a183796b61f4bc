"""The plots and views that stay open during a question print no result."""

import re

import pytest
from PySide6.QtWidgets import QAbstractButton, QGraphicsSimpleTextItem, QLabel, QTableWidget, QWidget

from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import Model, Sweep
from bvdesk.project.lesson import Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.teaching.concealment import GRAPHICAL_PLOTS, TABULAR_VIEWS, create_concealed_layout
from bvdesk.ui.panels.plot_area import create_main_plots
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.views.view_stack import VIEWS
from tests.ui.views.view_rendering import create_plot_data, hide_layers, run_view_job

# A decimal number that is not an input, as in "x = 0.5", a diagnosis, or a selected value.
RESULT = re.compile(r"(?<!x = )(?<!x = −)\b\d+\.\d+|underfitting|overfitting|\bbest\b|optimum", re.IGNORECASE)
COLOR_SCALE = re.compile(r"([\d.+]| to )+")  # it serves as an axis
SETTINGS = {
    "term-maps": {"data": ClassGenerator(), "model": Model("neighbors"), "sweep": Sweep("k", (5,)), "k": 5},
    "diversity": {"model": Model("forest"), "sweep": Sweep("trees", (1, 3)), "trees": 3},
    "map": {"repeats": 20},
}


def find_printed_results(widget):
    children = [
        child
        for child in (widget, *widget.findChildren(QWidget))
        if child is widget or child.isVisibleTo(widget)
    ]
    texts = [text for child in children for text in (child.accessibleName(), child.accessibleDescription())]
    for child in children:
        if isinstance(child, QLabel | QAbstractButton):
            texts += [child.text(), child.toolTip()]
        elif isinstance(child, QTableWidget):
            texts += [child.item(0, column).text() for column in range(child.columnCount())]
        elif isinstance(child, Plot):
            items = (item for item in child.scene().items() if isinstance(item, QGraphicsSimpleTextItem))
            labels = (entry.label for entry in child.layers.legend_entries)
            texts += [child.title, *(label for label in labels if not COLOR_SCALE.fullmatch(label))]
            texts += [item.text() for item in items if item.isVisible()]
    return [text for text in texts if RESULT.search(text)]


def create_widget(qtbot, name):
    """Return the named plot or view, and its `PlotData`."""
    plot_data = create_plot_data(**SETTINGS.get(name, {}))
    qtbot.addWidget(widget := VIEWS[name]() if name in VIEWS else create_main_plots()[name])
    widget.resize(900, 600)
    return widget, run_view_job(widget, plot_data) if name in VIEWS else plot_data


@pytest.mark.parametrize("name", GRAPHICAL_PLOTS)
def test_a_plot_prints_no_result_while_a_question_is_open(qtbot, name):
    lesson = Lesson("T", (LessonStep(title="S", question="Q?", number="best + variance"),))
    layout = create_concealed_layout(LessonProgress(lesson, responses=(StepResponse(1, "1"),)))
    widget, plot_data = create_widget(qtbot, name)
    widget.show_result(hide_layers(plot_data, *layout.hide))
    assert find_printed_results(widget) == []


@pytest.mark.parametrize("name", ["errors", "criteria", "derivation", *TABULAR_VIEWS])
def test_printed_results_are_detected_when_nothing_is_hidden(qtbot, name):
    widget, plot_data = create_widget(qtbot, name)
    widget.show_result(plot_data)
    assert find_printed_results(widget)
