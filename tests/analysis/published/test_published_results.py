"""Results from textbooks and papers, reproduced with few training sets."""

from pathlib import Path

import numpy as np
import pytest

from bvdesk import Experiment, Generator, Model, Sweep, TableData, Validation
from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.class_generator import ProbabilityGenerator

FRIEDMAN_1 = "10*sin(pi*x1*x2) + 20*(x3 - 0.5)^2 + 10*x4 + 5*x5"
ESL_DESIGN = {"domain": (0, 1), "size": 80, "irrelevant": 19}  # figure 7.3: 20 inputs, of which one matters


def compute_points(data, model, parameter, values, **changes):
    experiment = Experiment(data=data, model=model, sweep=Sweep(parameter, values)).changed(**changes)
    return run_sweep(create_plan(experiment), validate=False).sweep_points


def test_breiman_1996_errors_of_a_tree_and_of_bagging_on_friedman_1():
    data = Generator(FRIEDMAN_1, domain=(0, 1), size=200, noise=1, irrelevant=5)
    (tree,) = compute_points(data, Model("tree", leaf_size=5), "depth", [30], repeats=30)
    (bagging,) = compute_points(data, Model("forest"), "trees", [25], repeats=10)
    assert tree.test_error.value == pytest.approx(11.4, rel=0.12)
    assert bagging.test_error.value == pytest.approx(6.1, rel=0.15)


def test_islr_leave_one_out_errors_of_polynomials_on_auto():
    data = TableData(
        str(Path(__file__).with_name("auto_mpg.csv")), "mpg", ("horsepower",), rows="independent"
    )
    experiment = Experiment(
        data=data, sweep=Sweep("degree", range(1, 6)), validation=Validation(leave_one_out=True)
    )
    errors = [result.error.value for result in cross_validate(create_plan(experiment))]
    assert errors == pytest.approx([24.2315, 19.2482, 19.3350, 19.4244, 19.0332], abs=1e-4)


def test_bishop_figure_3_6_has_its_minimum_near_ln_lambda_of_minus_0_31():
    data, log_strengths = (
        Generator("sin(2*pi*x)", domain=(0, 1), size=25, inputs="grid"),
        np.arange(-2, 1.5, 0.2),
    )
    strengths = (np.exp(log_strengths) / 25).tolist()  # Bishop's penalty is added to a sum, not to a mean
    model = Model("gaussian-basis", bases=24)
    points = compute_points(data, model, "strength", strengths, penalty="ridge", repeats=500)
    errors = [point.bias.value + point.variance.value for point in points]
    assert log_strengths[np.argmin(errors)] == pytest.approx(-0.31, abs=0.31)


def test_esl_figure_7_3_terms_of_ten_neighbors_under_squared_error():
    data = Generator("x1 > 0.5", noise=0, **ESL_DESIGN)
    (point,) = compute_points(data, Model("neighbors"), "k", [10], repeats=60)
    assert point.bias.value == pytest.approx(0.146, rel=0.1)
    assert point.variance.value == pytest.approx(0.0225, rel=0.1)


def test_esl_figure_7_3_error_rate_keeps_falling_where_squared_error_rises():
    data, model, values = ProbabilityGenerator("x1 > 0.5", **ESL_DESIGN), Model("neighbors"), [1, 7, 25]
    error_rates, squared_errors = (
        [point.test_error.value for point in compute_points(data, model, "k", values, loss=loss, repeats=60)]
        for loss in ("zero-one", "brier")
    )
    assert error_rates[0] > error_rates[1] > error_rates[2]
    assert squared_errors[0] > squared_errors[1] < squared_errors[2]


def test_sample_wise_double_descent_has_the_asymptotic_variances():
    # Each input has variance 1/3, so the signal has variance 1.
    data = Generator("sqrt(3)*x1", noise=0.1, irrelevant=49)
    points = compute_points(data, Model("linear"), "size", [40, 60], repeats=100)
    assert [point.variance.value for point in points] == pytest.approx([0.207, 0.056], rel=0.25)
