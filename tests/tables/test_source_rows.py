"""`bvdesk predict` on workbooks: one output row for each sheet row below the header."""

import csv
import datetime

import pytest

from bvdesk.cli import main
from tests.tables.builders import build_workbook

TRAINING_ROWS = [["x", "y"], *([x / 2, x + 1] for x in range(40))]  # y = 2x + 1


def run_predict(directory, training_rows, new_rows=None):
    """Return the output's header, its cells without the last column, and the predictions."""
    paths = []
    for name, rows in (("train.xlsx", training_rows), ("new.xlsx", new_rows)):
        if rows is not None:
            paths.append(directory / name)
            paths[-1].write_bytes(build_workbook(About=[["Read me"]], Data=rows))
    output_path = directory / "out.csv"
    assert (
        main(["predict", *map(str, paths), "--target", "y", "--features", "x", "-o", str(output_path)]) == 0
    )
    with output_path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    input_count = header.index("held-out y" if len(paths) == 1 else "warning")
    return (
        header,
        [[*row[:input_count], row[-2]] for row in rows],
        [float(row[-1]) if row[-1] else None for row in rows],
    )


def test_every_row_of_the_training_sheet_is_written_in_order(tmp_path):
    rows = [["Run 3"], [], *TRAINING_ROWS[:11], [], *TRAINING_ROWS[11:], ["Total", 820]]
    header, cells, predictions = run_predict(tmp_path, rows)
    assert header == ["row", "x", "y", "held-out y", "warning", "why not predicted", "predicted y"]
    assert predictions == pytest.approx([*range(1, 11), None, *range(11, 41), None])
    assert cells[9:12] == [
        ["10", "4.5", "10", ""],
        ["11", "", "", "not read as data: empty row"],
        ["12", "5", "11", ""],
    ]
    assert cells[-1] == ["42", "Total", "820", "not read as data: totals or notes below the table"]


def test_typed_cells_are_written_without_loss(tmp_path):
    new_rows = [
        ["x", "zip", "when", "paid", "duration", "amount"],
        [1, "00501", datetime.date(2024, 2, 1), True, datetime.timedelta(hours=30), -1234.56789012345],
        [None, "-a", datetime.datetime(2024, 2, 2, 8, 30), False, datetime.timedelta(seconds=90), -1e-7],
        [2.5, "10001", datetime.date(2024, 2, 3), True, datetime.timedelta(minutes=-90), 123456789012345],
    ]
    _, cells, predictions = run_predict(tmp_path, TRAINING_ROWS, new_rows)
    assert cells == [
        ["1", "1", "00501", "2024-02-01", "TRUE", "30:00:00.000", "-1234.56789012345", ""],
        ["2", "", "'-a", "2024-02-02 08:30:00", "FALSE", "0:01:30.000", "-1e-07", "missing or unreadable: x"],
        ["3", "2.5", "10001", "2024-02-03", "TRUE", "'-1:30:00.000", "123456789012345", ""],
    ]
    assert predictions == pytest.approx([3, None, 6])


def test_columns_stay_aligned_in_an_offset_table_with_units_and_empty_columns(tmp_path):
    table_rows = [
        ["x", None, "y", "site"],
        ["cm", None, "kg"],
        [1, None, None, "a"],
        [4, None, None, "b"],
        [2.5, None, None, "a", None, "check"],
        [7, None, None, "b"],
    ]
    header, cells, predictions = run_predict(
        tmp_path, TRAINING_ROWS, [[], *([None, None, *row] for row in table_rows)]
    )
    assert header[1:-3] == ["x", "column 2", "y", "site", "column 5", "column 6"]
    assert cells[0] == ["1", "cm", "", "kg", "", "", "", "not read as data: units"]
    assert cells[3] == ["4", "2.5", "", "", "a", "", "check", ""]
    assert predictions == pytest.approx([None, 3, 9, 6, 15])
