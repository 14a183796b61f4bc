"""Parsing of a column of numbers whose decimal mark is known."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from bvdesk.tables.cell_patterns import (
    FOOTNOTE_MARK,
    NumberPattern,
    classify_cell,
    is_same_unit,
    match_number,
)
from bvdesk.tables.cells import CELL_DELIMITER, ColumnCells, join_blocks
from bvdesk.tables.read_log import ReadLog, format_count, quote_text
from bvdesk.utils.array_types import Floats

# Accounting format writes a negative number in parentheses, and Fortran writes the exponent with D.
_REPLACEMENTS = {"−": "-", "–": "-", "(": "-", "D": "e"}
_SUFFIX = re.compile(rf"(?:\s[^\W\d_]{{1,4}}(?:/\w{{1,3}})?|{FOOTNOTE_MARK})(?=\)?\x00)")
_SCORE = re.compile(r"^(\d{1,3}(?:[.,]\d\d?)?) ?/ ?([1-9]\d{0,2})$")


def parse_numbers(cells: ColumnCells, mark: str, log: ReadLog) -> tuple[Floats, str]:
    """Return the values and the column's unit. A cell with another decimal `mark` or unit is NaN."""
    patterns = {
        shape: pattern for shape in cells.shapes if (pattern := match_number(shape)) and mark in pattern.marks
    }
    reference = log.get_reference(cells.name)
    unit = _infer_unit(cells, patterns, reference.unit if reference else "")
    valid_shapes = {
        shape for shape, pattern in patterns.items() if not pattern.unit or is_same_unit(pattern.unit, unit)
    }
    flagged_shapes = {shape for shape, pattern in patterns.items() if pattern.can_be_flagged}
    # Without any plain number, "5 s" and "3 d" have different units.
    if any(not pattern.unit for pattern in patterns.values()) and all(
        shape in flagged_shapes for shape in valid_shapes if patterns[shape].unit
    ):
        valid_shapes |= flagged_shapes
    if flagged_shapes := {
        shape for shape in flagged_shapes & valid_shapes if not unit or patterns[shape].unit != unit
    }:
        is_flagged = cells.match_shapes(flagged_shapes.__contains__)
        log.add_note(
            f"{quote_text(cells.name)}: the flag after {format_count(int(is_flagged.sum()), 'number')} "
            f"is ignored, starting with {cells.format_example(is_flagged)}."
        )
    is_parsable = cells.match_shapes(valid_shapes.__contains__)
    values = np.full(len(cells.texts), np.nan)
    if cells.numeric_values is not None:
        values[:] = cells.numeric_values
        is_parsable &= np.isnan(values)
    if is_parsable.any():
        symbol = "" if unit.islower() and len(unit) == 1 else unit  # "e" is also part of an exponent
        literals = _normalize_numbers(cells.select_texts(is_parsable), valid_shapes, mark, symbol)
        values[is_parsable] = np.fromiter(map(float, literals), np.float64)
    values[np.isinf(values)] = np.nan
    return values, unit


def split_denominator(cells: ColumnCells) -> tuple[ColumnCells, str]:
    """Return scores such as "7 / 10" without their common denominator, and it as a unit; else `cells`."""
    match = _SCORE.fullmatch(
        next((text for text in cells.texts[:100] if classify_cell(text) != "missing"), "")
    )
    if match is None:
        return cells, ""
    scores = [_SCORE.fullmatch(text) for text in set(cells.select_texts(cells.present))]
    if not all(
        score and score[2] == match[2] and float(score[1].replace(",", ".")) <= float(score[2])
        for score in scores
    ):
        return cells, ""
    return replace(cells, texts=[_SCORE.sub(r"\1", text) for text in cells.texts]), f"out of {match[2]}"


def _infer_unit(cells: ColumnCells, patterns: dict[str, NumberPattern], expected_unit: str) -> str:
    """Return `expected_unit` if it occurs, or else the most frequent unit. A word needs a majority."""
    unit_counts: Counter[tuple[str, bool]] = Counter()
    for shape, pattern in patterns.items():
        unit_counts[pattern.unit, pattern.has_word_unit] += cells.shape_counts[shape]
    if any(unit == expected_unit != "" for unit, _ in unit_counts):
        return expected_unit
    for (unit, is_word), _ in unit_counts.most_common(10):
        count = sum(count for (other, _), count in unit_counts.items() if is_same_unit(unit, other))
        if unit and (not is_word or 2 * count > unit_counts.total()):
            return unit
    return ""


def _normalize_numbers(texts: list[str], shapes: set[str], mark: str, unit: str) -> Iterable[str]:
    """Return `texts`, which have valid `shapes`, in the syntax that `float` accepts."""
    symbols = {char for char in "".join(shapes) if not char.isdecimal() and char not in "+-eE"} - {mark}
    if not symbols and mark == "." and not any(shape.endswith("-") for shape in shapes):
        return texts
    blocks = (block + CELL_DELIMITER for block in join_blocks(texts))
    if any(_SUFFIX.search(shape + CELL_DELIMITER) for shape in shapes):
        blocks = (_SUFFIX.sub("", block) for block in blocks)
    return chain.from_iterable(_normalize_block(block, symbols, mark, unit) for block in blocks)


def _normalize_block(block: str, symbols: set[str], mark: str, unit: str) -> list[str]:
    block = block.replace(unit, "")
    for symbol in symbols:
        block = block.replace(symbol, _REPLACEMENTS.get(symbol, ""))
    # Parentheses around a signed number leave two signs.
    block = block.replace(mark, ".").replace("--", "-").replace("-+", "-")
    if "-" + CELL_DELIMITER in block:  # accounting format: 12- is negative, and a lone dash is zero
        block = re.sub(
            r"([^\x00]*)-\x00", lambda match: (f"-{match[1]}" if match[1] else "0") + CELL_DELIMITER, block
        )
    return block.split(CELL_DELIMITER)[:-1]
