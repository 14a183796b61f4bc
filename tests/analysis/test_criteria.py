import numpy as np
import pytest
from mlxtend.data import autompg_data

from bvdesk.analysis.criteria import Criterion, find_criteria
from bvdesk.analysis.fitting import create_reference_batch
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.experiment.table_data import TableData
from bvdesk.reporting.criteria import serialize_criteria


def compute_curves(experiment=None, **settings):
    plan = create_plan((experiment or Experiment()).changed(repeats=20, **settings))
    return plan, find_criteria(plan, run_sweep(plan, validate=False))


def test_the_criteria_of_mpg_from_horsepower_equal_the_reference_values():
    x, y = autompg_data()
    rows = "".join(f"{horsepower},{mpg}\n" for horsepower, mpg in zip(x[:, 2], y, strict=True))
    data = TableData("auto.csv", "mpg", ("horsepower",), content=f"horsepower,mpg\n{rows}".encode())
    _, curves = compute_curves(
        Experiment(data=data), family="polynomial", sweep=Sweep("degree", (1, 2, 3, 4, 5))
    )
    assert curves.noise_variances == pytest.approx([18.713] * 5, abs=1e-3)
    assert curves.values[Criterion.CP][:3] == pytest.approx([24.135, 19.271, 19.327], abs=1e-3)
    assert curves.values[Criterion.GCV][:3] == pytest.approx([24.190, 19.279, 19.338], abs=1e-3)
    assert curves.values[Criterion.VC_BOUND][:3] == pytest.approx([29.90, 24.63, 25.40], abs=1e-2)
    assert curves.select_point(Criterion.VC_BOUND).value == 2


def test_gcv_of_ridge_uses_the_trace_of_the_hat_matrix():
    strengths = (0.001, 0.1, 10)
    plan, curves = compute_curves(
        function="x1 + x2",
        model=Model("linear"),
        inputs="random",
        penalty="ridge",
        sweep=Sweep("strength", strengths),
    )
    batch, _ = create_reference_batch(plan)
    x, y = batch.x[0] - batch.x[0].mean(axis=0), plan.dataset.y
    row_count = len(y)
    for strength, gcv in zip(strengths, curves.values[Criterion.GCV], strict=True):
        hat = 1 / row_count + x @ np.linalg.solve(x.T @ x + row_count * strength * np.eye(2), x.T)
        assert gcv == pytest.approx(np.mean((y - hat @ y) ** 2) / (1 - hat.trace() / row_count) ** 2)


def test_an_interpolating_fit_has_no_gcv_or_vc_bound_and_does_not_supply_the_noise_variance():
    _, curves = compute_curves(size=8, inputs="grid", sweep=Sweep("degree", (1, 3, 7)))
    assert curves.noise_variances[0] == pytest.approx(curves.train_errors[1] * 8 / (8 - 4))
    criteria = serialize_criteria(curves, curves.result.sweep_points[::-1])["criteria"]
    assert [criteria[name][0] is None for name in ("cp", "gcv", "vc_bound")] == [False, True, True]
    assert criteria["gcv"][2] == curves.values[Criterion.GCV][0]


def test_along_the_training_size_each_set_has_its_own_row_count_and_nothing_is_selected():
    _, curves = compute_curves(degree=1, size=10, sweep=Sweep("size", (10, 40)))
    assert curves.values[Criterion.GCV] == pytest.approx(curves.train_errors / np.array([0.8, 0.95]) ** 2)
    assert curves.select_point(Criterion.GCV) is None


@pytest.mark.parametrize(
    "settings", [{"model": Model("neighbors")}, {"penalty": "lasso", "sweep": Sweep("degree", (3,))}]
)
def test_a_fit_that_is_not_least_squares_has_no_criteria(settings):
    assert compute_curves(**settings)[1] is None
