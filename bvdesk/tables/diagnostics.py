"""Detection of target leakage and of dependent rows."""

import functools
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bvdesk.tables.column_statistics import (
    SAMPLE_ROWS,
    compute_absolute_correlation,
    compute_ranks,
    count_distinct,
    get_complete_pairs,
    has_variance,
    sample_rows,
)
from bvdesk.tables.read_log import quote_text
from bvdesk.tables.table import MAX_CLASSES, Column, Table
from bvdesk.utils.array_types import Floats, Ints

_NEAR_COPY_CORRELATION = 0.995
_MIN_KEY_LEVELS = 8
_MAX_GROUP_EFFECT_P = 0.001
_MIN_INTRACLASS_CORRELATION = 0.25
_MIN_DEFAULT_GROUPS = 5  # an ID with fewer values is more likely the code of a category
_TIME_NAME = re.compile(
    r"((decimal|elapsed)[\W_])?(t|time|timestamp|date|year|yr|month|week|day|zeit|jahr|année|año|ano)"
    r"(\s?[(\[/].*|_m?s|_min|_h)?",
    re.I,
)
_GROUP_NAME = re.compile(
    r"(school|site|household|family|hospital|clinic|country|firm|company|store|station|batch|animal|plot)"
    r"([\W_]?(name|code|no))?",
    re.I,
)


@dataclass(frozen=True)
class RowDependence:
    """Evidence that the rows are not independent, and the `TableData.rows` setting that accounts for it."""

    rows: Literal["grouped", "ordered"]
    column: str | None  # None groups identical rows
    reason: str
    is_default: bool = False  # it applies unless `TableData.rows` is set; otherwise the user is only asked


def find_near_copies(table: Table, target: str, features: tuple[str, ...]) -> tuple[str, ...]:
    """Return the `features` that leak `target`: rounded, in other units or monotonically transformed."""
    rows = sample_rows(table)
    return tuple(
        name for name in features if _is_near_copy(table.get_column(name), table.get_column(target), rows)
    )


@functools.lru_cache(maxsize=2)
def detect_row_dependence(table: Table) -> tuple[RowDependence, ...]:
    """Return the evidence that the rows of `table` are not independent, strongest first."""
    group_columns = [column for column in table.columns if _is_group_identifier(column)]
    time_columns = [column for column in table.columns if _is_time_index(column)]
    time_columns.sort(
        key=lambda column: (column.kind != "date", -count_distinct(column.values[:SAMPLE_ROWS]))
    )
    dependences = [
        RowDependence(
            "grouped",
            column.name,
            f"Several rows share each {quote_text(column.name)}.",
            _is_default_group(column),
        )
        for column in sorted(group_columns, key=_is_default_group, reverse=True)[:3]
    ]
    dependences += [
        RowDependence("ordered", column.name, f"{quote_text(column.name)} places the rows in time.")
        for column in time_columns[:2]
    ]
    if duplicate_count := _count_significant_duplicates(table):
        dependences.append(
            RowDependence(
                "grouped", None, f"{duplicate_count:,} rows repeat an earlier row exactly.", is_default=True
            )
        )
    return tuple(dependences)


@functools.lru_cache(maxsize=2)
def detect_group_effect(table: Table, target: str) -> RowDependence | None:
    """Return the first key-like column in whose groups `target` differs, by one-way ANOVA.

    A real predictor passes this test too, so the result is never a default.
    """
    target_column, rows = table.get_column(target), np.arange(min(table.row_count, 10 * SAMPLE_ROWS))
    for column in table.columns:
        if column is target_column or column.kind == "date" or is_time(column):
            continue
        keys, y = get_complete_pairs(column, target_column, rows)
        if _is_key_like(keys, bool(column.labels)) and _has_group_effect(keys, y):
            reason = f"Rows with the same {quote_text(column.name)} have a similar {quote_text(target)}."
            return RowDependence("grouped", column.name, reason)
    return None


def _is_key_like(keys: Floats, has_labels: bool) -> bool:
    """A key has many recurring values: labels with few rows each, or labels or integers in unbroken runs."""
    if (keys % 1).any() or not _MIN_KEY_LEVELS <= (level_count := count_distinct(keys)) <= len(keys) / 2:
        return False
    is_in_runs = np.count_nonzero(np.diff(keys)) + 1 == level_count
    return bool(is_in_runs or (has_labels and level_count**2 >= len(keys)))


