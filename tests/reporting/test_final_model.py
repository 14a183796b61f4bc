import csv

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from bvdesk import Experiment, InputError, Model, TableData
from bvdesk.analysis.planning import create_plan
from bvdesk.data.loading import read_tables
from bvdesk.data.splits import generate_folds
from bvdesk.data.table_source import LoadedTables
from bvdesk.models.polynomial import PolynomialFamily
from bvdesk.reporting.final_model import format_final_equation, save_predictions
from bvdesk.reporting.notes import format_source_notes
from tests.analysis.builders import create_sine_table, create_synthetic_plan, create_table, create_table_plan


def evaluate_equation(equation, **columns):
    return eval(equation.split(" = ", 1)[1].replace("^", "**"), columns)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def load_linear_model(data):
    tables = read_tables(data)
    return create_plan(Experiment(data=data).changed(degree=1), tables), tables


@pytest.fixture
def plan_and_tables(tmp_path):
    """y = 2x − 1, plus 10 if kind is "=A1". Row 21 lacks x, and row 22 lacks y."""
    lines = [f"{x},{'=A1' if x % 2 else 'b'},{2 * x - 1 + 10 * (x % 2)}" for x in range(-5, 15)]
    path = tmp_path / "main.csv"
    path.write_text("\n".join(["x,kind,y", *lines, ",b,3", "100,b,"]))
    return load_linear_model(TableData(str(path), "y", ("x", "kind")))


def test_table_equation_is_in_the_units_of_the_table():
    x = np.linspace(46, 230, 50)
    equation = format_final_equation(create_table_plan(create_table(x=x, y=np.sqrt(x)), degree=2))
    assert equation.startswith("y = ")
    expected = np.polyval(np.polyfit(x, np.sqrt(x), 2), x)
    np.testing.assert_allclose(evaluate_equation(equation, x=x), expected, rtol=1e-5)


def test_generator_equation_is_in_the_units_of_the_domain():
    quadratic_plan = create_synthetic_plan(function="3 - 2*x^2", domain=(1, 5), noise=0, degree=2)
    assert format_final_equation(quadratic_plan).startswith("y = 3 ")
    cubic_plan = create_synthetic_plan(function="x^3", domain=(1, 5), noise=0)
    assert evaluate_equation(format_final_equation(cubic_plan), x=4) == pytest.approx(64)


def test_tree_has_no_equation():
    assert format_final_equation(create_synthetic_plan(family="tree")) is None


def test_every_row_of_the_main_table_is_written_and_counted(plan_and_tables, tmp_path):
    summary = save_predictions(*plan_and_tables, None, tmp_path / "out.csv")
    header, *rows = read_csv(tmp_path / "out.csv")
    assert header == ["row", "x", "kind", "y", "held-out y", "warning", "why not predicted", "predicted y"]
    assert rows[0][:4] == ["1", "-5", "'=A1", "-1"]
    assert rows[20] == ["21", "", "b", "3", "", "", "missing or unreadable: x", ""]
    assert [float(row[-1]) for row in rows[:20]] == pytest.approx([float(row[3]) for row in rows[:20]])
    assert float(rows[21][-1]) == pytest.approx(199)
    assert rows[21][4:6] == ["", "`x` is outside the training range -5 to 14"]
    assert "21 of 22 rows" in summary and "all 20 usable rows" in summary and "missing in 1" in summary


@pytest.mark.parametrize("target", ["", ";y"])
def test_input_file_may_omit_the_target_and_use_another_layout(plan_and_tables, tmp_path, target):
    (tmp_path / "new.csv").write_text(
        f"kind;x{target}\nb;0,5{target[:1]}\nb;2,25{target[:1]}\nz;1{target[:1]}\n"
    )
    summary = save_predictions(*plan_and_tables, tmp_path / "new.csv", tmp_path / "out.csv")
    assert [float(row[-1]) for row in read_csv(tmp_path / "out.csv")[1:3]] == pytest.approx([0, 3.5])
    assert "`kind` has a category that is not in the training rows in row 3." in summary


def test_missing_feature_column_error_names_the_file_and_the_column(plan_and_tables, tmp_path):
    (tmp_path / "new.csv").write_text("x,z\n1,2\n3,5\n")
    with pytest.raises(InputError, match=r"new\.csv.*'kind'"):
        save_predictions(*plan_and_tables, tmp_path / "new.csv", tmp_path / "out.csv")


@pytest.mark.parametrize("output_name", ["main.csv", "new.csv", "link.csv"])
def test_input_file_is_never_overwritten(plan_and_tables, tmp_path, output_name):
    content = (tmp_path / "main.csv").read_bytes()
    (tmp_path / "new.csv").write_bytes(content)
    (tmp_path / "link.csv").hardlink_to(tmp_path / "main.csv")
    with pytest.raises(InputError, match="being read"):
        save_predictions(*plan_and_tables, tmp_path / "new.csv", tmp_path / output_name)
    assert (tmp_path / output_name).read_bytes() == content


def test_final_model_uses_all_rows_even_if_the_sweep_uses_a_sample(tmp_path, monkeypatch):
    table, output_path = create_sine_table(0, 6000), tmp_path / "out.csv"
    plan, (x, y) = create_table_plan(table, max_rows=100), (column.values for column in table.columns)
    monkeypatch.chdir(tmp_path)
    np.savetxt("table.csv", np.column_stack([x, y]), delimiter=",", header="x,y", comments="")
    assert "all 6,000" in save_predictions(plan, LoadedTables(table), None, output_path)
    predicted = [float(row[-1]) for row in read_csv(output_path)[1:]]
    np.testing.assert_allclose(predicted, np.polyval(np.polyfit(x, y, 3), x), atol=1e-10)
    assert "sample of 100 rows" in format_final_equation(plan)
    monkeypatch.setattr(PolynomialFamily, "default_max_rows", 10)
    assert "sample of 500 of the 6,000" in save_predictions(plan, LoadedTables(table), None, output_path)


