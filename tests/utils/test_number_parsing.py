import pytest

from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_trimmed
from bvdesk.utils.number_parsing import parse_number


@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,5", 0.5),
        ("0,500", 0.5),
        ("2,5", 2.5),
        ("1,500", 1500),
        ("1,500.25", 1500.25),
        ("1.500,25", 1500.25),
        ("1.000.000", 1_000_000),
        ("10 000", 10_000),
        ("10\u202f000,5", 10_000.5),
        ("10.0", 10),
        (" −1e-3 ", -0.001),
        ("9007199254740993", 2**53 + 1),
    ],
)
def test_text_has_the_same_value_in_every_field(text, expected, integer):
    assert parse_number(text, integer=integer) == expected


def test_a_dot_before_three_digits_is_ambiguous_only_for_an_integer():
    assert parse_number("10.000") == 10
    with pytest.raises(InputError, match=r"ambiguous.*10000") as raised:
        parse_number("10.000", integer=True, field="size")
    assert raised.value.field == "size"


@pytest.mark.parametrize("text", ["", "abc", "nan", "inf", "1e999", "9" * 5000, "1,2,3", "1.2,3", "1 2"])
def test_other_text_is_rejected(text):
    with pytest.raises(InputError, match="Type a number"):
        parse_number(text)


@pytest.mark.parametrize("value", [1e-8, -1e-8, 5.6e-8, 2.5e15, 10_000, 0.018, 10])
def test_a_displayed_setting_parses_to_its_value(value):
    assert parse_number(format_trimmed(value)) == value
