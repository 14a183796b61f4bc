import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import PolynomialFeatures

from bvdesk.analysis.coefficients import stream_coefficient_path
from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.reference_fit import fit_reference_set
from bvdesk.reporting.final_model import format_final_equation
from bvdesk.reporting.script import generate_script
from tests.analysis.builders import create_table, create_table_plan

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(1, 3, (2, 90))
KIND, FLAG = RNG.choice(list("abc"), 90), RNG.choice(["no", "yes"], 90)
Y = X * (1 + 2 * (FLAG == "yes"))


def create_plan(y=Y + NOISE, features=("x", "kind", "flag"), **changes):
    table = create_table(x=X, kind=KIND, flag=FLAG, y=y)
    return create_table_plan(table, features, **{"interactions": 1, **changes})


def test_each_degree_agrees_with_scikit_learn_on_one_hot_columns():
    plan = create_plan(leave_one_out=True).with_sweep("degree", (0, 1, 2, 3))
    for degree, result in enumerate(cross_validate(plan)):
        terms = PolynomialFeatures(degree).fit_transform(plan.dataset.x)
        expected = cross_val_predict(LinearRegression(tol=1e-10), terms, plan.dataset.y, cv=LeaveOneOut())
        assert_allclose(result.predicted, expected, atol=1e-6)


def test_interactions_are_off_by_default_and_change_the_cache_key():
    plan = create_table_plan(create_table(x=X, flag=FLAG, y=Y), ("x", "flag"), degree=2)
    with_interactions = plan.with_settings(interactions=1)
    assert (plan.has_interactions, with_interactions.has_interactions) == (False, True)
    assert plan.cache_key != with_interactions.cache_key


def test_the_equation_and_the_coefficients_name_the_products():
    plan = create_plan(Y, ("x", "flag"), degree=2).without_sweep()
    expression = format_final_equation(plan).removeprefix("y = ").replace("[flag = yes]", "flag")
    assert_allclose(eval(expression.replace("^", "**"), {"x": X, "flag": FLAG == "yes"}), Y, atol=1e-4)
    assert next(stream_coefficient_path(plan)).names == ("x", "flag = yes", "x^2", "x*flag = yes")


@pytest.mark.parametrize("features", [("x", "kind", "flag"), ("kind", "flag")])
@pytest.mark.parametrize("degree", [0, 1, 3])
def test_script_reproduces_a_ridge_fit(degree, features):
    plan, namespace = create_plan(features=features, degree=degree, penalty="ridge").without_sweep(), {}
    exec(generate_script(plan), namespace)
    assert_allclose(namespace["predict"](namespace["X"]), fit_reference_set(plan)[0].fitted)
