import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from bvdesk import InputError, Reading
from bvdesk.tables import frames
from bvdesk.tables.reader import read_bytes, read_with_source_rows
from bvdesk.tables.summary import format_cell
from bvdesk.tables.typed_columns import SIGNATURE, encode_columns

DAY = dt.datetime(2024, 2, 1, 12)
CELLS = {
    "price (USD)": ("number", [0.1 + 0.2, -999.0, None], ["0.3", "-999", ""]),
    "count": ("number", [1, None, 3], ["1", "", "3"]),
    "amount": ("number", [Decimal("1.5"), None, Decimal(2)], ["1.5", "", "2"]),
    "code": ("category", ["NA", "01", "NA"], ["NA", "01", "NA"]),
    "label": ("category", ["a", None, "a"], ["a", "", "a"]),
    "name": ("text", ["Total", "total", "x"], ["Total", "total", "x"]),
    "flag": ("category", [True, None, True], ["True", "", "True"]),
    "day": ("date", [DAY, None, DAY], ["2024-02-01 12:00:00", "", "2024-02-01 12:00:00"]),
    "utc": ("date", [DAY.replace(tzinfo=dt.UTC)] * 3, ["2024-02-01 12:00:00"] * 3),
    "date": ("date", [DAY.date(), None, DAY.date()], ["2024-02-01", "", "2024-02-01"]),
    "wait": ("number", [dt.timedelta(minutes=1), None, dt.timedelta(0)], ["60", "", "0"]),
}


def encode(data):
    return encode_columns(frames.convert_to_columns(frames.split_columns(data, "X"), "X"))


def convert(data, **reading):
    return read_bytes(encode(data), "table", Reading(**reading))


def get_cells(table):
    return {
        column.name: (column.kind, [format_cell(column, value) for value in column.values])
        for column in table.columns
    }


@pytest.mark.parametrize(
    "create_frame",
    [pd.DataFrame, lambda data: pd.DataFrame(data).convert_dtypes(), pl.DataFrame, dict],
    ids=["pandas", "pandas with pd.NA", "polars", "dict"],
)
def test_columns_keep_their_names_types_and_values(create_frame):
    table = convert(create_frame({name: values for name, (_, values, _) in CELLS.items()}))
    assert get_cells(table) == {name: (kind, texts) for name, (kind, _, texts) in CELLS.items()}
    assert table.columns[0].values[0] == 0.1 + 0.2
    assert not table.notes


def test_a_categorical_of_numbers_is_a_category():
    assert get_cells(convert(pd.DataFrame({7: pd.Categorical([4, None, 6])}))) == {
        "7": ("category", ["4", "", "6"])
    }


def test_array_columns_are_numbered_and_typed_one_by_one():
    assert get_cells(convert([[1, "a"], [2, "a"]])) == {
        "x1": ("number", ["1", "2"]),
        "x2": ("category", ["a", "a"]),
    }
    assert get_cells(convert(np.ma.masked_equal([1, 9], 9))) == {"x1": ("number", ["1", ""])}
    assert list(get_cells(convert(np.zeros(2, dtype=[("a", int), ("b", float)])))) == ["a", "b"]


def test_infinity_is_missing_with_a_note():
    table = convert({"a": [1, np.inf]})
    assert (table.columns[0].present_count, table.notes) == (
        1,
        ("“a”: infinity counts as missing in 1 row.",),
    )


def test_the_window_can_change_a_kind_and_export_the_rows():
    data = {"a": [10, 2, None], "b": ["x", "x", "x"]}
    assert get_cells(convert(data, kinds={"a": "category"}))["a"] == ("category", ["10", "2", ""])
    with pytest.raises(InputError, match="holds category values"):
        convert(data, kinds={"b": "number"})
    _, rows = read_with_source_rows(encode(data), "table", Reading())
    assert rows.get_column_names() == ["a", "b"]
    assert list(rows.iterate_rows()) == [(["10", "x"], 0), (["2", "x"], 1), (["", "x"], 2)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than one column named 'a'"),
        (pd.DataFrame(), "is empty"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        ([[1, 2], [3]], "differ in length"),
        ({"a": [1, 2], "b": [3]}, "b has 1 value"),
    ],
)
def test_data_that_is_not_a_table_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        convert(data)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ([], []),
        (5, [0]),
        ([["a", "number", []]], []),
        ([["a", "number", []], ["b", "number", []]], [0, 1, 2]),
        ([["a", "number", []], ["a", "number", []]], [0, 1]),
        ([[1, "number", []]], [0]),
        ([["a", "code", []]], [0]),
        ([["a", "number", ["x"]]], [0]),
        ([["a", "category", ["x"]]], [1]),
        ([["a", "category", ["x", "y"]]], [0.5]),
        ([["a", "date", []]], [1e300]),
    ],
)
def test_a_damaged_embedded_table_is_refused(header, values):
    content = SIGNATURE + json.dumps(header).encode() + b"\n" + np.array(values, "<f8").tobytes()
    with pytest.raises(InputError, match="damaged"):
        read_bytes(content, "table")
