"""Matching rows by content between two versions of a table."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Floats


def match_rows(old: Table, new: Table, row_numbers: Sequence[int]) -> dict[int, int]:
    """Map `row_numbers` of `old` to those of `new`, both counted from 1. Unmatched rows are omitted.

    Rows match if they are equal in every common column. Duplicates are matched in order of occurrence.
    """
    row_numbers = [number for number in row_numbers if 1 <= number <= old.row_count]
    if old.digest == new.digest and (old.row_count, old.reading.sheet) == (new.row_count, new.reading.sheet):
        return {number: number for number in row_numbers}
    new_columns = {(column.name, bool(column.labels)): column for column in new.columns}
    pairs = [
        (column, new_columns[key])
        for column in old.columns
        if (key := (column.name, bool(column.labels))) in new_columns
    ]
    # Inserting a row renumbers a counter column, so it does not identify rows.
    pairs = [pair for pair in pairs if not all(map(_is_counter, pair))]
    if not pairs:
        return {}
    old_values = [_encode_values(column, reference) for column, reference in pairs]
    new_values = [_encode_values(reference, reference) for _, reference in pairs]
    indices = np.array(row_numbers, dtype=np.intp) - 1
    queries = [values[indices] for values in old_values]
    new_groups = _group_candidates(new_values, queries)
    matches: dict[int, int] = {}
    for content, numbers in _group_candidates(old_values, queries).items():
        matches.update(zip(numbers, new_groups.get(content, ()), strict=False))
    return {number: matches[number] for number in row_numbers if number in matches}


def _is_counter(column: Column) -> bool:
    return (
        column.kind == "number" and column.values[0] in (0, 1) and bool(np.all(np.diff(column.values) == 1))
    )


def _encode_values(column: Column, reference: Column) -> Floats:
    """Use the label codes of `reference` (-1 for an absent label), and infinity for a missing cell."""
    is_present = ~np.isnan(column.values)
    values = np.where(is_present, column.values, np.inf)
    if column.labels:
        codes = {label: code for code, label in enumerate(reference.labels)}
        recoded = np.array([codes.get(label, -1) for label in column.labels])
        values[is_present] = recoded[values[is_present].astype(np.intp)]
    return values


def _group_candidates(columns: list[Floats], queries: list[Floats]) -> dict[tuple[float, ...], list[int]]:
    """Group row numbers by content, for rows whose every value occurs in that column of `queries`."""
    indices = np.arange(len(columns[0]))
    for values, query_values in zip(columns, queries, strict=True):
        indices = indices[np.isin(values[indices], query_values)]
    groups = defaultdict(list)
    contents = zip(*(values[indices].tolist() for values in columns), strict=True)
    for index, content in zip(indices.tolist(), contents, strict=True):
        groups[content].append(index + 1)
    return groups
