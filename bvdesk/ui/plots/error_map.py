"""A heat map of error, bias² or variance over capacity and regularization strength."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg

from bvdesk.analysis.error_map import ErrorMap, ErrorMapPlan, create_error_map_plan
from bvdesk.experiment.parameter import Parameter
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.header import LegendEntry
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.utils.array_types import Floats
from bvdesk.utils.number_formatting import format_number


def _is_power_of_ten(value: float) -> bool:
    return value > 0 and math.isclose(value, 10.0 ** round(math.log10(value)), rel_tol=1e-6)


def _create_cell_scale(parameter: Parameter, values: tuple[float, ...], is_reversed: bool) -> AxisScale:
    start, end = (-0.5, len(values) - 0.5)[:: -1 if is_reversed else 1]
    labels = tuple(parameter.format_value(value) for value in values)
    decades = tuple(index for index, value in enumerate(values) if _is_power_of_ten(value))
    return AxisScale(start, end, parameter.label, "category", labels, decades if len(decades) > 3 else ())


class ErrorMapPlot(Plot):
    title = "Map"

    def draw(self, plot_data: PlotData) -> None:
        error_map: ErrorMap = plot_data.job_result
        self._map_plan: ErrorMapPlan = create_error_map_plan(plot_data.plan)
        base, regularizer, strengths = (
            self._map_plan.base,
            self._map_plan.regularizer,
            self._map_plan.strengths,
        )
        layers = self.layers
        name, cells = list(error_map.layers.items())[plot_data.display_options.map_layer_index]
        has_current_penalty = base.hyperparameters.penalty == plot_data.plan.hyperparameters.penalty
        self.title = TERM_LABELS.get(name, "test error").capitalize()
        if not has_current_penalty:
            self.title += " with ridge"
        is_reversed = base.parameter.capacity_sign < 0
        x_scale = _create_cell_scale(base.parameter, base.values, is_reversed)
        layers.x_scale = replace(x_scale, is_capacity_axis=bool(base.parameter.capacity_sign))
        layers.y_scale = _create_cell_scale(regularizer, strengths, is_reversed=False)
        self._draw_cells(cells[::-1] if is_reversed else cells, plot_data.current_point.baseline.value or 1.0)
        best_x, best_y = np.unravel_index(np.nanargmin(error_map.layers["error"]), cells.shape)
        if not layers.is_hidden("best"):
            layers.draw_scatter("lowest", best_x, best_y, "problem", "least error", size=14, symbol="star")
        if has_current_penalty:
            current_x, current_y = (
                np.interp(base.get_value(parameter.name), values, np.arange(len(values)))
                for parameter, values in ((base.parameter, base.values), (regularizer, strengths))
            )
            layers.draw_scatter("here", current_x, current_y, "foreground", "now", size=10)
        for row, strength in enumerate(strengths):
            label = f"{regularizer.label} {regularizer.format_value(strength)}"
            layers.record_series(label, base.values, cells[:, row])

    def get_settings_at(self, x: float, y: float) -> dict[str, Any]:
        """Return the settings, by name, of the cell at the data coordinates (x, y)."""
        base, (column, row) = self._map_plan.base, self._find_cell(x, y)
        return {
            "family": base.family.name,
            "penalty": base.hyperparameters.penalty,
            base.parameter.name: base.values[column],
            self._map_plan.regularizer.name: self._map_plan.strengths[row],
        }

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        assert self.plot_data is not None
        cell, x_scale, y_scale = self._find_cell(x, y), self.layers.x_scale, self.layers.y_scale
        rows = [(x_scale.title, x_scale.format_value(x)), (y_scale.title, y_scale.format_value(y))]
        return rows + [
            (TERM_LABELS.get(name, name), format_number(cells[cell]))
            for name, cells in self.plot_data.job_result.layers.items()
            if np.isfinite(cells[cell])
        ]

    def _find_cell(self, x: float, y: float) -> tuple[int, int]:
        column_count, row_count = len(self._map_plan.base.values), len(self._map_plan.strengths)
        return min(max(round(x), 0), column_count - 1), min(max(round(y), 0), row_count - 1)

    def _draw_cells(self, cells: Floats, baseline: float) -> None:
        """Draw `cells` and their legend on a logarithmic color scale, clipped near the `baseline` error."""
        low = max(np.nanmin(cells), 1e-3 * min(baseline, np.nanmax(cells)), 1e-12 * baseline)
        high = max(min(np.nanmax(cells), 1.5 * max(baseline, 2 * low)), 1.01 * low)
        scale, colormap = AxisScale(low, high, kind="log"), pg.colormap.get("viridis")
        for position, suffix in () if self.layers.is_hidden("values") else ((0, ""), (0.5, ""), (1, "+")):
            label, color = (
                format_number(scale.denormalize(position)) + suffix,
                colormap.map(1.0 - position, "qcolor"),
            )
            self.layers.legend_entries.append(LegendEntry("key", label, "area", color))
        rgba = colormap.map(1 - np.nan_to_num(scale.normalize(cells)).clip(0, 1), "byte")
        rgba[np.isnan(cells)] = 0
        self.layers.draw_image("map", rgba)
