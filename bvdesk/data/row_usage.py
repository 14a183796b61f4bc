"""Counts of the table rows that are used, and of the reasons why others are not."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MissingValues:
    column_name: str
    count: int
    is_imputed: bool  # if not, the rows are dropped
    is_level: bool = False  # imputed with a category of its own, not with the mean


@dataclass(frozen=True)
class HoldoutUsage:
    """The rows of the test table."""

    file_name: str
    row_count: int
    complete_count: int
    unseen_class_count: int  # complete rows whose class is absent from the training rows
    sample_size: int | None  # None if every complete row is used
    reader_notes: tuple[str, ...]  # on rows that the table reader omitted


@dataclass(frozen=True)
class RowUsage:
    row_count: int
    usable_count: int
    excluded_count: int  # by the user
    missing_values: tuple[MissingValues, ...]
    sample_size: int | None = None  # None if every usable row is fitted
    test_table: HoldoutUsage | None = None
    is_imputing: bool = False  # whether a row with a missing number is fitted and predicted
