import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.models.solvers.ridge import invert_triangular, solve_size_path


@pytest.mark.parametrize("alpha", [0, 1e-12])
@pytest.mark.parametrize("min_singular_value", [1e-2, 1e-7, 0])
def test_a_wide_system_is_solved_at_any_condition_number(min_singular_value, alpha):
    rng = np.random.default_rng(0)
    u, v = (np.linalg.qr(rng.standard_normal((size, 10)))[0] for size in (10, 80))
    s, b = np.array([*np.geomspace(1, 0.1, 9), min_singular_value]), rng.standard_normal(10)
    expected = v @ (s / np.where(s > 0, s**2 + alpha, 1) * (b @ u))
    theta = solve_size_path((u * s @ v.T)[None], b[None, :, None], np.zeros((1, 80)), [80], alpha)[0, 0, 0]
    assert np.linalg.norm(theta - expected) < 1e-3 * np.linalg.norm(expected)


def test_duplicate_equations_with_a_singular_gram_matrix_give_the_minimum_norm():
    a, b = np.zeros((1, 100, 101)), np.ones((1, 100, 1))
    a[0, :2, 0] = 1
    assert_allclose(solve_size_path(a, b, np.zeros((1, 101)), [101], 0)[0, 0, 0], np.eye(101)[0], atol=1e-12)


def test_invert_triangular_creates_no_reference_cycles():
    r = np.triu(np.random.default_rng(0).random((2, 7, 7))) + np.eye(7)
    gc.collect()
    gc.disable()
    try:
        assert_allclose(invert_triangular(r), np.linalg.inv(r), atol=1e-12)
        gc.collect()
        invert_triangular(r)
        assert gc.collect() == 0
    finally:
        gc.enable()
