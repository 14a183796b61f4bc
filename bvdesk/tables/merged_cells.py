"""Cells of a workbook that are merged across rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from bvdesk.tables.read_log import ReadLog, format_rows
from bvdesk.tables.shared_strings import TextCounter

type CellRange = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), 0-based


def fill_merged_cells[Cell](
    rows: Iterable[list[Cell]], ranges: Iterable[CellRange], first_column: int, log: ReadLog
) -> Iterator[list[Cell]]:
    """Yield `rows`, which start at `first_column`, with a merged cell's value in each of its rows.

    An empty row stays empty: it only adds height to the row above.
    """
    ranges_by_row = defaultdict(list)
    for (top, left), (bottom, _) in ranges:
        if bottom > top:
            ranges_by_row[top].append((left - first_column, bottom))
    open_ranges: dict[int, tuple[int, Cell]] = {}  # the last row and the value, by column
    filled_rows, text_counter = [], TextCounter()
    for index, row in enumerate(rows):
        open_ranges = {column: entry for column, entry in open_ranges.items() if entry[0] >= index}
        if open_ranges and row.count("") < len(row):  # type: ignore[arg-type]
            filled_rows.append(index)
            for column, (_, value) in open_ranges.items():
                row[column] = value
                text_counter.add_characters(len(str(value)))
        for column, bottom in ranges_by_row.get(index, ()):
            if 0 <= column < len(row) and row[column] != "":
                open_ranges[column] = bottom, row[column]
        yield row
    if filled_rows:
        log.add_note(f"The values of merged cells are repeated in {format_rows(filled_rows)}.")
