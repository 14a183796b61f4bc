"""The members of scikit-learn's averaging ensembles: forests, bagging and voting, alone or in a pipeline."""

from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from bvdesk.utils.array_types import Floats

_FORESTS = (
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.ExtraTreesClassifier,
)
_BAGGING = (ensemble.BaggingRegressor, ensemble.BaggingClassifier)
_VOTING = (ensemble.VotingRegressor, ensemble.VotingClassifier)


def is_averaging_ensemble(estimator: Any) -> bool:
    """Return whether the predictions, or the probabilities, of `estimator` are a mean of its members'."""
    final_step = _get_final_step(estimator)
    is_hard_vote = isinstance(final_step, ensemble.VotingClassifier) and final_step.voting == "hard"
    return isinstance(final_step, (*_FORESTS, *_BAGGING, *_VOTING)) and not is_hard_vote


def has_exchangeable_members(estimator: Any) -> bool:
    """Return whether the members of the averaging ensemble `estimator` differ only by chance."""
    return not isinstance(_get_final_step(estimator), _VOTING)


def get_member_weights(estimator: Any) -> Floats:
    """Return the weights (members,), with sum 1, of an averaging ensemble, which need not be fitted."""
    final_step = _get_final_step(estimator)
    if isinstance(final_step, _VOTING):
        is_kept = np.array([member != "drop" for _, member in final_step.estimators])
        weights = np.ones(len(is_kept)) if final_step.weights is None else np.asarray(final_step.weights)
        return np.asarray(weights[is_kept] / weights[is_kept].sum())
    return np.full(final_step.n_estimators, 1 / final_step.n_estimators)


def predict_members(fitted: Any, x: Any) -> Floats:
    """Return predictions (members, points), or probabilities (members, points, `fitted.classes_`)."""
    while isinstance(fitted, Pipeline):
        x, fitted = fitted[:-1].transform(x) if len(fitted) > 1 else x, fitted[-1]
    if not isinstance(fitted, _VOTING):  # the others fit their members to an array without column names
        x = check_array(x, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    if isinstance(fitted, _BAGGING):
        inputs = (x[:, columns] for columns in fitted.estimators_features_)
    else:
        inputs = (x for _ in fitted.estimators_)
    class_count = len(fitted.classes_) if is_classifier(fitted) else 0
    pairs = zip(fitted.estimators_, inputs, strict=True)
    return np.array([_predict_member(member, member_x, class_count) for member, member_x in pairs])


def _get_final_step(estimator: Any) -> Any:
    return _get_final_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def _predict_member(member: Any, x: Any, class_count: int) -> Floats:
    """Return one member's predictions. Its classes are indices into the ensemble's, and may omit some."""
    if not class_count:
        return np.asarray(member.predict(x), dtype=float)
    one_hot = np.eye(class_count)
    if hasattr(member, "predict_proba"):
        return np.asarray(member.predict_proba(x) @ one_hot[member.classes_.astype(int)])
    return np.asarray(one_hot[member.predict(x).astype(int)])
