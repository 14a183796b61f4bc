import pytest

from bvdesk.data.row_matching import match_rows
from bvdesk.tables.reader import read_bytes

ROWS = ["1.5,red", "7.5,blue", "NA,red", "7.5,blue", "4.5,green", "2.5,red"]


def read_rows(rows, header="x,color"):
    return read_bytes("\n".join([header, *rows]).encode(), "t.csv")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["9.5,amber", *ROWS], {3: 4, 4: 5, 5: 6}),
        (ROWS[::-1], {3: 4, 4: 5, 5: 2}),
        ([*ROWS[:4], "4.5,red", ROWS[5]], {3: 3, 4: 4}),
        ([*ROWS[:3], *ROWS[4:]], {3: 3, 5: 4}),
    ],
    ids=["inserted", "reordered", "edited", "duplicate removed"],
)
def test_rows_are_matched_by_content(rows, expected):
    assert match_rows(read_rows(ROWS), read_rows(rows), (3, 4, 5)) == expected


def test_a_renumbered_counter_and_an_added_column_are_ignored():
    old = read_rows([f"{index},{row}" for index, row in enumerate(ROWS)], "n,x,color")
    new_rows = [f"{index},{row},0.5" for index, row in enumerate(["9.5,red", *ROWS])]
    assert match_rows(old, read_rows(new_rows, "n,x,color,z"), (5,)) == {5: 6}


def test_tables_with_no_common_column_match_no_rows():
    assert match_rows(read_rows(ROWS), read_rows(ROWS, "a,b"), (1,)) == {}
