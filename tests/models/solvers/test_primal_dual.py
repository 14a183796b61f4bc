import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from bvdesk.models.solvers import primal_dual
from bvdesk.models.solvers.logistic import LogisticProblem, create_coding


def create_problem():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(3, 4, 80))
    terms[:, 0] = 1
    labels = terms[:, 1] + np.array([[0], [0.3], [2]]) * rng.normal(size=(3, 80)) > 0.2
    y = np.stack([~labels, labels], axis=1).astype(float)
    return LogisticProblem(terms, y, create_coding(2, False), 0, 1e-5)


def test_the_estimate_is_near_the_minimum_for_separable_and_overlapping_classes():
    problem = create_problem()
    actual = primal_dual.estimate_weights(problem, np.zeros((3, 4, 1)))
    for weights, terms, y in zip(actual, problem.terms, problem.y, strict=True):
        model = LogisticRegression(alpha=2 * 80 * problem.l2, solver="newton-cholesky", tol=1e-12)
        model.fit(terms[1:].T, y[1])
        assert_allclose(weights[:, 0], np.append(model.intercept_, model.coef_), rtol=1e-3, atol=1e-3)


def test_a_set_that_does_not_converge_keeps_the_fallback_weights(monkeypatch):
    monkeypatch.setattr(primal_dual, "MAX_STEPS", 1)
    fallback_weights = np.ones((3, 4, 1))
    assert_array_equal(primal_dual.estimate_weights(create_problem(), fallback_weights), fallback_weights)
