"""Inference of each column's kind, and conversion of its cells to a typed `Column`."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, starmap
from typing import cast

import numpy as np

from bvdesk.tables.categories import parse_labels
from bvdesk.tables.cell_patterns import (
    classify_cell,
    classify_shape,
    is_same_unit,
    mask_digits,
    match_date,
    match_number,
)
from bvdesk.tables.cells import ColumnCells
from bvdesk.tables.date_columns import create_date_column
from bvdesk.tables.dates import DateCandidates, parse_dates
from bvdesk.tables.decimal_marks import DecimalEvidence, collect_decimal_evidence, resolve_decimal_mark
from bvdesk.tables.grid import CellGrid
from bvdesk.tables.identifiers import is_identifier
from bvdesk.tables.layout import TableLayout
from bvdesk.tables.missing_codes import apply_missing_codes
from bvdesk.tables.numbers import parse_numbers, split_denominator
from bvdesk.tables.percentages import unify_percentages
from bvdesk.tables.read_log import ReadLog, format_count, format_names, quote_text, with_column_override
from bvdesk.tables.schema import validate_column
from bvdesk.tables.table import AmbiguityKind, Column, ColumnKind
from bvdesk.utils.array_types import Bools

_DATE_NAME = re.compile(r"(^|[\W_])(date|datum|fecha|yyyymmdd)($|[\W_])", re.I)
_COMPACT_DATE = re.compile(r"(18|19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_SAMPLE_SIZE = 300
_MAX_LEVELS = 12
_MAX_LOST_SHARE = 0.2


def read_columns(
    grid: CellGrid,
    layout: TableLayout,
    separator: str | None,
    log: ReadLog,
    progress: Callable[[float], None],
) -> tuple[tuple[Column, ...], str | None]:
    """Return the typed columns, and the file's decimal mark if it has exactly one."""

    def extract_cells(index: int) -> ColumnCells:
        # Not cached: as Python strings, all columns at once would take five times the memory.
        texts = grid.get_column(index, layout.rows).tolist()
        return ColumnCells(
            layout.names[index], texts, layout.rows, grid.get_numeric_values(index, layout.rows)
        )

    kind_overrides = dict(log.overrides.kinds)
    parsed: dict[int, Column] = {}
    # Columns whose decimal mark or date order depends on the other columns.
    deferred: dict[int, DecimalEvidence | DateCandidates] = {}
    file_marks: set[str] = set()
    file_orders: set[bool] = set()

    def finish_column(
        index: int, cells: ColumnCells, evidence: DecimalEvidence | DateCandidates | None, unit: str = ""
    ) -> None:
        name = cells.name
        if evidence is None:
            column = parse_labels(cells, log)
            column = replace(column, kind=cast(ColumnKind, kind_overrides.get(name, column.kind)))
        elif isinstance(evidence, DateCandidates):
            column = create_date_column(cells, evidence, file_orders, log)
            is_unparsable = np.isnan(column.values) & ~evidence.is_lost
            _report_unparsable_cells(cells, is_unparsable, "time" if evidence.has_only_times else "date", log)
        else:
            marks = file_marks if index in deferred else set()
            column = _create_number_column(
                cells, evidence, resolve_decimal_mark(name, evidence, marks, separator, log), log
            )
        column = replace(column, unit=layout.units.get(index) or unit or column.unit)
        if reference := log.get_reference(name):
            column = validate_column(column, cells, reference, log)
        column = apply_missing_codes(column, log) if isinstance(evidence, DecimalEvidence) else column
        parsed[index] = replace(column, is_identifier=is_identifier(column, len(layout.names)))

    for position, (index, name) in enumerate(layout.names.items()):
        original = extract_cells(index)
        cells, unit = split_denominator(original.with_ascii_numerals())
        reference = log.get_reference(name)
        kind = kind_overrides.get(name) or _choose_kind(cells, reference)
        if kind == "number":
            evidence = collect_decimal_evidence(cells)
            if evidence.mark and not evidence.is_rare(evidence.mark):
                file_marks.add(evidence.mark)
            if evidence.ambiguous_count and (evidence.mark is None or evidence.is_rare(evidence.mark)):
                deferred[index] = evidence
            else:
                finish_column(index, cells, evidence, unit)
        elif kind == "date":
            if cells.numeric_values is not None:  # a number such as 20240131 is parsed from its text
                cells = replace(cells, numeric_values=np.full(len(cells.texts), np.nan))
            deferred[index] = dates = parse_dates(
                cells, True, bool(reference and reference.notation == "ymd")
            )
            if dates.inferred_day_first is not None:
                file_orders.add(dates.inferred_day_first)
        else:
            finish_column(index, original, None)
        del original, cells  # frees the strings before the next column's are allocated
        progress((position + 1) / len(layout.names))
    for index, unresolved in deferred.items():
        finish_column(index, extract_cells(index).with_ascii_numerals(), unresolved)
    # Not an error, because overrides persist when the file or its header row changes.
    if log.schema is None and (
        unknown_names := log.overrides.get_column_names() - set(layout.names.values())
    ):
        log.add_note(
            "The reading options name columns that the table does not have: "
            f"{format_names(sorted(unknown_names))}."
        )
    columns = tuple(column for _, column in sorted(parsed.items()))
    return columns, next(iter(file_marks)) if len(file_marks) == 1 else None


def _choose_kind(cells: ColumnCells, reference: Column | None) -> ColumnKind:
    if reference is None:
        return _infer_kind(cells)
    # Times are parsed as dates, and become numbers.
    return "date" if reference.unit == "h" and _infer_kind(cells) == "date" else reference.kind


