"""The fit to the reference training set, compared with exact arithmetic and numpy."""

from fractions import Fraction

import numpy as np
import pytest

from tests.analysis.builders import (
    compute_current_point,
    create_sine_table,
    create_table,
    create_table_plan,
)


def test_ill_conditioned_degree_ten_fit_is_accurate_to_nine_digits():
    rng = np.random.default_rng(0)
    x = rng.uniform(-8.8, -3.1, 82).round(3)
    y = (0.85 + 0.07 * np.tanh(2 * x + 12) + rng.normal(0, 0.003, 82)).round(4)
    # Eliminating on the exact Gram matrix of [powers, y] leaves the residual sum of squares in its corner.
    rows = np.array(
        [[*(Fraction(a) ** k for k in range(11)), Fraction(b)] for a, b in zip(x, y, strict=True)]
    )
    gram = rows.T @ rows
    while len(gram) > 1:
        gram = gram[1:, 1:] - np.outer(gram[1:, 0], gram[0, 1:]) / gram[0, 0]
    actual = compute_current_point(create_table_plan(create_table(x=x, y=y), degree=10)).fit.train_error.value
    assert 82 * actual == pytest.approx(float(gram[0, 0]), rel=1e-10, abs=0)


def test_test_table_is_predicted_by_the_fit_to_all_rows():
    main_table, test_table = create_sine_table(0, 50), create_sine_table(1, 30)
    (x, y), (test_x, test_y) = (
        [column.values for column in table.columns] for table in (main_table, test_table)
    )
    fit = compute_current_point(create_table_plan(main_table, test=test_table, test_table="other.csv")).fit
    assert fit.test_file_error.value == pytest.approx(
        np.mean((np.polyval(np.polyfit(x, y, 3), test_x) - test_y) ** 2)
    )
    assert fit.test_file_baseline.value == pytest.approx(np.mean((test_y - y.mean()) ** 2))
