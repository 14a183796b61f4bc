"""Common tests of every classification family."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bvdesk.models.family import DataShape
from bvdesk.models.registry import FAMILIES
from tests.models.cases import (
    create_estimator,
    create_hyperparameters,
    create_single_set,
    draw_batch,
    draw_class_batch,
    draw_query_points,
    get_short_path,
    get_sweep_parameters,
    predict_path,
    with_labels,
)

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")  # networks stop at max_iter by design

MODELS = [
    (name, penalty) for name, family in FAMILIES.items() for penalty in family.penalties if family.classifies
]
PATHS = [
    (name, penalty, parameter)
    for name, penalty in MODELS
    for parameter in get_sweep_parameters(name, penalty)
]
# Integer class counts make splits of equal gain common: test_trees.py compares these without ties.
TIE_PRONE_FAMILIES = ("tree", "forest")
DEGENERATE_SETS = {
    "two rows": ([-1, 1], [0, 2]),
    "two rows at one x": ([0, 0], [1, 2]),
    "one row of each class": ([[-1, 0], [0, 1], [1, -1]], [0, 1, 2]),
    "tied x": ([-1, -1, 0.2, 0.2, 0.2, 1, 1], [0, 1, 2, 2, 0, 1, 1]),
    "equal columns": ([[-1, -1], [-0.3, -0.3], [0.4, 0.4], [0.5, 0.5], [1, 1]], [0, 0, 1, 1, 2]),
    "only indicators": ([[1, 0], [0, 1], [1, 0], [0, 0]], [0, 1, 0, 2], 2),
}


def get_tolerance(penalty):
    """Return the tolerance: saga, scikit-learn's only sparse solver with a free intercept, is imprecise."""
    return 2e-3 if penalty in ("lasso", "elastic-net") else 1e-5


@pytest.mark.parametrize(
    ("class_count", "column_count", "indicator_count"), [(2, 2, 0), (3, 1, 0), (3, 2, 1)]
)
@pytest.mark.parametrize(
    ("name", "penalty", "parameter"), [path for path in PATHS if path[0] not in TIE_PRONE_FAMILIES]
)
def test_a_path_equals_the_script_classifier(
    name, penalty, parameter, class_count, column_count, indicator_count
):
    family = FAMILIES[name]
    hyperparameters, values = create_hyperparameters(family, penalty), get_short_path(family, parameter)
    batch = draw_class_batch(class_count, 2, 60, column_count, indicator_count)
    query_x = batch.x[1:] if name == "boosting" else draw_query_points(batch)
    actual = family.fit(batch, hyperparameters, parameter, values).predict(query_x)
    assert actual.shape == (2, class_count, len(values), query_x.shape[1])
    for index, value in enumerate(values):
        estimator = create_estimator(
            family, hyperparameters.with_value(parameter, value), batch.shape, batch.seeds[1]
        )
        expected = estimator.fit(batch.x[1], batch.y[1].argmax(axis=0)).predict_proba(query_x[0])
        final_step = estimator[-1] if hasattr(estimator, "steps") else estimator
        if getattr(final_step, "solver", "") == "saga" and not final_step.coef_.any():
            # saga stops once θ stays zero, before the intercept converges to the class frequencies.
            expected[:] = batch.y[1].mean(axis=1)
        assert_allclose(actual[1, :, index].T, expected, rtol=0, atol=get_tolerance(penalty))


@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_each_set_is_fitted_to_its_present_classes(name, penalty):
    regression_batch, present_classes = draw_batch(5, 24, 2), [[0, 1, 2, 3], [1, 3], [2], [0, 2, 3], [0, 1]]
    ranks = regression_batch.y[:, 0].argsort().argsort()
    local_labels = [
        rank * len(class_count) // 24 for rank, class_count in zip(ranks, present_classes, strict=True)
    ]
    batch = with_labels(
        regression_batch, [np.take(*pair) for pair in zip(present_classes, local_labels, strict=True)], 4
    )
    batch_predictions = predict_path(name, penalty, batch, batch.x)
    assert_allclose(batch_predictions.sum(axis=1), 1)
    assert_array_equal(batch_predictions[2, 2], 1)
    for index in (0, 1, 3, 4):
        single_batch = with_labels(
            regression_batch.select_sets([index]), [local_labels[index]], len(present_classes[index])
        )
        assert_allclose(
            batch_predictions[index, present_classes[index]],
            predict_path(name, penalty, single_batch, single_batch.x)[0],
            atol=1e-6,
        )


