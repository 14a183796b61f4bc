"""The members of averaging ensembles: their weighted mean is the ensemble's prediction."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from bvdesk.models.family import Hyperparameters, TrainingBatch
from bvdesk.models.forest import ForestFamily
from bvdesk.models.sklearn_members import get_member_weights, is_averaging_ensemble, predict_members

FOREST = Hyperparameters({"trees": 3, "depth": 4, "feature_share": 1.0, "leaf_size": 1})
VOTERS = [("line", LinearRegression()), ("unused", "drop"), ("tree", DecisionTreeRegressor(max_depth=2))]
CLASS_VOTERS = [("logistic", LogisticRegression()), ("neighbors", KNeighborsClassifier())]


@pytest.mark.parametrize("class_count", [0, 3])
@pytest.mark.parametrize(
    ("parameter", "values"), [("trees", [1, 2, 5]), ("depth", [1, 3]), ("feature_share", [0.5, 1])]
)
def test_a_forest_is_the_mean_of_its_members(parameter, values, class_count):
    rng = np.random.default_rng(0)
    x, query_x = rng.uniform(-1, 1, (2, 3, 12, 2))
    labels = np.arange(12) % np.array([[1], [2], [3]])  # the sets have one, two and three classes
    y = np.eye(3)[labels].swapaxes(1, 2) if class_count else rng.normal(size=(3, 1, 12))
    batch = TrainingBatch(x, y, np.arange(3), class_count=class_count)
    fits = ForestFamily().fit(batch, FOREST, parameter, values)
    members = list(fits.predict_members(query_x))
    means = np.stack([entry.weights @ entry.predictions for entry in members], axis=2)
    np.testing.assert_allclose(means, fits.predict(query_x), atol=1e-12)
    assert len(members[-1].weights) == (5 if parameter == "trees" else 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.RandomForestRegressor(3),
        ensemble.ExtraTreesClassifier(3),
        make_pipeline(StandardScaler(), ensemble.BaggingRegressor(n_estimators=3, max_features=2)),
        ensemble.BaggingClassifier(KNeighborsClassifier(1), n_estimators=4, max_samples=3),
        ensemble.BaggingClassifier(RidgeClassifier(), n_estimators=3),
        ensemble.VotingRegressor(VOTERS, weights=[1, 5, 3]),
        make_pipeline(ensemble.VotingClassifier(CLASS_VOTERS, voting="soft")),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_scikit_learn_ensemble_is_the_weighted_mean_of_its_members(estimator):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("abc"))
    fitted = clone(estimator).fit(x, np.resize(list("pqr"), 30) if is_classifier(estimator) else x.a**2)
    expected = fitted.predict_proba(x) if is_classifier(estimator) else fitted.predict(x)
    assert is_averaging_ensemble(estimator)
    actual = np.tensordot(get_member_weights(estimator), predict_members(fitted, x), 1)
    np.testing.assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize(
    "estimator",
    [LinearRegression(), ensemble.GradientBoostingRegressor(), ensemble.VotingClassifier(CLASS_VOTERS)],
)
def test_other_estimators_are_not_averaging_ensembles(estimator):
    assert not is_averaging_ensemble(estimator)
