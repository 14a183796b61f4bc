"""One scale for percentages, which a workbook stores as fractions: 12% is 0.12."""

from dataclasses import replace

import numpy as np

from bvdesk.tables.cells import ColumnCells
from bvdesk.tables.read_log import ReadLog, quote_text
from bvdesk.tables.schema import report_conflict
from bvdesk.tables.table import Column
from bvdesk.utils.array_types import Floats


def unify_percentages(column: Column, cells: ColumnCells, log: ReadLog) -> Column:
    """Return `column` with its cells, and those of the first file, on one scale."""
    name, values, reference = column.name, column.values, log.get_reference(column.name)
    if column.unit != "%" and not (reference and reference.unit == "%"):
        return column
    has_sign = cells.match_shapes(lambda shape: "%" in shape)
    is_bare = ~has_sign & ~np.isnan(values)
    if reference and reference.unit == "%":
        can_be_fractions = cells.numeric_values is not None or bool((values[is_bare] % 1).any())
        if can_be_fractions and _are_fractions(values[is_bare], reference.values):
            actual = f"holds fractions without a % sign ({cells.format_example(is_bare)})"
            hint = "Write the % signs in a CSV file: a workbook stores 10% as 0.1."
            report_conflict(name, "is in %", actual, log, hint)
        return column
    if reference:
        is_fraction_scale = not reference.unit and _are_fractions(reference.values, values[has_sign])
    else:
        # In a text file, a few small numbers are more likely to lack their sign.
        can_be_fractions = cells.numeric_values is not None or bool(is_bare.sum() > has_sign.sum())
        is_fraction_scale = can_be_fractions and _are_fractions(values[is_bare], values[has_sign])
    if is_fraction_scale:
        example = cells.format_example(has_sign)
        log.add_note(f"{quote_text(name)} holds fractions, so percentages ({example}) are divided by 100.")
        return replace(column, values=np.where(has_sign, values / 100, values), unit="")
    if is_bare.any():
        example = cells.format_example(is_bare)
        log.add_note(f"{quote_text(name)} is in %; cells without the sign ({example}) too.")
    return column


def _are_fractions(numbers: Floats, percentages: Floats) -> bool:
    """Return whether `numbers` are closer in magnitude to `percentages` / 100 than to `percentages`."""
    magnitudes = [np.abs(values[np.abs(values) > 0]) for values in (numbers, percentages)]
    if not all(map(len, magnitudes)):
        return False
    number, percentage = (float(np.quantile(values, 0.75, method="higher")) for values in magnitudes)
    return number < min(percentage / 10, 10)
