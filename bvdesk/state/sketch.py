"""The points of a sketch, and their conversion to and from a table embedded in the experiment."""

from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import TypeGuard

import numpy as np

from bvdesk.analysis.fitting import get_spaced_indices
from bvdesk.analysis.plan import Plan
from bvdesk.data.row_selection import MIN_ROWS
from bvdesk.experiment.reading import Reading
from bvdesk.experiment.table_data import TableData
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_POINTS = 300
CLASS_NAMES = tuple(ascii_uppercase)  # the same as the names of generated classes
Point = tuple[float, ...]  # (x, y), or (x, y, index into CLASS_NAMES) for classification

_REGRESSION_TEMPLATE = TableData(
    "Sketch",
    target="y",
    features=("x",),
    rows="independent",
    reading=Reading("utf-8", ",", ".", header_row=1, kinds=(("x", "number"), ("y", "number"))),
)
_CLASSIFICATION_TEMPLATE = replace(
    _REGRESSION_TEMPLATE,
    target="class",
    features=("x1", "x2"),
    task="classification",
    reading=replace(
        _REGRESSION_TEMPLATE.reading, kinds=(("x1", "number"), ("x2", "number"), ("class", "category"))
    ),
)


def is_sketch(data: TableData | None) -> TypeGuard[TableData]:
    """Return whether `data` is an embedded table with the name, columns and task of a sketch."""
    if data is None or data.content is None:
        return False
    return _get_schema(data) in (_get_schema(_REGRESSION_TEMPLATE), _get_schema(_CLASSIFICATION_TEMPLATE))


def _get_schema(data: TableData) -> tuple[object, ...]:
    return data.table, data.features, data.target, data.task


@dataclass(frozen=True)
class Sketch:
    points: tuple[Point, ...]

    @classmethod
    def from_plan(cls, plan: Plan) -> Sketch:
        """Return the dataset of `plan` in plot coordinates, subsampled to at most MAX_POINTS."""
        dataset, labels = plan.dataset, plan.source.target.labels
        y = dataset.y
        if dataset.class_count and set(labels) <= set(CLASS_NAMES):  # keep class C's name if B is unused
            y = np.array([CLASS_NAMES.index(label) for label in labels], dtype=float)[y.astype(int)]
        points = np.column_stack(
            [dataset.x_axis_values, *([] if dataset.y_axis_values is None else [dataset.y_axis_values]), y]
        )
        points = points[~np.isnan(points).any(axis=1)]
        return cls(tuple(map(tuple, points[get_spaced_indices(len(points), MAX_POINTS)].tolist())))

    @property
    def coordinates(self) -> Floats:
        """The x and y coordinates, shape (2, point_count)."""
        return np.array(self.points)[:, :2].T

    @property
    def plot_rows(self) -> Floats:
        """`coordinates`, plus for classification a row of indices among the classes in use."""
        rows = np.array(self.points).T
        if self.has_classes:
            rows[2] = np.unique(rows[2], return_inverse=True)[1]
        return rows

    @property
    def has_classes(self) -> bool:
        return len(self.points[0]) > 2

    def with_class(self, index: int, class_index: float) -> Sketch:
        return Sketch(
            (*self.points[:index], (*self.points[index][:2], class_index), *self.points[index + 1 :])
        )

    def with_point(self, point: Point) -> Sketch:
        if len(self.points) >= MAX_POINTS:
            raise InputError(f"A sketch holds at most {MAX_POINTS} points.")
        return Sketch((*self.points, point))

    def with_moved_point(self, index: int, x: float, y: float) -> Sketch:
        points = list(self.points)
        points[index] = (x, y, *points[index][2:])
        return Sketch(tuple(points))

    def without_point(self, index: int) -> Sketch:
        if len(self.points) <= MIN_ROWS:
            raise InputError(f"A sketch needs at least {MIN_ROWS} points. Add one before you delete one.")
        return Sketch(self.points[:index] + self.points[index + 1 :])

    def to_table_data(self, previous: TableData | None = None) -> TableData:
        """Return an embedded table, with the settings of `previous` if that is a sketch of the same task."""
        template = _CLASSIFICATION_TEMPLATE if self.has_classes else _REGRESSION_TEMPLATE
        header = (*template.features, template.target)
        rows = [(x, y, *(CLASS_NAMES[int(index)] for index in classes)) for x, y, *classes in self.points]
        content = "\n".join(",".join(map(str, row)) for row in [header, *rows, ()]).encode()
        base = previous if is_sketch(previous) and previous.task == template.task else template
        return replace(base, content=content, reading=template.reading, excluded=(), along=None, across=None)


DEFAULT_SKETCH = Sketch(((-0.8, -0.5), (-0.5, -0.6), (-0.15, 0.1), (0.2, 0.15), (0.5, 0.65), (0.8, 0.4)))
