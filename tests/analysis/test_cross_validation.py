"""Cross-validation, compared with scikit-learn."""

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

from bvdesk import InputError
from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.sweep import run_sweep
from bvdesk.data.splits import generate_folds
from bvdesk.models.registry import FAMILIES
from bvdesk.reporting.notes import format_result_notes
from tests.analysis.builders import (
    compute_current_point,
    create_sine_table,
    create_sweep,
    create_synthetic_plan,
    create_table,
    create_table_plan,
)
from tests.data.test_scaler import ReferenceScaler


def create_scaled_pipeline(*steps):
    return make_pipeline(SimpleImputer(), MinMaxScaler((-1, 1)), *steps)


@pytest.mark.parametrize("missing_count", [0, 2])
@pytest.mark.parametrize("leave_one_out", [False, True])
@pytest.mark.parametrize("model", ["plain", "ridge", "neighbors"])
def test_cross_validation_agrees_with_scikit_learn(model, leave_one_out, missing_count):
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=(40, 2))
    y = np.log(x).sum(axis=1) + rng.normal(size=40)
    x[:missing_count, 0] = np.nan
    changes, estimator = {
        "plain": ({}, create_scaled_pipeline(PolynomialFeatures(3), LinearRegression(tol=1e-15))),
        "ridge": (
            {"penalty": "ridge"},
            create_scaled_pipeline(PolynomialFeatures(3), Ridge(0.01 * (39 if leave_one_out else 36))),
        ),
        "neighbors": (
            {"family": "neighbors", "k": 3},
            make_pipeline(ReferenceScaler(), KNeighborsRegressor(3)),
        ),
    }[model]
    table = create_table(a=x[:, 0], b=x[:, 1], y=y)
    plan = create_table_plan(table, ("a", "b"), missing="impute", leave_one_out=leave_one_out, **changes)
    splits = (
        LeaveOneOut() if leave_one_out else list(generate_folds(plan.dataset, plan.experiment.validation, 0))
    )
    expected, actual = cross_val_predict(estimator, x, y, cv=splits), compute_current_point(plan).cv
    np.testing.assert_allclose(actual.predicted, expected, rtol=1e-6)
    assert actual.error.value == pytest.approx(np.mean((expected - y) ** 2))


def test_generated_data_is_cross_validated_on_the_reference_training_set():
    plan = create_synthetic_plan(leave_one_out=True, degree=1)
    point = compute_current_point(plan)
    x, y = point.fit.points.x_axis_values[:, None], point.fit.points.y
    expected = cross_val_predict(LinearRegression(), x, y, cv=LeaveOneOut())
    assert point.cv.error.value == pytest.approx(np.mean((expected - y) ** 2))
    assert point.cv.baseline.value == pytest.approx(y.var() * (30 / 29) ** 2)


def test_repeated_cross_validation_averages_over_distinct_folds():
    plan = create_table_plan(create_sine_table(0, 40), degree=1, folds=4, shuffles=3)
    x, y = plan.dataset.x, plan.dataset.y
    errors = [
        np.mean((LinearRegression().fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2)
        for train, test in generate_folds(plan.dataset, plan.experiment.validation, 0)
    ]
    assert len(set(errors)) == 12 and compute_current_point(plan).cv.error.value == pytest.approx(
        np.mean(errors)
    )


@pytest.mark.parametrize("family", ["polynomial", "spline", "gaussian-basis", "kernel", "neighbors"])
def test_held_out_rows_do_not_affect_scaling_imputation_or_encoding(family):
    rng = np.random.default_rng(0)
    x, y, kind = rng.random(40), rng.random(40), rng.choice(["b", "c"], 40)
    x[3] = np.nan

    def predict_rows():
        table = create_table(x=x, kind=kind, y=y)
        plan = create_table_plan(
            table, ("x", "kind"), missing="impute", family=family, penalty=penalty
        ).without_sweep()
        return fit_rows(plan, np.arange(30)[None]).predict(plan.dataset.x[None, :35])

    penalty = "ridge" if "ridge" in FAMILIES[family].penalties else "none"
    before = predict_rows()
    x[35:], y[35:], kind[35:] = 1e6, -1e6, list("aaddd")
    np.testing.assert_allclose(predict_rows(), before, atol=1e-9)


def test_dominant_row_is_identified_by_its_number_in_the_table():
    x, y = np.arange(50.0), np.arange(50.0)
    x[0], y[20] = np.nan, 500
    (row, fraction), *_ = compute_current_point(
        create_table_plan(create_table(x=x, y=y), degree=1)
    ).cv.dominant_rows
    assert row == 21 and fraction > 0.9


def test_model_that_is_infeasible_on_a_fold_has_no_cross_validation():
    plan = create_synthetic_plan(family="neighbors", sweep=create_sweep("k", 3, 30))
    result = run_sweep(plan)
    assert [point.cv is None for point in result.sweep_points] == [False, True]
    assert "no cross-validation at neighbours k = 30" in format_result_notes(plan, result)[0]


def test_leave_one_out_without_a_closed_form_limits_the_refit_count():
    with pytest.raises(InputError, match="2,500 refits"):
        run_sweep(create_table_plan(create_sine_table(0, 2500), family="tree", leave_one_out=True, repeats=2))
