"""Small plots of single sweep points, which are shown side by side on equal scales."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from bvdesk.analysis.model_selection import diagnose_points
from bvdesk.analysis.result import SweepPoint
from bvdesk.analysis.verdict import Diagnosis
from bvdesk.reporting.decomposition import format_equation_terms
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.state.panels import select_compared_points, select_multiple_points
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.fits import (
    CURVE_SIGMA_COUNT,
    POINT_SIGMA_COUNT,
    create_feature_scale,
    create_target_scale,
    draw_sample_curves,
    draw_training_points,
    get_resolved_mean,
)
from bvdesk.ui.plots.layers import DASHED
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.regions import (
    can_equalize_axes,
    compute_boundaries,
    create_plane_scales,
    draw_class_points,
    draw_regions,
    draw_vote_shares,
)
from bvdesk.ui.plots.sweep_plot import is_cursor_only_change
from bvdesk.utils.array_types import Floats

MAX_SAMPLE_CURVES = 20
_DIAGNOSIS_TITLES = {Diagnosis.UNDER: "Underfitting", Diagnosis.RIGHT: "Good", Diagnosis.OVER: "Overfitting"}


def _trace_curve(point: SweepPoint, values: Floats) -> tuple[Floats, Floats]:
    """Return x and y of `values`: a curve or, for classes, the boundaries of a decision grid."""
    return (
        compute_boundaries(point, values)
        if point.loss.class_count
        else (point.fit.points.x_axis_grid, values)
    )


class PanelPlot(Plot):
    """A subclass overrides `select_points`, and draws the one at `index` in `draw_panel`."""

    y_title: str | None = None  # of the first panel; None for the name of the variable
    has_x_title = True
    sigma_count = CURVE_SIGMA_COUNT

    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index
        self.point: SweepPoint | None = None
        self.header.is_legend_below_title = True
        self.setMinimumWidth(90)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def select_points(self, plot_data: PlotData) -> Sequence[SweepPoint | None]:
        raise NotImplementedError

    def draw_panel(self, plot_data: PlotData, point: SweepPoint) -> None:
        raise NotImplementedError

    def show_result(self, plot_data: PlotData) -> None:
        if self.plot_data and is_cursor_only_change(self.plot_data, plot_data):
            self.plot_data = plot_data
        else:
            super().show_result(plot_data)

    def draw(self, plot_data: PlotData) -> None:
        layers, points = self.layers, self.select_points(plot_data)
        self.point = points[self.index] if self.index < len(points) else None
        if has_classes := bool(plot_data.plan.loss.class_count):
            x_scale, y_scale = create_plane_scales(plot_data)
        else:
            x_scale, y_scale = (
                create_feature_scale(plot_data),
                create_target_scale(plot_data, self.sigma_count),
            )
        # A blank title takes the same space, so that the panels have equal widths.
        y_title = " " if self.index else self.y_title or y_scale.title
        layers.x_scale = x_scale if self.has_x_title else replace(x_scale, title="")
        layers.y_scale = replace(y_scale, title=y_title)
        self.has_equal_axes = has_classes and can_equalize_axes(layers)
        if self.point:
            self.draw_panel(plot_data, self.point)
        else:
            center = layers.x_scale.denormalize(0.5), layers.y_scale.denormalize(0.5)
            layers.draw_text("none", "None in\nthis sweep", *center, "muted")

    def _format_setting(self, plot_data: PlotData, point: SweepPoint) -> str:
        parameter = plot_data.result.parameter
        return f"{parameter.label} = {parameter.format_value(point.value)}"

    def _format_term(self, point: SweepPoint, name: str) -> str:
        return (
            TERM_LABELS[name] if self.layers.is_hidden("values") else dict(format_equation_terms(point))[name]
        )

    def _draw_truth(self, point: SweepPoint) -> None:
        if (true_values := point.predictions.true_values) is not None:
            self.layers.draw_line(
                "truth", *_trace_curve(point, true_values), "foreground", width=1.5, style=DASHED
            )

    def _draw_points(self, point: SweepPoint) -> None:
        points = point.fit.points
        if points.y_axis_values is None:
            draw_training_points(self.layers, points.x_axis_values, points.y, size=6)
        else:
            draw_class_points(self.layers, points.x_axis_values, points.y_axis_values, points.y, (), size=5)


class FitComparisonPlot(PanelPlot):
    """The underfitting (`index` 0), good (1) or overfitting (2) model, or the one chosen in its place."""

    title = "Under, good, over"
    sigma_count = POINT_SIGMA_COUNT

    def __init__(self, index: int) -> None:
        super().__init__(index)
        self.header.is_legend_vertical = True

    def select_points(self, plot_data: PlotData) -> Sequence[SweepPoint | None]:
        return select_compared_points(plot_data)

    def draw(self, plot_data: PlotData) -> None:
        self.title = list(_DIAGNOSIS_TITLES.values())[self.index]
        super().draw(plot_data)

    def draw_panel(self, plot_data: PlotData, point: SweepPoint) -> None:
        layers, result, setting = self.layers, plot_data.result, self._format_setting(plot_data, point)
        diagnoses = dict(zip(result.sweep_points, diagnose_points(result), strict=False))
        diagnosis = diagnoses.get(point, Diagnosis.UNKNOWN)
        if layers.is_hidden("values"):
            self.title = setting
        else:
            self.title = _DIAGNOSIS_TITLES.get(diagnosis, diagnosis.capitalize())
        layers.add_legend_entry("fit", setting, "line", "train")
        if error := point.selection_error:
            name = "test error" if point.has_ground_truth else "CV error"
            layers.add_legend_entry(
                "", layers.format_quantity(name, error.value, point.baseline.value), "", "muted"
            )
        if point.loss.class_count:
            draw_regions(layers, point, point.fit.curve)
        else:
            draw_sample_curves(layers, plot_data, point.predictions.sample_curves[:MAX_SAMPLE_CURVES])
            layers.record_series("fit", point.fit.points.x_axis_grid, point.fit.curve)
        self._draw_truth(point)
        self._draw_points(point)
        layers.draw_line("fit", *_trace_curve(point, point.fit.curve), "train", width=2.5)
        self._add_shared_legend_entry(point)

    def _add_shared_legend_entry(self, point: SweepPoint) -> None:
        """Explain one of the layers that the panels share, so that their legends have equal heights."""
        layers, has_classes = self.layers, bool(point.loss.class_count)
        if self.index == 0 and point.has_ground_truth:
            label = "Bayes boundary" if has_classes else "true function"
            layers.add_legend_entry("truth", label, "line", "foreground", style=DASHED)
        elif self.index == 1 and not has_classes:
            label = "fits to other sets" if point.has_ground_truth else "fits to subsamples"
            layers.add_legend_entry("cloud", label, "line", "variance")
        else:
            layers.add_legend_entry("", " ", "", "muted")


class SampleFitsPlot(PanelPlot):
    """The upper row of the small multiples: the fits to many training sets."""

    title = y_title = "Fits"
    has_x_title = False  # the plot below it has the title

    def select_points(self, plot_data: PlotData) -> Sequence[SweepPoint]:
        return select_multiple_points(plot_data)

    def draw_panel(self, plot_data: PlotData, point: SweepPoint) -> None:
        layers, curves = self.layers, point.predictions.sample_curves[:MAX_SAMPLE_CURVES]
        self.title, label = (
            self._format_setting(plot_data, point),
            self._format_term(point, point.variance_name),
        )
        if point.loss.class_count:
            draw_vote_shares(layers, plot_data, curves)
            layers.add_legend_entry("", label, "", "variance")
        else:
            draw_sample_curves(layers, plot_data, curves, label, opacity=0.8)
            layers.record_series(
                "their SD", point.fit.points.x_axis_grid, point.predictions.standard_deviation
            )


class AverageFitPlot(PanelPlot):
    """The lower row of the small multiples: the average fit against the truth, or against a table's rows."""

    y_title = "Their average"

    def select_points(self, plot_data: PlotData) -> Sequence[SweepPoint]:
        return select_multiple_points(plot_data)

    def draw_panel(self, plot_data: PlotData, point: SweepPoint) -> None:
        layers, x, true_values = self.layers, point.fit.points.x_axis_grid, point.predictions.true_values
        self.setAccessibleName(f"Average fit, {self._format_setting(plot_data, point)}")
        mean = point.predictions.mean
        if point.loss.class_count:
            draw_regions(layers, point, mean)
        else:
            mean = get_resolved_mean(plot_data, point)
            layers.record_series("their average", x, mean)
            if true_values is not None:
                layers.draw_band("mean/bias", x, mean, true_values, "bias2", opacity=0.2)
        if true_values is None:
            self._draw_points(point)
        layers.draw_line("mean", *_trace_curve(point, mean), "bias2", width=3)
        self._draw_truth(point)
        layers.add_legend_entry("mean", self._format_term(point, point.bias_name), "line", "bias2")
        if true_values is not None and self.index == 0:
            truth_x, truth_y = _trace_curve(point, true_values)
            # A curve is named where it is farthest from the average, so that the name is unambiguous.
            distances = np.arange(len(truth_x)) if point.loss.class_count else np.abs(true_values - mean)
            indices = np.argsort(-distances, kind="stable")[::8]
            layers.draw_label("truth/text", "truth", truth_x[indices], truth_y[indices], "foreground")
