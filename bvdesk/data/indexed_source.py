"""The `DataSource` of data that only the user's estimator can interpret. The engine sees its row indices."""

from collections.abc import Sequence

import numpy as np

from bvdesk.data.dataset import CURVE_POINT_COUNT, GRID_SIZE, Dataset, Variable
from bvdesk.data.row_usage import RowUsage
from bvdesk.data.splits import get_max_pair_size
from bvdesk.data.table_source import TableSource
from bvdesk.utils.array_types import Floats, Ints
from bvdesk.utils.errors import InputError


def create_indexed_source(
    feature_names: Sequence[str], numeric_x: Floats | None, target: Variable, y: Floats, groups: Ints | None
) -> TableSource:
    """Return the source of the targets `y`, which are numbers or indices into the labels of `target`.

    `numeric_x` (rows, features), if the data has that form, serves only to estimate the noise. No input
    exists between two rows, so the plot points are NaN.
    """
    row_count, class_count = len(y), len(target.labels)
    indices = np.arange(row_count, dtype=float)
    dataset = Dataset(
        x=indices[:, None],
        y=y,
        column_names=tuple(feature_names[:1]),
        feature_indices=np.zeros(1, dtype=np.intp),
        row_numbers=np.arange(1, row_count + 1),
        x_axis_values=indices,
        x_axis_grid=np.linspace(0, row_count - 1, GRID_SIZE if class_count else CURVE_POINT_COUNT),
        plot_x=np.full((GRID_SIZE**2 if class_count else CURVE_POINT_COUNT, 1), np.nan),
        groups=groups,
        is_scaled=True,
        class_count=class_count,
        indexed_x=np.full((row_count, 1), np.nan) if numeric_x is None else numeric_x,
    )
    if get_max_pair_size(dataset) < 2:
        units, field = ("rows in X", "X") if groups is None else ("groups", "groups")
        raise InputError(f"There are too few {units} for two training sets and a test set.", field)
    features = tuple(Variable(name, name) for name in feature_names)
    return TableSource(
        dataset, features, target, 0, None, RowUsage(row_count, row_count, 0, ()), cache_key=()
    )
