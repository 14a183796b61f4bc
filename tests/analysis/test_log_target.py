import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from bvdesk import InputError
from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.reference_fit import fit_reference_set
from bvdesk.data.splits import generate_folds
from bvdesk.reporting.final_model import format_final_equation
from bvdesk.reporting.script import generate_script
from tests.analysis.builders import create_table, create_table_plan


def create_log_plan(row_count, **changes):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, row_count)
    table = create_table(x=x, y=np.exp(1 + x + 0.8 * rng.normal(size=row_count)))
    return create_table_plan(table, target_transform="log", degree=1, **changes).without_sweep()


def test_predictions_estimate_the_mean_of_a_lognormal_target_not_its_median():
    x = np.array([0.0, 1.0, 2.0])
    predicted = fit_rows(create_log_plan(20_000), np.arange(20_000)[None]).predict(x[None, :, None])
    assert_allclose(predicted[0, 0], np.exp(1 + x + 0.8**2 / 2), rtol=0.03)


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_cross_validation_is_in_the_original_units(leave_one_out):
    plan = create_log_plan(40, leave_one_out=leave_one_out)
    x, y, expected = plan.dataset.x, plan.dataset.y, np.empty(40)
    for train, test in generate_folds(plan.dataset, plan.experiment.validation, 0):
        uncorrected = np.exp(LinearRegression().fit(x[train], np.log(y[train])).predict(x))
        expected[test] = uncorrected[test] * y[train].mean() / uncorrected[train].mean()
    assert cross_validate(plan)[0].error.value == pytest.approx(np.mean((expected - y) ** 2))


def test_the_curve_the_equation_and_the_script_agree():
    plan, namespace = create_log_plan(40), {}
    curve, x = fit_reference_set(plan)[0].curve, plan.dataset.plot_x
    exec(generate_script(plan), namespace)
    assert_allclose(namespace["predict"](x), curve)
    expression = format_final_equation(plan).removeprefix("y = ")
    assert_allclose(eval(expression, {"exp": np.exp, "x": x[:, 0]}), curve, rtol=1e-4)


def test_a_target_that_is_not_a_positive_number_is_rejected():
    table = create_table(x=np.arange(20), y=[3, 0, -1, 2] + [1, 2] * 8)
    with pytest.raises(InputError, match=r"zero or negative in 2 of the rows used\. The first is row 2"):
        create_table_plan(table, target_transform="log")
    with pytest.raises(InputError, match="predicted as classes"):
        create_table_plan(table, target_transform="log", task="classification")
    assert create_table_plan(table, target_transform="log", excluded=(2, 3)).dataset.row_count == 18
