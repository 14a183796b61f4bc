import numpy as np
import pytest
from sklearn.linear_model import Ridge

from bvdesk import InputError, Sweep
from bvdesk.analysis.coefficients import stream_coefficient_path
from tests.analysis.builders import create_sweep, create_synthetic_plan


def test_ridge_path_matches_scikit_learn():
    plan = create_synthetic_plan(penalty="ridge", sweep=create_sweep("strength", 0.001, 0.1))
    (path,) = stream_coefficient_path(plan)
    for strength, theta, penalty in zip(plan.values, path.coefficients, path.penalty, strict=True):
        expected = Ridge(30 * strength).fit(plan.dataset.x ** [1, 2, 3], plan.dataset.y).coef_
        np.testing.assert_allclose(theta, expected)
        assert penalty == pytest.approx(strength * expected @ expected)


def test_hidden_feature_has_a_zero_coefficient():
    sweep = Sweep("visible_features")
    plan = create_synthetic_plan(function="x1 + 2*x2", family="linear", noise=0, sweep=sweep)
    (path,) = stream_coefficient_path(plan)
    assert path.names == ("x1", "x2") and path.coefficients[0, 1] == 0
    np.testing.assert_allclose(path.coefficients[1], [1, 2])


def test_family_without_coefficients_is_rejected():
    with pytest.raises(InputError, match="no coefficients"):
        next(stream_coefficient_path(create_synthetic_plan(family="neighbors")))
