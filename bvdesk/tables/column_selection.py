"""The default target, task and features of a table."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto

import numpy as np

from bvdesk.tables.column_statistics import (
    compute_eta_squared,
    count_distinct,
    get_complete_pairs,
    has_variance,
    sample_rows,
)
from bvdesk.tables.diagnostics import find_near_copies, is_time
from bvdesk.tables.read_log import quote_text
from bvdesk.tables.table import MAX_CATEGORIES, MAX_CLASSES, MAX_MAGNITUDE, AmbiguityKind, Column, Table
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

_MIN_ROWS = 3
_MIN_SERIES_LENGTH = 3
_MAX_DISCRETE_VALUES = 12
# These patterns match the output of `_normalize_name`.
_TARGET_NAME = re.compile(
    r"(.* )?(target|outcome)|(target|outcome|response|label)( .*)?"
    r"|(is |has )?(survived|survival|died|churn(ed)?|default(ed)?|exited|attrition|fraud|spam|diagnosis)"
)
_LIKELY_TARGET_NAME = re.compile(
    r"(y|output|(sale ?)?price|sales|salary|wage|mpg|medv|quality|yield|average)( .*)?|.* price|class"
)
_CLASS_NAME = re.compile(r"(.* )?(class|label|target|outcome|species|variety|diagnosis|result|type|digit)|y")
_KEY_NAME = re.compile(r".*id|(.* )?(number|no|nr|code|key)")
_GENERATED_NAME = re.compile(r"column \d+")


class ExclusionReason(Enum):
    """Why a column is not a default feature."""

    IDENTIFIER = auto()
    TEXT = auto()
    NEAR_COPY = auto()
    NO_VARIANCE = auto()  # constant, or present in too few rows
    OUT_OF_RANGE = auto()
    AMBIGUOUS = auto()  # it has a blocking question


def suggest_target(table: Table, features: Collection[str] = ()) -> str:
    """Return the likeliest target that is not in `features`, by name, position and kind."""
    rows, ambiguous_names = sample_rows(table), _get_ambiguous_names(table)
    columns = [column for column in table.columns if _get_column_exclusion(column) is None]
    stem_counts = Counter(_get_name_stem(column) for column in columns)
    has_z_column = any(column.name.lower() == "z" for column in columns)

    def score_target(column: Column) -> tuple[bool, ...]:
        name, values = _normalize_name(column), column.values[rows]
        return (
            not is_time(column) and not _has_mostly_years(values),
            column.name not in ambiguous_names,
            # Beside z, y is a coordinate.
            bool(_TARGET_NAME.fullmatch(name)) or (name == "y" and not has_z_column),
            name != "y" and bool(_LIKELY_TARGET_NAME.fullmatch(name)),
            2 * column.present_count > table.row_count,
            stem_counts[_get_name_stem(column)] < _MIN_SERIES_LENGTH,  # not one of x1, x2, x3, …
            column is columns[-1] and _is_trailing_class_column(columns),
            column.kind == "number",
            count_distinct(values) > min(_MAX_DISCRETE_VALUES, len(rows) / 2),
        )

    # Reversed so that the last column wins a tie: tables usually end with their target.
    candidates = [
        column
        for column in reversed(columns)
        if column.kind != "date" and len(column.labels) <= MAX_CLASSES and column.name not in features
    ]
    _validate_row_count(table)
    if not candidates:
        raise InputError(
            "The table has no column of varying numbers or of a few classes to predict, other than IDs.",
            "target",
        )
    candidates.sort(key=score_target, reverse=True)
    feasible_targets = (
        target
        for target in candidates[:10]
        if any(column is not target and _has_enough_rows(column, target) for column in columns)
    )
    return next(feasible_targets, candidates[0]).name


def suggest_task(table: Table, target: str) -> str:
    """Return "classification" for labels, two recurring numbers or class codes; otherwise "regression"."""
    column = table.get_column(target)
    is_classification = column.labels or _is_binary(column) or _has_class_codes(column)
    return "classification" if is_classification else "regression"


def suggest_features(table: Table, target: str) -> tuple[str, ...]:
    """Return the usable features or, without any, the near copies of `target` or the ambiguous columns."""
    exclusions = find_excluded_columns(table, target)
    for reason in (None, ExclusionReason.NEAR_COPY, ExclusionReason.AMBIGUOUS):
        names = [column.name for column in table.columns if exclusions.get(column.name) is reason]
        if features := tuple(name for name in names if name != target):
            return features
    _validate_row_count(table)
    raise InputError(
        f"The table has no column to predict {quote_text(target)} from. "
        "A feature needs numbers, dates or categories that vary.",
        "features",
    )


def list_usable_features(table: Table, target: str) -> tuple[str, ...]:
    """Return the names, in table order, of the columns that `find_excluded_columns` does not exclude."""
    excluded_names = {target, *find_excluded_columns(table, target)}
    return tuple(column.name for column in table.columns if column.name not in excluded_names)


@functools.lru_cache(maxsize=2)
def find_excluded_columns(table: Table, target: str) -> Mapping[str, ExclusionReason]:
    """Return the reason, by name, for each column other than `target` that is not a default feature."""
    target_column, ambiguous_names = table.get_column(target), _get_ambiguous_names(table)

    mixed_names = {
        question.column for question in table.questions if question.kind is AmbiguityKind.UNPARSABLE_CELLS
    }

    def get_exclusion(column: Column) -> ExclusionReason | None:
        if reason := _get_column_exclusion(column):
            return reason
        if column.name in mixed_names and _is_serial_number(column):
            return ExclusionReason.IDENTIFIER
        if not _has_enough_rows(column, target_column):
            return ExclusionReason.NO_VARIANCE
        return ExclusionReason.AMBIGUOUS if column.name in ambiguous_names else None

    reasons = {column.name: get_exclusion(column) for column in table.columns if column.name != target}
    candidates = tuple(name for name, reason in reasons.items() if reason is None)
    reasons.update(dict.fromkeys(find_near_copies(table, target, candidates), ExclusionReason.NEAR_COPY))
    return {name: reason for name, reason in reasons.items() if reason}


def rank_features(table: Table, target: str, features: Sequence[str]) -> list[str]:
    """Return `features` with the most informative plot axis first: continuous, then related to `target`."""
    rows, target_column = sample_rows(table), table.get_column(target)

    def score_feature(name: str) -> tuple[float, ...]:
        column = table.get_column(name)
        x, y = get_complete_pairs(column, target_column, rows)
        return (
            column.kind != "category",
            count_distinct(x) > min(_MAX_DISCRETE_VALUES, len(rows) / 2),
            (compute_eta_squared(y, x) if target_column.labels else compute_eta_squared(x, y)) * len(x),
        )

    return sorted(features, key=score_feature, reverse=True)


def _validate_row_count(table: Table) -> None:
    if table.row_count < _MIN_ROWS:
        raise InputError(f"The table has too few rows to fit a model: {table.row_count}.", "table")


def _get_column_exclusion(column: Column) -> ExclusionReason | None:
    """Return the reason that holds whatever the target is."""
    if column.is_identifier or _is_unique_key(column):
        return ExclusionReason.IDENTIFIER
    if not has_variance(column.values):
        return ExclusionReason.NO_VARIANCE
    if column.kind == "text" or len(column.labels) > MAX_CATEGORIES:
        return ExclusionReason.TEXT
    return ExclusionReason.OUT_OF_RANGE if (np.abs(column.values) > MAX_MAGNITUDE).any() else None


def _get_ambiguous_names(table: Table) -> set[str]:
    return {question.column for question in table.questions if question.is_blocking}


def _normalize_name(column: Column) -> str:
    """Return the lowercase words of the column's name, separated by single spaces."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name))).lower()