def _infer_kind(cells: ColumnCells) -> ColumnKind:
    # Free text has as many shapes as cells, so a sample rules it out before the shapes are computed.
    sample = set(cells.texts[:: max(1, len(cells.texts) // _SAMPLE_SIZE)])
    sample_counts = Counter(map(classify_cell, sample))
    if sample_counts["text"] > max(20, 4 * (sample_counts["number"] + sample_counts["date"])):
        return "category"
    type_counts: Counter[str] = Counter()
    for shape, count in cells.shape_counts.items():
        type_counts[classify_shape(shape)] += count
    number_count = type_counts["number"]
    if type_counts["date"] > number_count + type_counts["text"]:
        return "date" if _has_mostly_valid_dates(cells) else "category"
    if _has_numbered_labels(cells):
        return "category"
    other_count = type_counts["text"] + type_counts["date"]
    if other_count and (other_count > max(2, 0.05 * number_count) or other_count >= number_count):
        is_number = cells.match_shapes(lambda shape: classify_shape(shape) == "number")
        numbers, words = (
            set(cells.select_texts(is_number)),
            set(cells.select_texts(cells.present & ~is_number)),
        )
        # A few recurring numbers and words are levels: 1, 2, 3, 4+. One word among many numbers is missing.
        has_few_levels = len(numbers) <= min(_MAX_LEVELS, number_count / 2)
        if has_few_levels or (number_count <= other_count and len(numbers) <= 2 * len(words)):
            return "category"
    if _DATE_NAME.search(cells.name) and _has_only_compact_dates(cells):
        return "date"
    return "number"


def _has_numbered_labels(cells: ColumnCells) -> bool:
    """Detect a few recurring levels that each have their own suffix: "1 low", "2 high"; 1, 2, "2*"."""
    has_suffix = cells.match_shapes(
        lambda shape: (pattern := match_number(shape)) and (pattern.has_word_unit or pattern.can_be_flagged)
    )
    if not has_suffix.any() or len(set(cells.select_texts(cells.present))) > min(
        _MAX_LEVELS, cells.present.sum() / 2
    ):
        return False
    units = [
        pattern.unit
        for text in set(cells.select_texts(has_suffix))
        if (pattern := match_number(mask_digits(text)))
    ]
    return "" in units or (len(units) > 1 and not any(starmap(is_same_unit, combinations(units, 2))))


def _has_mostly_valid_dates(cells: ColumnCells) -> bool:
    """Part numbers such as 1234-56 and seasons such as 2019-20 have the shape of a date, but are invalid."""
    step = max(1, len(cells.texts) // _SAMPLE_SIZE)
    sample = ColumnCells(cells.name, cells.texts[::step], cells.rows[::step])
    dates = parse_dates(sample, allow_compact=False)
    is_time = sample.match_shapes(
        lambda shape: (match := match_date(shape)) and "year" not in match.groupdict()
    )
    is_valid = ~np.isnan(np.fmax(dates.day_first, dates.month_first))
    valid_count = np.count_nonzero(is_valid | (is_time & (cells.numeric_values is not None)))
    return bool(
        valid_count >= 0.75 * sample.match_shapes(lambda shape: classify_shape(shape) == "date").sum()
    )


def _has_only_compact_dates(cells: ColumnCells) -> bool:
    return all(map(_COMPACT_DATE.fullmatch, cells.select_texts(cells.present)[:_SAMPLE_SIZE]))


def _create_number_column(cells: ColumnCells, evidence: DecimalEvidence, mark: str, log: ReadLog) -> Column:
    values, unit = parse_numbers(cells, mark, log)
    _report_unparsable_cells(cells, np.isnan(values), "number", log)
    notation = mark if evidence.mark or evidence.ambiguous_count else ""
    return unify_percentages(Column(cells.name, "number", values, unit=unit, notation=notation), cells, log)


def _report_unparsable_cells(cells: ColumnCells, is_nan: Bools, type_name: str, log: ReadLog) -> None:
    if not is_nan.any() or not (is_unparsable := is_nan & cells.present).any():
        return
    name = cells.name
    answers = {
        "Read the column as a category": with_column_override(log.overrides, "kinds", name, "category")
    }
    hint = "Correct the file to use those rows."
    # A word marks a missing value, but "3 lb" and "<0.5" are values. Decimal marks have their own question.
    is_lost = is_unparsable & cells.match_shapes(
        lambda shape: "9" in shape and ((pattern := match_number(shape)) is None or pattern.unit)
    )
    is_blocking = (
        type_name == "number"
        and log.schema is None
        and name not in dict(log.overrides.kinds)
        and bool(is_lost.sum() > max(2, _MAX_LOST_SHARE * cells.present.sum()))
    )
    if is_blocking:
        answers["Count them as missing"] = with_column_override(log.overrides, "kinds", name, "number")
        hint = f'Write them as numbers in one unit, or pass --kind "{name}" number to count them as missing.'
    log.add_ambiguity(
        AmbiguityKind.UNPARSABLE_CELLS,
        name,
        f"{quote_text(name)}: {format_count(int(is_unparsable.sum()), 'cell')} could not be read as a "
        f"{type_name} "
        + ("in the column's unit, too many to ignore" if is_blocking else "and will count as missing")
        + f", starting with {cells.format_example(is_lost if is_blocking else is_unparsable)}.",
        hint,
        answers,
        is_blocking,
    )
