"""Conversion of a column's `DateCandidates` to dates or to hours."""

import re
from dataclasses import replace

import numpy as np

from bvdesk.tables.cells import ColumnCells
from bvdesk.tables.dates import DateCandidates, parse_dates
from bvdesk.tables.read_log import ReadLog, format_count, quote_text, with_column_override
from bvdesk.tables.schema import report_conflict
from bvdesk.tables.summary import format_cell
from bvdesk.tables.table import AmbiguityKind, Column
from bvdesk.utils.array_types import Floats

_FIRST_FIELD = {True: "day", False: "month"}


def create_date_column(
    cells: ColumnCells, dates: DateCandidates, file_orders: set[bool], log: ReadLog
) -> Column:
    """Return the column. `file_orders` holds `inferred_day_first` of all date columns."""
    name = cells.name
    day_first = _resolve_date_order(name, dates, file_orders, log)
    values = _resolve_swapped_dates(cells, dates, dates.get_values(day_first), log)
    is_parsed = ~np.isnan(values)
    if dates.has_only_times:
        log.add_note(f"{quote_text(name)} holds times ({cells.format_example(is_parsed)}), read as hours.")
        return Column(name, "number", 24 * values, unit="h")
    notation = (
        "ymd" if dates.is_year_first else ("dmy" if day_first else "mdy") * bool(dates.is_year_last.any())
    )
    column = Column(name, "date", values, notation=notation)
    if dates.is_lost.any():
        log.add_note(
            f"{quote_text(name)} has a time but no date in {format_count(int(dates.is_lost.sum()), 'row')}, "
            "as a workbook gives for dates before 1900. They are missing: save the sheet as CSV to use them."
        )
    if dates.has_two_digit_years and is_parsed.any():
        log.add_note(
            f"{quote_text(name)} has two-digit years: {cells.format_example(is_parsed)} "
            f"is read as {format_cell(column, values[is_parsed][0])}."
        )
    return column


def _resolve_date_order(name: str, dates: DateCandidates, file_orders: set[bool], log: ReadLog) -> bool:
    """Return whether the day comes first."""
    reference, inferred = log.get_reference(name), dates.inferred_day_first
    day_first = {"dmy": True, "mdy": False}.get(
        reference.notation if reference else "", log.overrides.day_first
    )
    if day_first is not None:
        other_field = _FIRST_FIELD[not day_first]
        if inferred not in (None, day_first) and dates.count_exclusive(not day_first):
            log.add_note(f"{quote_text(name)} can only be read {other_field} first, so it was.")
            return not day_first
        if reference and dates.ambiguous_example and file_orders == {not day_first}:
            actual = f"holds {dates.ambiguous_example} among dates that start with the {other_field}"
            report_conflict(name, f"starts with the {_FIRST_FIELD[day_first]}", actual, log)
        return day_first
    is_mixed = inferred is None and dates.count_exclusive(day_first=True) > 0
    if inferred is None and len(file_orders) == 1 and not is_mixed:
        (inferred,) = file_orders
    if inferred is None and (dates.ambiguous_example or is_mixed):
        log.add_ambiguity(
            AmbiguityKind.DATE_ORDER,
            name,
            f"{quote_text(name)} mixes dates that start with the day and with the month. Which is meant?"
            if is_mixed
            else f"{quote_text(name)}: does {dates.ambiguous_example} start with the day or the month?",
            "Set day_first = true or false under [data.reading], or pass --day-first or --month-first.",
            {
                "Day first": replace(log.overrides, day_first=True),
                "Month first": replace(log.overrides, day_first=False),
            },
            is_blocking=True,
        )
    return inferred is not False


def _resolve_swapped_dates(cells: ColumnCells, dates: DateCandidates, values: Floats, log: ReadLog) -> Floats:
    """A spreadsheet that expects the other order stores days 1 to 12 swapped, and leaves the rest as text."""
    name, is_stored = cells.name, dates.is_iso
    is_swapped = dict(log.overrides.swapped_dates).get(name)
    is_mixed = dates.is_year_last.any() and not dates.ambiguous_example
    if not is_stored.any() or not (is_mixed if is_swapped is None else is_swapped):
        return values
    texts = [re.sub(r"(-\d+)(-\d+)", r"\2\1", text, count=1) for text in cells.select_texts(is_stored)]
    swapped = values.copy()
    swapped[is_stored] = parse_dates(ColumnCells(name, texts, cells.rows[is_stored]), False).day_first
    if is_swapped:
        return np.where(np.isnan(swapped), values, swapped)
    is_changed = is_stored & (swapped != values)
    if is_changed.any() and not np.isnan(swapped[is_stored]).any():
        log.add_ambiguity(
            AmbiguityKind.SWAPPED_DATES,
            name,
            f"{quote_text(name)} mixes stored dates ({cells.format_example(is_changed)}) and typed dates "
            f"({cells.format_example(dates.is_year_last)}). "
            "Did a spreadsheet swap day and month in the stored ones?",
            "Retype them in one form."
            if log.schema
            else f'Pass --swap-dates "{name}" or --keep-dates "{name}".',
            {
                "Swap them back": with_column_override(log.overrides, "swapped_dates", name, True),
                "Keep them": with_column_override(log.overrides, "swapped_dates", name, False),
            },
            is_blocking=True,
        )
    return values
