"""Encoded rows that are ready to be fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.utils.array_types import Floats, Ints
from bvdesk.utils.errors import InputError

CURVE_POINT_COUNT = 201  # odd, so that the center is one of the points
GRID_SIZE = 97  # points per side of the square grid of decision regions


@dataclass(frozen=True)
class Variable:
    """The name, axis title and type of a feature or the target."""

    name: str
    title: str
    kind: str = "number"
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table's fitted rows, or one generated training set.

    The last `indicator_count` columns of `x` are 0/1 indicators of categories; the others are numeric.
    """

    x: Floats  # (rows, columns); NaN is a value to impute
    y: Floats
    column_names: tuple[str, ...]
    feature_indices: Ints  # (columns,): the feature that each column encodes
    row_numbers: Ints  # in the user's table, counted from 1
    x_axis_values: Floats  # (rows,): the feature on the x axis of plots
    x_axis_grid: Floats  # (points,)
    plot_x: Floats  # (points, columns): that feature varied, and the others at typical values
    indicator_count: int = 0
    groups: Ints | None = None  # (rows,): group indices from 0; no split divides a group
    times: Floats | None = None  # (rows,), ascending: ordered rows are stored sorted
    is_scaled: bool = False  # x is already mapped to [−1, 1]
    test_set: tuple[Floats, Floats] | None = None  # x and y of the test table
    # In classification, y holds class indices, and `plot_x` is a row-major grid over two features.
    class_count: int = 0
    y_axis_values: Floats | None = None
    y_axis_grid: Floats | None = None
    indexed_x: Floats | None = (
        None  # if set, `x` holds indices of these rows; NaN for data that is not numeric
    )

    @property
    def row_count(self) -> int:
        return len(self.y)

    def count_columns(self, feature_count: int) -> tuple[int, int]:
        """Return how many columns encode the first `feature_count` features, and how many are indicators."""
        is_visible = self.feature_indices < feature_count
        return int(is_visible.sum()), int(is_visible[len(is_visible) - self.indicator_count :].sum())

    def get_plot_points(self, rows: Ints) -> Floats:
        """Return the x-axis values, y-axis values and targets at the indices `rows`, shape (3, len(rows))."""
        y_axis_values = self.y if self.y_axis_values is None else self.y_axis_values
        return np.array([self.x_axis_values[rows], y_axis_values[rows], self.y[rows]])

    def with_first_features(self, feature_count: int | None) -> Dataset:
        """Return the dataset restricted to its first `feature_count` features, or to all if that is None."""
        if feature_count is None or feature_count > self.feature_indices.max():
            return self
        is_visible = self.feature_indices < feature_count
        return replace(
            self,
            x=self.x[:, is_visible],
            column_names=tuple(self.column_names[index] for index in np.flatnonzero(is_visible)),
            feature_indices=self.feature_indices[is_visible],
            plot_x=self.plot_x[:, is_visible],
            indicator_count=self.count_columns(feature_count)[1],
            test_set=self.test_set and (self.test_set[0][:, is_visible], self.test_set[1]),
        )


def resolve_plot_axes(
    names: Sequence[str], along: str | None, across: str | None = None
) -> tuple[int, int | None]:
    """Return the indices in `names` of the x axis `along` and the y axis `across`, by default the first."""
    for key, name in (("along", along), ("across", across)):
        if name is not None and name not in names:
            raise InputError(f"{key} must be one of the features {', '.join(names[:20])}, not {name!r}.", key)
    x_axis_index = names.index(along) if along else 0
    candidates = (names.index(across) if across else 0, 0, 1)
    return x_axis_index, next((index for index in candidates if x_axis_index != index < len(names)), None)


def create_plane_grid(
    defaults: Floats, x_axis_index: int, x_levels: Floats, y_axis_index: int | None, y_levels: Floats
) -> Floats:
    """Return a row-major grid (GRID_SIZE², features) over two features, with the others at `defaults`."""
    points = np.tile(defaults, (GRID_SIZE**2, 1))
    points[:, x_axis_index] = np.tile(x_levels, GRID_SIZE)
    if y_axis_index is not None:
        points[:, y_axis_index] = np.repeat(y_levels, GRID_SIZE)
    return points
