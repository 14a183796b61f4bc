from dataclasses import replace
from functools import cache

import pytest
from shiboken6 import delete

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.project.display_options import DisplayOptions
from bvdesk.state.plot_data import PlotData

SMALL_EXAMPLE = OPENING_EXAMPLE.changed(repeats=40)


@cache
def _evaluate_experiment(experiment):
    plan = create_plan(experiment)
    return PlotData(plan, run_sweep(plan, validate=False))


@pytest.fixture
def show_plot(qapp):
    """A function that shows a plot or a view of an experiment, and applies the options that it requests."""
    widgets = []

    def show_widget(widget, experiment=SMALL_EXAMPLE, size=(520, 300), **options):
        plot_data = replace(_evaluate_experiment(experiment), display_options=DisplayOptions(**options))

        def update_options(changes):
            nonlocal plot_data
            plot_data = replace(plot_data, display_options=replace(plot_data.display_options, **changes))
            widget.show_result(plot_data)

        widgets.append(widget)
        for sender in (widget, *getattr(widget, "plots", ())):
            sender.display_options_requested.connect(update_options)
        widget.resize(*size)
        widget.show()
        widget.show_result(plot_data)
        qapp.processEvents()
        return widget

    yield show_widget
    for widget in widgets:
        delete(widget)
