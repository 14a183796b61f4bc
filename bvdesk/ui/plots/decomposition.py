"""Noise, bias² and variance along the sweep, as stacked areas or as lines, with the measured test error."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot

from bvdesk.analysis.loss import CentralPrediction
from bvdesk.analysis.result import SweepResult
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.annotations import CENTERED
from bvdesk.ui.plots.buttons import SegmentedControl
from bvdesk.ui.plots.layers import DASHED, SOLID, PlotLayers
from bvdesk.ui.plots.sweep_plot import (
    SweepPlot,
    create_error_scale,
    create_sweep_scale,
    draw_curve_label,
    draw_interpolation_threshold,
    draw_minimum,
    widen_single_value,
)
from bvdesk.utils.array_types import Floats
from bvdesk.utils.number_formatting import format_estimate

_BIAS_NAMES = ("bias2_plus_noise", "bias_plus_noise", "bias2", "bias")
_STACK_ORDER = ("noise", *_BIAS_NAMES, "variance", "net_variance", "unresolved")  # bottom to top


def compute_stack(layers: PlotLayers, terms: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the upper edge of each of `terms` that is not hidden, from the bottom of the stack up."""
    names = [name for name in _STACK_ORDER if name in terms and not layers.is_hidden(name)]
    return dict(zip(names, np.cumsum([terms[name] for name in names], axis=0), strict=False))


def draw_stack(layers: PlotLayers, x: Floats, terms: Mapping[str, Floats]) -> None:
    """Draw `terms`, each with the shape of `x`, as stacked areas. A hidden term has no height."""
    tops, bottom = compute_stack(layers, terms), np.zeros(len(x))
    for name in (name for name in _STACK_ORDER if name in terms):
        values, label = terms[name], TERM_LABELS.get(name, name)
        layers.draw_band(name, x, bottom, bottom + values.clip(0), name, label, opacity=0.85)
        layers.record_series(label, x, values)
        if name not in tops:
            continue
        if values.min(initial=0) < -bottom.max(initial=0) / 200:  # a negative term overlaps the one below
            layers.draw_band(
                f"{name}/below", x, bottom, bottom + values.clip(None, 0), "helpful", "below 0", opacity=1
            )
        bottom = tops[name]


def _collect_terms(result: SweepResult) -> dict[str, Floats]:
    """Return each term along the sweep. Terms that depend on an unstable bias are moved to "unresolved"."""
    points = result.sweep_points
    terms = {name: np.array([point.terms[name].value for point in points]) for name in points[0].terms}
    is_unstable = np.array([point.is_bias_unstable for point in points])
    if is_unstable.any() and points[0].loss.central_prediction is CentralPrediction.MEAN:
        unstable_names = [points[0].bias_name] if "noise" in terms else list(terms)
        terms["unresolved"] = np.sum([terms[name] for name in unstable_names], axis=0) * is_unstable
        terms |= {name: terms[name] * ~is_unstable for name in unstable_names}
    return {name: values for name, values in terms.items() if name != "unresolved" or values.any()}


