"""Held-out predictions against the actual values: a scatter plot, or a confusion matrix for classes."""

from dataclasses import replace

import numpy as np

from bvdesk.analysis.plan import Plan
from bvdesk.state.plot_data import PlotData
from bvdesk.state.sketch import is_sketch
from bvdesk.ui.plots.fits import FitsPlot, create_target_scale
from bvdesk.ui.plots.layers import DASHED, DENSE_POINT_COUNT
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.utils.number_formatting import format_trimmed


def is_multi_feature_table(plan: Plan) -> bool:
    """Return whether `plan` fits several features of a table, other than a sketch."""
    data = plan.experiment.table_data
    return data is not None and len(plan.source.features) > 1 and not is_sketch(data)


def prefers_predictions(plot_data: PlotData) -> bool:
    """Return whether the data and the display options select predictions instead of fitted curves."""
    options = plot_data.display_options
    needs_curves = options.show_residuals or options.training_set_index is not None
    return options.show_predictions and not needs_curves and is_multi_feature_table(plot_data.plan)


class PredictedVsActualPlot(Plot):
    title = "Predicted against actual"

    def draw(self, plot_data: PlotData) -> None:
        _draw_predictions(self, plot_data)

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        return _get_prediction_readout(self, x, y)


class MainFitPlot(FitsPlot):
    """The fitted curves or, where a curve would show only one feature of several, the predictions."""

    are_curves_required = False  # by the open view

    @property
    def shows_predictions(self) -> bool:
        return bool(self.plot_data and prefers_predictions(self.plot_data) and not self.are_curves_required)

    def draw(self, plot_data: PlotData) -> None:
        self.setAccessibleName((PredictedVsActualPlot if self.shows_predictions else FitsPlot).title)
        if self.shows_predictions:
            self.has_equal_axes = False
            _draw_predictions(self, plot_data)
        else:
            super().draw(plot_data)

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        return _get_prediction_readout(self, x, y) if self.shows_predictions else super().get_readout(x, y)


def _draw_predictions(plot: Plot, plot_data: PlotData) -> None:
    plot.layers.emphasize_layers("cv", "cells")  # they are the error, whose highlight must not dim them
    if plot_data.plan.loss.class_count:
        _draw_confusion_matrix(plot, plot_data)
        return
    plot.title = PredictedVsActualPlot.title
    point, layers, scale = plot_data.current_point, plot.layers, create_target_scale(plot_data)
    plot.set_scales(replace(scale, title=f"Actual {scale.title}"), replace(scale, title="Predicted"))
    limits, actual = [scale.start, scale.end], point.fit.points.y
    layers.draw_line("perfect", limits, limits, "foreground", width=1.5, style=DASHED)
    layers.add_legend_entry("perfect", "perfect", "line", "foreground", style=DASHED)
    if point.cv:
        size = 4.5 if len(actual) > DENSE_POINT_COUNT else 8
        is_subset = len(actual) < plot_data.plan.dataset.row_count
        label = f"held out, {len(actual):,} of the rows" if is_subset else "held out"
        layers.draw_scatter("cv", actual, point.cv.predicted, "cv", label, size=size, opacity=0.7)
        layers.record_series("predicted", actual, point.cv.predicted)
        layers.draw_overflow_markers("cv", actual, point.cv.predicted, "cv")


def _get_prediction_readout(plot: Plot, x: float, y: float) -> list[tuple[str, str]]:
    assert plot.plot_data is not None
    point = plot.plot_data.current_point
    if point.cv is None or point.loss.class_count:
        return []
    points, predicted = point.fit.points, point.cv.predicted
    index = int(np.argmin(np.nan_to_num(np.hypot(points.y - x, predicted - y), nan=np.inf)))
    return [
        ("row", str(points.row_numbers[index])),
        ("actual", format_trimmed(points.y[index], 5)),
        ("predicted", format_trimmed(predicted[index], 5)),
    ]


def _draw_confusion_matrix(plot: Plot, plot_data: PlotData) -> None:
    """Draw the counts of all held-out rows by actual and predicted class."""
    cv, layers, target = plot_data.current_point.cv, plot.layers, plot_data.plan.source.target
    plot.title = "Held-out rows, by actual and predicted class"
    labels, class_count = target.labels, len(target.labels)
    layers.x_scale = AxisScale(-0.5, class_count - 0.5, f"Actual {target.title}", "category", labels)
    layers.y_scale = AxisScale(class_count - 0.5, -0.5, "Predicted", "category", labels)
    if cv is None or (counts := cv.confusion_counts) is None:
        return
    text_size = 2 if class_count <= 3 else 1
    edges = np.arange(class_count + 1) - 0.5
    for actual, predicted in np.argwhere(counts).tolist():
        key, role = f"cells/{actual}/{predicted}", "train" if actual == predicted else "problem"
        opacity = 0.1 + counts[actual, predicted] / counts[actual].sum() / 2
        layers.draw_band(
            key, edges[actual : actual + 2], predicted - 0.5, predicted + 0.5, role, opacity=opacity
        )
        layers.draw_text(
            f"{key}/text",
            "" if layers.is_hidden("values") else f"{counts[actual, predicted]:,}",
            actual,
            predicted,
            "foreground",
            relative_size=text_size,
        )
    for predicted, label in enumerate(labels):
        layers.record_series(f"predicted {label}", np.arange(class_count), counts[:, predicted])
