import numpy as np
import pytest

from bvdesk import Experiment, InputError, TableData
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.table_defaults import create_table_experiment
from bvdesk.data.default_settings import find_row_question
from bvdesk.data.table_source import LoadedTables
from bvdesk.reporting.notes import format_column_notes, format_source_notes
from tests.analysis.builders import create_table, create_table_plan
from tests.tables.builders import parse_table
from tests.tables.test_diagnostics import build_table

A, B, C, D = np.random.default_rng(0).normal(size=(4, 200))
INDEX = np.arange(200)
BINARY = (A + B > 0).astype(int)
COLORS = np.array(["red", "green", "blue"])[INDEX % 3]


def open_table(table, **settings):
    return create_plan(create_table_experiment(TableData("t.csv", **settings), table), LoadedTables(table))


@pytest.mark.parametrize(
    ("columns", "target", "task"),
    [
        ({"Churned": BINARY, "a": A, "fee": B, "color": COLORS}, "Churned", "classification"),
        ({"a": A, "b": B, "sick": BINARY}, "sick", "classification"),
        ({"a": A, "b": B, "paid": np.array(["no", "yes"])[BINARY]}, "paid", "classification"),
        ({"default": BINARY, "student": np.where(C > 0, "yes", "no"), "a": A}, "default", "classification"),
        ({"a": A, "b": B, "c": C, "color": COLORS}, "color", "classification"),
        ({"class": INDEX % 3, "a": A, "b": B}, "class", "classification"),
        ({"fat": D, "nm900": A, "nm902": B, "nm904": C}, "fat", "regression"),
        ({"price": D, "x": A, "y": B, "z": C}, "price", "regression"),
        ({"a": A, "quality": INDEX % 6, "b": B}, "quality", "regression"),
        ({"a": A, "b": B, "year": 2000 + INDEX % 20}, "b", "regression"),
    ],
)
def test_target_and_task_follow_name_position_and_kind(columns, target, task):
    data = open_table(build_table(**columns)).experiment.data
    assert (data.target, data.task) == (target, task)
    assert data.features == tuple(name for name in columns if name != target)


def test_a_named_binary_target_is_classes_when_opened_but_regression_in_a_file():
    table = build_table(a=A, flag=BINARY, b=B)
    assert open_table(table, target="flag").loss.class_count == 2
    assert open_table(table, target="flag", task="regression").loss.class_count == 0
    assert create_plan(Experiment(data=TableData("t.csv", "flag")), LoadedTables(table)).loss.class_count == 0


def test_ids_text_constants_and_near_copies_are_left_out_with_a_note():
    y = B**2 + 0.3 * C
    comments = [f"note {index}" for index in INDEX]
    table = build_table(
        id=INDEX, PID=7 * INDEX + 500, a=A, b=B, comment=comments, one=[1] * 200, rounded=y.round(2), y=y
    )
    plan = open_table(table)
    assert (plan.experiment.data.features, plan.experiment.data.along) == (("a", "b"), "b")
    assert format_column_notes(plan, table) == [
        "Left out of the features: id, PID (ID); comment (free text); rounded (nearly a copy of y); "
        "one (constant or empty)."
    ]


def test_a_relabeled_class_column_is_left_out():
    table = build_table(survived=BINARY, a=A, alive=np.array(["no", "yes"])[BINARY])
    assert open_table(table).experiment.data.features == ("a",)


def test_a_near_copy_is_used_if_it_is_the_only_feature():
    assert open_table(build_table(volts=A, grams=3 * A)).experiment.data.features == ("volts",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n", "too few rows"),
        ("id,g\n1,a\n2,a\n3,a\n", "no column of varying numbers"),
        ("id,c,y\n1,7,2\n2,7,5\n3,7,3\n", "to predict “y” from"),
    ],
)
def test_a_table_without_a_usable_target_and_feature_is_rejected(text, message):
    with pytest.raises(InputError, match=message):
        open_table(parse_table(text))