def test_rows_outside_the_training_range_are_named_by_their_row_in_the_file(tmp_path):
    plan = create_table_plan(table := create_table(x=np.arange(18, 65), y=np.arange(47) % 5))
    (tmp_path / "new.csv").write_text("x,note\n20,a\n\n65,b\n-7,c\n")
    summary = save_predictions(plan, LoadedTables(table), tmp_path / "new.csv", tmp_path / "out.csv")
    assert summary.splitlines()[1] == "`x` is outside the training range 18 to 64 in rows 3 and 4."
    assert [bool(row[-3]) for row in read_csv(tmp_path / "out.csv")[1:]] == [False, False, True, True]


def test_a_row_within_every_range_but_far_from_all_training_rows_has_a_warning(tmp_path):
    rng = np.random.default_rng(0)
    x, z = rng.uniform(0, 10, 3200) + rng.normal(0, 0.3, (2, 3200))
    table = create_table(x=x[:3000], z=z[:3000], y=x[:3000])
    new_rows = np.vstack([[1, 9], np.column_stack([x, z])[3000:]])
    np.savetxt(tmp_path / "new.csv", new_rows, delimiter=",", header="x,z", comments="")
    plan = create_table_plan(table, ("x", "z"), degree=1)
    summary = save_predictions(plan, LoadedTables(table), tmp_path / "new.csv", tmp_path / "out.csv")
    assert summary.count("is far from") == 1 and "nearest training row in row 1." in summary


def test_held_out_predictions_and_probabilities_are_in_the_rows_of_the_table(tmp_path):
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=45), rng.choice(["a", "b", "c"], 45)
    lines = [f"{value},{label}" for value, label in zip(x, labels, strict=True)]
    (tmp_path / "main.csv").write_text("\n".join(["x,y", "9,", *lines]))
    tables = read_tables(data := TableData(str(tmp_path / "main.csv"), "y", ("x",)))
    plan = create_plan(Experiment(data=data, model=Model("neighbors", k=3)), tables)
    save_predictions(plan, tables, None, tmp_path / "out.csv")
    header, _, *rows = read_csv(tmp_path / "out.csv")
    columns = dict(zip(header, np.transpose(rows), strict=True))
    model, folds = KNeighborsClassifier(3), generate_folds(plan.dataset, plan.experiment.validation, 0)
    held_out = cross_val_predict(model, x[:, None], labels, cv=folds, method="predict_proba")
    fitted = model.fit(x[:, None], labels).predict_proba(x[:, None])
    for prefix, expected in (("probability of", fitted), ("held-out probability of", held_out)):
        probabilities = np.array([columns[f"{prefix} {label}"] for label in "abc"], dtype=float)
        np.testing.assert_allclose(probabilities.T, expected, atol=1e-6)
    assert list(columns["held-out y"]) == list(model.classes_[held_out.argmax(axis=1)])


@pytest.mark.parametrize("is_main_table", [False, True])
def test_every_input_row_is_written_in_order_with_its_original_cells(
    plan_and_tables, tmp_path, is_main_table
):
    lines = [f"00{x},-{x}.50,b,{-2 * x - 2}" for x in range(1, 10)]
    lines[2:2] = ["011,1,5,b,2", "", "# remark", "id,x,kind,y", "012,?,b,1"]
    lines.append("Total,-49.5,,-107")
    path = tmp_path / "new.csv"
    path.write_text("\n".join(["id,x,kind,y", *lines]))
    if is_main_table:
        plan_and_tables = load_linear_model(TableData(str(path), "y", ("x",), missing="drop"))
    summary = save_predictions(*plan_and_tables, None if is_main_table else path, tmp_path / "out.csv")
    header, *rows = read_csv(tmp_path / "out.csv")
    assert header[:6] == ["row", "id", "x", "kind", "y", "column 5"]
    assert header[6:] == ["held-out y"] * is_main_table + ["warning", "why not predicted", "predicted y"]
    assert [row[0] for row in rows] == [str(number) for number in range(1, 16)]
    assert [",".join(row[1:6]).rstrip(",") for row in rows] == lines
    assert [index for index, row in enumerate(rows) if row[-2]] == [2, 3, 4, 5, 6, 14]
    for row in rows:
        assert row[-1] == "" if row[-2] else float(row[-1]) == pytest.approx(2 * float(row[2]) - 1)
    assert "more cells than columns" in rows[2][-2] and "9 of 15 rows" in summary


def test_input_columns_that_collide_with_added_columns_are_renamed(plan_and_tables, tmp_path):
    (tmp_path / "new.csv").write_text("row,x,kind,predicted y\n7,1,b,0\n9,2,b,0\n")
    save_predictions(*plan_and_tables, tmp_path / "new.csv", tmp_path / "out.csv")
    expected = [
        "row",
        "row (input)",
        "x",
        "kind",
        "predicted y (input)",
        "warning",
        "why not predicted",
        "predicted y",
    ]
    assert read_csv(tmp_path / "out.csv")[0] == expected


def test_rows_omitted_from_a_test_table_are_reported(plan_and_tables, tmp_path):
    (tmp_path / "test.csv").write_text("x,kind,y\n1,b,1\n2,b,3\n3,b,5,5\n4,b,7\n5,b,9\n")
    plan = create_plan(plan_and_tables[0].experiment.changed(test_table=str(tmp_path / "test.csv")))
    assert "Left out row 4 (more cells than columns)" in format_source_notes(plan)[-1]
