"""Detection of ID and row-number columns."""

import re

import numpy as np

from bvdesk.tables.table import Column

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|identifier)$|^id[\W_]"
    r"|^(index|idx|row|rownames?|row[\W_]?(no|num|number)|obs|no\.?|nr\.?|n°|№|#|unnamed: \d+|\.\.\.1"
    r"|(sr|s|sl|serial)[\W_]*(no\.?|number))$)"
    r"|[a-z](Id|ID)$"
)
_SUBJECT_NAME = re.compile(
    r"(subject|subj|patient|participant|customer|user|person|student|chick)(id)?", re.I
)
# Features that often increase in steps of one.
_SEQUENTIAL_FEATURE_NAME = re.compile(
    r"(x|t|n|k|time|day|week|month|year|hour|minute|age|dose|size|degree)s?(\W.*)?", re.I
)


def is_identifier(column: Column, column_count: int) -> bool:
    """Return whether `column` identifies rows. If `column_count` is 2, a sequential column is the x axis."""
    if column.kind == "date":
        return False
    values = column.values[~np.isnan(column.values)]
    if column.kind == "number" and not np.array_equal(values, np.floor(values)):
        return False
    if _ID_NAME.search(column.name):
        return True
    if _SUBJECT_NAME.fullmatch(column.name):
        return len(np.unique(values)) > 2  # with two values, "student" says whether a person is one
    if (
        column.kind != "number"
        or column_count <= 2
        or len(values) < 5
        or _SEQUENTIAL_FEATURE_NAME.fullmatch(column.name)
    ):
        return False
    # Rows may have been filtered or sorted since they were numbered.
    low, high = values.min(), values.max()
    if low not in (0, 1) or high - low >= 1.1 * len(values):
        return False
    return len(np.unique(values)) == len(values)
