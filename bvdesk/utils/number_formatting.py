"""The one format of displayed numbers: 0.0381, 6,091, 37,120,000, −62 ± 10, 1.22×10⁻⁵."""

import math

RESIDUE_RATIO = 1e-13  # relative to the scale of a computation, anything smaller is rounding residue
_MIN_POSITIONAL_EXPONENT, _MAX_POSITIONAL_EXPONENT = -4, 11
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def format_number(value: float, scale: float = 0.0, *, digits: int = 3, signed: bool = False) -> str:
    """Format `value` with `digits` significant digits, and at least four from 1,000 up.

    `scale` is a typical magnitude of the quantity, against which rounding residue is displayed as 0.
    """
    if abs(value) <= RESIDUE_RATIO * scale:
        return "0"
    sign = "−" if value < 0 else "+" if signed else ""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else f"{sign}∞"
    mantissa, exponent = _split_scientific(abs(value), digits)
    if not _MIN_POSITIONAL_EXPONENT <= exponent <= _MAX_POSITIONAL_EXPONENT:
        return f"{sign}{mantissa}×10{str(exponent).translate(_SUPERSCRIPTS)}"
    decimals = (max(digits, 4) if exponent >= 3 else max(digits, exponent + 1)) - 1 - exponent
    return sign + _format_positional(abs(value), decimals)


def format_trimmed(value: float, digits: int = 4) -> str:
    """Format a setting or an axis tick: as `format_number`, without trailing zeros or a mantissa of 1."""
    mantissa, separator, power = format_number(value, digits=digits).partition("×")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa[:-1] + power if power and mantissa in ("1", "−1") else mantissa + separator + power


def format_estimate(value: float, standard_error: float, scale: float = 0.0, *, signed: bool = False) -> str:
    """Format "value ± standard error", both to the same decimal position where that shows both."""
    value_text = format_number(value, scale, signed=signed)
    error_text = format_number(standard_error, scale, digits=1)
    if value_text == error_text == "0":
        return "0"
    if error_text != "0" and math.isfinite(value + standard_error) and "×" not in value_text:
        value_exponent = _split_scientific(abs(value) or standard_error, 3)[1]
        value_decimals = (3 if value_exponent >= 3 else 2) - value_exponent
        decimals = min(value_decimals, max(1 - _split_scientific(standard_error, 2)[1], 0))
        if round(standard_error, decimals) and value_text != "0":
            magnitude_text = _format_positional(abs(value), decimals)
            sign = "" if not round(value, decimals) else "−" if value < 0 else "+" * signed
            value_text, error_text = sign + magnitude_text, _format_positional(standard_error, decimals)
    return f"{value_text} ± {error_text}"


def _split_scientific(magnitude: float, digits: int) -> tuple[str, int]:
    """Return the mantissa and the exponent after rounding, which may carry: 999.9 is 1.00 and 3."""
    mantissa, exponent = f"{magnitude:.{digits - 1}e}".split("e")
    return mantissa, int(exponent)


def _format_positional(magnitude: float, decimals: int) -> str:
    return f"{round(magnitude, decimals):,.{max(decimals, 0)}f}"


def format_duration(seconds: float) -> str:
    """Format `seconds` in the largest unit that gives a count of at least 2."""
    for unit, unit_seconds in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * unit_seconds:
            return f"{seconds / unit_seconds:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "1 second"
