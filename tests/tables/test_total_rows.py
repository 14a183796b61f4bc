import pytest

from tests.tables.builders import (
    format_columns,
    parse_table,
)


@pytest.mark.parametrize(("subtotal", "row_count"), [(16, 9), (17, 10)])
def test_a_subtotal_in_a_number_column_is_omitted_only_if_the_sum_matches(subtotal, row_count):
    later_rows = "".join(f"{2004 + index},{index * index}\n" for index in range(6))
    assert (
        parse_table(f"year,sales\n2001,5\n2002,7\n2003,4\nSubtotal,{subtotal}\n{later_rows}").row_count
        == row_count
    )


@pytest.mark.parametrize(
    "body",
    [
        "Total,65\nA,10\nB,20\nC,30\nD,5\n",
        "A,10\nB,20\nNorth total,30\nC,30\nD,5\nSouth total,35\nGrand total,65\n",
    ],
)
def test_totals_with_matching_sums_are_omitted_at_any_position(body):
    assert format_columns(parse_table("shop,y\n" + body)) == {"shop": "A B C D", "y": "10 20 30 5"}
