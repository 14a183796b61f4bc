"""Sentinel numbers that encode a missing value, such as −9999."""

import re
from dataclasses import replace

import numpy as np

from bvdesk.tables.read_log import ReadLog, format_count, quote_text
from bvdesk.tables.table import AmbiguityKind, Column
from bvdesk.utils.array_types import Floats

_SENTINEL = re.compile(r"-?9{2,}(\.9+)?|-9(\.99+)?|-0\.99+|-999\.25|-?8{4,}|-32768|-?1e\+(20|30|99)")


def apply_missing_codes(column: Column, log: ReadLog) -> Column:
    """Return `column` with its confirmed missing codes replaced by NaN, and log the likely ones."""
    values, overrides = column.values, log.overrides
    for code in (code for name, code in overrides.missing_codes if name == column.name):
        is_code = values == code
        values = np.where(is_code, np.nan, values)
        rows_text = format_count(int(is_code.sum()), "row")
        log.add_note(f"{quote_text(column.name)}: {code:.15g} is taken as missing in {rows_text}.")
    for code in _find_likely_codes(values[~np.isnan(values)]):
        rows_text = format_count(int((values == code).sum()), "row")
        answer = replace(overrides, missing_codes=(*overrides.missing_codes, (column.name, code)))
        log.add_ambiguity(
            AmbiguityKind.MISSING_CODE,
            column.name,
            f"{quote_text(column.name)} holds {code:.15g} in {rows_text}, "
            "apart from its other values. It may be a code for “missing”.",
            f'If so, set missing_codes = [["{column.name}", {code:.15g}]] under [data.reading].',
            {f"Treat {code:.15g} as missing": answer},
        )
    return replace(column, values=values)


def _find_likely_codes(values: Floats) -> list[float]:
    """Return the extremes that match `_SENTINEL` and are outliers or the only negative value."""
    if len(values) < 4:
        return []
    extremes = float(values.min()), float(values.max())
    codes = [extreme for extreme in extremes if _SENTINEL.fullmatch(f"{extreme:.15g}")]
    other_values = values[~np.isin(values, codes)]
    if not len(other_values):
        return []
    low, high = float(other_values.min()), float(other_values.max())
    return [code for code in codes if code < 0 <= low or max(low - code, code - high) > high - low]
