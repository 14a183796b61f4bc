"""Parsing of dates into days since 1970-01-01. Cells of one shape have their fields at the same offsets."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bvdesk.tables.cell_patterns import MONTHS, match_date
from bvdesk.tables.cells import ColumnCells
from bvdesk.utils.array_types import Bools, Floats, Ints

_BLOCK_SIZE = 20_000  # cells parsed at once, which bounds the memory
_PIVOT_YEAR = 40  # 39 is 2039, and 40 is 1940
_EPOCH_1900, _EPOCH_1904 = -25_568, -24_107  # day 0 of the two date systems of workbooks
_TWO_DIGIT_YEAR_FIRST = re.compile(
    r"(?P<year>99)[-/.](?P<month>99)[-/.](?P<day>99)( (?P<hour>99):(?P<minute>99)(:(?P<second>99))?)?"
)


@dataclass(frozen=True, eq=False)
class DateCandidates:
    """A column parsed in both orders, which differ only where the year comes last."""

    day_first: Floats
    month_first: Floats
    ambiguous_example: str  # a cell that is a different date in each order
    is_dot_separated: bool  # 01.02.2024, which is always day first
    has_only_times: bool
    has_two_digit_years: bool
    is_year_first: bool  # 24-01-31
    is_year_last: Bools  # the cells whose order is open
    is_iso: Bools  # 2024-01-31, as a workbook's stored dates are formatted
    is_lost: Bools  # a time among dates, which is what calamine returns for a date before 1900

    @property
    def inferred_day_first(self) -> bool | None:
        """Whether the day comes first; None if the cells do not determine it."""
        day_count, month_count = self.count_exclusive(day_first=True), self.count_exclusive(day_first=False)
        if day_count or month_count:
            is_mixed = 10 * min(day_count, month_count) > max(day_count, month_count)
            return None if is_mixed else day_count > month_count
        return self.is_dot_separated or None

    def get_values(self, day_first: bool) -> Floats:
        return self.day_first if day_first else self.month_first

    def count_exclusive(self, day_first: bool) -> int:
        """Return the number of cells that are valid dates in this order only."""
        is_valid = ~np.isnan(self.get_values(day_first))
        return int(np.count_nonzero(is_valid & np.isnan(self.get_values(not day_first))))


def parse_dates(cells: ColumnCells, allow_compact: bool, is_year_first: bool = False) -> DateCandidates:
    """Return `cells` parsed day first and month first. `allow_compact` accepts 20240131."""
    candidates = np.full((2, len(cells.texts)), np.nan)
    matches = {}
    for shape_index, shape in enumerate(cells.shapes):
        if match := match_date(shape, allow_compact):
            matches[shape_index] = match
    order = np.argsort(cells.shape_indices, kind="stable")
    bounds = np.searchsorted(cells.shape_indices[order], np.arange(len(cells.shapes) + 1))
    for shape_index, match in matches.items():
        end = bounds[shape_index + 1]
        for start in range(bounds[shape_index], end, _BLOCK_SIZE):
            indices = order[start : min(start + _BLOCK_SIZE, end)]
            candidates[:, indices] = _parse_block([cells.texts[index] for index in indices.tolist()], match)
    if (year_first := _parse_year_first(cells, candidates, is_year_first)) is not None:
        candidates[:] = year_first

    def match_fields(predicate: Callable[[dict[str, str]], bool]) -> Bools:
        shape_indices = [index for index, match in matches.items() if predicate(match.groupdict())]
        return np.isin(cells.shape_indices, shape_indices)

    is_time, is_date = (
        match_fields(lambda fields: "year" not in fields),
        match_fields(lambda fields: "year" in fields),
    )
    if (epoch := _find_duration_epoch(candidates[0, is_time], candidates[0, is_date])) is not None:
        candidates[:, is_date] -= epoch
        is_time, is_date = is_time | is_date, np.zeros_like(is_date)
    has_lost_dates = cells.numeric_values is not None and not candidates[0, is_time].any()
    has_only_times = bool(is_time.sum() > is_date.sum()) and not has_lost_dates
    candidates[:, is_date if has_only_times else is_time] = np.nan
    shape_fields = [match.groupdict() for match in matches.values()]
    is_ambiguous = np.abs(candidates[0] - candidates[1]) > 0
    return DateCandidates(
        candidates[0],
        candidates[1],
        cells.format_example(is_ambiguous) if is_ambiguous.any() else "",
        is_dot_separated=any("leading" in fields and fields["mark"] == "." for fields in shape_fields),
        has_only_times=has_only_times,
        has_two_digit_years=any(len(fields.get("year", "")) == 2 for fields in shape_fields),
        is_year_first=year_first is not None,
        is_year_last=match_fields(lambda fields: "leading" in fields),
        is_iso=match_fields(lambda fields: "day" in fields and fields.get("mark") == "-"),
        is_lost=is_time & has_lost_dates,
    )


def _find_duration_epoch(times: Floats, dates: Floats) -> Floats | None:
    """Return the day 0 of each of `dates`, if they are durations of 24 hours or more in a time format."""
    if not len(dates) or not (len(times) or (dates % 1).any()):
        return None
    max_days = 366 if times.any() else 59  # times that are all 0:00 may be dates before 1900
    for epoch in (_EPOCH_1900, _EPOCH_1904):
        if ((dates >= epoch) & (dates <= epoch + max_days)).all():
            # The 1900 system counts a 29 February that did not exist.
            return np.where((epoch == _EPOCH_1900) & (dates >= epoch + 60), epoch - 1.0, epoch)
    return None


def _parse_year_first(cells: ColumnCells, candidates: Floats, is_known: bool) -> Floats | None:
    """Parse cells such as 24-01-15 year first, if that `is_known` or is the only order that is sorted."""
    shape = max(cells.shape_counts, key=cells.shape_counts.__getitem__)
    match = _TWO_DIGIT_YEAR_FIRST.fullmatch(shape)
    if match is None or cells.shape_counts[shape] != cells.present.sum():
        return None
    texts = cells.select_texts(cells.present)
    days = np.full(len(cells.texts), np.nan)
    days[cells.present] = _parse_block(texts, match)[0]
    is_sorted = [bool((np.diff(values[cells.present]) >= 0).all()) for values in (days, *candidates)]
    has_more_days_than_years = len({text[6:8] for text in texts}) > 2 * len({text[:2] for text in texts})
    return days if is_known or (is_sorted == [True, False, False] and has_more_days_than_years) else None


def _parse_block(texts: list[str], match: re.Match[str]) -> Floats:
    """Return `texts`, whose shape gave `match`, parsed day first and month first: shape (2, cell_count)."""
    groups = {name: text for name, text in match.groupdict().items() if text}
    # One byte for each character keeps the fields at the offsets of the match.
    characters = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8).reshape(len(texts), -1)

    def parse_field(name: str, default: int = 0) -> Ints:
        if name not in groups:
            return np.full(len(texts), default)
        digits = characters[:, slice(*match.span(name))].astype(np.intp) - ord("0")
        return np.asarray(digits @ 10 ** np.arange(digits.shape[1])[::-1])

    hour, minute, second = parse_field("hour"), parse_field("minute"), parse_field("second")
    is_valid = (minute < 60) & (second <= 60) & ((hour <= 24) | ("year" not in groups))
    if "meridiem" in groups:
        hour = hour % 12 + (12 if groups["meridiem"].upper() == "PM" else 0)
    zone_sign = -1 if groups.get("zone_sign") == "-" else 1
    offset = (60 * parse_field("zone_hour") + parse_field("zone_minute")) * zone_sign
    fraction = parse_field("fraction") / 10 ** len(groups.get("fraction", ""))
    time = np.where(is_valid, (3600 * hour + 60 * (minute - offset) + second + fraction) / 86_400, np.nan)
    time = -time if "negative" in groups else time

    year = parse_field("year", 1970)
    if len(groups.get("year", "")) == 2:
        year = year + np.where(year < _PIVOT_YEAR, 2000, 1900)
    if "leading" in groups:
        leading, middle = parse_field("leading"), parse_field("middle")
        return np.array(
            [
                _compute_epoch_days(year, middle, leading) + time,
                _compute_epoch_days(year, leading, middle) + time,
            ]
        )
    month = parse_field("month", MONTHS.get(groups.get("month_name", "").lower(), 1))
    month = month + 3 * (parse_field("quarter", 1) - 1)
    return np.array([_compute_epoch_days(year, month, parse_field("day", 1)) + time] * 2)


def _compute_epoch_days(year: Ints, month: Ints, day: Ints) -> Floats:
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    month_start = months.astype("datetime64[D]").astype(np.intp)
    month_length = (months + np.timedelta64(1, "M")).astype("datetime64[D]").astype(np.intp) - month_start
    is_valid = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= month_length)
    return np.where(is_valid, month_start + day - 1, np.nan)
