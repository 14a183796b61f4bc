"""The fitted curves: the true function, one training set with its fit, and the fits to other sets."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.analysis.decomposition.full_size import draw_pictured_rows
from bvdesk.analysis.fitting import MAX_PLOTTED_POINTS, get_spaced_indices
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.experiment.generator import NOISE
from bvdesk.state.plot_data import PlotData
from bvdesk.state.probe import get_played_curves
from bvdesk.ui.plots.layers import DASHED, DENSE_POINT_COUNT, DOTTED, PlotLayers
from bvdesk.ui.plots.pins import format_pin_name, get_pin_key
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.probe_arrows import draw_probe_arrows
from bvdesk.ui.plots.regions import (
    can_equalize_axes,
    create_plane_scales,
    draw_decisions,
    get_decision_readout,
)
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import get_theme
from bvdesk.ui.widgets.labels import truncate_text
from bvdesk.utils.array_types import Floats

PROBE_STEP = 5  # grid points per arrow key press
POINT_SIGMA_COUNT, CURVE_SIGMA_COUNT = 2.4, 1.3  # the y axis shows nearly all points, or just the curves
MAX_MEAN_ERROR = 0.04  # the sampling error of a drawn average, as a fraction of the y axis
_LEGEND_ORDER = ("truth", "points", "fit", "residuals", "cloud", "mean", "spread")


@dataclass(frozen=True, eq=False)
class SketchOverlay:
    """A sketch being edited: its fixed scales, and its points, which may be newer than the fits."""

    x_scale: AxisScale
    y_scale: AxisScale
    points: Floats  # (2, point_count), or (3, point_count) with class indices in the last row
    selected_index: int | None


def create_feature_scale(plot_data: PlotData) -> AxisScale:
    """Return the scale of the feature on the x axis."""
    feature, grid = plot_data.x_variable, plot_data.current_point.fit.points.x_axis_grid
    return AxisScale.from_values(grid, feature.title, feature.kind, feature.labels, margin=0.015)


def format_probe(plot_data: PlotData, index: int) -> str:
    """Return a text such as "x = 0.5" for the curve point `index`, to about 1% of the axis."""
    scale, x = create_feature_scale(plot_data), plot_data.current_point.fit.points.x_axis_grid[index]
    decimals = 2 - math.floor(math.log10(scale.end - scale.start))
    return f"{plot_data.x_variable.name} = {scale.format_value(round(float(x), decimals))}"


def create_target_scale(plot_data: PlotData, sigma_count: float = POINT_SIGMA_COUNT) -> AxisScale:
    """Return the scale of a numeric target, which includes `sigma_count` σ around a true function.

    It depends only on the data, so it is equal for all models.
    """
    source, point, result = plot_data.plan.source, plot_data.current_point, plot_data.result
    values = point.fit.points.y
    if (function := source.true_function) is not None and point.predictions.true_values is not None:
        true_values = np.concatenate([point.predictions.true_values, function.test_true_values])
        noise = result.values[-1] if result.parameter.name == NOISE.name else function.settings.noise
        padding = sigma_count * max(noise, np.ptp(true_values) / 8)
        values = np.array([true_values.min() - padding, true_values.max() + padding])
    return replace(
        AxisScale.from_values(values, source.target.title, margin=0.06), quantity=source.target.name
    )


def draw_training_points(
    layers: PlotLayers, x: Floats, y: Floats, label: str = "", size: float = 8, *, is_faint: bool = False
) -> None:
    """Draw the points (x, y) of a regression training set, and record them if they have a `label`."""
    size, opacity = (min(size, 4.5), 0.5) if len(y) > DENSE_POINT_COUNT else (size, 0.9)
    layers.draw_scatter("points", x, y, "foreground", label, size=size, opacity=0.25 if is_faint else opacity)
    layers.draw_overflow_markers("points", x, y, "foreground")
    if label:  # not in the readout, since the nearest point may be far from the mouse
        layers.record_series(label, x, y, is_in_readout=False)


def get_resolved_mean(plot_data: PlotData, point: SweepPoint) -> Floats:
    """Return the average of the fits, with NaN where its distance from the truth is sampling error.

    bias² excludes that error, so the curve would otherwise show a bias that the number does not have.
    """
    predictions = point.predictions
    if predictions.true_values is None:
        return predictions.mean
    y_scale = create_target_scale(plot_data)
    excess = (predictions.mean - predictions.true_values) ** 2 - predictions.terms[point.bias_name]
    is_resolved = excess <= (MAX_MEAN_ERROR * (y_scale.end - y_scale.start)) ** 2
    return np.where(is_resolved, predictions.mean, np.nan)


def draw_sample_curves(
    layers: PlotLayers, plot_data: PlotData, curves: Floats, label: str = "", opacity: float = 0.3
) -> None:
    """Draw `curves`, shape (fit_count, point_count), as thin lines."""
    x = plot_data.current_point.fit.points.x_axis_grid
    # 1-pixel lines are not scaled with the font, so a larger scale increases their opacity instead.
    opacity = min(opacity * get_theme(plot_data.display_options).scale, max(opacity, 0.7))
    layers.draw_line("cloud", x, curves, "variance", label, width=1, opacity=opacity)


def regenerate_training_set(plan: Plan, index: int) -> Floats:
    """Return the x-axis values, y-axis values and targets of training set `index`, shape (3, point_count)."""
    if plan.is_full_size:
        points = plan.dataset.get_plot_points(draw_pictured_rows(plan, index))
    else:
        points = plan.source.draw_plot_points(index, plan.training_size, plan.experiment.seed)
    return points[:, get_spaced_indices(points.shape[1], MAX_PLOTTED_POINTS)]


class FitsPlot(Plot):
    title = "Fitted curves"
    shows_probe = False
    probe_arrows: tuple[str, ...] = ()  # the layers that are drawn at the probe
    sketch_overlay: SketchOverlay | None = None

    def draw(self, plot_data: PlotData) -> None:
        set_index = plot_data.display_options.training_set_index
        if set_index is not None:
            set_index = min(set_index, len(plot_data.current_point.predictions.sample_curves) - 1)
        if plot_data.plan.loss.class_count:
            self._draw_classification(plot_data, set_index)
        else:
            self._draw_regression(plot_data)
        if set_index is not None:
            self.title += f": set {set_index + 1}"

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        if self.plot_data and self.plot_data.plan.loss.class_count:
            return get_decision_readout(self.layers, self.plot_data, x, y)
        return super().get_readout(x, y)

    def handle_arrow_key(self, x_step: int, y_step: int) -> bool:
        """Move the probe, by emitting the signals of a click beside it."""
        assert self.plot_data is not None
        if x_step:
            x = self.plot_data.current_point.fit.points.x_axis_grid
            index = self.plot_data.display_options.probe_index + PROBE_STEP * x_step
            self.dragged.emit(x[min(max(index, 0), len(x) - 1)], 0)
            self.released.emit()
        return bool(x_step)

    def _draw_classification(self, plot_data: PlotData, set_index: int | None) -> None:
        layers, overlay = self.layers, self.sketch_overlay
        self.title = "Decision regions"
        if len(plot_data.plan.source.features) > 2:
            self.title += ", other features typical"
        layers.x_scale, layers.y_scale = (
            (overlay.x_scale, overlay.y_scale) if overlay else create_plane_scales(plot_data)
        )
        training_points = None
        if set_index is not None:
            training_points = regenerate_training_set(plot_data.plan, set_index)
        elif overlay and len(overlay.points) == 3:  # with 2 rows, the result predates this regression sketch
            training_points = overlay.points
        self.has_equal_axes = can_equalize_axes(layers)
        self._draw_selected_point()
        draw_decisions(layers, plot_data, training_points)

    def _draw_regression(self, plot_data: PlotData) -> None:
        layers, x = self.layers, plot_data.current_point.fit.points.x_axis_grid
        self.title, self.has_equal_axes = FitsPlot.title, False
        if len(plot_data.plan.source.features) > 1:
            fixed_at = "central" if plot_data.current_point.has_ground_truth else "typical"
            self.title += f" along {truncate_text(plot_data.x_variable.name, 20)}, other features {fixed_at}"
        if self.sketch_overlay:
            layers.x_scale, layers.y_scale = self.sketch_overlay.x_scale, self.sketch_overlay.y_scale
        else:
            # At the probe, the arrows matter more than the outermost points.
            sigma_count = CURVE_SIGMA_COUNT if self.shows_probe else POINT_SIGMA_COUNT
            self.set_scales(create_feature_scale(plot_data), create_target_scale(plot_data, sigma_count))
        if (played_curves := get_played_curves(plot_data)) is None:
            self._draw_all_sets(plot_data, x)
        else:
            self._draw_one_set(plot_data, x, played_curves)
        if self.shows_probe:
            probe_x = x[plot_data.display_options.probe_index]
            layers.draw_vertical_line("probe", probe_x, "muted", width=1.5, style=DOTTED)
            draw_probe_arrows(layers, plot_data, self.probe_arrows)
        layers.legend_entries.sort(key=lambda entry: (*_LEGEND_ORDER, entry.key).index(entry.key))

    def _draw_selected_point(self) -> None:
        if self.sketch_overlay and self.sketch_overlay.selected_index is not None:
            x, y = self.sketch_overlay.points[:2, self.sketch_overlay.selected_index]
            self.layers.draw_scatter("selected", x, y, "accent", size=18, opacity=0.5)

    def _draw_all_sets(self, plot_data: PlotData, x: Floats) -> None:
        point, layers, overlay = plot_data.current_point, self.layers, self.sketch_overlay
        points, is_table = point.fit.points, not point.has_ground_truth
        mean, deviation = get_resolved_mean(plot_data, point), point.predictions.standard_deviation
        low, high = point.predictions.mean - deviation, point.predictions.mean + deviation
        layers.draw_band(
            "spread",
            x,
            low,
            high,
            "variance",
            "±1 SD",
            opacity=0.14 if self.shows_probe else 0.22,
        )
        curves_label = f"fits to {point.training_size:,} rows" if is_table else "fits to other sets"
        if point.is_full_size:
            curves_label = "fits to subsamples, scaled"
        self._draw_sample_curves(
            plot_data,
            x,
            point.predictions.sample_curves,
            mean,
            curves_label,
            0.14 if self.shows_probe else 0.3,
        )
        layers.record_series("their SD", x, deviation)
        for pin in plot_data.pinned_results:
            key = get_pin_key(pin)
            layers.draw_line(key, x, pin.point.fit.curve, key, format_pin_name(plot_data, pin), style=DASHED)
        if plot_data.display_options.show_residuals:
            segments = np.column_stack([points.y, point.fit.fitted])
            width = 1 if len(points.y) > DENSE_POINT_COUNT else 1.5
            layers.draw_line(
                "residuals", points.x_axis_values[:, None], segments, "problem", "residuals", width=width
            )
        if len(points.y) < (plot_data.plan.dataset.row_count if is_table else point.training_size):
            points_label = f"{len(points.y):,} of the rows"
        else:
            points_label = plot_data.fitted_rows_label if is_table else "one training set"
        self._draw_selected_point()
        points_x, points_y = overlay.points[:2] if overlay else (points.x_axis_values, points.y)
        draw_training_points(layers, points_x, points_y, points_label, is_faint=self.shows_probe)
        self._draw_fit(x, point.fit.curve, f"fit to {plot_data.fitted_rows_label}" if is_table else "its fit")

    def _draw_one_set(self, plot_data: PlotData, x: Floats, curves: Floats) -> None:
        set_index = len(curves) - 1
        opacity = max(0.3, 0.9 - set_index / 40)
        self._draw_sample_curves(plot_data, x, curves, curves.mean(axis=0), "fits so far", opacity)
        points_x, _, points_y = regenerate_training_set(plot_data.plan, set_index)
        draw_training_points(self.layers, points_x, points_y, "this training set")
        self._draw_fit(x, curves[-1], "its fit")

    def _draw_sample_curves(
        self, plot_data: PlotData, x: Floats, curves: Floats, mean: Floats, label: str, opacity: float
    ) -> None:
        layers, point = self.layers, plot_data.current_point
        draw_sample_curves(layers, plot_data, curves, label, opacity)
        self._draw_highlighted_term(point, x, mean)
        mean_label = "their average, where resolved" if np.isnan(mean).any() else "their average"
        layers.draw_line("mean", x, mean, "bias2", mean_label, width=3)
        if (true_values := point.predictions.true_values) is not None:
            layers.draw_line("truth", x, true_values, "foreground", "true function", style=DASHED)

    def _draw_highlighted_term(self, point: SweepPoint, x: Floats, mean: Floats) -> None:
        """Shade bias as the distance from the average to the truth, and noise as ±σ around the truth."""
        layers, true_values = self.layers, point.predictions.true_values
        if layers.is_highlighted("error"):
            layers.emphasize_layers("fit", "residuals")
        elif layers.is_highlighted("bias2"):
            layers.emphasize_layers("points" if true_values is None else "truth")
            if true_values is not None:
                layers.draw_band("mean/bias", x, mean, true_values, "bias2", opacity=0.4)
        elif layers.is_highlighted("noise") and true_values is not None:
            layers.emphasize_layers("points", "truth")
            sigma = np.sqrt(point.predictions.terms["noise"])
            layers.draw_band("truth/noise", x, true_values - sigma, true_values + sigma, "noise", opacity=0.5)

    def _draw_fit(self, x: Floats, curve: Floats, label: str) -> None:
        self.layers.draw_line("fit", x, curve, "train", label, width=2.5)
        self.layers.draw_overflow_markers("fit", x, curve, "train")
