"""Conversion of DataFrames and arrays to columns. Their types are known, so nothing is guessed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from bvdesk.tables.categories import has_recurring_labels
from bvdesk.tables.read_log import format_count
from bvdesk.tables.table import Column
from bvdesk.utils.errors import InputError

FRAME_LIBRARIES = ("pandas", "polars")
TARGET_NAME = "y"  # of target values that have no name
_MICROSECONDS_PER_SECOND, _MICROSECONDS_PER_DAY = 1e6, 86_400e6


def get_frame_library(data: object) -> str | None:
    """Return which of `FRAME_LIBRARIES` the DataFrame `data` belongs to; None for anything else."""
    if nw.dependencies.is_pandas_dataframe(data):
        return "pandas"
    return "polars" if nw.dependencies.is_polars_dataframe(data) else None


def get_column_names(data: Any) -> list[str] | None:
    """Return the column names of a DataFrame, a structured array or a mapping; None for anything else."""
    if isinstance(data, Mapping):
        return list(map(str, data))
    if isinstance(data, np.ndarray):
        return list(data.dtype.names) if data.dtype.names else None
    # narwhals refuses duplicate names, which `split_columns` has to report.
    return list(map(str, data.columns)) if get_frame_library(data) else None


def get_series_name(values: object) -> str:
    name = getattr(values, "name", None)
    return name if name and isinstance(name, str) else TARGET_NAME


def split_columns(data: Any, argument: str) -> dict[str, Any]:
    """Return the 1-D columns of `data` by name. Those of a plain array are named x1, x2, …."""
    if (names := get_column_names(data)) is None:
        array = convert_to_array(data, argument)
        if array.ndim not in (1, 2):
            raise InputError(
                f"{argument} must be a DataFrame or a 2-D array, not {describe_argument(data)}.", argument
            )
        return {f"x{index}": values for index, values in enumerate(np.atleast_2d(array.T), 1)}
    if duplicates := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{argument} has more than one column named {duplicates[0]!r}.", argument)
    if get_frame_library(data):
        return dict(zip(names, nw.from_native(data, eager_only=True).iter_columns(), strict=True))
    return dict(
        zip(names, data.values() if isinstance(data, Mapping) else map(data.__getitem__, names), strict=True)
    )


def convert_to_columns(values_by_name: Mapping[str, Any], argument: str) -> list[Column]:
    columns = [convert_to_column(name, values) for name, values in values_by_name.items()]
    if not (columns and len(columns[0].values)):
        raise InputError(f"{argument} is empty.", argument)
    for column in columns:
        validate_length(column.values, column.name, len(columns[0].values))
    return columns


def convert_to_column(name: str, values: Any) -> Column:
    """Return the Series or 1-D array `values` as a column. Dates lose their time zone."""
    series = nw.from_native(values, series_only=True, pass_through=True)
    is_categorical = isinstance(series, nw.Series) and series.dtype in (nw.Categorical, nw.Enum)
    array = convert_to_vector(values, name)
    if array.dtype.kind in "Mm":
        is_date = array.dtype.kind == "M"
        array = array.astype("datetime64[us]" if is_date else "timedelta64[us]")
        microseconds = np.where(np.isnat(array), np.nan, array.astype(np.int64))
        unit = _MICROSECONDS_PER_DAY if is_date else _MICROSECONDS_PER_SECOND
        return Column(name, "date" if is_date else "number", microseconds / unit)
    if array.dtype.kind in "iuf" and not is_categorical:
        return Column(name, "number", array.astype(float))
    items = array.tolist()
    if not is_categorical and all(item is None or _is_number(item) for item in items):
        return Column(name, "number", np.array(items, dtype=float))
    for python_type, dtype in ((date, "datetime64[us]"), (timedelta, "timedelta64[us]")):
        if not is_categorical and all(item is None or isinstance(item, python_type) for item in items):
            items = [item.replace(tzinfo=None) if isinstance(item, datetime) else item for item in items]
            return convert_to_column(name, np.array(items, dtype=dtype))
    texts = list(map(format_label, items))
    labels = sorted({text for text in texts if text is not None})
    code_by_text = {None: np.nan} | {label: float(code) for code, label in enumerate(labels)}
    is_category = is_categorical or has_recurring_labels(len(labels), len(texts) - texts.count(None))
    codes = np.array([code_by_text[text] for text in texts])
    return Column(name, "category" if is_category else "text", codes, tuple(labels))


def convert_to_vector(values: Any, argument: str) -> np.ndarray[Any, Any]:
    """Return the Series, list or single column `values` as a 1-D array. None, NaN and NaT are missing."""
    if get_frame_library(values) and len(columns := split_columns(values, argument)) == 1:
        (values,) = columns.values()
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        if series.dtype == nw.Datetime:
            series = series.dt.replace_time_zone(None)
        values = series.to_numpy()
        if values.dtype == object:  # pandas has missing values of its own
            values = np.where(series.is_null().to_numpy(), None, values)
    array = convert_to_array(values, argument)
    if array.ndim == 0 or array.size != len(array):
        raise InputError(
            f"{argument} must be one column of values, not {describe_argument(values)}.", argument
        )
    return array.ravel()


def convert_to_array(values: Any, argument: str) -> np.ndarray[Any, Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {argument} differ in length.", argument) from None
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(np.where(np.ma.getmaskarray(values), np.array(None), array))
    # NumPy would turn the numbers of a mixed list into text.
    is_mixed_list = array.dtype.kind == "U" and not isinstance(values, np.ndarray)
    return np.asarray(values, dtype=object) if is_mixed_list else array


def format_label(value: object) -> str | None:
    """Return the label of `value`, as a table file would give it; None if it is missing."""
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return None
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def validate_length(values: Sequence[Any] | np.ndarray[Any, Any], argument: str, row_count: int) -> None:
    if len(values) != row_count:
        raise InputError(
            f"{argument} has {format_count(len(values), 'value')}, but there are {row_count:,} rows.",
            argument,
        )


def describe_argument(value: object) -> str:
    """Return the type of `value`, with its shape if it has one, for an error message."""
    shape = getattr(value, "shape", None)
    return type(value).__name__ + (f" of shape {shape}" if isinstance(shape, tuple) and shape else "")


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)
