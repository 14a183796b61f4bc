"""Filters that omit the rows below the header that are not data."""

import re

import numpy as np

from bvdesk.tables.cell_patterns import classify_cell, mask_digits
from bvdesk.tables.grid import CellGrid
from bvdesk.tables.header import has_column_names
from bvdesk.tables.read_log import ReadLog, format_rows, quote_text
from bvdesk.tables.row_profile import RowProfile
from bvdesk.tables.total_rows import TOTAL_PATTERN
from bvdesk.utils.array_types import Ints

_SUMMARY_LABEL = re.compile(
    rf"({TOTAL_PATTERN}|mean|average|avg|median|mittelwert|moyenne|st(andar)?d?\.? ?dev(iation)?|std"
    r"|(?P<ambiguous>min|max|sd|se|n|count))( general| général| geral| result| \(.*\))?\s?[:.]?",
    re.I,
)
_FOOTNOTE = re.compile(r".*:.*|.{40,}|[*©(`].*|(source|note|quelle|fonte|fuente)s?\b.*", re.I | re.S)
_MAX_FOOTER_ROWS = 200


def omit_rows(grid: CellGrid, rows: Ints, omitted_rows: Ints, reason: str, log: ReadLog) -> Ints:
    """Return `rows` without `omitted_rows`, and log `reason`."""
    if not len(omitted_rows):
        return rows
    excerpt = quote_text(" ".join(filter(None, grid.get_row(omitted_rows[0]))))
    log.add_note(f"Left out {format_rows(omitted_rows)} ({reason}): {excerpt}.", omits_rows=True)
    log.omission_reasons.update(dict.fromkeys(omitted_rows.tolist(), reason))
    return rows[~np.isin(rows, omitted_rows)]


def omit_other_tables(
    grid: CellGrid,
    rows: Ints,
    header_rows: list[list[str]],
    preamble: Ints,
    profile: RowProfile,
    log: ReadLog,
) -> Ints:
    """Return `rows` without repeats of `header_rows`, and without a second table.

    A second table has a title of its own, or other names below an empty row.
    """
    repeats: set[int] = set()
    for header in filter(None, header_rows):
        candidates = rows[grid.get_column(len(header) - 1, rows) == header[-1]]
        repeats.update(row for row in candidates[:10_000].tolist() if grid.get_row(row) == header)
    # A title that differs only in its digits starts another page of the same table.
    page_titles = {mask_digits(" ".join(grid.get_row(row))) for row in preamble}
    is_detached = grid.filled_counts[rows - 1] == 0
    positions = {
        *np.flatnonzero(is_detached)[:_MAX_FOOTER_ROWS],
        *(np.searchsorted(rows, sorted(repeats))[:_MAX_FOOTER_ROWS] - 1),
    }
    end = len(rows)
    for position in sorted(position for position in positions if position > 0):
        cells, next_row = grid.get_row(rows[position]), rows[min(position + 1, len(rows) - 1)]
        is_title = (
            grid.filled_counts[rows[position]] == 1 < profile.filled_count
            and not profile.match_row(cells).match_count
            and (is_detached[position] or not profile.is_typical(len(cells) - 1, cells[-1]))
            and (next_row in repeats or has_column_names(grid.get_row(next_row), profile))
        )
        if is_title and mask_digits(" ".join(cells)) in page_titles and next_row in repeats:
            repeats.add(int(rows[position]))
        elif is_title or (
            is_detached[position] and rows[position] not in repeats and has_column_names(cells, profile)
        ):
            end = position
            break
    repeated_rows = rows[:end][np.isin(rows[:end], list(repeats))]
    first_table = omit_rows(grid, rows[:end], repeated_rows, "the header again", log)
    omit_rows(grid, rows[end:], rows[end:], "set apart below the table", log)
    return first_table


def omit_footer(grid: CellGrid, rows: Ints, profile: RowProfile, log: ReadLog) -> Ints:
    """Return `rows` without the trailing summary statistics and footnotes."""
    end = len(rows)
    # A row with only a name, or with an ambiguous label such as Max, is data unless a footer starts above it.
    for position in range(len(rows) - 1, max(len(rows) - _MAX_FOOTER_ROWS, 0), -1):
        row = rows[position]
        cells = grid.get_row(row)
        label_index, label = next((index, cell) for index, cell in enumerate(cells) if cell)
        match_count, mismatch_count = profile.match_row(cells)
        is_sparse = grid.filled_counts[row] < profile.filled_count
        is_detached = not grid.filled_counts[row - 1] and bool(grid.filled_counts[rows[position - 1] - 1])
        has_leading_text = profile.has_leading_text(cells)
        # A recurring "Average" is a level of its column.
        is_unique = profile.get_sample_column(label_index).count(label) <= 1
        if is_unique and (summary := _SUMMARY_LABEL.fullmatch(label)):
            precedes_summary = position + 1 < len(rows) and _SUMMARY_LABEL.fullmatch(
                grid.get_row(rows[position + 1])[0]
            )
            if not summary["ambiguous"] or is_detached or has_leading_text or precedes_summary:
                end = position
        elif (is_sparse and label.endswith(":")) or (has_leading_text and is_detached):
            end = position
        elif has_leading_text and match_count:
            continue
        elif match_count or not (profile.value_columns or is_sparse):
            break
        elif mismatch_count or (is_sparse and (is_detached or _FOOTNOTE.fullmatch(label))):
            end = position
        elif grid.filled_counts[row] == 1 < profile.filled_count:
            starts_notes = position + 1 == end < len(rows) - 1
            end = position if starts_notes or not profile.is_typical(label_index, label) else end
    return omit_rows(grid, rows, rows[end:], "totals or notes below the table", log)


def omit_ragged_rows(
    grid: CellGrid, rows: Ints, width: int, profile: RowProfile, is_space_separated: bool, log: ReadLog
) -> Ints:
    """Return `rows` without misaligned ones: longer than `width`, or short if `is_space_separated`."""
    long_rows = [row for row in rows[grid.widths[rows] > width].tolist() if len(grid.get_row(row)) > width]
    if long_rows and width - 1 not in profile.value_columns:
        # A separator within a last column of text shifts no other cell.
        aligned_rows = {
            row
            for row in long_rows
            if not profile.match_row(cells := grid.get_row(row)).mismatch_count
            and classify_cell(cells[width - 1]) != "number"
        }
        if aligned_rows:
            log.add_note(f"Cells beyond the last column are ignored in {format_rows(sorted(aligned_rows))}.")
        long_rows = [row for row in long_rows if row not in aligned_rows]
    rows = omit_rows(grid, rows, np.array(long_rows, dtype=np.intp), "more cells than columns", log)
    short_rows = rows[grid.widths[rows] < profile.width]
    if is_space_separated and profile.width - 1 in profile.value_columns:
        return omit_rows(grid, rows, short_rows, "too few cells to tell which is which", log)
    if len(short_rows):
        log.add_note(
            f"There are fewer cells than columns in {format_rows(short_rows)}; the last count as missing."
        )
    return rows
