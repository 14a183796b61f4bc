"""The rows around the header: further parts of the names, units, column types and maximum scores."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from bvdesk.tables.categories import normalize_label
from bvdesk.tables.cell_patterns import classify_cell
from bvdesk.tables.grid import CellGrid
from bvdesk.tables.header import has_mostly_units, is_metadata_row, is_unit_row
from bvdesk.tables.read_log import ReadLog, format_names, format_rows
from bvdesk.tables.row_filters import omit_rows
from bvdesk.tables.row_profile import RowProfile
from bvdesk.utils.array_types import Ints

_MAX_EXTRA_ROWS = 3  # on each side of the header
_HORIZONTAL_RULE = re.compile(r"[-–=:+]+")
_MAXIMUM_LABEL = re.compile(
    r"((points|marks) (possible|available)|out of|(max\w*\.?|possible) (point|mark|score)s?"
    r"|(?P<ambiguous>maximum|weight(s|ing)?|points|marks|possible)):?",
    re.I,
)
_QUESTION_CODE = re.compile(r"Q\d\w*")


@dataclass
class HeaderBlock:
    """The rows that describe the columns. It starts as the header row, and is extended in both directions."""

    grid: CellGrid
    profile: RowProfile
    name_rows: dict[int, list[str]]  # by grid row
    can_join: bool  # whether the names may come from several rows
    units: list[str]
    log: ReadLog

    @property
    def names(self) -> list[str]:
        return _join_names([cells for _, cells in sorted(self.name_rows.items())])

    def extend_upward(self, preamble: Ints) -> Ints:
        """Add the last rows of `preamble` that group or begin the names, and return the other rows."""
        for row in preamble[::-1][: _MAX_EXTRA_ROWS * self.can_join].tolist():
            cells, top = self.grid.get_row(row), min(self.name_rows)
            if (
                row != top - 1
                or self.grid.raw_lines
                or not self._is_upper_name_row(cells, self.name_rows[top])
            ):
                break
            preamble = preamble[:-1]
            if has_mostly_units(cells[1:]):
                self._set_units(row, cells)
                break
            self.name_rows[row] = cells
        return preamble

    def extend_downward(self, rows: Ints) -> Ints:
        """Add the first of `rows` that describe the columns, and return the other rows."""
        # With an explicit header row, only the rows that cannot be data are omitted.
        is_automatic = self.log.overrides.header_row is None
        for row in rows[:-1][:_MAX_EXTRA_ROWS].tolist():
            cells = self._get_aligned_cells(row, rows[1])
            words = [cell for cell in cells if cell]
            is_description = is_unit_row(cells, self.profile)
            is_atypical = is_automatic and self._is_atypical(cells)
            if is_metadata_row(cells) and (
                is_description or (is_automatic and not self._has_typical_label(cells))
            ):
                omit_rows(self.grid, rows, rows[:1], "part of the header", self.log)
            elif (is_description or is_atypical) and self._is_lower_name_row(cells):
                self.name_rows[row] = cells
                self.log.omission_reasons[row] = "part of the header"
            elif is_description and not self.units:
                self._set_units(row, cells)
            elif (
                is_description
                or all(map(_HORIZONTAL_RULE.fullmatch, words))
                or (is_atypical and not self.profile.match_row(cells).match_count)
                or (is_automatic and self._has_maximum_scores(row))
                or (is_automatic and not cells[0] and self._has_maximum_scores(rows[1]))
            ):
                omit_rows(self.grid, rows, rows[:1], "part of the header", self.log)
            else:
                break
            rows = rows[1:]
        if len(self.name_rows) > 1:
            self.log.add_note(f"The names are joined from {format_rows(sorted(self.name_rows))}.")
        return rows

    def _set_units(self, row: int, cells: list[str]) -> None:
        self.units = [cell.strip("()[] ") for cell in cells]
        self.log.add_note(f"Row {row + 1} is read as units: {format_names(list(filter(None, self.units)))}.")
        self.log.omission_reasons[row] = "units"

    def _adds_names(self, rows: list[list[str]]) -> bool:
        return len({*_join_names(rows), ""}) > len({*self.names, ""})

    def _has_incomplete_names(self) -> bool:
        """The first column is exempt, because row names have no name."""
        names = list(zip_longest(range(self.profile.width), self.names, fillvalue=""))
        used_names = [name for index, (_, name) in enumerate(names) if self.profile.get_sample_column(index)]
        return "" in used_names[1:] or len(set(used_names)) < len(used_names)

    def _is_upper_name_row(self, cells: list[str], cells_below: list[str]) -> bool:
        """A title or a setting starts in the first column; the upper part of a header usually does not."""
        first_index = next(index for index, cell in enumerate(cells) if cell)
        words = list(filter(None, cells))
        if len(cells) > max(self.profile.width, len(self.names)) or any(
            word.endswith(":") or classify_cell(word) == "date" for word in words
        ):
            return False
        is_indented = any(cells_below[:first_index]) or cells_below[first_index:][:1] == words[:1]
        has_numbered_names = not cells_below[0] and "text" not in map(classify_cell, cells_below)
        if (self._has_incomplete_names() or has_numbered_names) and self._adds_names([cells, self.names]):
            return is_indented or len(words) > 1
        has_question_codes = len(words) == len(cells_below) and any(map(_QUESTION_CODE.fullmatch, words))
        return len(words) > 1 and (is_indented or has_question_codes)

    def _is_lower_name_row(self, cells: list[str]) -> bool:
        """It completes the names, or holds the questions of a survey."""
        if not self.can_join or (has_mostly_units(cells) and not self.profile.match_row(cells).match_count):
            return False
        has_numbers = self.profile.match_row(cells).match_count > 0
        names_first_column = any(cells[: next((index for index, name in enumerate(self.names) if name), 0)])
        if self._has_incomplete_names() or (names_first_column and not has_numbers):
            return self._adds_names([self.names, cells])
        has_questions = any(cell.count(" ") > 2 or cell.endswith("?") for cell in cells)
        return has_questions and not has_numbers

    def _has_typical_label(self, cells: list[str]) -> bool:
        return any(self.profile.is_recurring(index, cell) for index, cell in enumerate(cells))

    def _is_atypical(self, cells: list[str]) -> bool:
        """Return whether `cells` are words that fit no column, or replicate numbers without a first cell."""
        profile = self.profile
        match_count, mismatch_count = profile.match_row(cells)
        if match_count:
            first_index = next((index for index, name in enumerate(self.names) if name), 0)
            first_cell, *other_cells = cells[first_index:] or [""]
            has_key = first_cell not in ("", self.names[first_index]) and not profile.has_leading_text(cells)
            return not has_key and all(re.fullmatch(r"\d*|\D*", cell) for cell in other_cells)
        filled = [(index, cell) for index, cell in enumerate(cells) if cell]
        if not cells[0] and len(filled) > 1 and self._has_incomplete_names():
            return not self._has_typical_label(cells)
        names = dict(enumerate(self.names))
        return (
            mismatch_count > 0
            and len(filled) > 1
            and not self._has_typical_label(cells)
            and not any(re.match(r"\W*\d", cell) for _, cell in filled)  # "<0.5" is a measurement
            and not any(
                profile.is_typical(index, cell) and cell != names.get(index) for index, cell in filled
            )
        )

    def _has_maximum_scores(self, row: int) -> bool:
        """An ambiguous label counts only if the row lacks a cell, such as the student's ID."""
        cells = self.grid.get_row(row)
        is_sparse = self.grid.filled_counts[row] < self.profile.filled_count
        labels = filter(None, map(_MAXIMUM_LABEL.fullmatch, cells))
        return any(is_sparse or not label["ambiguous"] for label in labels) and not self._has_typical_label(
            cells
        )

    def _get_aligned_cells(self, row: int, next_row: int) -> list[str]:
        """White space cannot mark an empty cell, so a short row's cells go to the nearest columns."""
        cells, lines = self.grid.get_row(row), self.grid.raw_lines
        if next_row >= len(lines) or len(cells) >= self.profile.width:
            return cells
        centers, column_centers = (
            [sum(match.span()) for match in re.finditer(r"\S+", lines[index].expandtabs())]
            for index in (row, next_row)
        )
        aligned = [""] * len(column_centers)
        for cell, center in zip(cells, centers, strict=False):
            aligned[min(range(len(aligned)), key=lambda index: abs(column_centers[index] - center))] = cell
        return aligned if sum(map(bool, aligned)) == len(cells) == len(centers) else cells


def _join_names(rows: list[list[str]]) -> list[str]:
    """Return the names from the header's `rows`. A group's name extends over the empty cells on its right."""
    names = rows[-1]
    for upper_row in reversed(rows[:-1]):
        pairs = list(zip_longest(upper_row, names, fillvalue=""))
        # If the lower row names only some columns, all its names belong to groups.
        has_only_groups = any(upper and lower in ("", upper) for upper, lower in pairs)
        lower_names, names, group = names, [], ""
        for upper, lower in pairs:
            continues_group = not upper and lower and (has_only_groups or lower_names.count(lower) > 1)
            prefix = group if continues_group else upper
            # SurveyMonkey writes "Response" below a question that has no parts.
            is_repeat = bool(prefix) and normalize_label(lower) in (
                normalize_label(prefix),
                "response",
                "open-endedresponse",
            )
            group = prefix if lower and not is_repeat else ""
            names.append(prefix if is_repeat else f"{prefix} {lower}".strip())
    return names
