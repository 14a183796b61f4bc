"""Common tests of every registered family."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.experiment.regularization import PENALTY
from bvdesk.models.family import DataShape, TrainingBatch
from bvdesk.models.registry import FAMILIES
from tests.models.cases import (
    create_estimator,
    create_hyperparameters,
    create_single_set,
    draw_batch,
    draw_query_points,
    get_short_path,
    get_sweep_parameters,
    predict_path,
)

# Largest difference from the scikit-learn estimator, with y of order 1.
TOLERANCE = 1e-6
TOLERANCES = {
    ("kernel", "none"): 5e-3,  # both sides solve a system whose condition number is 1e12
}
# Coordinate descent converges in the objective, which bounds the predictions less tightly.
DESCENT_TOLERANCE = 1e-4
# Splits in different columns often tie in a small node. The random choice only affects unseen points.
TREE_FAMILIES = ("tree", "boosting")

LAYOUTS = {"one column": (1, 0), "three columns": (3, 0), "indicators": (2, 2)}
DEGENERATE_SETS = {
    "one row": ([0.0], [2.0]),
    "two rows": ([-1, 1], [1.0, 3.0]),
    "tied x": ([-1, -1, 0.2, 0.2, 0.2, 1, 1], [0, 1, 3, 2, 4, 1, 0]),
    "one x": ([0, 0, 0, 0], [1, 2, 3, 5]),
    "constant column": ([[-1, 0], [-0.3, 0], [0.4, 0], [0.5, 0], [1, 0]], [0, 1, 3, 2, 1]),
    "equal columns": ([[-1, -1], [-0.3, -0.3], [0.4, 0.4], [0.5, 0.5], [1, 1]], [0, 1, 3, 2, 1]),
    "redundant indicators": ([[-1, 1, 0, 0], [0, 0, 1, 0], [0.5, 1, 0, 0], [1, 0, 1, 0]], [0, 1, 3, 2], 3),
    "only indicators": ([[1, 0], [0, 1], [1, 0], [0, 0]], [0, 1, 3, 2], 2),
}

MODELS = [
    (name, penalty) for name, family in FAMILIES.items() for penalty in family.penalties if family.regresses
]


PATHS = [
    (name, penalty, parameter)
    for name, penalty in MODELS
    for parameter in get_sweep_parameters(name, penalty)
]
# In a forest, that choice also affects training rows: test_trees.py compares those in distribution.
COMPARISONS = [
    (*path, layout) for path in PATHS for layout in LAYOUTS if path[0] != "forest" or layout == "one column"
]


def get_tolerance(name, penalty):
    default_tolerance = DESCENT_TOLERANCE if penalty in ("lasso", "elastic-net") else TOLERANCE
    return TOLERANCES.get((name, penalty), default_tolerance)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")  # networks stop at max_iter by design
@pytest.mark.parametrize(("name", "penalty", "parameter", "layout"), COMPARISONS)
def test_a_path_equals_the_script_estimator_at_each_value(name, penalty, parameter, layout):
    family = FAMILIES[name]
    hyperparameters, values = create_hyperparameters(family, penalty), get_short_path(family, parameter)
    batch = draw_batch(2, 40, *LAYOUTS[layout])
    query_x = (
        batch.x[1:] if name in TREE_FAMILIES and batch.shape.column_count > 1 else draw_query_points(batch)
    )
    actual = family.fit(batch, hyperparameters, parameter, values).predict(query_x)
    assert actual.shape == (2, 1, len(values), query_x.shape[1])
    for index, value in enumerate(values):
        estimator = create_estimator(
            family, hyperparameters.with_value(parameter, value), batch.shape, batch.seeds[1]
        )
        expected = estimator.fit(batch.x[1], batch.y[1, 0]).predict(query_x[0])
        assert_allclose(actual[1, 0, index], expected, rtol=0, atol=get_tolerance(name, penalty))


@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_predictions_do_not_depend_on_the_batch_size(name, penalty):
    batch = draw_batch(3, 25, 2)
    batch_predictions = predict_path(name, penalty, batch, batch.x)
    for index in range(3):
        set_slice = slice(index, index + 1)
        single_batch = TrainingBatch(batch.x[set_slice], batch.y[set_slice], batch.seeds[set_slice])
        assert_allclose(
            predict_path(name, penalty, single_batch, single_batch.x),
            batch_predictions[set_slice],
            rtol=0,
            atol=1e-9,
        )


@pytest.mark.parametrize("column_count", [1, 2])
@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_shared_points_equal_the_same_points_given_for_each_set(name, penalty, column_count):
    batch = draw_batch(3, 25, column_count)
    query_x = draw_query_points(batch)
    per_set_predictions = predict_path(name, penalty, batch, np.repeat(query_x, 3, axis=0))
    assert_allclose(
        predict_path(name, penalty, batch, query_x),
        per_set_predictions,
        rtol=0,
        atol=get_tolerance(name, penalty),
    )


@pytest.mark.parametrize(
    ("name", "penalty"),
    [(n, p) for n, p in MODELS if FAMILIES[n].is_linear(create_hyperparameters(FAMILIES[n], p))],
)
def test_a_linear_fit_is_independent_and_additive_across_targets(name, penalty):
    batch = draw_batch(target_count=2)
    query_x, tolerances = draw_query_points(batch), {"rtol": 0, "atol": get_tolerance(name, penalty)}
    two_target_predictions = predict_path(name, penalty, batch, query_x)
    assert_allclose(
        predict_path(name, penalty, replace(batch, y=batch.y[:, 1:]), query_x),
        two_target_predictions[:, 1:],
        **tolerances,
    )
    summed_batch = replace(batch, y=batch.y.sum(axis=1, keepdims=True))
    assert_allclose(
        predict_path(name, penalty, summed_batch, query_x)[:, 0],
        two_target_predictions.sum(axis=1),
        **tolerances,
    )


@pytest.mark.parametrize("case", DEGENERATE_SETS)
@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_a_degenerate_set_gives_bounded_predictions(name, penalty, case):
    family, batch = FAMILIES[name], create_single_set(*DEGENERATE_SETS[case])
    hyperparameters = create_hyperparameters(family, penalty)
    parameter = get_sweep_parameters(name, penalty)[0]
    values = [
        value
        for value in get_short_path(family, parameter)
        if family.get_infeasibility_reason(hyperparameters.with_value(parameter, value), batch.shape) is None
    ]
    fits = family.fit(batch, hyperparameters, parameter, values)
    assert np.isfinite(fits.predict(draw_query_points(batch))).all()
    assert np.abs(fits.predict(batch.x) - batch.y.mean()).max() <= 2 * np.ptp(batch.y) + 1e-9


@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_constant_y_is_predicted_everywhere(name, penalty):
    batch = draw_batch(row_count=12)
    constant_batch = replace(batch, y=np.full_like(batch.y, 0.7))
    assert_allclose(predict_path(name, penalty, constant_batch, draw_query_points(batch)), 0.7, rtol=1e-9)


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
@pytest.mark.parametrize(
    ("name", "penalty"), [estimator for estimator in MODELS if estimator[1] != "elastic-net"]
)
def test_predictions_are_equivariant_to_affine_changes_of_y(name, penalty, scale):
    family, batch = FAMILIES[name], draw_batch()
    parameter = family.get_path_parameters(create_hyperparameters(family, penalty))[0]

    def predict_with_strength(y, strength):
        hyperparameters = create_hyperparameters(family, penalty, strength=strength)
        return family.fit(
            replace(batch, y=y), hyperparameters, parameter, [hyperparameters[parameter]]
        ).predict(draw_query_points(batch))

    # The lasso's λ has the units of y.
    converted = predict_with_strength((batch.y + 32) * scale, 0.01 * scale if penalty == "lasso" else 0.01)
    assert_allclose(
        converted / scale - 32,
        predict_with_strength(batch.y, 0.01),
        rtol=0,
        atol=get_tolerance(name, penalty),
    )


@pytest.mark.parametrize("name", FAMILIES)
def test_declarations_are_consistent(name):
    family = FAMILIES[name]
    assert max(len(family.get_label(False)), len(family.get_label(True))) <= 20
    assert "none" in family.penalties
    assert set(family.penalties) <= set(PENALTY.options)
    for parameter in family.parameters:
        assert len(parameter.label) <= 14
        assert list(parameter.grid) == sorted(set(parameter.grid))
        for value in (parameter.default, *parameter.grid):
            assert parameter.validate_value(value) == value


@pytest.mark.parametrize("shape", [DataShape(15, 1), DataShape(300, 5), DataShape(3000, 40, 10)], ids=str)
@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_the_default_grid_has_at_least_two_feasible_values(name, penalty, shape):
    family = FAMILIES[name]
    hyperparameters = create_hyperparameters(family, penalty)
    for parameter in family.parameters[:1]:
        grid = family.get_grid(parameter, hyperparameters, shape)
        assert len(grid) >= 2
        assert list(grid) == sorted(set(grid))
        assert not any(
            family.get_infeasibility_reason(hyperparameters.with_value(parameter.name, value), shape)
            for value in grid
        )


def test_the_registry_imports_neither_sklearn_nor_scipy():
    code = "import sys, bvdesk.models.registry; print(sorted({'sklearn', 'scipy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
