"""A second file is read with the schema of the first."""

import datetime

import pytest

from bvdesk.cli import main
from bvdesk.data.encoding import get_usable_column
from bvdesk.data.loading import read_tables
from bvdesk.data.secondary_table import read_secondary_table
from bvdesk.data.table_source import create_table_source
from bvdesk.experiment.table_data import TableData
from bvdesk.utils.errors import InputError
from tests.tables.builders import build_workbook, format_columns, parse_column, parse_table


@pytest.fixture
def read_second(tmp_path):
    def read_content(first_table, content):
        """`content` is text, or the cells of a workbook's column y."""
        is_text = isinstance(content, str)
        path = tmp_path / "second"
        path.write_bytes(
            content.encode() if is_text else build_workbook(S=[["y"], *([cell] for cell in content)])
        )
        return read_secondary_table(path, first_table)[0]

    return read_content


@pytest.mark.parametrize(
    ("first_cells", "second", "expected"),
    [
        ("1,5|2,25|900", "y\n1.200\n2.400\n", "1200 2400"),
        ("1.5|2.25|900", 'y\n"1,200"\n', "1200"),
        ("1,5|2,25|900", "y\n1,200\n2,400\n", "1.2 2.4"),
        ("1,5|2,25|900", "y\n1.200\n2.5\n", "1.2 2.5"),
        ("13/01/2024|02/03/2024", "y\n01/02/2024\n", "2024-02-01"),
        ("01/13/2024|02/03/2024", "y\n01/02/2024\n", "2024-01-02"),
        ("01/13/2024|02/03/2024", [datetime.date(2024, 2, 1)], "2024-02-01"),
        ("24-01-30|24-01-31|24-02-01", "y\n24-02-13\n", "2024-02-13"),
        ("1|2|3+|1|2|3+|3+", "y\n1\n2\n3+\n", "1 2 3+"),
        ("1|2|3+|1|2|3+|3+", "y,z\n1.0,5\n2.0,6\n", "1 2"),
        ("01|02|X|01|02|X|X", [1, 2], "01 02"),
        ("True|False|True|False", [True, False], "True False"),
        ("New York|Rome|Rome|New York", "Y\nnew york\nROME\nOslo\n", "New York Rome Oslo"),
        ("AA|Aa|aa|AA|Aa|aa", "y\naa\nAa\n", "aa Aa"),
        ("NA|EU|APAC|EU", "y\nNA\nNA\n", "NA NA"),
        ("male|NA|female|male", "y,z\nNA,1\n,2\nmale,3\n", "_ _ male"),
        ("1 kg|2 kg|5 kg", "y\n3\n4\n", "3 4"),
        ("1 kg|2 kg|5 kg", "y\n3 kg\n4 lb\n5 kg\n", "3 _ 5"),
        ("5%|20%|30%", [10, 25], "10 25"),
        ("0.05|0.2|0.3", "y\n10%\n25%\n", "0.1 0.25"),
        ("5|20|30", "y\n10%\n25%\n", "10 25"),
        ("1:30|2:45|4:00", "y\n0:15\n", "0.25"),
    ],
)
def test_cells_are_read_as_in_the_first_file(read_second, first_cells, second, expected):
    first_table = parse_column(first_cells)
    table = read_second(first_table, second)
    assert get_usable_column(table, "y", "table").kind == first_table.get_column("y").kind
    assert format_columns(table)["y"] == expected


def test_the_first_files_decimal_mark_and_missing_codes_apply(read_second):
    first_table = parse_table("y;z\n500;1,5\n-99;2,5\n700;4,0\n", missing_codes=[("y", -99)])
    assert format_columns(read_second(first_table, "y\n1.200\n-99\n"))["y"] == "1200 _"


@pytest.mark.parametrize(
    ("first_cells", "second", "message"),
    [
        ("1 kg|2 kg|5 kg", "y\n10 lb\n20 lb\n", "in kg in the first file, but in lb"),
        ("1 kg|2 kg|5 kg", "z,y\ns,g\n1,10\n2,20\n", "in kg in the first file, but in g"),
        ("1 mW|2 mW|5 mW", "y\n1 MW\n", "in mW .* in MW"),
        ("$1|$2|$5", "y\n€1\n", r"in \$ .* in €"),
        ("7/10|8/10", "y\n7/20\n", "out of 10 .* out of 20"),
        ("5%|20%|30%", [0.1, 0.2], "in % .* fractions"),
        ("1|2|5", "y,z\nlow,1\nhigh,2\n", "is a number .* “low”"),
        ("1|2|5", "y\n2024-01-01\n", "is a number .* “2024-01-01”"),
        ("yes|no|yes|no", "y\n1\n", "“no”, “yes” .* “1”"),
        ("male|female|male|female", "y\nM\nF\n", "“female”, “male” .* “F”, “M”"),
        ("1,5|2,25|900", "y,z\n1.200,0.5\n2.400,1.5\n", "decimal comma .* “1.200” .* decimal points"),
        ("13/01/2024|02/03/2024", "y,z\n01/02/2024,01/20/2024\n", "with the day .* with the month"),
    ],
)
def test_a_conflict_is_refused_with_the_column_and_both_readings(read_second, first_cells, second, message):
    table = read_second(parse_column(first_cells), second)
    with pytest.raises(InputError, match=f"“y” .*{message}"):
        get_usable_column(table, "y", "table")


def test_a_test_table_is_refused_only_for_a_conflict_in_a_used_column(tmp_path):
    for name, unit in (("train.csv", "kg"), ("test.csv", "lb")):
        (tmp_path / name).write_text(
            "x,mass,y\n" + "".join(f"{row / 2},{row} {unit},{row * row}\n" for row in range(20))
        )

    def create_source(target, feature):
        data = TableData(
            str(tmp_path / "train.csv"), target, (feature,), test_table=str(tmp_path / "test.csv")
        )
        return create_table_source(read_tables(data), data, 0, 100)

    assert create_source("y", "x").row_usage.test_table.complete_count == 20
    for columns in (("y", "mass"), ("mass", "x")):
        with pytest.raises(InputError, match=r"test\.csv.*in kg .* in lb"):
            create_source(*columns)


@pytest.mark.parametrize(
    ("options", "sheet", "expected"),
    [([], "May", 21), (["--sheet", "June"], None, 41), (["--table-sheet", "June"], None, 41)],
)
def test_predict_names_the_sheet_that_it_selects(tmp_path, capsys, options, sheet, expected):
    first_path, second_path, output_path = (tmp_path / name for name in ("a.csv", "b.xlsx", "out.csv"))
    first_path.write_text("x,y\n" + "".join(f"{x},{2 * x + 1}\n" for x in range(30)))
    second_path.write_bytes(
        build_workbook(Log=[["a", "b"], *[[1, 2]] * 9], May=[["x"], [5], [10]], June=[["x"], [20]])
    )
    assert (
        main(
            ["predict", str(first_path), str(second_path), "--target", "y", "-o", str(output_path), *options]
        )
        == 0
    )
    assert float(output_path.read_text().split(",")[-1]) == pytest.approx(expected)
    assert ("Read sheet 'May'" in capsys.readouterr().out) == (sheet is not None)
