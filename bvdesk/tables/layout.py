"""Detection of the header, the data rows, the column names and the units in a grid."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.tables.categories import normalize_label
from bvdesk.tables.cell_patterns import classify_cell
from bvdesk.tables.grid import MAX_PREAMBLE_ROWS, CellGrid, validate_grid_size
from bvdesk.tables.header import find_header
from bvdesk.tables.header_rows import HeaderBlock
from bvdesk.tables.read_log import ReadLog, format_count, format_names, format_rows, quote_text
from bvdesk.tables.row_filters import omit_footer, omit_other_tables, omit_ragged_rows, omit_rows
from bvdesk.tables.row_profile import RowProfile, build_row_profile
from bvdesk.tables.table import Table
from bvdesk.utils.array_types import Ints
from bvdesk.utils.errors import InputError

_MAX_KNOWN_HEADER_ROW = 50


@dataclass(frozen=True, eq=False)
class TableLayout:
    header_row: int  # 1-based; 0 if there is no header
    rows: Ints  # the grid indices of the data rows
    names: dict[int, str]  # by grid column
    units: dict[int, str]  # by grid column
    joined_header_rows: tuple[int, ...]  # 1-based; empty if the names come from one row


def find_layout(grid: CellGrid, is_space_separated: bool, log: ReadLog) -> TableLayout:
    """Return the layout of the table in `grid`. If `is_space_separated`, a row cannot have an empty cell."""
    filled_rows = np.flatnonzero(grid.filled_counts)
    if not len(filled_rows):
        raise InputError("The file is empty.", "table")
    comments = _find_comment_rows(grid, filled_rows)
    rows = _require_rows(filled_rows[~np.isin(filled_rows, comments)])
    header_override = log.overrides.header_row
    if header_override and (
        header_override > len(grid.widths) or not grid.filled_counts[header_override - 1]
    ):
        raise InputError(f"Row {header_override} is empty, so it cannot be the header.", "header_row")
    profile = build_row_profile(grid, _require_rows(rows[rows >= (header_override or 0)]))
    known_header = None
    if log.schema:
        known_header = _find_known_header(grid, rows, log.schema)
        profile = _exclude_label_columns(
            profile, [] if known_header is None else grid.get_row(known_header), log
        )
    header, start = _resolve_header(
        grid, rows, comments, profile, header_override if known_header is None else known_header + 1
    )

    omit_rows(grid, rows, comments[comments != header], "comments", log)
    preamble, rows = rows[(rows < start) & (rows != header)], rows[(rows >= start) & (rows != header)]
    name_rows = {} if header is None else {header: _get_header_cells(grid, header, comments, profile)}
    can_join = header_override is None and (log.schema is None or bool(log.schema.joined_header_rows))
    block = HeaderBlock(grid, profile, name_rows, can_join, [], log)
    if header is not None:
        preamble = block.extend_upward(preamble)
    omit_rows(grid, preamble, preamble, "above the table", log)
    rows = _require_rows(rows if header is None else block.extend_downward(rows))
    names = [] if header is None else block.names
    rows = _require_rows(omit_other_tables(grid, rows, list(name_rows.values()), preamble, profile, log))
    rows = omit_footer(grid, rows, profile, log)

    if header is None:
        log.add_note(
            "No row of names was found, so the columns are numbered."
            if header_override is None
            else "No header."
        )
    elif _is_first_name_omitted(grid, header, names, rows, profile):
        log.add_note(
            "The header is one name short, so the first column is read as row names, as R writes them."
        )
        names = ["", *names]
    elif is_space_separated and len(names) > profile.width:
        log.add_note(
            f"The header has {len(names)} words for {format_count(profile.width, 'column')}, "
            f"so the columns are numbered: {quote_text(' '.join(names))}."
        )
        names = []
    elif max(grid.widths[header], len(names)) < profile.width:
        log.add_note(
            f"The header has {format_count(len(names), 'name')} for {profile.width} columns. "
            "Check that the separator does not also occur within numbers."
        )
    elif header_override is None and profile.match_row(names).is_data:
        log.add_note(f"Row {header + 1} is read as names, although it holds numbers: {format_names(names)}.")
    # Trailing empty cells count too, because spreadsheets pad every row to the same width.
    width = max(len(names), profile.width, int(np.median(grid.widths[rows])))
    validate_grid_size(len(rows), len(rows) * width)  # short rows will be padded
    rows = _require_rows(omit_ragged_rows(grid, rows, width, profile, is_space_separated, log))
    return TableLayout(
        0 if header is None else header + 1,
        rows,
        _assign_column_names(grid, rows, names, width, log),
        {index: unit for index, unit in enumerate(block.units) if unit not in ("", "-", "–", "1")},
        tuple(row + 1 for row in sorted(name_rows) if len(name_rows) > 1),
    )


def _find_known_header(grid: CellGrid, rows: Ints, schema: Table) -> int | None:
    """Return the first row that consists mostly of the names of `schema`."""
    keys = set(map(normalize_label, schema.column_names))
    for row in rows[:_MAX_KNOWN_HEADER_ROW].tolist():
        cells = [cell for cell in grid.get_row(row) if cell]
        match_count = len(keys.intersection(map(normalize_label, cells)))
        if 2 * match_count > len(cells) >= np.median(grid.filled_counts[rows[:1000]]) and not grid.raw_lines:
            return int(row)
    return None


def _exclude_label_columns(profile: RowProfile, names: list[str], log: ReadLog) -> RowProfile:
    """Return `profile` without value columns that are categories in the first file: 1, 2, 3+."""
    indices = {
        index for index, name in enumerate(names) if (column := log.get_reference(name)) and column.labels
    }
    return replace(
        profile,
        value_columns={index: kind for index, kind in profile.value_columns.items() if index not in indices},
    )


def _require_rows(rows: Ints) -> Ints:
    if not len(rows):
        raise InputError("The file has no rows of data.", "table")
    return rows


def _find_comment_rows(grid: CellGrid, rows: Ints) -> Ints:
    """Return the rows such as "# note". A first cell such as #N/A, #12 or #ff0000 starts a data row."""
    cells = grid.get_column(0, rows)
    has_hash = np.strings.startswith(cells, "#")
    rows, cells = rows[has_hash], cells[has_hash]
    has_prefix = np.strings.startswith(cells, "# ") | (cells == "#") | np.strings.startswith(cells, "## ")
    comments = np.compress(has_prefix | (grid.widths[rows] == 1), rows)
    # "#" among other words names a column of row numbers.
    headers = [
        row
        for row in rows[cells == "#"][:MAX_PREAMBLE_ROWS].tolist()
        if not grid.raw_lines
        and grid.filled_counts[row] > 1
        and "number" not in map(classify_cell, grid.get_row(row))
    ]
    return comments[~np.isin(comments, headers)]