class DecompositionPlot(SweepPlot):
    title = "Where the error comes from"

    def __init__(self) -> None:
        super().__init__()
        self.style_control = SegmentedControl(
            {
                "Stacked": "Stack the terms, so that they add up to the error",
                "Lines": "Draw each term as a curve",
            }
        )
        self.style_control.selected.connect(self._request_style)
        self.button_layout.insertWidget(0, self.style_control)

    def draw_curves(self, plot_data: PlotData) -> None:
        result, layers, x = plot_data.result, self.layers, plot_data.result.values
        shows_lines = plot_data.display_options.show_term_lines
        self.style_control.group.button(int(shows_lines)).setChecked(True)
        errors, terms = result.get_series(lambda point: point.test_error)[0], _collect_terms(result)
        (self._draw_lines if shows_lines else self._draw_areas)(plot_data, errors, terms)
        is_converged = np.array([point.is_converged for point in result.sweep_points])
        label = "cross-validation" if plot_data.current_point.is_full_size else "measured"
        layers.draw_scatter("test", x[is_converged], errors[is_converged], "foreground", label, size=6.5)
        layers.record_series("measured test error", x, errors)
        if (~is_converged & (layers.y_scale.normalize(errors) <= 1)).any():
            layers.draw_scatter(
                "unsettled", x[~is_converged], errors[~is_converged], "problem", "not settled", size=8
            )
        layers.draw_overflow_markers("test", x, errors, "foreground")
        draw_interpolation_threshold(layers, plot_data)

    def draw_cursor(self, plot_data: PlotData) -> None:
        super().draw_cursor(plot_data)
        if not self.layers.is_hidden("error" if plot_data.display_options.show_term_lines else "test"):
            draw_minimum(self.layers, plot_data, lambda point: point.test_error, "minimum", "foreground")

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        assert self.plot_data is not None
        parameter, point = self.plot_data.result.parameter, self.find_nearest_point(x)
        rows, scale = [(parameter.label, parameter.format_value(point.value))], point.baseline.value
        for name, term in point.terms.items():
            suffix = " (unresolved)" if point.is_unresolved(name) else ""
            rows.append((TERM_LABELS[name], format_estimate(term.value, term.standard_error, scale) + suffix))
        error_text = format_estimate(point.test_error.value, point.test_error.standard_error, scale)
        return [*rows, ("CV error" if point.is_full_size else "test error", error_text)]

    def _draw_areas(self, plot_data: PlotData, errors: Floats, terms: dict[str, Floats]) -> None:
        layers, result = self.layers, plot_data.result
        lowest_edge = next(iter(compute_stack(layers, terms).values()), errors)
        # On a logarithmic axis, halving the lowest edge gives the area below it a visible height.
        self.set_scales(create_sweep_scale(result), create_error_scale(plot_data, errors, lowest_edge / 2))
        x, *heights = widen_single_value(layers, result.values, *terms.values())
        terms = dict(zip(terms, heights, strict=True))
        draw_stack(layers, x, terms)
        if "noise" in terms:
            layers.draw_line("noise/floor", x, terms["noise"], "foreground", width=1.2, style=DASHED)
        for name, top in compute_stack(layers, terms).items():
            layers.reserve_outline([x[0], *x, x[-1]], [0, *top, 0])
            self._label_area(name, x, top - terms[name], top, plot_data.display_options.dark)

    def _label_area(self, name: str, x: Floats, bottom: Floats, top: Floats, is_dark: bool) -> None:
        """Name an area inside it, where it is tall enough."""
        layers, positions = self.layers, np.linspace(0.06, 0.94, 12)
        x_positions = layers.x_scale.normalize(x)
        order = np.argsort(x_positions, kind="stable")
        low, high = (
            np.interp(positions, x_positions[order], layers.y_scale.normalize(edge)[order], 0, 0).clip(0, 1)
            for edge in (bottom, top)
        )
        # The taller the better; of about equal heights, the more central.
        ranking = np.argsort(np.abs(positions - 0.5) / 20 + low - high, kind="stable")
        ranking = ranking[(high - low)[ranking] > 0.04]
        label_x = layers.x_scale.denormalize_all(positions[ranking])
        label_y = layers.y_scale.denormalize_all((low + high)[ranking] / 2)
        # The text is light on blue in the light theme, and dark on blue and orange in the dark one.
        is_inverted = name in _BIAS_NAMES or (is_dark and name in ("variance", "net_variance"))
        role = "background" if is_inverted else "foreground"
        text = "noise floor" if name == "noise" else TERM_LABELS.get(name, name)
        layers.draw_label(f"{name}/name", text, label_x, label_y, role, CENTERED, is_optional=True)
        if layers.is_highlighted(name):
            layers.emphasize_layers(name)

    def _draw_lines(self, plot_data: PlotData, errors: Floats, terms: dict[str, Floats]) -> None:
        layers, result, total = self.layers, plot_data.result, np.sum(list(terms.values()), axis=0)
        is_unresolved = terms.pop("unresolved", np.zeros(len(total))) != 0
        curves = {
            name: np.where(is_unresolved & (values == 0), np.nan, values) for name, values in terms.items()
        }
        curves["error"] = total
        visible_curves = [values for name, values in curves.items() if not layers.is_hidden(name)]
        y_scale = create_error_scale(plot_data, errors, *visible_curves)
        if y_scale.kind != "log":  # a line at 0 would be half outside, and net variance can be negative
            lowest_value = np.nanmin(np.concatenate([[0], *visible_curves]))
            y_scale = replace(y_scale, start=lowest_value - y_scale.end / 50)
        self.set_scales(create_sweep_scale(result), y_scale)
        x, *heights = widen_single_value(layers, result.values, *curves.values())
        for name, values in zip(curves, heights, strict=True):
            label = "total error" if name == "error" else TERM_LABELS[name]
            style, width = (DASHED, 2) if name == "noise" else (SOLID, 3)
            layers.draw_line(f"{name}/line", x, values, name, width=width, style=style)
            layers.add_legend_entry(name, label, "line", name, style=style)
            layers.record_series(label, x, values)
            draw_curve_label(
                layers, f"{name}/text", "noise floor" if name == "noise" else label, x, values, name
            )

    @Slot(int)
    def _request_style(self, index: int) -> None:
        self.display_options_requested.emit({"show_term_lines": bool(index)})
