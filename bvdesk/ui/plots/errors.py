"""Training and test error along the sweep, and the value that each model selection rule chooses."""

import itertools
from collections.abc import Sequence

import numpy as np

from bvdesk.analysis.model_selection import diagnose_points, select_models
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.verdict import Diagnosis
from bvdesk.experiment.generator import SIZE
from bvdesk.reporting.decomposition import ERROR_GETTERS
from bvdesk.reporting.labels import get_selection_label
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.annotations import BESIDE, CENTERED, LEFT_OR_RIGHT
from bvdesk.ui.plots.layers import DASHED, DOTTED, PlotLayers
from bvdesk.ui.plots.pins import draw_pinned_errors, get_pinned_errors
from bvdesk.ui.plots.sweep_plot import (
    ErrorGetter,
    SweepPlot,
    create_error_scale,
    create_sweep_scale,
    draw_interpolation_threshold,
    draw_minimum,
)

_ZONE_ROLES = {Diagnosis.UNDER: "bias2", Diagnosis.OVER: "variance"}
_SELECTION_ROLES = {
    "train_error": "train",
    "cv_error": "cv",
    "one_standard_error": "cv",
    "optimum": "foreground",
}


def _draw_error_curve(
    layers: PlotLayers, result: SweepResult, key: str, label: str, get_error: ErrorGetter
) -> None:
    """Draw an error along the sweep, with a band of ±2 standard errors."""
    x, role = result.values, "foreground" if key == "test" else key
    errors, standard_errors = result.get_series(get_error)
    # A band that reaches zero, or whose curve is above the plot, would only obscure the other curves.
    is_informative = (2 * standard_errors < errors) & (errors <= layers.zooms[1].default_scale.end)
    half_widths = np.where(is_informative, 2 * standard_errors, np.nan)
    layers.draw_band(f"{key}/band", x, errors - half_widths, errors + half_widths, role, opacity=0.13)
    layers.draw_line(key, x, errors, role, label)
    layers.draw_overflow_markers(key, x, errors, role)


def _is_evaluated_on_all_rows(plot_data: PlotData) -> bool:
    """Return whether errors are those of the fit to all rows: on a table, unless its size is swept."""
    return not plot_data.current_point.has_ground_truth and plot_data.result.parameter.name != SIZE.name


def _get_gap_getters(plot_data: PlotData) -> tuple[ErrorGetter, ErrorGetter]:
    """Return the training error and the held-out error whose difference is the generalization gap."""
    if _is_evaluated_on_all_rows(plot_data):
        return lambda point: point.fit.train_error, ERROR_GETTERS["cv_error"]
    return ERROR_GETTERS["train_error"], ERROR_GETTERS["test_error"]