def _get_name_stem(column: Column) -> str:
    return re.sub(r"[\d.]+", "0", column.name)


def _has_enough_rows(feature: Column, target: Column) -> bool:
    return int(np.count_nonzero(~np.isnan(feature.values) & ~np.isnan(target.values))) >= _MIN_ROWS


def _has_mostly_years(values: Floats) -> bool:
    return bool(np.isin(values, np.arange(1950, 2050)).sum() > 0.9 * np.count_nonzero(~np.isnan(values)))


def _has_only_integers(column: Column) -> bool:
    return column.kind == "number" and not np.nansum(column.values % 1)


def _is_unique_key(column: Column) -> bool:
    """Detect a name such as "PID" or "account no", which is an ID only if no integer repeats."""
    return (
        bool(_KEY_NAME.fullmatch(_normalize_name(column)))
        and _has_only_integers(column)
        and count_distinct(column.values) == column.present_count >= 50
    )


def _is_serial_number(column: Column) -> bool:
    """Detect long, mostly distinct integers among many unparsable cells such as "B/7 1234"."""
    return (
        _has_only_integers(column)
        and column.present_count < 0.9 * len(column.values)
        and 2 * count_distinct(column.values) > column.present_count
        and bool(np.nanmedian(column.values) >= 1000)
    )


def _is_binary(column: Column) -> bool:
    return count_distinct(column.values) == 2 and column.present_count >= 5


def _has_class_codes(column: Column) -> bool:
    """Detect a few recurring integers under a name such as "class", or consecutive ones without a header."""
    levels = np.unique(column.values[~np.isnan(column.values)])
    if not _has_only_integers(column) or not 2 <= len(levels) <= min(MAX_CLASSES, column.present_count / 5):
        return False
    name = _normalize_name(column)
    if name == "y" or _GENERATED_NAME.fullmatch(name):  # these names say nothing about the kind
        return bool(levels[0] in (0, 1) and levels[-1] - levels[0] == len(levels) - 1 < 4)
    return bool(_CLASS_NAME.fullmatch(name))


def _is_trailing_class_column(columns: Sequence[Column]) -> bool:
    """Return whether the last of `columns` holds classes, and is not merely one of several categories."""
    *others, last = columns
    if not last.labels:
        return _is_binary(last) or _has_class_codes(last)
    return (
        bool(_CLASS_NAME.fullmatch(_normalize_name(last)) or _GENERATED_NAME.fullmatch(last.name))
        or {label.lower() for label in last.labels} in ({"yes", "no"}, {"true", "false"})
        or (len(others) > 2 and not any(column.labels for column in others))
    )