def _has_group_effect(keys: Floats, y: Floats) -> bool:
    from scipy.special import fdtrc  # deferred: it is slow to import, and few tables have a key

    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    ranks = compute_ranks(y) - len(y) / 2
    means = np.bincount(groups, ranks) / sizes
    between_degrees, within_degrees = len(sizes) - 1, len(y) - len(sizes)
    between = float(sizes @ means**2) / between_degrees
    within = float(np.sum((ranks - means[groups]) ** 2)) / within_degrees
    if not within:
        return between > 0
    intraclass_correlation = (between - within) / (between + (sizes.mean() - 1) * within)
    p_value = fdtrc(between_degrees, within_degrees, between / within)
    return bool(p_value < _MAX_GROUP_EFFECT_P and intraclass_correlation > _MIN_INTRACLASS_CORRELATION)


def _is_near_copy(feature: Column, target: Column, rows: Ints) -> bool:
    if is_time(feature):
        return False
    x, y = get_complete_pairs(feature, target, rows)
    if len(x) < 8 or not has_variance(x) or not has_variance(y):
        return False
    if feature.labels or target.labels:
        return _is_relabeling(x, y)
    # One outlier makes any two columns correlate, so their ranks must correlate too.
    rank_correlation = compute_absolute_correlation(compute_ranks(x), compute_ranks(y))
    if rank_correlation > 0.9999 and len(x) >= 30:
        return True
    return rank_correlation > 0.9 and compute_absolute_correlation(x, y) > _NEAR_COPY_CORRELATION


def _is_relabeling(x: Floats, y: Floats) -> bool:
    """Return whether the few values of `x` and `y` correspond one to one in nearly every row."""
    level_count = count_distinct(y)
    if len(x) < 30 or level_count > MAX_CLASSES or count_distinct(x) != level_count:
        return False
    counts = np.zeros((level_count, level_count))
    np.add.at(counts, (np.unique_inverse(x)[1], np.unique_inverse(y)[1]), 1)
    is_bijection = len(set(counts.argmax(axis=0))) == level_count
    return is_bijection and bool(counts.max(axis=0).sum() > _NEAR_COPY_CORRELATION * len(x))


def is_time(column: Column) -> bool:
    """Return whether `column` is a date, or a number that is named like a time."""
    return column.kind == "date" or (column.kind == "number" and bool(_TIME_NAME.fullmatch(column.name)))


def _is_time_index(column: Column) -> bool:
    """A number column must be nearly monotonic: "time" may be a duration, and a few years are a category."""
    if column.kind == "date" or not is_time(column):
        return column.kind == "date" and has_variance(column.values)
    values = column.values[~np.isnan(column.values)]
    step_counts = np.count_nonzero(values[1:] > values[:-1]), np.count_nonzero(values[1:] < values[:-1])
    return bool(max(step_counts) >= min(20, 0.9 * len(values)) and 10 * min(step_counts) < sum(step_counts))


def _is_group_identifier(column: Column) -> bool:
    is_named_group = _GROUP_NAME.fullmatch(column.name) and np.nansum(column.values % 1) == 0
    if not (column.is_identifier or is_named_group):
        return False
    return (3 if column.is_identifier else 8) <= count_distinct(column.values) <= 0.9 * column.present_count


def _is_default_group(column: Column) -> bool:
    return column.is_identifier and count_distinct(column.values) >= _MIN_DEFAULT_GROUPS


def _count_significant_duplicates(table: Table) -> int:
    """Return the number of duplicate rows if it far exceeds that of the shuffled columns, otherwise 0."""
    columns = [column.values for column in table.columns if not column.is_identifier][:50]
    duplicate_count = _count_duplicates(columns) if len(columns) > 1 else 0
    if duplicate_count < max(2, 0.02 * table.row_count):
        return 0
    rng = np.random.default_rng(0)
    chance_count = _count_duplicates([rng.permutation(values) for values in columns])
    return duplicate_count if duplicate_count > 8 * chance_count else 0


def _count_duplicates(columns: list[Floats]) -> int:
    hashes = np.zeros(len(columns[0]), np.uint64)
    for values in columns:
        hashes = (hashes ^ values.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    hashes.sort()
    return int(np.count_nonzero(hashes[1:] == hashes[:-1]))
