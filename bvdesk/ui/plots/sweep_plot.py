"""The base class of plots over the swept parameter, with their scales and their shared cursor."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal

from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO, Estimate
from bvdesk.analysis.interpolation import find_interpolation_threshold
from bvdesk.analysis.model_selection import sort_by_capacity
from bvdesk.analysis.plan import DATA_PARAMETERS
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.annotations import LEFT_OR_RIGHT
from bvdesk.ui.plots.layers import DOTTED, PlotLayers
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale, round_up_step
from bvdesk.utils.array_types import Floats

ErrorGetter = Callable[[SweepPoint], Estimate | None]
MAX_LOG_RATIO = 1000  # a value this many times beyond the errors is an outlier, or is practically 0


def create_sweep_scale(result: SweepResult) -> AxisScale:
    """Return the x scale of a sweep. Capacity increases to the right, so the axis of λ or k is reversed."""
    parameter, values = result.parameter, result.values
    if parameter.category_labels:
        kind = "category"
    elif parameter.is_logarithmic and values[0] > 0:
        kind = "log"
    else:
        kind = "integer" if parameter.is_integer else "number"
    scale = AxisScale.from_values(values, parameter.label, kind, parameter.category_labels, margin=0.015)
    scale = replace(scale, is_capacity_axis=bool(parameter.capacity_sign))
    return replace(scale, start=scale.end, end=scale.start) if parameter.capacity_sign < 0 else scale


def create_error_scale(plot_data: PlotData, errors: Floats, *lower_series: Floats) -> AxisScale:
    """Return a y scale for `errors`, shape (value_count,), without outliers that would flatten the curve.

    A logarithmic scale extends down to the other plotted series, `lower_series`.
    """
    baseline, loss = plot_data.result.sweep_points[0].baseline.value, plot_data.current_point.loss
    finite_errors = errors[np.isfinite(errors)].clip(
        NEGLIGIBLE_ERROR_RATIO * baseline or NEGLIGIBLE_ERROR_RATIO
    )
    min_error, max_error = (finite_errors.min(), finite_errors.max()) if finite_errors.size else (1.0, 1.0)
    if plot_data.display_options.log_errors:
        values = np.concatenate([[min_error], *lower_series])
        bottom = values[values >= min_error / MAX_LOG_RATIO].min()
        top = min(max_error, MAX_LOG_RATIO * max(baseline, min_error))
        ratio = max(top / bottom, 2)
        return AxisScale(bottom / ratio**0.08, top * ratio**0.16, loss.title, "log", quantity=loss.name)
    top = 1.16 * min(max_error, max(1.15 * baseline, 3 * min_error))
    step = round_up_step(top / 25)
    return AxisScale(0, step * math.ceil(top / step), loss.title, quantity=loss.name)


def widen_single_value(layers: PlotLayers, x: Floats, *series: Floats) -> tuple[Floats, ...]:
    """Return `x` and `series`, as two points if there is only one: an area needs a nonzero width."""
    if len(x) > 1:
        return x, *series
    edges = np.array([layers.x_scale.denormalize(0.4), layers.x_scale.denormalize(0.6)])
    return edges, *(values.repeat(2) for values in series)


def draw_curve_label(
    layers: PlotLayers, key: str, text: str, x: Floats, y: Floats, role: str, *, is_optional: bool = True
) -> None:
    """Name the curve (x, y) beside it, preferably where it is farthest from 0."""
    x_positions, y_positions = layers.x_scale.normalize(x), layers.y_scale.normalize(y)
    order, positions = np.argsort(x_positions, kind="stable"), np.linspace(0.97, 0.03, 16)
    heights = np.interp(positions, x_positions[order], y_positions[order], np.nan, np.nan)
    ranking = np.argsort(-np.abs(heights - layers.y_scale.normalize(0)).round(2), kind="stable")
    label_x = layers.x_scale.denormalize_all(positions[ranking])
    label_y = layers.y_scale.denormalize_all(heights[ranking])
    layers.draw_label(key, text, label_x, label_y, role, distance=3, is_optional=is_optional)


def draw_minimum(
    layers: PlotLayers, plot_data: PlotData, get_error: ErrorGetter, text: str, role: str
) -> None:
    """Mark the least error of a sweep of models. Of exact fits, the simplest is marked."""
    result = plot_data.result
    tolerance = NEGLIGIBLE_ERROR_RATIO * result.sweep_points[0].baseline.value
    errors = [(point.value, error.value) for point in sort_by_capacity(result) if (error := get_error(point))]
    if len(errors) > 1 and result.parameter.name not in DATA_PARAMETERS:
        x, y = min(errors, key=lambda pair: max(pair[1], tolerance))
        layers.draw_scatter("best", x, y, role, size=16, symbol="star", on_top=True)
        layers.draw_label("best/text", text, x, y, role, distance=8)


def draw_interpolation_threshold(layers: PlotLayers, plot_data: PlotData) -> None:
    """Mark the swept value at which the model has as many coefficients as rows, if there is one."""
    if (value := find_interpolation_threshold(plot_data.plan)) is not None:
        layers.draw_vertical_line("threshold", value, "foreground", width=1.2, style=DOTTED)
        y = layers.y_scale.denormalize_all(np.linspace(0.8, 0.1, 8))
        layers.draw_label("threshold/text", "interpolation\nthreshold", value, y, "foreground", LEFT_OR_RIGHT)


def is_cursor_only_change(previous: PlotData, current: PlotData) -> bool:
    """Return whether only the swept parameter's current value differs."""
    has_drag_ended = previous.is_dragging and not current.is_dragging  # which allows the y axis to rescale
    return (
        not has_drag_ended
        and previous.job_result is current.job_result
        and previous.ranking is current.ranking  # the zones depend on it
        and (previous.result, previous.pinned_results, previous.display_options)
        == (current.result, current.pinned_results, current.display_options)
    )


