"""Seeded training batches, default hyperparameters and reference estimators for the family tests."""

from dataclasses import replace

import numpy as np

from bvdesk.experiment.regularization import L1_RATIO, STRENGTH, Regularization
from bvdesk.models.family import Hyperparameters, TrainingBatch
from bvdesk.models.registry import FAMILIES

PENALTY_VALUES = {"strength": (0.003, 0.03, 1.0), "l1_ratio": (0.0, 0.4, 1.0)}


def create_hyperparameters(family, penalty="none", **values):
    defaults = {parameter.name: parameter.default for parameter in (*family.parameters, STRENGTH, L1_RATIO)}
    return Hyperparameters(defaults | values, penalty)


def draw_inputs(rng, set_count, row_count, column_count, indicator_count=0):
    """Return stratified numeric columns, then the codes of a category with `indicator_count` + 1 levels."""
    strata = rng.permuted(np.tile(np.arange(row_count), (set_count, column_count, 1)), axis=2).mT
    numeric = (strata + rng.random(strata.shape)) * 2 / row_count - 1
    levels = rng.permuted(np.tile(np.arange(row_count) % (indicator_count + 1), (set_count, 1)), axis=1)
    return np.concatenate([numeric, levels[:, :, None] == np.arange(indicator_count)], axis=2)


def draw_batch(set_count=2, row_count=40, column_count=1, indicator_count=0, target_count=1, seed=0):
    rng = np.random.default_rng(seed)
    x = draw_inputs(rng, set_count, row_count, column_count, indicator_count)
    y = np.sin(3 * x).sum(axis=2)[:, None] + 0.3 * rng.standard_normal((set_count, target_count, row_count))
    return TrainingBatch(x, y, rng.integers(2**31, size=set_count), indicator_count)


def draw_class_batch(class_count, set_count=2, row_count=60, column_count=2, indicator_count=0, seed=0):
    """Return a batch whose classes are the quantile bins of a noisy function."""
    regression_batch = draw_batch(set_count, row_count, column_count, indicator_count, seed=seed)
    y = regression_batch.y[:, 0] + 0.5 * np.random.default_rng(seed + 1).standard_normal(
        (set_count, row_count)
    )
    return with_labels(regression_batch, y.argsort().argsort() * class_count // row_count, class_count)


def with_labels(batch, labels, class_count):
    y = np.asarray(labels)[:, None] == np.arange(class_count)[:, None]
    return replace(batch, y=y.astype(float), class_count=class_count)


def draw_query_points(batch, point_count=25, seed=1):
    """Return query points shared by all sets, extending slightly beyond [−1, 1]."""
    numeric_count = batch.shape.column_count - batch.indicator_count
    query_x = draw_inputs(np.random.default_rng(seed), 1, point_count, numeric_count, batch.indicator_count)
    query_x[:, :, :numeric_count] *= 1.05
    return query_x


def create_single_set(x, y, indicator_count=0):
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    return TrainingBatch(x.reshape(1, len(y), -1), y[None, None], np.array([0]), indicator_count)


def create_estimator(family, hyperparameters, shape, seed):
    """Return the estimator that the family's script builds."""
    namespace = {}
    exec(family.generate_script(hyperparameters, shape, int(seed)), namespace)
    return namespace["model"]


def get_sweep_parameters(name, penalty):
    """Return the parameters that affect the fit, or the ignored `strength` if there are none."""
    parameters = (*FAMILIES[name].parameters, *Regularization(penalty).parameters)
    return [parameter.name for parameter in parameters] or ["strength"]


def get_short_path(family, name):
    """Return the first grid value, the default, and a grid value between them."""
    if name in PENALTY_VALUES:
        return PENALTY_VALUES[name]
    parameter = next(parameter for parameter in family.parameters if parameter.name == name)
    smaller_values = [value for value in parameter.grid if value < parameter.default] or parameter.grid[1:3]
    return sorted({smaller_values[0], smaller_values[len(smaller_values) // 2], parameter.default})


def predict_path(name, penalty, batch, query_x, **values):
    """Return the predictions along the path of the first parameter."""
    family, parameter = FAMILIES[name], get_sweep_parameters(name, penalty)[0]
    hyperparameters = create_hyperparameters(family, penalty, **values)
    return family.fit(batch, hyperparameters, parameter, get_short_path(family, parameter)).predict(query_x)
