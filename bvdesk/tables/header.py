"""Detection of the header row, and of a row of units below it."""

import re
from itertools import pairwise

from bvdesk.tables.cell_patterns import classify_cell, mask_digits, match_number
from bvdesk.tables.row_profile import RowProfile

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%‰$€£]|°.*|[Dd]eg ?[CF]?|\S{1,6}/\S{1,6}"
    r"|(1|[kMGmµμunchd]?(m|g|s|l|L|V|A|W|J|N|Pa|Hz|Wh|mol))\^?[23²³]?|[CFKh]"
    r"|min|sec|hr|days?|years?|yrs?|ppm|ppb|rpm|m?bar|psi|lbs?|ft|in|mph|mpg|hp|dB|cc|USD|EUR|units?|TS"
    r"|(?i:(milli|centi|kilo)?(second|met(er|re)|gram|volt|lit(er|re)|minute|hour|degree)s|celsius|kelvin)"
)
_METADATA = re.compile(
    r"<?(continuous|discrete|nominal|ordinal|numeric|categorical|factor|string|meta|ignore|int(eger|\d\d)?"
    r'|float(\d\d)?|double|bool(ean)?|dbl|chr|fct|lgl|(?P<name>text|(date)?time|date|class))>?|\{".*\}',
    re.I | re.S,
)
_YEAR = re.compile(r"(18|19|20)\d\d|2100")
_LOOKAHEAD_ROWS = 30


def find_header(rows: list[list[str]], profile: RowProfile) -> tuple[int | None, int]:
    """Return the index of the header in the file's first `rows`, or None, and the table's start index."""
    if not profile.value_columns:
        first_index = next((index for index, row in enumerate(rows) if _has_enough_cells(row, profile)), 0)
        return None if _has_recurring_labels(rows[first_index], profile) else first_index, first_index
    start = _find_data_start(rows, profile)
    candidates = _find_header_candidates(rows[:start], profile)
    header = max(candidates, key=lambda index: (*_score_header(rows[index], profile), index), default=None)
    for index, row in enumerate(rows[: start + 1]):
        if _is_numeric_header(row, rows[index + 1 : index + _LOOKAHEAD_ROWS], profile) and (
            _has_evenly_spaced_years(row)
            or (index == start and (header is None or len(set(rows[header]) - {""}) < len(set(row) - {""})))
        ):
            return index, index
    if header is None:  # a preamble of settings can resemble data; the header then follows in the first half
        for index in range(start, len(rows) // 2):
            if len(rows[index]) == profile.width and has_column_names(rows[index], profile):
                return index, index
    return header, start if header is None else header


def is_unit_row(row: list[str], profile: RowProfile) -> bool:
    """Return whether `row`, directly below the header, describes the columns instead of holding data."""
    match_count, mismatch_count = profile.match_row(row)
    if match_count > row.count("1"):  # "1" is the unit of a ratio
        return False
    if mismatch_count and has_mostly_units(row):
        return True
    return has_column_names(row, profile) and not any(re.search(r"\d\d", cell) for cell in row)


def is_metadata_row(row: list[str], allow_names: bool = True) -> bool:
    """Return whether `row` holds column types or JSON. `allow_names` accepts a row such as date, class."""
    matches = [_METADATA.fullmatch(cell) for cell in row if cell]
    return all(matches) and (allow_names or any(match and not match["name"] for match in matches))


def has_column_names(row: list[str], profile: RowProfile) -> bool:
    """Return whether the value columns of `row` hold distinct words. One repeated word marks missing data."""
    words = {
        cell
        for index, cell in enumerate(row)
        if index in profile.value_columns and classify_cell(cell) == "text"
    }
    return len(words) >= 2 and not profile.match_row(row).match_count


def _has_recurring_labels(row: list[str], profile: RowProfile) -> bool:
    """Return whether most cells of `row` in columns of labels occur in other rows too, which names do not."""
    other_rows = [cells for cells in profile.sample_rows if cells != row or len(row) == 1][len(row) == 1 :]
    columns = ([cells[index] for cells in other_rows if index < len(cells)] for index in range(len(row)))
    is_recurring = [
        cell in column
        for cell, column in zip(row, columns, strict=True)
        if cell and 2 * len(set(column)) <= len(column) > 3
    ]
    return 2 * sum(is_recurring) > len(is_recurring)


def has_mostly_units(row: list[str]) -> bool:
    """Return whether more than half of the non-empty cells of `row` are units."""
    cells = [cell for cell in row if cell]
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in cells) > len(cells)


def _has_enough_cells(row: list[str], profile: RowProfile) -> bool:
    return sum(map(bool, row)) >= max(profile.filled_count / 2, min(profile.filled_count, 2))


def _find_data_start(rows: list[list[str]], profile: RowProfile) -> int:
    """Return the first of three consecutive data rows: a single one may be a setting in a preamble."""
    is_data: list[bool] = []
    for row in rows:
        is_data.append(
            _has_enough_cells(row, profile)
            and 2 * len(row) > profile.width
            and profile.match_row(row).is_data
        )
        if is_data[-3:] == [True] * 3:
            return len(is_data) - 3
    return is_data.index(True) if any(is_data) else min(1, len(rows) - 1)


