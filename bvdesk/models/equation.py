"""Formatting of a fitted polynomial in the data's original units."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from bvdesk.utils.array_types import Floats

Monomial = tuple[int, ...]  # ascending column indices: (0, 0, 2) is x₀²·x₂

SIGNIFICANT_DIGITS = 6  # accuracy of the text, relative to the scale of y
MAX_EXPANDED_DIGITS = 12


def format_monomial(monomial: Monomial, columns: Sequence[str]) -> str:
    powers = Counter(monomial).items()
    return "*".join(columns[column] + (f"^{power}" if power > 1 else "") for column, power in powers)


def format_polynomial(
    terms: Mapping[Monomial, float],
    columns: Sequence[str],
    center: Floats,
    half_range: Floats,
    y_scale: float,
) -> str:
    """Return Σ θ·monomial((column − center) / half_range) as text.

    The products are expanded unless cancellation would need more than MAX_EXPANDED_DIGITS digits.
    """
    threshold = y_scale * 10.0 ** -(SIGNIFICANT_DIGITS + 1) / len(terms)
    terms = {monomial: theta for monomial, theta in terms.items() if abs(theta) > threshold}
    used_columns = {column for monomial in terms for column in monomial}
    scalings = {column: (float(center[column]), float(half_range[column])) for column in used_columns}
    amplification = {column: 1 + 2 * abs(offset / scale) for column, (offset, scale) in scalings.items()}
    magnitude = sum(
        abs(theta) * math.prod(amplification[column_index] for column_index in monomial)
        for monomial, theta in terms.items()
    )
    if (digit_count := _count_required_digits(magnitude, y_scale)) <= MAX_EXPANDED_DIGITS:
        expanded = _expand_terms(terms, scalings)
        # Powers of extreme scales overflow or underflow.
        if all(1e-250 < abs(expanded[monomial]) < 1e250 for monomial in terms if monomial):
            return _format_sum(expanded, columns, digit_count)
    scaled_names = [
        _format_scaled_column(name, *scalings[column_index]) if column_index in used_columns else name
        for column_index, name in enumerate(columns)
    ]
    return _format_sum(terms, scaled_names, _count_required_digits(sum(map(abs, terms.values())), y_scale))


def _count_required_digits(magnitude: float, y_scale: float) -> int:
    """Return the significant digits needed for summands whose absolute values add up to `magnitude`."""
    return SIGNIFICANT_DIGITS + round(
        math.log10(min(max(magnitude / y_scale, 1), 10.0 ** (17 - SIGNIFICANT_DIGITS)))
    )


def _expand_terms(
    terms: Mapping[Monomial, float], scalings: Mapping[int, tuple[float, float]]
) -> dict[Monomial, float]:
    """Return the coefficients of the monomials of the unscaled columns, by the binomial theorem."""
    expanded: dict[Monomial, float] = defaultdict(float)
    for monomial, theta in terms.items():
        powers = Counter(monomial)
        for exponents in product(*(range(power + 1) for power in powers.values())):
            weight, factors = theta, list[int]()
            for (column, power), exponent in zip(powers.items(), exponents, strict=True):
                offset, scale = scalings[column]
                weight *= math.comb(power, exponent) * (-offset / scale) ** (power - exponent)
                weight *= math.prod([1 / scale] * exponent)
                factors += [column] * exponent
            expanded[tuple(factors)] += weight
    return expanded


def _format_scaled_column(name: str, center: float, half_range: float) -> str:
    shifted = f"({name} {'-' if center > 0 else '+'} {abs(center)!r})" if center else name
    return shifted if half_range == 1 else f"({shifted}/{half_range!r})"


def _format_sum(terms: Mapping[Monomial, float], columns: Sequence[str], digit_count: int) -> str:
    text = ""
    for monomial in sorted(terms, key=lambda monomial: (len(monomial), monomial)):
        if theta := terms[monomial]:
            sign = (" - " if theta < 0 else " + ") if text else ("-" if theta < 0 else "")
            text += f"{sign}{abs(theta):.{digit_count}g}" + (
                f"*{format_monomial(monomial, columns)}" if monomial else ""
            )
    return text or "0"
