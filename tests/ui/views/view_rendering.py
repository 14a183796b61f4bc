"""Draws a view without a window or a worker process."""

from dataclasses import replace

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.experiment import Experiment, Sweep
from bvdesk.state.plot_data import DisplayOptions, PlotData


def create_plot_data(**settings):
    plan = create_plan(
        Experiment().changed(**{"repeats": 40, "sweep": Sweep("degree", (0, 1, 3, 9))} | settings)
    )
    return PlotData(plan, run_sweep(plan, validate=True))


def run_view_job(view, plot_data):
    """Return `plot_data` with the last item of the view's job."""
    if view_job := view.create_job(plot_data):
        items = []
        view_job.job.work(items.append)
        return replace(plot_data, job_result=items[-1])
    return plot_data


def hide_layers(plot_data, *names):
    return replace(plot_data, display_options=DisplayOptions(hidden_layers=frozenset(names)))
