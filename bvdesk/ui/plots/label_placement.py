"""The choice of a label's position among candidates. All coordinates are pixels, with y pointing up.

An obstacle is a row of (center x, center y, half dx, half dy, padding x, padding y, cost): a line segment,
widened by a rectangle. A marker or another label is a segment of length 0.
"""

from collections.abc import Iterable

import numpy as np

from bvdesk.utils.array_types import Floats

Interval = tuple[float, float]
LABEL_COST, ARROW_COST = 100_000, 1000  # of covering one; a segment of a line, or a marker, costs 1
NO_OBSTACLES = np.empty((0, 7))


def create_line_obstacles(vertices: Floats, padding: float, cost: float = 1) -> Floats:
    """Return the segments between consecutive `vertices`, shape (vertex_count, 2), except those at a NaN."""
    starts, ends = vertices[:-1], vertices[1:]
    rows = create_box_obstacles((starts + ends) / 2, np.full(2, padding), cost)
    rows[:, 2:4] = (ends - starts) / 2
    return rows[np.isfinite(rows[:, 0] + rows[:, 1])]


def create_box_obstacles(centers: Floats, half_size: Floats, cost: float = 1) -> Floats:
    """Return rectangles of `half_size`, shape (2,), around `centers`, shape (box_count, 2)."""
    rows = np.zeros((len(centers), 7))
    rows[:, :2], rows[:, 4:6], rows[:, 6] = centers, half_size, cost
    return rows


def compute_overlap_costs(centers: Floats, half_size: Floats, obstacles: Floats) -> Floats:
    """Return the summed cost of the `obstacles` that a rectangle at each of `centers` intersects."""
    x, y, dx, dy, x_padding, y_padding, costs = obstacles.T
    x_distances, y_distances = x - centers[:, :1], y - centers[:, 1:]
    half_widths, half_heights = half_size[0] + x_padding, half_size[1] + y_padding
    # The separating axes of a segment and a rectangle are x, y and the segment's normal.
    intersects = (
        (np.abs(x_distances) < half_widths + np.abs(dx))
        & (np.abs(y_distances) < half_heights + np.abs(dy))
        & (
            np.abs(x_distances * dy - y_distances * dx)
            <= half_widths * np.abs(dy) + half_heights * np.abs(dx)
        )
    )
    return np.asarray(intersects @ costs)


def subtract_intervals(start: float, end: float, gaps: Iterable[Interval]) -> list[Interval]:
    """Return what remains of the interval from `start` to `end` without `gaps`."""
    parts = []
    for low, high in [*sorted(gaps), (end, end)]:
        if min(low, end) > start:
            parts.append((start, min(low, end)))
        start = max(start, high)
    return parts
