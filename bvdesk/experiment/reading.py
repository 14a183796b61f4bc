"""The user's overrides of how a table file is read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bvdesk.utils.errors import InputError

COLUMN_KINDS = ("number", "category", "date", "text")
DECIMAL_MARKS = (".", ",")


@dataclass(frozen=True)
class Reading:
    """Overrides for the table reader. A field that is None or empty is detected automatically.

    A field of (column, value) pairs also accepts a list of pairs or a dict, as parsed from TOML.
    """

    encoding: str | None = None
    separator: str | None = None  # " " matches any run of whitespace
    decimal: str | None = None  # "." or ","
    header_row: int | None = None  # 1-based; 0 means that there is no header
    sheet: str | None = None
    day_first: bool | None = None
    kinds: tuple[tuple[str, str], ...] = ()  # (column, kind)
    missing_codes: tuple[tuple[str, float], ...] = ()  # (column, sentinel for a missing value)
    decimals: tuple[tuple[str, str], ...] = ()  # (column, decimal mark), overrides `decimal`
    na_labels: tuple[tuple[str, bool], ...] = ()  # (column, whether "NA" is a label and not a missing value)
    exact_labels: tuple[tuple[str, bool], ...] = ()  # (column, whether case and spacing distinguish labels)
    swapped_dates: tuple[tuple[str, bool], ...] = ()  # (column, whether stored dates swap day and month)

    def __post_init__(self) -> None:
        for key, (is_valid, expected) in _SCALAR_RULES.items():
            value = getattr(self, key)
            if value is not None and not is_valid(value):
                raise InputError(f"data.reading.{key} must be {expected}, not {value!r}.", key)
        for key in _COLUMN_RULES:
            object.__setattr__(self, key, _validate_column_overrides(key, getattr(self, key)))

    def get_column_names(self) -> set[str]:
        """Return the names of the columns that have an override."""
        return {name for key in _COLUMN_RULES for name, _ in getattr(self, key)}


def _is_encoding(value: object) -> bool:
    if not isinstance(value, str):
        return False
    try:
        "a".encode(value)  # unlike codecs.lookup, this rejects non-text codecs such as "hex"
    except LookupError, ValueError:
        return False
    return True


def _is_separator(value: object) -> bool:
    return isinstance(value, str) and len(value) == 1 and value not in '"\r\n\0'


def _is_finite_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and -math.inf < value < math.inf


_Rule = tuple[Callable[[Any], bool], str]  # (predicate, description of a valid value)
_DECIMAL_MARK_RULE: _Rule = (lambda value: value in DECIMAL_MARKS, '"." or ","')
_BOOLEAN_RULE: _Rule = (lambda value: isinstance(value, bool), "true or false")
_SCALAR_RULES: dict[str, _Rule] = {
    "encoding": (_is_encoding, 'a text encoding such as "utf-8" or "cp1252"'),
    "separator": (_is_separator, 'one character such as "," or "\\t"'),
    "decimal": _DECIMAL_MARK_RULE,
    "header_row": (lambda value: type(value) is int and value >= 0, "a row number, or 0 for no header"),
    "sheet": (lambda value: isinstance(value, str), "a sheet's name in quotes"),
    "day_first": _BOOLEAN_RULE,
}
_COLUMN_RULES: dict[str, _Rule] = {
    "kinds": (lambda value: value in COLUMN_KINDS, "one of " + ", ".join(COLUMN_KINDS)),
    "missing_codes": (_is_finite_number, "a number"),
    "decimals": _DECIMAL_MARK_RULE,
    "na_labels": _BOOLEAN_RULE,
    "exact_labels": _BOOLEAN_RULE,
    "swapped_dates": _BOOLEAN_RULE,
}


def _validate_column_overrides(key: str, overrides: object) -> tuple[tuple[str, Any], ...]:
    is_valid, expected = _COLUMN_RULES[key]
    entries = list(overrides.items()) if isinstance(overrides, dict) else overrides
    if not isinstance(entries, list | tuple):
        raise InputError(
            f"data.reading.{key} must be a list of [column, value] pairs, not {overrides!r}.", key
        )
    for entry in entries:
        if not (isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[0], str)):
            raise InputError(f"data.reading.{key} takes [column, value] pairs, not {entry!r}.", key)
        if not is_valid(entry[1]):
            raise InputError(
                f"data.reading.{key} for {entry[0]!r} must be {expected}, not {entry[1]!r}.", key
            )
    return tuple((column, value) for column, value in entries)
