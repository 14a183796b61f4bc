import numpy as np
import pytest

from bvdesk import InputError, TableData
from bvdesk.data.default_settings import with_default_settings
from bvdesk.data.loading import read_tables
from bvdesk.data.row_usage import MissingValues, RowUsage
from tests.analysis.builders import create_sine_table, create_table, create_table_plan


def create_incomplete_table():
    x, y = np.arange(20.0), np.arange(20.0) ** 2
    x[[2, 3]], y[[3, 9]] = np.nan, np.nan
    return create_table(x=x, y=y, unused=np.full(20, np.nan), kind=list("abcd") * 5, huge=np.full(20, 1e200))


def test_row_usage_counts_every_unused_row():
    source = create_table_plan(create_incomplete_table(), excluded=(1, 1), missing="drop").source
    missing_values = MissingValues("y", 2, is_imputed=False), MissingValues("x", 2, is_imputed=False)
    assert source.row_usage == RowUsage(20, usable_count=16, excluded_count=1, missing_values=missing_values)
    assert set(range(1, 21)) - set(source.dataset.row_numbers) == {1, 3, 4, 10}


def test_imputation_keeps_rows_unless_the_target_is_missing():
    source = create_table_plan(create_incomplete_table(), missing="impute").source
    assert source.usable_row_count == 18
    assert MissingValues("x", 2, is_imputed=True) in source.row_usage.missing_values


def test_table_longer_than_max_rows_is_sampled():
    source = create_table_plan(create_sine_table(0, 3000), max_rows=500).source
    assert (source.usable_row_count, len(set(source.dataset.row_numbers))) == (3000, 500)
    assert source.dataset.row_numbers.max() > 2500 and source.row_usage.sample_size == 500


def test_test_table_categories_are_matched_by_label():
    test_table = create_table(kind=["d", "new", "b"], y=[1, 2, 3])
    dataset = create_table_plan(create_incomplete_table(), ("kind",), test_table, test_table="t.csv").dataset

    assert dataset.column_names == ("kind = a", "kind = b", "kind = c", "kind = d")
    np.testing.assert_array_equal(dataset.test_set[0], [[0, 0, 0, 1], [0, 0, 0, 0], [0, 1, 0, 0]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"features": ("z",)}, "no column 'z'"),
        ({"target": "kind", "task": "regression"}, "target must be a number"),
        (
            {"features": ("unused",), "missing": "drop"},
            "0 of 20 rows used.*unused is missing in 20. At least 5",
        ),
        ({"features": ("unused",), "missing": "impute"}, "missing in every row"),
        ({"features": ("huge",)}, "huge holds a number beyond"),
        ({"excluded": (21,)}, "row 21"),
        ({"along": "kind"}, "along"),
        ({"rows": "ordered", "rows_by": "kind"}, "kind is neither"),
        ({"size": 10, "missing": "drop"}, "size can be at most 6"),
    ],
)
def test_invalid_setting_raises_an_error_that_names_the_cause(changes, message):
    with pytest.raises(InputError, match=message):
        create_table_plan(create_incomplete_table(), **changes)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ("y", ("x",))),
        ({"target": "y"}, ("y", ("x",))),
        ({"target": "x"}, ("x", ("y",))),
        ({"features": ("x",)}, ("y", ("x",))),
        ({"features": ("y",)}, ("x", ("y",))),
        ({"target": "a", "features": ("b",)}, ("a", ("b",))),
    ],
)
def test_only_unspecified_columns_are_suggested(settings, expected):
    data = with_default_settings(TableData("t.csv", **settings), create_sine_table(0, 50))
    assert (data.target, data.features) == expected


def test_pasted_content_is_read_without_a_file():
    tables = read_tables(TableData("Pasted", content=b"x\ty\n1\t2\n3\t5\n4\t9\n"))
    assert tables.main.get_column("y").values.tolist() == [2, 5, 9]
