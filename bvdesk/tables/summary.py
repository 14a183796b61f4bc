"""The output of `bvdesk inspect`, as text and as JSON."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from bvdesk.tables.read_log import format_count
from bvdesk.tables.table import Column, Table
from bvdesk.utils.number_formatting import format_number, format_trimmed


def summarize_table(table: Table) -> dict[str, Any]:
    """Return the object that `bvdesk inspect --json` prints. It contains no NaN."""
    return {
        "rows": table.row_count,
        "notes": list(table.notes),
        "columns": [_summarize_column(column) for column in table.columns],
        "questions": [
            {"column": question.column, "text": question.text, "blocking": question.is_blocking}
            for question in table.questions
        ],
        "reading": {key: value for key, value in asdict(table.reading).items() if value not in (None, ())},
        "sheets": list(table.sheets),
    }


def format_table_summary(table: Table) -> str:
    """Return the text that `bvdesk inspect` prints: one line for each column, then the notes."""
    rows = [("column", "kind", "present", "missing", "values")]
    for column in table.columns:
        kind = f"{column.kind} (ID)" if column.is_identifier else column.kind
        missing_count = table.row_count - column.present_count
        rows.append(
            (column.title, kind, f"{column.present_count:,}", f"{missing_count:,}", _format_range(column))
        )
    widths = [max(len(row[index]) for row in rows) for index in range(4)]
    lines = [f"{format_count(table.row_count, 'row')}, {format_count(len(table.columns), 'column')}", ""]
    for title, kind, present, missing, values in rows:
        line = f"{title:<{widths[0]}}  {kind:<{widths[1]}}  {present:>{widths[2]}}  {missing:>{widths[3]}}"
        lines.append(f"{line}  {values}".rstrip())
    lines += ["", *table.notes] if table.notes else []
    # A cell's control characters must not reach a terminal.
    return "\n".join("".join(char if char.isprintable() else " " for char in line) for line in lines)


def format_cell(column: Column, value: float) -> str:
    """Return `value` as a number, an ISO date or a label of `column`; an empty string if it is NaN."""
    if math.isnan(value):
        return ""
    if column.kind == "number":
        return f"{value:.15g}"
    if column.kind == "date":
        return str(np.datetime64(round(value * 86_400), "s")).removesuffix("T00:00:00").replace("T", " ")
    return column.labels[int(value)]


def _summarize_column(column: Column) -> dict[str, Any]:
    summary: dict[str, Any] = {"name": column.name, "kind": column.kind, "count": column.present_count}
    if column.kind == "number":
        summary["mean"] = _compute_mean(column) if column.present_count else None
    elif column.kind == "date" and column.present_count:
        summary["first"] = format_cell(column, np.nanmin(column.values))
        summary["last"] = format_cell(column, np.nanmax(column.values))
    elif column.kind != "date":
        summary["distinct"] = len(column.labels)
    return summary | {"unit": column.unit, "identifier": column.is_identifier}


def _compute_mean(column: Column) -> float:
    # Scaled by a power of two, which is exact, so that huge values cannot overflow the sum.
    exponent = math.frexp(np.nanmax(np.abs(column.values)))[1]
    return math.ldexp(np.nanmean(np.ldexp(column.values, -exponent)), exponent)


def _format_range(column: Column) -> str:
    if not column.present_count:
        return ""
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    if column.kind == "number":
        mean_text = format_number(_compute_mean(column), max(-low, high), digits=4)
        return f"{format_trimmed(low, 6)} to {format_trimmed(high, 6)}, mean {mean_text}"
    if column.kind == "date":
        return f"{format_cell(column, low)} to {format_cell(column, high)}"
    first_labels = ", ".join(label[:20] for label in column.labels[:3])
    return f"{len(column.labels):,} distinct: {first_labels}{', …' if len(column.labels) > 3 else ''}"
