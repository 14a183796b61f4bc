"""Optimality of sparse fits, and hat-matrix identities of linear fits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.family import TrainingBatch
from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, draw_batch

LINEAR_MODELS = [
    (name, penalty)
    for name in ("polynomial", "linear", "spline", "gaussian-basis", "fourier", "random-features", "kernel")
    for penalty in ("none", "ridge")
    if (name, penalty) != ("kernel", "none")
]


def compute_coefficient_path(family, batch, hyperparameters, parameter, values):
    names = [f"x{column}" for column in range(batch.shape.column_count)]
    return family.compute_coefficient_path(batch, hyperparameters, parameter, values, names)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.9, 0.3])
@pytest.mark.parametrize(
    ("name", "values", "row_count", "column_count"),
    [
        ("polynomial", {"degree": 15}, 40, 1),
        ("polynomial", {"degree": 30}, 12, 1),
        ("polynomial", {"degree": 3}, 30, 6),
        ("gaussian-basis", {"bases": 30}, 20, 1),
        ("spline", {"knots": 12}, 200, 3),
        ("fourier", {"harmonics": 20}, 25, 1),
    ],
)
def test_a_sparse_fit_satisfies_the_optimality_conditions(name, values, row_count, column_count, l1_ratio):
    """The smooth part of J has gradient −λρ·sign θ for active terms, and magnitude ≤ λρ otherwise."""
    family, batch = FAMILIES[name], draw_batch(1, row_count, column_count)
    hyperparameters = create_hyperparameters(
        family, "lasso" if l1_ratio == 1 else "elastic-net", l1_ratio=l1_ratio, **values
    )
    coefficient_path = compute_coefficient_path(family, batch, hyperparameters, "strength", STRENGTH.grid)
    theta, strengths = coefficient_path.coefficients, np.array(STRENGTH.grid)[:, None]
    terms = family.create_basis(batch, hyperparameters).expand(batch.x)[0, 1:]
    residuals = batch.y[0] - coefficient_path.intercept[:, None] - theta @ terms
    subgradient = (2 * residuals @ terms.T / row_count - 2 * strengths * (1 - l1_ratio) * theta) / (
        strengths * l1_ratio
    )
    assert_allclose(residuals.mean(axis=1), 0, atol=1e-9)
    assert_allclose(subgradient[theta != 0], np.sign(theta[theta != 0]), atol=1e-3)
    assert np.abs(subgradient).max() < 1 + 1e-3
    assert not theta[-1].any()
    costs = l1_ratio * np.abs(theta) + (1 - l1_ratio) * theta**2
    assert_allclose(coefficient_path.penalty, (strengths * costs).sum(axis=1))


@pytest.mark.parametrize(
    ("row_count", "column_count", "indicator_count"), [(25, 1, 0), (40, 2, 2), (8, 3, 0)]
)
@pytest.mark.parametrize(("name", "penalty"), LINEAR_MODELS)
def test_closed_form_leave_one_out_equals_refitting(name, penalty, row_count, column_count, indicator_count):
    family, batch = FAMILIES[name], draw_batch(1, row_count, column_count, indicator_count)
    hyperparameters = create_hyperparameters(family, penalty)
    parameter = (*family.parameters, STRENGTH)[0]
    values = [parameter.grid[1], parameter.default]
    other_rows = np.array([np.delete(np.arange(row_count), row) for row in range(row_count)])
    leave_one_out_batch = TrainingBatch(
        batch.x[0, other_rows], batch.y[0, 0, other_rows][:, None], np.arange(row_count), indicator_count
    )
    refitted = family.fit(leave_one_out_batch, hyperparameters, parameter.name, values).predict(
        batch.x[0, :, None]
    )[:, 0, :, 0]
    closed_form = family.predict_leave_one_out(batch, hyperparameters, parameter.name, values)
    assert_allclose(closed_form, refitted.T, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(("name", "penalty"), LINEAR_MODELS)
def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix(name, penalty):
    family, batch = FAMILIES[name], draw_batch(1, 30, 2)
    hyperparameters, strengths = create_hyperparameters(family, penalty), [1e-4, 0.1]
    unit_target_batch = TrainingBatch(batch.x, np.eye(30)[None], batch.seeds)
    hat_matrices = family.fit(unit_target_batch, hyperparameters, "strength", strengths).predict(batch.x)[0]
    coefficient_path = compute_coefficient_path(family, batch, hyperparameters, "strength", strengths)
    assert_allclose(coefficient_path.degrees_of_freedom, np.einsum("ivi->v", hat_matrices))
