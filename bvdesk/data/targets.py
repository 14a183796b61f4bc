"""Conversion of a table's target column to a regression or classification target."""

from dataclasses import replace

import numpy as np

from bvdesk.tables.table import MAX_CLASSES, Column
from bvdesk.utils.array_types import Bools, Floats
from bvdesk.utils.errors import InputError


def create_target_column(column: Column, task: str | None, is_usable: Bools) -> Column:
    """Return a numeric `column` unchanged, or a category whose labels are the classes of the usable rows."""
    if column.kind == "date" or (column.labels and task == "regression"):
        expected = "a number" if task == "regression" else "a number or a category"
        message = f"The target must be {expected}, but {column.name} is a {column.kind}."
        raise InputError(message, "task" if column.labels else "target")
    if not column.labels and task != "classification":
        return column
    levels = np.unique(column.values[is_usable])
    if len(levels) > MAX_CLASSES:
        hint = " It looks like a name or an ID." if column.labels else ""
        message = (
            f"{column.name} has {len(levels):,} different values; at most {MAX_CLASSES} can be classes.{hint}"
        )
        raise InputError(message, "target" if column.labels else "task")
    labels = _get_labels(column, levels)
    if len(levels) == 1:
        raise InputError(
            f"{column.name} is {labels[0]} in every row used, so there is nothing to predict.", "target"
        )
    return replace(column, kind="category", values=encode_classes(column, labels), labels=labels)


def encode_classes(column: Column, classes: tuple[str, ...]) -> Floats:
    """Return each value's index in `classes`: −1 for any other value, and NaN where it is missing."""
    codes, is_present = np.full(len(column.values), np.nan), ~np.isnan(column.values)
    levels, level_indices = np.unique(column.values[is_present], return_inverse=True)
    class_indices = [
        classes.index(label) if label in classes else -1 for label in _get_labels(column, levels)
    ]
    codes[is_present] = np.array(class_indices)[level_indices]
    return codes


def _get_labels(column: Column, levels: Floats) -> tuple[str, ...]:
    return tuple(column.labels[int(level)] if column.labels else f"{level:.15g}" for level in levels)


def validate_log_target(target: Column, is_usable: Bools) -> None:
    """Raise `InputError` unless `target` is a positive number in every row where `is_usable`."""
    if target.labels:
        message = f'target_transform = "log" needs a number, but {target.name} is predicted as classes.'
        raise InputError(message, "target_transform")
    if len(rows := np.flatnonzero(is_usable & (target.values <= 0))):
        raise InputError(
            f"A log scale needs a positive target, but {target.name} is zero or negative in {len(rows):,} of "
            f"the rows used. The first is row {rows[0] + 1:,}, where it is {target.values[rows[0]]:g}.",
            "target_transform",
        )