@pytest.mark.parametrize(("row_count", "penalty"), [(30, "ridge"), (300, "none")])
def test_only_a_wide_table_starts_regularized(row_count, penalty):
    values = np.random.default_rng(0).normal(size=(25, row_count))
    table = create_table(**{f"x{index}": column for index, column in enumerate(values[1:])}, y=values[0])
    assert open_table(table).hyperparameters.penalty == penalty


@pytest.mark.parametrize(("missing_count", "row_count"), [(3, 197), (40, 200)])
def test_missing_numbers_are_imputed_unless_few_rows_are_lost(missing_count, row_count):
    table = create_table(x=np.where(missing_count > INDEX, np.nan, A), y=B)
    assert create_table_plan(table).dataset.row_count == row_count


def test_a_missing_category_is_a_level_in_the_training_and_test_tables():
    table = build_table(x=A, pool=np.where(INDEX < 180, "", COLORS), y=B)
    plan = create_table_plan(table, ("x", "pool"), table, test_table="t.csv")
    assert plan.dataset.column_names[-1] == "pool = (missing)"
    np.testing.assert_array_equal(plan.dataset.x[:, -1], INDEX < 180)
    np.testing.assert_array_equal(plan.dataset.test_set[0], plan.dataset.x)
    assert format_source_notes(plan)[0] == "200 of 200 rows used: pool has the category “(missing)” in 180."
    assert create_table_plan(table, ("x", "pool"), missing="drop").dataset.row_count == 20


def test_a_repeating_id_groups_the_rows_unless_rows_is_set():
    table = build_table(subject=[*(INDEX[:198] // 5), "", ""], x=A, y=B)
    plan = create_table_plan(table)
    np.testing.assert_array_equal(plan.dataset.groups[:198], INDEX[:198] // 5)
    assert set(plan.dataset.groups[198:]) == {40, 41}
    assert "Rows with the same subject stay on one side of every split." in format_source_notes(plan)
    assert create_table_plan(table, rows="independent").dataset.groups is None


def test_copies_are_grouped_by_default_but_a_frequent_input_is_not():
    x, y = [*A, *A, *[0] * 100], [*BINARY, *BINARY, *[0] * 97, 1, 1, 1]
    groups = create_table_plan(
        build_table(x=x, z=[*C, *C, *[0] * 100], w=[*D, *D, *[0] * 100], y=y)
    ).dataset.groups
    np.testing.assert_array_equal(groups[:200], groups[200:400])
    assert (len(set(groups[:200])), len(set(groups[400:497]))) == (200, 97)


def test_a_key_found_by_anova_is_asked_about_but_not_applied():
    keys = np.array([f"k{index}" for index in INDEX % 40])
    for y, expected_column in ((C[INDEX % 40] + 0.3 * B, "who"), (B, None)):
        table = build_table(who=keys, color=COLORS, x=A, y=y + 3 * (COLORS == "red") * (y is B))
        data = open_table(table).experiment.data
        question = find_row_question(data, table)
        assert data.rows is None and (question and question.column) == expected_column


def test_unspecified_features_are_reduced_to_the_best_if_the_model_is_infeasible_with_all():
    noise = np.random.default_rng(1).normal(size=(60, 200))
    table = create_table(**{f"x{index}": column for index, column in enumerate(noise)}, a=A, y=A + B / 2)
    plan = create_plan(Experiment(data=TableData("t.csv")).changed(degree=3), LoadedTables(table))
    assert len(plan.source.features) == 30 and "a" in plan.experiment.data.features
    assert format_column_notes(plan, table) == ["31 of the 61 usable columns are not features."]


@pytest.mark.parametrize(("row_count", "feature_count", "max_degree"), [(1500, 8, 3), (3000, 20, 2)])
def test_the_first_sweep_of_a_large_table_goes_beyond_a_line(row_count, feature_count, max_degree):
    y, *features = np.random.default_rng(0).normal(size=(1 + feature_count, row_count))
    table = create_table(**{f"x{index}": values for index, values in enumerate(features)}, y=y)
    assert open_table(table, target="y").values == tuple(range(max_degree + 1))
