"""Settings of data that comes from a table, where the true function is unknown."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral

from bvdesk.experiment.generator import SIZE
from bvdesk.experiment.parameter import ChoiceParameter, Parameter
from bvdesk.experiment.reading import Reading
from bvdesk.utils.errors import InputError, validate_type

ROWS = ChoiceParameter(
    "rows",
    "Rows are",
    "Rows that belong together, or follow each other in time, must not be shuffled apart: "
    "that makes a model look far better than it is.",
    {"independent": "Independent", "grouped": "Grouped by", "ordered": "Ordered by"},
)
MISSING = ChoiceParameter(
    "missing",
    "Missing cells",
    "Leave out rows with a missing feature, or fill each gap with the mean of the training rows. Automatic "
    "makes a missing category a level of its own, and fills numbers unless only a few rows lack one.",
    {"auto": "Automatic", "drop": "Drop the row", "impute": "Fill with the mean"},
)
TASK = ChoiceParameter(
    "task",
    "Treat it as",
    "A target with only a few different numbers can be predicted as a number, or as one of a few classes.",
    {"regression": "A number", "classification": "Classes"},
)
TARGET_TRANSFORM = ChoiceParameter(
    "target_transform",
    "Fit the target",
    "A logarithm suits a positive target whose errors grow with its size, such as a price. "
    "Predictions and errors stay in the target's own units.",
    {"none": "As it is", "log": "On a log scale"},
)
MAX_ROWS = Parameter(
    "max_rows",
    "Rows to use",
    "A longer table is sampled down to this many rows, to keep the plots live.",
    default=20_000,
    limits=(10, 200_000),
    grid=(1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000),
    is_integer=True,
)


@dataclass(frozen=True)
class TableData:
    table: str  # a path; only a display name if `content` holds the table
    target: str | None = None  # None selects the target and the task automatically
    features: tuple[str, ...] = ()  # default: every usable column
    size: int | None = None  # rows per training set; default: the maximum for two disjoint sets
    rows: str | None = None  # None groups by a repeating ID or duplicate rows, and is otherwise independent
    rows_by: str | None = None  # None groups identical rows, or orders rows as the file does
    missing: str = "auto"
    excluded: tuple[int, ...] = ()  # 1-based row numbers
    test_table: str | None = None
    max_rows: int | None = None
    along: str | None = None  # the feature on the plot's x axis; default: the first
    reading: Reading = field(default_factory=Reading)
    content: bytes | None = field(default=None, repr=False)
    across: str | None = None  # classification only: the feature on the plot's y axis
    task: str | None = None  # default: classification if the target is text
    target_transform: str | None = None  # default: "none"

    def __post_init__(self) -> None:
        validate_type(self.table, str | os.PathLike, "table", "a path (pass a DataFrame to run itself)")
        validate_type(self.test_table, str | os.PathLike | None, "test_table", "a path")
        for name in ("target", "rows_by", "along", "across"):
            validate_type(getattr(self, name), str | None, name, "a column name")
        validate_type(self.features, Iterable, "features", "a list of column names")
        validate_type(self.excluded, Iterable, "excluded", "a list of row numbers")
        validate_type(self.reading, Reading, "reading", "a Reading")
        if "\0" in f"{self.table}{self.test_table}":
            raise InputError("A table's path cannot hold a null character.", "table")
        features = [self.features] if isinstance(self.features, str) else self.features
        object.__setattr__(self, "features", tuple(features))
        object.__setattr__(self, "excluded", tuple(self.excluded))
        for feature in self.features:
            validate_type(feature, str, "features", "column names")
        for row_number in self.excluded:
            validate_type(row_number, Integral, "excluded", "row numbers")
        for parameter in (SIZE, ROWS, MISSING, MAX_ROWS, TASK, TARGET_TRANSFORM):
            if (value := getattr(self, parameter.name)) is not None:
                object.__setattr__(self, parameter.name, parameter.validate_value(value))
        if self.target in self.features:
            raise InputError(f"{self.target} is the target, so it cannot also be a feature.", "features")
        if len(set(self.features)) < len(self.features):
            raise InputError("features names the same column twice.", "features")
        if self.rows_by is not None and self.rows not in ("grouped", "ordered"):
            raise InputError('rows_by needs rows = "grouped" or rows = "ordered".', "rows")
