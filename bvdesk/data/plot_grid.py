"""The points at which a table's model is plotted: along one feature or, for classes, over two."""

from dataclasses import dataclass

import numpy as np

from bvdesk.data.dataset import CURVE_POINT_COUNT, GRID_SIZE, create_plane_grid
from bvdesk.tables.table import Column
from bvdesk.utils.array_types import Floats, Ints

CATEGORY_MARGIN = 0.45  # beyond the first and the last level of a categorical axis


@dataclass(frozen=True, eq=False)
class PlotGrid:
    values: Floats  # (points, features); a feature that is not varied is at its median or mode
    x_axis_grid: Floats
    y_axis_grid: Floats | None = None
    y_axis_values: Floats | None = None  # (rows,): each row's coordinate on the y axis


def create_plot_grid(
    values: Floats,
    features: tuple[Column, ...],
    x_axis_index: int,
    y_axis_index: int | None,
    target: Column,
    rows: Ints,
) -> PlotGrid:
    """Return the grid that covers `values` (rows, features), which are the table's rows at indices `rows`."""
    defaults = np.array([_compute_typical_value(*pair) for pair in zip(values.T, features, strict=True)])
    x_grid, x_levels = _create_axis(values[:, x_axis_index], features[x_axis_index], bool(target.labels))
    if not target.labels:
        points = np.tile(defaults, (len(x_levels), 1))
        points[:, x_axis_index] = x_levels
        return PlotGrid(points, x_grid)
    if y_axis_index is None:  # with one feature, the y axis separates the classes
        y_values, y_column = target.values[rows], target
    else:
        y_values, y_column = values[:, y_axis_index], features[y_axis_index]
    y_grid, y_levels = _create_axis(y_values, y_column, is_planar=True)
    points = create_plane_grid(defaults, x_axis_index, x_levels, y_axis_index, y_levels)
    return PlotGrid(points, x_grid, y_grid, y_values)


def _compute_typical_value(values: Floats, column: Column) -> float:
    present = values[~np.isnan(values)]
    return float(np.bincount(present.astype(np.intp)).argmax() if column.labels else np.median(present))


def _create_axis(values: Floats, column: Column, is_planar: bool) -> tuple[Floats, Floats]:
    """Return the coordinates along an axis, and the feature's value at each."""
    low, high = np.nanmin(values), np.nanmax(values)
    margin = (
        CATEGORY_MARGIN if column.labels else ((high - low) / 25 or abs(high) / 2 or 1) if is_planar else 0.0
    )
    coordinates = np.linspace(low - margin, high + margin, GRID_SIZE if is_planar else CURVE_POINT_COUNT)
    return coordinates, np.round(coordinates) if column.labels else coordinates
