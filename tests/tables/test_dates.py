import pytest

from tests.tables.builders import (
    format_columns,
    parse_column,
)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("13/01/2024|02/03/2024", "2024-01-13 2024-03-02"),
        ("1/13/2024 1:05 PM|1/2/2024 12:05 AM", "2024-01-13 13:05:00 2024-01-02 00:05:00"),
        ("01.02.2024|03.04.2024", "2024-02-01 2024-04-03"),
        ("2024-01-05T10:00:00+01:00|2024-01-06T10:00:00Z", "2024-01-05 09:00:00 2024-01-06 10:00:00"),
        ("5-Jan-24|15-Feb-55", "2024-01-05 1955-02-15"),
        ("January 5, 2024|March 15, 2024", "2024-01-05 2024-03-15"),
        ("2024-Q1|2024-Q3", "2024-01-01 2024-07-01"),
        ("24-01-30|24-01-31|24-02-01", "2024-01-30 2024-01-31 2024-02-01"),
        ("31-12-19|31-12-20|31-12-21", "2019-12-31 2020-12-31 2021-12-31"),
    ],
)
def test_common_date_formats_are_parsed(cells, expected):
    table = parse_column(cells)
    assert (format_columns(table)["y"], table.get_column("y").kind, table.questions) == (expected, "date", ())
