import pytest

from tests.tables.builders import (
    format_columns,
    parse_table,
)


@pytest.mark.parametrize(
    ("text", "expected", "has_note"),
    [
        ("price\n23,9\n25,5\n4,25\n", {"price": "23.9 25.5 4.25"}, True),
        ("Run 2\n\nnet price\n-3,9\n25\nNA\n4,25\n", {"net price": "-3.9 25 _ 4.25"}, True),
        ("23,9\n25\n4,25\n", {"column 1": "23.9 25 4.25"}, True),
        ('"price"\n"23,9"\n"25,5"\n', {"price": "23.9 25.5"}, False),
        ("x,y\n23,9\n25,5\n4,25\n", {"x": "23 25 4", "y": "9 5 25"}, False),
        ("Run 2\n# x,y\n23,9\n25,5\n4,25\n", {"x": "23 25 4", "y": "9 5 25"}, False),
        ("23,9\n25,5\n4,25\n", {"column 1": "23 25 4", "column 2": "9 5 25"}, False),
    ],
)
def test_one_column_with_decimal_commas_is_not_split(text, expected, has_note):
    table = parse_table(text)
    assert (format_columns(table), "one number" in " ".join(table.notes)) == (expected, has_note)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"x,y"\n"1.5,a"\n"2,b"\n', {"x": "1.5 2", "y": "a b"}),
        ('"x;y"\r\n"1,5;a"\r\n"2;b"', {"x": "1.5 2", "y": "a b"}),
        ('"x,""y""";;\n"1.5,""a, b""";;\n"2,""c""";;\n', {"x": "1.5 2", "y": "a, b c"}),
        ('x,y\n1.5,a\n"2,""b, c"""\n3,d\n', {"x": "1.5 2 3", "y": "a b, c d"}),
        ('Report\n"x,y"\n"1.5,a"\n"2,b"\n"3,c"\n', {"x": "1.5 2 3", "y": "a b c"}),
        ('"name"\n"Doe, J"\n"Roe, K"\n', {"name": "Doe, J Roe, K"}),
        ('"x","y"\n"1.5","a,""b"""\n"2","c"\n', {"x": "1.5 2", "y": 'a,"b" c'}),
    ],
)
def test_quotes_around_whole_lines_are_removed(text, expected):
    assert format_columns(parse_table(text)) == expected


def test_the_header_disambiguates_spaces_and_decimal_commas():
    rows = "".join(f"\n{index} {100 + 7 * index},5" for index in range(1, 13))
    assert [column.values[0] for column in parse_table("x y" + rows).columns] == [1, 107.5]
    assert [column.values[0] for column in parse_table("x,y" + rows).columns] == [1107, 5]
