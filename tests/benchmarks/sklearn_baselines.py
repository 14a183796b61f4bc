"""Optimized scikit-learn baselines that predict a whole sweep for one training set.

Each function takes the sweep's estimators in ascending order of the swept value, and returns their
predictions.
"""

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Ridge, enet_path, lars_path
from sklearn.pipeline import Pipeline


def predict_separately(models, x, y, test_x):
    return [model.fit(x, y).predict(test_x) for model in models]


def predict_neighbors_path(models, x, y, test_x):
    k_values = np.array([model.n_neighbors for model in models])
    neighbor_y = y[models[-1].fit(x, y).kneighbors(test_x, return_distance=False)]
    if not is_classifier(models[-1]):
        return (neighbor_y.cumsum(axis=1)[:, k_values - 1] / k_values).T
    votes = [(neighbor_y == label).cumsum(axis=1)[:, k_values - 1] for label in models[-1].classes_]
    return np.argmax(votes, axis=0).T


def predict_depth_path(models, x, y, test_x):
    x, test_x = x.astype(np.float32), test_x.astype(np.float32)
    tree = models[-1].fit(x, y, check_input=False).tree_
    values = tree.value[:, 0].argmax(axis=1) if is_classifier(models[-1]) else tree.value[:, 0, 0]
    paths, depths = tree.decision_path(test_x), np.array([model.max_depth for model in models])
    return values[paths.indices[np.minimum(paths.indptr[:-1] + depths[:, None], paths.indptr[1:] - 1)]]


def predict_forest_path(models, x, y, test_x):
    test_x, tree_counts = test_x.astype(np.float32), np.array([model.n_estimators for model in models])
    totals = np.cumsum([tree.tree_.predict(test_x) for tree in models[-1].fit(x, y)], axis=0)[tree_counts - 1]
    return totals.argmax(axis=2) if is_classifier(models[-1]) else totals[:, :, 0] / tree_counts[:, None]


def predict_boosting_path(models, x, y, test_x):
    stages = list(models[-1].fit(x, y).staged_predict(test_x))
    return [stages[model.n_estimators - 1] for model in models]


def predict_kernel_strength_path(models, x, y, test_x):
    ridge = clone(models[0].regressor).set_params(alpha=np.array([model.regressor.alpha for model in models]))
    return ridge.fit(x, np.tile(y - y.mean(), (len(models), 1)).T).predict(test_x).T + y.mean()


def predict_basis_strength_path(models, x, y, test_x):
    """Return the predictions at each strength, computing the terms only once."""
    if isinstance(models[0], Pipeline):
        x, test_x = models[0][0].fit_transform(x), models[0][0].transform(test_x)
        models = [model[-1] for model in models]
    if is_classifier(models[0]):
        warm_model = clone(models[0]).set_params(warm_start=True)
        return [warm_model.set_params(alpha=model.alpha).fit(x, y).predict(test_x) for model in models[::-1]][
            ::-1
        ]
    alphas, center = np.array([model.alpha for model in models]), x.mean(axis=0)
    if isinstance(models[0], Ridge):
        return Ridge(alphas, solver="svd").fit(x, np.tile(y, (len(models), 1)).T).predict(test_x).T
    if models[0].l1_ratio == 1:
        # The default of 500 steps would end a path of many terms before it reached the weaker strengths.
        knots, _, path = lars_path(
            x - center, y - y.mean(), method="lasso", alpha_min=alphas[0], max_iter=max(500, 5 * x.shape[1])
        )
        theta = np.array([np.interp(alphas, knots[::-1], coefficients[::-1]) for coefficients in path])
    else:
        theta = enet_path(x - center, y - y.mean(), l1_ratio=models[0].l1_ratio, alphas=alphas)[1][:, ::-1]
    return ((test_x - center) @ theta).T + y.mean()


def select_baseline(family, parameter):
    if parameter == "strength":
        return {"kernel": predict_kernel_strength_path, "network": predict_separately}.get(
            family, predict_basis_strength_path
        )
    path_baselines = {
        "neighbors": predict_neighbors_path,
        "tree": predict_depth_path,
        "forest": predict_forest_path,
        "boosting": predict_boosting_path,
    }
    return path_baselines.get(family, predict_separately)