def _is_header_candidate(row: list[str], previous_row: list[str], profile: RowProfile) -> bool:
    """A row of words and numbers is data with an invalid cell, unless they are years or follow a name."""
    match_count, mismatch_count = profile.match_row(row)
    # R omits the name of the first column, and pandas leaves it empty.
    if not mismatch_count or not (
        _has_enough_cells(row, profile) or (len(row) == profile.width and not row[0])
    ):
        return False
    year_count = sum(_YEAR.fullmatch(cell) is not None for cell in row)
    return match_count <= year_count or (
        profile.has_leading_text(row) and not profile.match_row(previous_row).is_data
    )


def _find_header_candidates(rows: list[list[str]], profile: RowProfile) -> list[int]:
    """Return the indices of the last consecutive header candidates in `rows`."""
    candidates: list[int] = []
    for index in reversed(range(len(rows))):
        if _is_header_candidate(rows[index], rows[index - 1] if index else [], profile):
            candidates.insert(0, index)
        elif candidates and not has_mostly_units(rows[index]):
            break
    # Names precede their units and types, but t and V below a title are names.
    for position, (upper, lower) in enumerate(pairwise(candidates), start=1):
        is_description = has_mostly_units(rows[lower]) or is_metadata_row(rows[lower], allow_names=False)
        if is_description and not profile.match_row(rows[upper]).match_count:
            return candidates[:position]
    return candidates


def _score_header(row: list[str], profile: RowProfile) -> tuple[int, int, bool, int]:
    """Return a sort key: column names are distinct, cover the table's width, and seldom contain digits."""
    names = [cell for cell in row[: profile.width] if classify_cell(cell) != "missing"]
    word_count = sum(classify_cell(cell) == "text" for cell in names)
    has_digits = any(re.search(r"\d", row[index]) for index in profile.value_columns if index < len(row))
    return min(len(set(names)), profile.width - 1), word_count, not has_digits, len(set(names))


def _is_numeric_header(row: list[str], next_rows: list[list[str]], profile: RowProfile) -> bool:
    """Detect years, doses or wavelengths as names: they are monotonic across `row`, unlike `next_rows`."""
    indices = [
        index for index in profile.value_columns if index < len(row) and classify_cell(row[index]) == "number"
    ]
    if len(indices) > 1 and all(_has_unit(row[index]) for index in indices):  # 10 mg, 20 mg
        return bool(next_rows) and not any(_has_unit(cell) for cells in next_rows for cell in cells)
    numbers = _parse_floats(row, indices)
    next_numbers = [values for cells in next_rows if (values := _parse_floats(cells, indices))]
    if not numbers or not next_rows or not _is_monotonic(numbers):
        return False
    if all(_YEAR.fullmatch(row[index]) for index in indices):
        columns = (
            [cells[index] for cells in next_rows if index < len(cells) and cells[index]] for index in indices
        )
        return not any(column and all(map(_YEAR.fullmatch, column)) for column in columns)
    if len(numbers) >= 2 and profile.has_leading_text(row):
        return True
    if numbers[0] in (0, 1) and all(
        row[index] == str(expected) for expected, index in enumerate(indices, int(numbers[0]))
    ):
        # The default names of pandas. Above other integers, a short sequence is as likely to be data.
        has_integers = any(cells[indices[0]].isdecimal() for cells in next_rows if indices[0] < len(cells))
        return numbers[-1] > numbers[0] * 2 and (
            not row[0] or not has_integers or (len(numbers) > 4 and numbers not in next_numbers)
        )
    if len(numbers) < 3 or len(next_numbers) < 3:
        return False
    if len(numbers) >= 8 and not any(map(_is_monotonic, next_numbers)):
        return True
    ranges = (
        (number, min(column), max(column)) for number, *column in zip(numbers, *next_numbers, strict=True)
    )
    return all(max(low - number, number - high) > 2 * (high - low) for number, low, high in ranges)


def _has_evenly_spaced_years(row: list[str]) -> bool:
    """Such a row takes precedence over any row of words above it."""
    steps = [abs(int(right) - int(left)) for left, right in pairwise(filter(_YEAR.fullmatch, row))]
    return len(set(steps)) == 1 and (steps[0] == 1 or len(steps) > 2)


def _has_unit(cell: str) -> bool:
    pattern = match_number(mask_digits(cell))
    return bool(pattern and pattern.unit)


def _parse_floats(row: list[str], indices: list[int]) -> list[float]:
    try:
        return [float(row[index].replace(",", ".")) for index in indices]
    except ValueError, IndexError:
        return []


def _is_monotonic(numbers: list[float]) -> bool:
    pairs = list(pairwise(numbers))
    return all(left < right for left, right in pairs) or all(left > right for left, right in pairs)
