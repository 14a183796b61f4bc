"""The sweep points that are drawn side by side: the user's choice, or else an automatic one."""

from collections.abc import Sequence

import numpy as np

from bvdesk.analysis.model_selection import select_representative_points, sort_by_capacity
from bvdesk.analysis.result import SweepPoint
from bvdesk.analysis.verdict import find_best_point
from bvdesk.state.plot_data import PlotData

COMPARED_PANEL_COUNT = 3
DEFAULT_MULTIPLE_COUNT = 4


def get_chosen_points(plot_data: PlotData) -> list[SweepPoint]:
    """Return the point nearest to each of `panel_values`; none if they are for another parameter."""
    options, result = plot_data.display_options, plot_data.result
    is_applicable = options.panel_parameter == result.parameter.name
    return [result.get_point(value) for value in options.panel_values if is_applicable]


def select_compared_points(plot_data: PlotData) -> Sequence[SweepPoint | None]:
    """Return the three chosen points, or else an underfit, the best and an overfit one."""
    points = get_chosen_points(plot_data)
    return points if len(points) == COMPARED_PANEL_COUNT else select_representative_points(plot_data.result)


def select_multiple_points(plot_data: PlotData) -> Sequence[SweepPoint]:
    """Return the chosen points, or else a few along the whole sweep."""
    return get_chosen_points(plot_data) or spread_points(plot_data, DEFAULT_MULTIPLE_COUNT)


def spread_points(plot_data: PlotData, count: int) -> list[SweepPoint]:
    """Return up to `count` distinct points from the simplest to the most flexible, including the best."""
    points = sort_by_capacity(plot_data.result)
    count, last_index = min(count, len(points)), len(points) - 1
    best_point = find_best_point(points) if plot_data.result.parameter.capacity_sign else None
    ranks, indices = [0, count - 1], [0, last_index]
    if best_point and count > 2 and 0 < (best_index := points.index(best_point)) < last_index:
        # It takes the middle panel, unless too few points lie on one side of it.
        ranks.insert(1, min(max(count // 2, count - 1 - (last_index - best_index)), best_index))
        indices.insert(1, best_index)
    return [points[int(index + 1e-9)] for index in np.interp(range(count), ranks, indices)]
