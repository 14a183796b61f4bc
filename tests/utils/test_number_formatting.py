import math

import pytest

from bvdesk.utils.number_formatting import format_estimate, format_number, format_trimmed


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, "0"),
        (0.25, "0.250"),
        (-0.0381449, "−0.0381"),
        (0.000123, "0.000123"),
        (1.22e-5, "1.22×10⁻⁵"),
        (123.4, "123"),
        (999.96, "1,000"),
        (6091.2, "6,091"),
        (302_588, "302,600"),
        (37_123_456, "37,120,000"),
        (-4.567e15, "−4.57×10¹⁵"),
        (math.inf, "∞"),
        (math.nan, "–"),
    ],
)
def test_numbers_have_three_digits_and_no_e_notation(value, expected):
    assert format_number(value) == expected


def test_residue_is_zero_only_relative_to_the_scale():
    assert format_number(1.22e-32, scale=0.5) == "0"
    assert format_number(1.22e-32, scale=5e-32) == "1.22×10⁻³²"


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0, "0"), (0.5, "0.5"), (100, "100"), (-1e-8, "−10⁻⁸"), (5.6e-8, "5.6×10⁻⁸"), (2500, "2,500")],
)
def test_trimmed_numbers_have_no_trailing_zeros(value, expected):
    assert format_trimmed(value) == expected


@pytest.mark.parametrize(
    ("value", "standard_error", "expected"),
    [
        (-62.3, 10.4, "−62 ± 10"),
        (0.38123, 0.0042, "0.381 ± 0.004"),
        (0.38123, 0.00021, "0.381 ± 0.0002"),
        (0.000158, 1.2e-5, "0.000158 ± 0.000012"),
        (0, 0, "0"),
        (0.25, 0, "0.250 ± 0"),
        (6091.2, 123.4, "6,091 ± 123"),
        (37_123_456, 1_234_567, "37,120,000 ± 1,230,000"),
        (-0.0001, 0.52, "0.00 ± 0.52"),
        (2.5e-7, 3.1e-8, "2.50×10⁻⁷ ± 3×10⁻⁸"),
    ],
)
def test_an_estimate_and_its_error_end_at_the_same_digit(value, standard_error, expected):
    assert format_estimate(value, standard_error) == expected