class SweepPlot(Plot):
    """A subclass overrides `draw_curves`, which is skipped when only the cursor moves."""

    value_picked = Signal(str, float)  # the swept parameter's name and value

    def __init__(self) -> None:
        super().__init__()
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.dragged.connect(self._pick_value)

    def draw_curves(self, plot_data: PlotData) -> None:
        """Set the scales and draw everything that does not depend on the cursor."""
        raise NotImplementedError

    def draw_cursor(self, plot_data: PlotData) -> None:
        """Draw everything that depends on the current value of the swept parameter."""
        value, layers = plot_data.current_point.value, self.layers
        layers.draw_vertical_line("cursor", value, "foreground", width=1.5)
        layers.draw_scatter(
            "cursor/handle", value, layers.y_scale.denormalize(0.012), "foreground", size=15, symbol="t1"
        )

    def draw(self, plot_data: PlotData) -> None:
        self.draw_curves(plot_data)
        self.layers.begin_cursor_stage()
        self.draw_cursor(plot_data)

    def show_result(self, plot_data: PlotData) -> None:
        if self.plot_data and is_cursor_only_change(self.plot_data, plot_data):
            self.plot_data = plot_data
            self.layers.begin_cursor_stage()
            self.draw_cursor(plot_data)
            self.layers.end_frame()
            self.layers.arrange_annotations()
        else:
            super().show_result(plot_data)

    def find_nearest_point(self, x: float) -> SweepPoint:
        """Return the sweep point that is drawn nearest to `x`."""
        assert self.plot_data is not None
        result = self.plot_data.result
        return result.sweep_points[self.layers.x_scale.find_nearest_index(result.values, x)]

    def handle_arrow_key(self, x_step: int, y_step: int) -> bool:
        assert self.plot_data is not None
        result = self.plot_data.result
        index = result.sweep_points.index(self.plot_data.current_point)
        index += -x_step if result.parameter.capacity_sign < 0 else x_step
        self._pick_value(result.values[min(max(index, 0), len(result.sweep_points) - 1)], 0)
        return bool(x_step)

    def _pick_value(self, x: float, _y: float) -> None:
        assert self.plot_data is not None
        point = self.find_nearest_point(x)
        if point is not self.plot_data.current_point:
            self.value_picked.emit(self.plot_data.result.parameter.name, point.value)
