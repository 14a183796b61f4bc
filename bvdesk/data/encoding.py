"""Encoding of a table's features as numeric columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.tables.table import MAX_CATEGORIES as MAX_CATEGORIES
from bvdesk.tables.table import MAX_MAGNITUDE, Column, Table
from bvdesk.utils.array_types import Floats, Ints
from bvdesk.utils.errors import InputError

MISSING_LABEL = "(missing)"


def get_usable_column(table: Table, name: str, field: str) -> Column:
    """Return the column `name`. Raise `InputError` for `field` if it is ambiguous or out of range."""
    try:
        column = table.get_column(name)
    except InputError as error:
        raise InputError(str(error), field) from None
    for ambiguity in table.questions:
        if ambiguity.is_blocking and ambiguity.column == name:
            raise InputError(ambiguity.message, "reading")
    if (np.abs(column.values) > MAX_MAGNITUDE).any():
        raise InputError(f"{name} holds a number beyond {MAX_MAGNITUDE:g}, which cannot be fitted.", field)
    return column


def get_feature_columns(table: Table, names: Sequence[str], missing: str) -> tuple[Column, ...]:
    """Return the columns `names`. If `missing` is "auto", a missing category becomes `MISSING_LABEL`."""
    columns = (get_usable_column(table, name, "features") for name in names)
    return tuple(map(_add_missing_level, columns) if missing == "auto" else columns)


def _add_missing_level(column: Column) -> Column:
    if column.kind != "category" or column.present_count == len(column.values):
        return column
    labels = tuple(dict.fromkeys((*column.labels, MISSING_LABEL)))
    return replace(
        column, values=np.nan_to_num(column.values, nan=labels.index(MISSING_LABEL)), labels=labels
    )


def _format_text_refusal(column: Column) -> str:
    level_count = len(column.labels)
    if level_count > MAX_CATEGORIES:
        return (
            f"{column.name} is text with {level_count:,} different values, too many for a feature. "
            f"Combine them into at most {MAX_CATEGORIES} categories."
        )
    return (
        f"{column.name} is read as text, with {level_count:,} different values in {column.present_count:,} "
        "rows. To use it as a feature, set its kind to category in the preview, or pass "
        f'--kind "{column.name}" category.'
    )


@dataclass(frozen=True)
class FeatureEncoder:
    """Keeps numbers and dates unchanged, and appends a 0/1 indicator column for each category."""

    features: tuple[Column, ...]
    feature_indices: Ints
    level_codes: Floats  # the category that a column indicates; NaN for a numeric one

    @classmethod
    def from_columns(cls, features: Sequence[Column]) -> FeatureEncoder:
        numeric: list[tuple[int, float]] = []
        indicators: list[tuple[int, float]] = []
        for index, column in enumerate(features):
            level_count = len(column.labels)
            if column.kind == "text" or len(set(column.labels) - {MISSING_LABEL}) > MAX_CATEGORIES:
                raise InputError(_format_text_refusal(column), "features")
            if column.kind == "category":
                indicators += [(index, level) for level in range(level_count == 2, max(level_count, 1))]
            else:
                numeric.append((index, np.nan))
        feature_indices, level_codes = zip(*numeric, *indicators, strict=True)
        return cls(tuple(features), np.array(feature_indices), np.array(level_codes, dtype=float))

    @property
    def indicator_count(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.level_codes)))

    @property
    def column_names(self) -> tuple[str, ...]:
        features = (self.features[index] for index in self.feature_indices)
        return tuple(
            f"{column.name} = {column.labels[int(level)]}" if column.labels else column.name
            for column, level in zip(features, self.level_codes, strict=True)
        )

    def __call__(self, values: Floats) -> Floats:
        """Encode `values` (rows, features) as (rows, columns). A missing value stays NaN."""
        x = values[:, self.feature_indices]
        return np.where(np.isnan(self.level_codes) | np.isnan(x), x, x == self.level_codes)
