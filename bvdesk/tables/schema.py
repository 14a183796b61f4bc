"""The columns of a first file, applied to a second file."""

from dataclasses import replace

import numpy as np

from bvdesk.experiment.reading import Reading
from bvdesk.tables.cell_patterns import classify_cell, is_same_unit
from bvdesk.tables.cells import ColumnCells
from bvdesk.tables.read_log import ReadLog, format_names, quote_text
from bvdesk.tables.table import MAX_CLASSES, AmbiguityKind, Column, Table


def inherit_reading(schema: Table, sheet: str | None) -> Reading:
    """Return the options of `schema` that hold for another file, which has its own layout."""
    return Reading(
        # If the first file has no sheets, a requested sheet can only refer to the second.
        sheet=sheet or (None if schema.sheets else schema.reading.sheet),
        decimal=schema.reading.decimal,
        day_first=schema.reading.day_first,
        missing_codes=schema.reading.missing_codes,
    )


def report_conflict(
    name: str, expected: str, actual: str, log: ReadLog, hint: str = "Write both alike."
) -> None:
    """Block column `name`, which is `expected` in the first file and `actual` in this one."""
    text = f"{quote_text(name)} {expected} in the first file, but {actual} in this one."
    log.add_ambiguity(AmbiguityKind.SCHEMA_CONFLICT, name, text, hint, {}, is_blocking=True)


def validate_column(column: Column, cells: ColumnCells, reference: Column, log: ReadLog) -> Column:
    """Return `column`, parsed from `cells` in the kind of `reference`, and log a conflict between them."""
    name, labels = column.name, column.labels
    if reference.labels:
        types = {classify_cell(label) for label in labels[:MAX_CLASSES]}
        has_other_type = types.isdisjoint(map(classify_cell, reference.labels[:MAX_CLASSES]))
        has_other_levels = len(labels) > 1 and len(reference.labels) <= MAX_CLASSES
        if labels and set(labels).isdisjoint(reference.labels) and (has_other_type or has_other_levels):
            report_conflict(name, f"holds {format_names(reference.labels)}", format_names(labels), log)
        return replace(column, kind=reference.kind)
    is_unparsable = cells.present & np.isnan(column.values)
    if column.unit and reference.unit and not is_same_unit(column.unit, reference.unit):
        report_conflict(name, f"is in {reference.unit}", f"in {column.unit}", log)
    elif column.kind != reference.kind or 2 * is_unparsable.sum() > cells.present.sum():
        example = cells.format_example(is_unparsable if is_unparsable.any() else cells.present)
        unit = f" in {reference.unit}" if reference.unit else ""
        report_conflict(name, f"is a {reference.kind}{unit}", f"holds {example}", log)
    elif column.unit and not reference.unit:
        log.add_note(f"{quote_text(name)} is in {column.unit}; the first file does not state its unit.")
    return column
