"""Arithmetic that gives the same bits on every CPU, for values whose last bit can break a tie.

BLAS kernels and NumPy's transcendental functions round differently by instruction set. Elementwise +, −, ×
and ÷ do not, and neither does a matrix product that needs no rounding.
"""

import math

import numpy as np

from bvdesk.utils.array_types import Floats

# ln 2 in two parts. The first has 32 significant bits, so its product with an exponent is exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR_COEFFICIENTS = [1 / math.factorial(power) for power in reversed(range(14))]
# of √2·cos πt as a polynomial in t², highest power first
_COSINE_COEFFICIENTS = [
    math.sqrt(2) * (-(math.pi**2)) ** power / math.factorial(2 * power) for power in reversed(range(11))
]


def round_to_multiple(values: Floats, unit: Floats | float) -> Floats:
    """Return `values` rounded to the nearest multiple of `unit`."""
    return np.asarray(np.rint(values / unit) * unit)


def split_significands(vectors: Floats) -> tuple[Floats, Floats]:
    """Return high and low parts of `vectors` (…, columns), each with under half of a double's significand.

    For any two vectors, high·high and high·low + low·high are exact in any order of summation.
    """
    bit_count = (53 - (vectors.shape[-1] - 1).bit_length()) // 2
    exponents = np.frexp(np.abs(vectors).max(axis=-1, keepdims=True, initial=1e-100))[1]
    unit = np.ldexp(1.0, exponents - bit_count)
    high = round_to_multiple(vectors, unit)
    return high, round_to_multiple(vectors - high, unit / (1 << bit_count))


def compute_exp(exponents: Floats) -> Floats:
    """Return exp(x) = 2ⁿ·exp(r), where |r| ≤ ½ ln 2, by Taylor series."""
    powers = np.rint(exponents / _LN2_HIGH)
    remainders = exponents - powers * _LN2_HIGH - powers * _LN2_LOW
    series = np.full(exponents.shape, _TAYLOR_COEFFICIENTS[0])
    for coefficient in _TAYLOR_COEFFICIENTS[1:]:
        series *= remainders
        series += coefficient
    return np.asarray(np.ldexp(series, powers.astype(np.intc)))


def compute_cosine(turns: Floats) -> Floats:
    """Return cos 2πt = 2·cos² πt − 1 by Taylor series, overwriting `turns`. It is faster than np.cos."""
    series: Floats = np.rint(turns)
    turns -= series
    squares = np.multiply(turns, turns, out=turns)
    np.multiply(squares, _COSINE_COEFFICIENTS[0], out=series)
    for coefficient in _COSINE_COEFFICIENTS[1:-1]:
        series += coefficient
        series *= squares
    series += _COSINE_COEFFICIENTS[-1]
    series *= series
    series -= 1
    return series