class ErrorsPlot(SweepPlot):
    title = "Training and test error"

    def draw_curves(self, plot_data: PlotData) -> None:
        result, layers, current = plot_data.result, self.layers, plot_data.current_point
        uses_all_rows = _is_evaluated_on_all_rows(plot_data)
        errors = result.get_series(
            ERROR_GETTERS["cv_error" if uses_all_rows and current.cv else "test_error"]
        )[0]
        get_train_error, _ = _get_gap_getters(plot_data)
        lower_series = [get_pinned_errors(plot_data, pin)[1] for pin in plot_data.pinned_results]
        for get_error in (get_train_error, ERROR_GETTERS["test_error"]):
            lower_series.append(result.get_series(get_error)[0])
        self.set_scales(create_sweep_scale(result), create_error_scale(plot_data, errors, *lower_series))
        self._draw_zones(diagnose_points(result, plot_data.ranking), result)
        self._draw_highlighted_term(result)
        _draw_error_curve(layers, result, "train", "training", get_train_error)
        if uses_all_rows:
            _draw_error_curve(layers, result, "cv", "cross-validation", ERROR_GETTERS["cv_error"])
            if not current.is_full_size:
                test_errors = result.get_series(ERROR_GETTERS["test_error"])[0]
                layers.draw_line("test", result.values, test_errors, "foreground", style=DASHED, width=1.2)
                label = f"test, with {current.training_size:,} rows"
                layers.add_legend_entry("test", label, "line", "foreground", style=DASHED)
                layers.record_series("test", result.values, test_errors)
        else:
            _draw_error_curve(layers, result, "test", "test", ERROR_GETTERS["test_error"])
            if not current.has_ground_truth:
                _draw_error_curve(
                    layers,
                    result,
                    "cv",
                    f"cross-validation, {plot_data.fitted_rows_label}",
                    ERROR_GETTERS["cv_error"],
                )
        if current.fit.test_file_error:
            test_file_errors = result.get_series(lambda point: point.fit.test_file_error)[0]
            layers.draw_line("file", result.values, test_file_errors, "cv", "test file", style=DOTTED)
        draw_pinned_errors(layers, plot_data)
        draw_interpolation_threshold(layers, plot_data)

    def draw_cursor(self, plot_data: PlotData) -> None:
        super().draw_cursor(plot_data)
        point, layers = plot_data.current_point, self.layers
        errors = [error.value if (error := get(point)) else np.nan for get in _get_gap_getters(plot_data)]
        layers.draw_vertical_line("gap", point.value, "problem", width=4, y=errors)
        role = "foreground" if point.has_ground_truth else "cv"
        draw_minimum(layers, plot_data, lambda point: point.selection_error, "best", role)
        if not np.isnan(gap := errors[1] - errors[0]):
            low, high = np.sort(layers.y_scale.normalize(errors)).clip(0, 1)
            # Along the bar or, if the curves leave no room there, just beyond its ends.
            positions = [*(low + (high - low) * np.array((0.5, 0.25, 0.75, 0, 1))), low - 0.08, high + 0.08]
            y = layers.y_scale.denormalize_all(positions)
            text = layers.format_quantity("gap", gap if abs(gap) > 1e-9 * point.baseline.value else 0)
            layers.draw_label("gap/text", text, point.value, y, "problem", BESIDE, distance=6)

    def _draw_highlighted_term(self, result: SweepResult) -> None:
        """Shade the highlighted term's part of the test error, as in the stacked decomposition."""
        layers, points, bottom = self.layers, result.sweep_points, np.zeros(len(result.values))
        for name in sorted(points[0].terms, key=lambda name: name != "noise"):
            top = bottom + [point.terms[name].value for point in points]
            if layers.is_highlighted(name) and not layers.is_hidden(name):
                layers.draw_band("term", result.values, bottom, top, name, opacity=0.85)
            bottom = top
        layers.emphasize_layers("test", "cv")

    def _draw_zones(self, diagnoses: Sequence[Diagnosis], result: SweepResult) -> None:
        """Shade the underfitting and overfitting ranges, and label the widest range of each."""
        layers, x_scale, y_scale = self.layers, self.layers.x_scale, self.layers.y_scale
        positions = x_scale.normalize(result.values)
        first_edge = float(positions[0] > positions[-1])
        edges = np.clip([first_edge, *(positions[1:] + positions[:-1]) / 2, 1 - first_edge], 0, 1)
        widest_zones: dict[Diagnosis, tuple[float, float]] = {}  # (width, center)
        start = 0
        for index, (diagnosis, group) in enumerate(itertools.groupby(diagnoses)):
            stop = start + len(list(group))
            low, high = sorted((edges[start], edges[stop]))
            start = stop
            if high > low and (role := _ZONE_ROLES.get(diagnosis)):
                x = [x_scale.denormalize(low), x_scale.denormalize(high)]
                layers.draw_band(f"zones/{index}", x, y_scale.start, y_scale.end, role, opacity=0.1)
                widest_zones[diagnosis] = max(
                    widest_zones.get(diagnosis, (0, 0)), (high - low, (low + high) / 2)
                )
        for diagnosis, (width, center) in widest_zones.items():
            label_x = [x_scale.denormalize(center + width * offset) for offset in (0, 0.2, -0.2)]
            label_y = [[y_scale.denormalize(position)] for position in (1, 0.88, 0.76, 0.08, 0.64, 0.2)]
            key, role = f"zones/{diagnosis.name}", _ZONE_ROLES[diagnosis]
            layers.draw_label(key, str(diagnosis), label_x, label_y, role, CENTERED)


class ModelSelectionPlot(SweepPlot):
    title = "Choosing from one training set"

    def draw_curves(self, plot_data: PlotData) -> None:
        result, layers = plot_data.result, self.layers
        has_ground_truth = plot_data.current_point.has_ground_truth
        self.title = type(self).title if has_ground_truth else f"Choosing from {plot_data.fitted_rows_label}"
        test_errors = result.get_series(ERROR_GETTERS["test_error"])[0]
        train_errors = result.get_series(lambda point: point.fit.train_error)[0]
        cv_errors = result.get_series(ERROR_GETTERS["cv_error"])[0]
        y_scale = create_error_scale(plot_data, test_errors, train_errors, cv_errors)
        self.set_scales(create_sweep_scale(result), y_scale)
        layers.draw_line("train", result.values, train_errors, "train", "training")
        _draw_error_curve(layers, result, "cv", "cross-validation", ERROR_GETTERS["cv_error"])
        if has_ground_truth:
            layers.draw_line("test", result.values, test_errors, "foreground", "true test error")
        for index, selection in enumerate(select_models(result)):
            key, x, role = f"picks/{index}", selection.point.value, _SELECTION_ROLES[selection.method]
            layers.draw_vertical_line(key, x, role, width=1.2, style=DASHED)
            y = layers.y_scale.denormalize_all(np.linspace(0.95, 0.05, 13))
            layers.draw_label(f"{key}/text", get_selection_label(selection), x, y, role, LEFT_OR_RIGHT)
