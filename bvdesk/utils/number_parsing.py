"""Parsing of typed numbers, shared by controls and lesson answers."""

import math
import re
import unicodedata

from bvdesk.utils.errors import InputError

_GROUPED_NUMBER = re.compile(
    r"(?P<whole>[+-]?[1-9]\d{0,2}(?P<separator>[,.\s])\d{3}(?:(?P=separator)\d{3})*)"
    r"(?P<fraction>(?!(?P=separator))[.,]\d*)?"
)
_POWER_OF_TEN = re.compile(r"(?:(?P<times>×)|(?<![\d.,]))10(?P<exponent>⁻?[⁰¹²³⁴-⁹]+)$")  # as displayed


def _to_e_notation(match: re.Match[str]) -> str:
    return f"{'' if match['times'] else '1'}e{unicodedata.normalize('NFKC', match['exponent'])}"


def parse_number(text: str, *, integer: bool = False, field: str | None = None) -> float:
    """Return the finite value of `text`, or raise an `InputError` for `field`.

    A comma separates thousands where the window would write one (1,500), and is otherwise a decimal mark.
    A single dot is a decimal mark. If `integer` is true, a single dot before three digits is ambiguous.
    """
    normalized = _POWER_OF_TEN.sub(_to_e_notation, text.strip()).replace("−", "-")
    if match := _GROUPED_NUMBER.fullmatch(normalized):
        ungrouped = match["whole"].replace(match["separator"], "") + (match["fraction"] or "")
        if match["whole"].count(".") != 1 or match["fraction"]:
            normalized = ungrouped
        elif integer:
            raise InputError(
                f"“{normalized}” is ambiguous: the dot may be a decimal point or a thousands separator. "
                f"Type a whole number without it, such as {ungrouped}.",
                field,
            )
    normalized = normalized.replace(",", ".")
    try:
        if math.isfinite(value := float(normalized)):
            return int(normalized) if normalized.lstrip("+-").isdecimal() else value
    except ValueError:
        pass
    example = "25" if integer else "0.25"
    cause = f"“{text.strip()}” is not a number. " if normalized else ""
    raise InputError(f"{cause}Type a number, such as {example}.", field)