@pytest.mark.parametrize("case", DEGENERATE_SETS)
@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_a_degenerate_set_gives_valid_probabilities_when_extrapolating(name, penalty, case):
    family, regression_batch = FAMILIES[name], create_single_set(*DEGENERATE_SETS[case])
    batch = with_labels(regression_batch, regression_batch.y[0], 3)
    hyperparameters = create_hyperparameters(family, penalty)
    parameter = get_sweep_parameters(name, penalty)[0]
    path = get_short_path(family, parameter)
    values = [
        value
        for value in path
        if not family.get_infeasibility_reason(hyperparameters.with_value(parameter, value), batch.shape)
    ]
    query_x = np.concatenate([draw_query_points(batch), 1e6 * draw_query_points(batch)], axis=1)
    predicted = family.fit(batch, hyperparameters, parameter, values).predict(query_x)
    assert predicted.min() >= 0
    assert_allclose(predicted.sum(axis=1), 1)


@pytest.mark.parametrize(
    "shape", [DataShape(15, 1, 0, 2), DataShape(300, 5, 0, 3), DataShape(3000, 40, 10, 20)], ids=str
)
@pytest.mark.parametrize(("name", "penalty"), MODELS)
def test_the_default_grid_is_feasible(name, penalty, shape):
    family = FAMILIES[name]
    hyperparameters = create_hyperparameters(family, penalty)
    for parameter in family.parameters[:1]:
        grid = family.get_grid(parameter, hyperparameters, shape)
        assert grid
        assert not any(
            family.get_infeasibility_reason(hyperparameters.with_value(parameter.name, value), shape)
            for value in grid
        )


@pytest.mark.parametrize("column_count", [1, 2])
def test_tied_votes_among_neighbors_are_exactly_equal(column_count):
    family, batch = FAMILIES["neighbors"], draw_class_batch(2, 1, 98, column_count)
    assert_array_equal(
        family.fit(batch, create_hyperparameters(family), "k", [98]).predict(draw_query_points(batch)), 0.5
    )


def test_neighbors_leave_one_out_equals_refitting():
    family, batch = FAMILIES["neighbors"], draw_class_batch(3, 1, 20)
    closed_form = family.predict_leave_one_out(batch, create_hyperparameters(family), "k", [1, 4])
    for row in range(20):
        other_rows = replace(batch, x=np.delete(batch.x, row, axis=1), y=np.delete(batch.y, row, axis=2))
        refit = family.fit(other_rows, create_hyperparameters(family), "k", [1, 4]).predict(batch.x[:, [row]])
        assert_allclose(closed_form[:, :, row], refit[0, :, :, 0])


@pytest.mark.parametrize("class_count", [2, 5])
@pytest.mark.parametrize("max_precomputed_rows", [0, 100])
def test_the_most_probable_svm_class_equals_the_svc_prediction(
    class_count, max_precomputed_rows, monkeypatch
):
    monkeypatch.setattr("bvdesk.models.svm.MAX_PRECOMPUTED_ROWS", max_precomputed_rows)
    family, batch = FAMILIES["svm"], draw_class_batch(class_count, 1, 100)
    hyperparameters, query_x = create_hyperparameters(family), draw_query_points(batch, 500)
    estimator = create_estimator(family, hyperparameters, batch.shape, 0).fit(
        batch.x[0], batch.y[0].argmax(axis=0)
    )
    actual = family.fit(batch, hyperparameters, "cost", [1.0]).predict(query_x)
    assert_array_equal(actual[0, :, 0].argmax(axis=0), estimator.predict(query_x[0]))
