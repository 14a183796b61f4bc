"""The removal of vertices that do not visibly change a curve. Painting time grows with their number."""

import numpy as np

from bvdesk.utils.array_types import Bools, Floats

TOLERANCE = 4e-4  # in axis lengths: under half a pixel on a plot of 1,080
MIN_VERTEX_COUNT = 100  # shorter curves are not worth simplifying


def select_vertices(x: Floats, y: Floats) -> Bools:
    """Return which vertices of the normalized curves (…, vertex_count) to draw. A line keeps its ends."""
    is_kept = np.ones(y.shape, dtype=bool)
    if y.shape[-1] < MIN_VERTEX_COUNT:
        return is_kept
    for stride in (1, 2):
        left, middle, right = (
            np.s_[..., start : (start - 2 * stride) or None : 2 * stride] for start in (0, stride, 2 * stride)
        )
        x_error, y_error = (np.abs((values[left] + values[right]) / 2 - values[middle]) for values in (x, y))
        is_redundant = x_error + y_error < TOLERANCE
        if stride > 1:  # only between vertices that the first pass removed
            is_redundant &= ~(is_kept[..., 1:-3:4] | is_kept[..., 3:-1:4])
        is_kept[middle] = ~is_redundant
    return is_kept
