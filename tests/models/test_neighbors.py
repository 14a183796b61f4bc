import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsRegressor

from bvdesk.models.family import DataShape
from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, create_single_set, draw_batch, draw_query_points

FAMILY = FAMILIES["neighbors"]
HYPERPARAMETERS = create_hyperparameters(FAMILY)


@pytest.mark.parametrize(
    ("row_count", "column_count", "k_values"),
    [
        (60, 1, [1, 2, 7, 33, 59, 60]),
        (60, 4, [1, 2, 7, 33, 60]),
        (3000, 1, [1, 40, 2999]),
        (3000, 2, [1, 5, 20]),  # by a k-d tree
        (3000, 12, [1, 5, 20]),
        (700, 3, [3, 300, 700]),
    ],
)
def test_every_search_method_equals_scikit_learn(row_count, column_count, k_values):
    batch = draw_batch(2, row_count, column_count)
    query_x = draw_query_points(batch, 150)
    actual = FAMILY.fit(batch, HYPERPARAMETERS, "k", k_values).predict(query_x)
    for index, k in enumerate(k_values):
        expected = KNeighborsRegressor(k).fit(batch.x[1], batch.y[1, 0]).predict(query_x[0])
        assert_allclose(actual[1, 0, index], expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize(("row_count", "column_count"), [(30, 1), (30, 3), (1500, 1), (1500, 2)])
def test_leave_one_out_equals_refitting_without_each_row(row_count, column_count):
    batch, k_values = draw_batch(1, row_count, column_count), [1, 2, 9]
    x, y = batch.x[0], batch.y[0, 0]
    actual = FAMILY.predict_leave_one_out(batch, HYPERPARAMETERS, "k", k_values)
    for row in range(0, row_count, row_count // 15):
        other_rows = np.arange(row_count) != row
        expected = [
            KNeighborsRegressor(k).fit(x[other_rows], y[other_rows]).predict(x[[row]])[0] for k in k_values
        ]
        assert_allclose(actual[:, row], expected, rtol=0, atol=1e-12)


def test_among_tied_rows_a_left_out_row_never_predicts_itself():
    y = 2.0 ** np.arange(12)  # a sum of powers of two identifies its rows
    k_values = np.array([1, 3, 11])
    predictions = FAMILY.predict_leave_one_out(
        create_single_set(np.zeros(12), y), HYPERPARAMETERS, "k", k_values
    )
    row_bitmasks = np.rint(predictions * k_values[:, None]).astype(int)
    assert not (row_bitmasks & y.astype(int)).any()
    assert (np.bitwise_count(row_bitmasks) == k_values[:, None]).all()


@pytest.mark.parametrize("column_count", [1, 2])
def test_tied_rows_sorted_by_y_do_not_bias_the_prediction(column_count):
    batch = create_single_set(np.zeros((1000, column_count)), np.linspace(0, 1, 1000))
    assert_allclose(
        FAMILY.fit(batch, HYPERPARAMETERS, "k", [100]).predict(draw_query_points(batch)), 0.5, atol=0.15
    )


def test_k_above_the_row_count_is_infeasible_and_not_in_the_grid():
    assert "only 12 rows" in FAMILY.get_infeasibility_reason(
        HYPERPARAMETERS.with_value("k", 13), DataShape(12, 1)
    )
    assert FAMILY.get_grid(FAMILY.parameters[0], HYPERPARAMETERS, DataShape(12, 1))[-1] == 12