def _resolve_header(
    grid: CellGrid, rows: Ints, comments: Ints, profile: RowProfile, header_override: int | None
) -> tuple[int | None, int]:
    """Return the grid row of the header, or None, and the grid row at which the preamble ends."""
    if header_override:
        return header_override - 1, header_override
    if len(rows) == 1 and not profile.value_columns and header_override is None:
        return int(rows[0]), int(rows[0])
    header, start = find_header([grid.get_row(row) for row in rows[:MAX_PREAMBLE_ROWS]], profile)
    # Leading rows with missing or invalid cells are still data.
    while header is None and start and _is_data_row(grid, rows[start - 1], profile):
        start -= 1
    start = int(rows[start])
    if header_override == 0:
        return None, start
    if header is not None:
        return int(rows[header]), start
    # NumPy and gnuplot write the names in the last comment.
    for comment in comments[comments < start][::-1][:2].tolist():
        cells = _get_header_cells(grid, comment, comments, profile)
        if (
            profile.width <= len(cells) <= max(profile.width, grid.widths[start])
            and profile.match_row(cells).mismatch_count
        ):
            return comment, start
    return None, start


def _is_data_row(grid: CellGrid, row: int, profile: RowProfile) -> bool:
    return bool(grid.widths[row] >= profile.width and profile.match_row(grid.get_row(row)).match_count)


def _get_header_cells(grid: CellGrid, header: int, comments: Ints, profile: RowProfile) -> list[str]:
    cells = grid.get_row(header)
    if header < len(grid.raw_lines):
        return _split_header_line(cells, grid.raw_lines[header], profile.width)
    return [re.sub(r"^#+ (?!of )", "", cells[0]), *cells[1:]] if header in comments else cells


def _split_header_line(cells: list[str], line: str, column_count: int) -> list[str]:
    """Split a space-separated header whose names may contain spaces: "Time (s)", "Petal width"."""
    if len(cells) == column_count and cells[0] not in ("#", "%"):
        return [cells[0].removeprefix("#"), *cells[1:]]
    line = line.strip().lstrip("#% ")
    splits = (re.split(delimiter, line) for delimiter in (r"\s+(?![\s(\[])", r"\s\s+|\t"))
    words = cells[1:] if cells[0] in ("#", "%") and len(cells) > column_count else cells
    return next((names for names in (words, *splits) if len(names) == column_count), words)


def _is_first_name_omitted(
    grid: CellGrid, header: int, names: list[str], rows: Ints, profile: RowProfile
) -> bool:
    if len(names) != profile.width - 1 or grid.widths[header] >= np.median(grid.widths[rows]):
        return False
    cells = grid.get_column(0, rows[:1000]).tolist()
    return len(set(cells)) == len(cells) and not any(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in cells)


def _assign_column_names(
    grid: CellGrid, rows: Ints, header: list[str], width: int, log: ReadLog
) -> dict[int, str]:
    """Return a unique name for each non-empty column, by grid column."""
    cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in header]
    if log.schema:  # a name may differ from the first file's in case or spacing
        spellings = {normalize_label(name): name for name in sorted(log.schema.column_names - set(cells))}
        cells = [
            cell if log.get_reference(cell) else spellings.get(normalize_label(cell), cell) for cell in cells
        ]
    cells += [""] * (width - len(cells))
    names: dict[int, str] = {}
    assigned_names: set[str] = set()
    header_names = set(cells)
    empty_columns, renamed_columns = [], []
    for index, cell in enumerate(cells):
        if (
            not (grid.get_column(index, rows[:50]) != "").any()
            and not (grid.get_column(index, rows) != "").any()
        ):
            empty_columns += [cell] if cell else []
            continue
        base_name = cell or (
            "row" if header and index == 0 and _is_first_column_unique(grid, rows) else f"column {index + 1}"
        )
        name, suffix = base_name, 1
        while name in assigned_names or (name != cell and name in header_names):
            suffix += 1
            name = f"{base_name} ({suffix})"
        renamed_columns += [name] if cell and name != cell else []
        names[index] = name
        assigned_names.add(name)
    if empty_columns:
        log.add_note(
            f"Left out {format_count(len(empty_columns), 'empty column')}: {format_names(empty_columns)}."
        )
    if renamed_columns:
        log.add_note(f"Repeated column names were numbered: {format_names(renamed_columns)}.")
    if not names:
        raise InputError(f"The file has no data in {format_rows(rows)}.", "table")
    return names


def _is_first_column_unique(grid: CellGrid, rows: Ints) -> bool:
    cells = grid.get_column(0, rows[:1000]).tolist()
    return len(set(cells)) == len(cells)
