import ast
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.reference_fit import fit_reference_set
from bvdesk.data.formula import FUNCTIONS
from bvdesk.data.loading import read_tables
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.experiment.generator import INPUTS, NAMED_FUNCTIONS, NOISE_KIND, Generator
from bvdesk.experiment.table_data import TableData
from bvdesk.models.registry import FAMILIES
from bvdesk.reporting.script import generate_script
from bvdesk.utils.errors import InputError

# A network trains for a fixed number of epochs, so scikit-learn warns that it has not converged.
pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")

FAMILY_PENALTY_PAIRS = [
    (name, penalty)
    for name, family in FAMILIES.items()
    if family.regresses
    for penalty in sorted({"none", *family.penalties})
]


def execute_script(plan):
    namespace = {}
    exec(generate_script(plan), namespace)
    return namespace


def write_untidy_table(directory, names=("size", "kind", "day", "price")):
    """Write a table with a title, semicolons, decimal commas, dates, missing values and a rare category."""
    rng = np.random.default_rng(0)
    lines = ["Sales report", "", ";".join('"' + name.replace('"', '""') + '"' for name in names)]
    for row in range(80):
        size, kind = rng.uniform(1, 9), rng.integers(3)
        day = np.datetime64("2021-01-01") + np.timedelta64(rng.integers(700), "D")
        price = np.sin(size) + kind + rng.normal(0, 0.3)
        label = "rare" if row == 2 else ("red", "green", "blue")[kind]
        cells = ["n/a" if row == 7 else f"{size:.3f}", "" if row == 9 else label, str(day), f"{price:.3f}"]
        lines.append(";".join(cells).replace(".", ","))
    (directory / "sales.csv").write_text("\n".join(lines), encoding="utf-8")
    return TableData(str(directory / "sales.csv"), missing="impute", excluded=(3, 20), target="price")


def create_untidy_table_plan(directory, features=("size", "kind", "day"), **changes):
    return create_plan(Experiment(data=write_untidy_table(directory)).changed(features=features, **changes))


def list_node_types(plan):
    return [type(node) for node in ast.walk(ast.parse(generate_script(plan)))]


def compute_reference_fit(plan):
    return fit_reference_set(plan.without_sweep())[0]


@pytest.mark.parametrize(("family", "penalty"), FAMILY_PENALTY_PAIRS)
def test_script_reproduces_the_reference_curve(family, penalty):
    data = Generator("sin(x) + x/4", (-2, 5), "stratified", 40)
    plan = create_plan(Experiment(seed=7, data=data).changed(family=family, penalty=penalty))
    fit, namespace = compute_reference_fit(plan), execute_script(plan)
    assert_allclose(namespace["predict"](fit.points.x_axis_grid[:, None]), fit.curve, atol=1e-4)


@pytest.mark.parametrize(("family", "penalty"), FAMILY_PENALTY_PAIRS)
def test_script_reproduces_the_fit_to_an_untidy_table(family, penalty, tmp_path):
    # With several columns, a forest's ties are broken at random: see the next test.
    features = ("size",) if family == "forest" else ("size", "kind", "day")
    plan = create_untidy_table_plan(tmp_path, features, family=family, penalty=penalty)
    namespace = execute_script(plan)
    assert len(namespace["y"]) == 78
    assert_allclose(namespace["predict"](namespace["X"]), compute_reference_fit(plan).fitted, atol=1e-4)


def test_multi_column_forest_is_close_and_has_a_comment_on_ties(tmp_path):
    plan = create_untidy_table_plan(tmp_path, family="forest")
    namespace = execute_script(plan)
    assert (
        np.std(namespace["predict"](namespace["X"]) - compute_reference_fit(plan).fitted)
        < np.std(namespace["y"]) / 10
    )
    assert "break ties" in generate_script(plan)


@pytest.mark.parametrize(
    "changes",
    [{"missing": "drop"}, {"max_rows": 30}, {"visible_features": 1}, {"rows": "ordered", "rows_by": "day"}],
)
def test_script_reproduces_predictions_for_new_rows(changes, tmp_path):
    plan = create_untidy_table_plan(tmp_path, penalty="ridge", **changes)
    assert_allclose(
        execute_script(plan)["predict"](plan.dataset.plot_x), compute_reference_fit(plan).curve, atol=1e-8
    )


@pytest.mark.parametrize("noise_kind", NOISE_KIND.options)
@pytest.mark.parametrize("inputs", INPUTS.options)
def test_script_draws_the_same_training_set(inputs, noise_kind):
    data = Generator("x1*x2", (1, 3), inputs, 25, 0.4, noise_kind, irrelevant=1)
    plan = create_plan(Experiment(seed=2**40, data=data, model=Model(degree=2, visible_features=2)))
    namespace, (x, y, _) = execute_script(plan), plan.source.draw_training_sets(range(1))
    assert_allclose(namespace["X"], plan.source.map_to_domain(x[0]))
    assert_allclose(namespace["y"], y[0])
    expected = fit_rows(plan.without_sweep(), np.arange(25)[None]).predict(x[:, :, :2])[0, 0]
    assert_allclose(namespace["predict"](namespace["X"]), expected, atol=1e-8)


@pytest.mark.parametrize(
    "formula",
    [
        *NAMED_FUNCTIONS.values(),
        *(f"{name}(x/3 + 0.5{', 0.4' * (name in ('min', 'max'))})" for name in FUNCTIONS),
        "y = -x² × π − e",
        "(x > 0) - (x <= 0.5) + -(x < 0)",
        "abs(2)^-1 * x % 0.3 + sin(10^30) + (-2)^2",
        "3",
        "x # \\n import os",
    ],
)
def test_translated_formula_has_the_same_values(formula):
    plan = create_plan(Experiment(data=Generator(formula), model=Model(degree=1)))
    x = plan.source.test_x
    assert_allclose(
        execute_script(plan)["true_function"](x), plan.source.compute_true_values(x), atol=1e-12, strict=True
    )
    assert "import os" not in generate_script(plan)


def test_column_names_cannot_inject_code(tmp_path):
    names = ('a"""+str(1/0)+"""', "b'); raise SystemExit #", "{day}\\", "größe\nimport os")
    data = write_untidy_table(tmp_path, names)
    *features, target = (column.name for column in read_tables(data).main.columns)
    plan = create_plan(Experiment(data=data).changed(target=target, features=features))
    namespace = execute_script(plan)
    assert (namespace["TARGET"], namespace["COLUMNS"]) == (target, list(plan.dataset.column_names))
    assert names[0] in namespace["COLUMNS"]
    assert list_node_types(plan) == list_node_types(create_untidy_table_plan(tmp_path))


def test_script_runs_standalone_and_prints_the_training_error(tmp_path):
    plan = create_untidy_table_plan(tmp_path)
    (tmp_path / "sales.csv").unlink()
    script = generate_script(plan)
    (tmp_path / "model.py").write_text(script, encoding="utf-8")
    process = subprocess.run([sys.executable, "model.py"], cwd=tmp_path, capture_output=True, check=True)
    train_error = float(process.stdout.split()[-1])
    assert train_error == pytest.approx(compute_reference_fit(plan).train_error.value)
    assert f"# bvdesk: {train_error:.6g}" in script
    lines = [line for line in script.splitlines() if line.startswith(("import", "from"))]
    assert {line.split()[1].partition(".")[0] for line in lines} == {"numpy", "sklearn"}


def test_infeasible_model_is_rejected():
    plan = create_plan(Experiment(model=Model("neighbors", k=50), sweep=Sweep("k", (1, 2))))
    with pytest.raises(InputError, match="Lower k"):
        generate_script(plan)
