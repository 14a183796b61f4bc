import numpy as np

from bvdesk.tables.diagnostics import detect_row_dependence, find_near_copies
from tests.tables.builders import (
    parse_table,
)

X, NOISE, UNRELATED = np.random.default_rng(0).normal(size=(3, 200))
Y = X**2 + 0.3 * NOISE
ROW_INDEX = np.arange(200)


def build_table(**columns):
    return parse_table(
        "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])
    )


def list_dependences(table):
    return [(dependence.rows, dependence.column) for dependence in detect_row_dependence(table)]


def test_rescaled_and_monotonically_transformed_targets_are_near_copies():
    table = build_table(y=Y, feet=(3.28 * Y).round(1), exp=np.exp(Y), good=Y + 0.5 * UNRELATED, x=X)
    assert find_near_copies(table, "y", ("feet", "exp", "good", "x")) == ("feet", "exp")


def test_one_outlier_does_not_make_a_near_copy():
    assert find_near_copies(build_table(y=[*UNRELATED, 1e6], x=[*X, 1e6]), "y", ("x",)) == ()


def test_a_repeating_id_a_date_and_duplicate_rows_are_detected_as_dependence():
    days = np.datetime64("2024-01-01") + ROW_INDEX.astype("timedelta64[D]")
    assert list_dependences(build_table(when=days, subject=ROW_INDEX // 5, y=Y)) == [
        ("grouped", "subject"),
        ("ordered", "when"),
    ]
    assert list_dependences(build_table(x=[*X, *X[:40]], y=[*Y, *Y[:40]])) == [("grouped", None)]


def test_categories_unique_ids_durations_and_chance_duplicates_are_not_dependence():
    assert (
        list_dependences(
            build_table(id=ROW_INDEX, species=np.array(["a", "b"])[ROW_INDEX % 2], time=abs(X), y=Y)
        )
        == []
    )
    assert list_dependences(build_table(a=X.round(), b=UNRELATED.round())) == []
