"""The reference fit along the sweep: its coefficients, and the two terms of its objective function."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from bvdesk.experiment.pinned_model import MAX_PINS
from bvdesk.models.family import CoefficientPath
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.annotations import CENTERED
from bvdesk.ui.plots.layers import DASHED, DOTTED, SOLID
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.plots.sweep_plot import SweepPlot, create_error_scale, create_sweep_scale, draw_curve_label
from bvdesk.ui.widgets.labels import truncate_text
from bvdesk.utils.number_formatting import format_number

MAX_LABELED_TERMS = 6
MAX_PLOTTED_TERMS = 200
_STYLES = (SOLID, DASHED, DOTTED)
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _format_summary(plot_data: PlotData) -> str:
    path: CoefficientPath = plot_data.job_result
    index = plot_data.result.sweep_points.index(plot_data.current_point)
    nonzero_count = np.count_nonzero(path.coefficients[index])
    # If the sweep adds terms, `path.names` includes those of larger models, so the total would mislead.
    total = "" if plot_data.result.parameter.capacity_sign > 0 else f" of {len(path.names)}"
    return (
        f"{nonzero_count}{total} nonzero, {format_number(path.degrees_of_freedom[index])} degrees of freedom"
    )


def _format_exponents(term_name: str) -> str:
    return re.sub(r"\^(\d+)", lambda match: match[1].translate(_SUPERSCRIPTS), term_name)


class _CoefficientPathPlot(SweepPlot):
    def draw_cursor(self, plot_data: PlotData) -> None:
        super().draw_cursor(plot_data)
        layers = self.layers
        x = layers.x_scale.denormalize_all((0, 1))
        y = [[layers.y_scale.end], [layers.y_scale.start]]
        if not layers.is_hidden("values"):
            layers.draw_label("summary", _format_summary(plot_data), x, y, "muted", CENTERED)


class CoefficientsPlot(_CoefficientPathPlot):
    title = "Coefficients"

    def __init__(self) -> None:
        super().__init__()
        self._style_indices: dict[str, int] = {}  # by term name

    def draw_curves(self, plot_data: PlotData) -> None:
        path: CoefficientPath = plot_data.job_result
        layers, x, theta = self.layers, plot_data.result.values, path.coefficients
        max_norms = np.abs(theta).max(axis=1, initial=0)
        # Unpenalized coefficients are unbounded, and would flatten the range in which they become nonzero.
        outlier_threshold = 1.5 * np.quantile(max_norms[max_norms > 0], 0.4) if max_norms.any() else 1.0
        limit = 1.3 * min(max_norms.max(), outlier_threshold) or 1.0
        title = "θ, for the log target" if plot_data.plan.has_log_target else "Coefficient θ"
        self.set_scales(create_sweep_scale(plot_data.result), AxisScale(-limit, limit, title))
        layers.draw_line("zero", x, np.zeros(len(x)), "border", width=1)
        # A curve is interrupted where its coefficient is exactly zero, which shows the lasso's sparsity.
        is_nonzero = np.pad(theta != 0, ((1, 1), (0, 0)))
        curves = np.where(is_nonzero[1:-1] | is_nonzero[:-2] | is_nonzero[2:], theta, np.nan).T
        order = np.argsort(-np.abs(theta[max_norms <= outlier_threshold]).sum(axis=0), kind="stable")
        unlabeled_curves = curves[order[MAX_LABELED_TERMS:MAX_PLOTTED_TERMS]]
        layers.draw_line("others", x, unlabeled_curves, "muted", width=1, opacity=0.4)
        self._assign_styles(path.names)
        for term_index in sorted(order[:MAX_LABELED_TERMS]):
            style_index = self._style_indices[path.names[term_index]]
            dash_index, color_index = divmod(style_index, MAX_PINS)
            key, role, style = f"term{style_index}", f"pin{color_index}", _STYLES[dash_index % len(_STYLES)]
            label = truncate_text(_format_exponents(path.names[term_index]), 18)
            layers.draw_line(key, x, curves[term_index], role, label, style=style)
            draw_curve_label(layers, f"{key}/text", label, x, curves[term_index], role)
        layers.record_series("degrees of freedom", x, path.degrees_of_freedom)

    def _assign_styles(self, names: Sequence[str]) -> None:
        """Give each new term the first free style. The others keep theirs, whatever their rank."""
        styles = {name: self._style_indices[name] for name in names if name in self._style_indices}
        free_indices = itertools.filterfalse(set(styles.values()).__contains__, itertools.count())
        new_names = [name for name in names if name not in styles]
        self._style_indices = styles | dict(zip(new_names, free_indices, strict=False))


class ObjectivePlot(_CoefficientPathPlot):
    title = "J = training error + λ·C(θ)"

    def draw_curves(self, plot_data: PlotData) -> None:
        path: CoefficientPath = plot_data.job_result
        layers, result, x = self.layers, plot_data.result, plot_data.result.values
        train_errors = result.get_series(lambda point: point.fit.train_error)[0]
        objective = train_errors + path.penalty
        self.set_scales(
            create_sweep_scale(result), create_error_scale(plot_data, 1.1 * objective, train_errors / 2)
        )
        layers.draw_band("train", x, 0, train_errors, "train", "training error", opacity=0.7)
        layers.draw_band("penalty", x, train_errors, objective, "cv", "λ·C(θ)", opacity=0.7)
        layers.record_series("training error", x, train_errors)
        layers.record_series("λ·C(θ)", x, path.penalty)
        layers.draw_line("objective", x, objective, "foreground", "J")
        layers.record_series("degrees of freedom", x, path.degrees_of_freedom)
