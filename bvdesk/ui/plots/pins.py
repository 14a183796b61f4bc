"""Pinned models in the plots: their names, and their errors along the sweep."""

import numpy as np

from bvdesk.analysis.comparison import PinnedResult
from bvdesk.experiment.experiment import Sweep
from bvdesk.reporting.labels import format_model_name
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.layers import DASHED, PlotLayers
from bvdesk.ui.plots.sweep_plot import draw_curve_label
from bvdesk.ui.widgets.labels import truncate_text
from bvdesk.utils.array_types import Floats

MAX_NAME_LENGTH = 44


def get_pin_key(pin: PinnedResult) -> str:
    """Return the layer key of `pin`, which is also its color role."""
    return f"pin{pin.index}"


def format_pin_name(plot_data: PlotData, pin: PinnedResult) -> str:
    """Return a name such as "A: degree 9". It includes the family only if that is not the current one."""
    name = format_model_name(pin.plan).removeprefix(f"{plot_data.plan.label}, ")
    return f"{pin.letter}: {truncate_text(name, MAX_NAME_LENGTH)}"


def get_pinned_errors(plot_data: PlotData, pin: PinnedResult) -> tuple[Floats, Floats]:
    """Return x and the error of `pin` along the sweep, which is constant if it lacks the swept parameter."""
    if _shares_sweep(plot_data, pin):
        return pin.result.values, pin.result.get_series(lambda point: point.selection_error)[0]
    x, error = plot_data.result.values, pin.point.selection_error
    return x, np.full(len(x), error.value if error else np.nan)


def draw_pinned_errors(layers: PlotLayers, plot_data: PlotData) -> None:
    """Draw each pin's error, with a lettered marker at its own value of the swept parameter."""
    for pin in plot_data.pinned_results:
        key, (x, errors), error = (
            get_pin_key(pin),
            get_pinned_errors(plot_data, pin),
            pin.point.selection_error,
        )
        name = format_pin_name(plot_data, pin)
        if _shares_sweep(plot_data, pin) and _differs_only_in_value(plot_data, pin):
            layers.add_legend_entry(key, name, "d", key)  # its curve is the current one
        else:
            layers.draw_line(key, x, errors, key, name, width=1.5, style=DASHED)
        if error and _shares_sweep(plot_data, pin):
            y = min(error.value, layers.y_scale.denormalize(0.98))
            symbol = "d" if y == error.value else "t1"
            layers.draw_scatter(f"{key}/point", pin.point.value, y, key, size=13, symbol=symbol, on_top=True)
            layers.draw_label(f"{key}/text", pin.letter, pin.point.value, y, key, distance=7)
        else:
            draw_curve_label(layers, f"{key}/text", pin.letter, x, errors, key, is_optional=False)


def _differs_only_in_value(plot_data: PlotData, pin: PinnedResult) -> bool:
    plan = plot_data.plan
    return pin.plan.with_settings(sweep=Sweep(plan.parameter.name, plan.values)).cache_key == plan.cache_key


def _shares_sweep(plot_data: PlotData, pin: PinnedResult) -> bool:
    return pin.result.parameter.name == plot_data.result.parameter.name
