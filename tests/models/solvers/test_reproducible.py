import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bvdesk.models.solvers.reproducible import compute_cosine, compute_exp, split_significands


def test_the_exponential_matches_the_standard_library():
    exponents = np.linspace(-100, 0, 5001)
    assert_allclose(compute_exp(exponents), [math.exp(exponent) for exponent in exponents], rtol=5e-16)


@pytest.mark.parametrize("column_count", [2, 8, 9, 500])
def test_products_of_split_vectors_are_exact(column_count):
    vectors = np.random.default_rng(0).uniform(0.9, 1, (3, column_count)) * [[1e-9], [1], [-1e9]]
    high, low = split_significands(vectors)
    assert_allclose(high + low, vectors, rtol=1e-12)
    to_fractions = np.vectorize(Fraction)
    for left, right in ((high, high), (np.hstack([high, low]), np.hstack([low, high]))):
        assert_array_equal(to_fractions(left @ right.T), to_fractions(left) @ to_fractions(right).T)


def test_compute_cosine_equals_the_cosine_for_any_whole_number_of_turns():
    turns = np.arange(-512, 513) / 512
    for whole_turns in (0, 1e6):
        assert np.abs(compute_cosine(turns + whole_turns) - np.cos(2 * np.pi * turns)).max() < 3e-15
