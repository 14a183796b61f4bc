"""Gradient boosting on binned columns, fitted by scikit-learn. It is the fastest for long or wide tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.boosting import (
    LEARNING_RATE,
    SEARCH_STAGES,
    STAGES,
    BoostingFamily,
    get_node_limit_reason,
)
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.search_space import SearchPath
from bvdesk.models.tree import DEPTH, LEAF_SIZE
from bvdesk.utils.array_types import Floats, Ints

MAX_LEAVES = 31
MAX_BINS = 255
MIN_BINS = 31
BIN_BUDGET = 8_000  # columns × bins: every node allocates and scans a histogram of this size
FLOATS_PER_NODE = 8
MAX_NARROW_COLUMNS = 100
MAX_SLOW_STAGES = 100  # that are tried by default where a stage is slow

SCRIPT_TEMPLATE = """\
from sklearn.ensemble import HistGradientBoosting{suffix}

model = HistGradientBoosting{suffix}(
{arguments})
"""
# scikit-learn's limit on the gain of a split is absolute, and its gradients have single precision.
REGRESSION_SCRIPT_TEMPLATE = """\
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
{estimator}model = TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
"""


@dataclass
class HistogramBoostingFits(Fits):
    estimators: Sequence[Any]  # one for each set
    columns: Sequence[Ints]  # the indices of each estimator's inputs
    stage_counts: Sequence[int]
    shape: DataShape
    means: Floats  # (sets, 1, 1): in regression, the estimators predict (y − means) / scales
    scales: Floats

    def predict(self, query_x: Floats) -> Floats:
        value_indices = {stage_count: index for index, stage_count in enumerate(self.stage_counts)}
        score_count = self.shape.score_count
        predictions = np.empty((len(self.estimators), score_count, len(value_indices), query_x.shape[1]))
        for set_index, estimator in enumerate(self.estimators):
            predict = estimator.staged_predict_proba if self.shape.class_count else estimator.staged_predict
            inputs = query_x[set_index % len(query_x)].take(self.columns[set_index], axis=1)
            for stage_count, outputs in enumerate(predict(inputs), start=1):
                if stage_count in value_indices:
                    channels = outputs.reshape(len(outputs), -1).T[-score_count:]
                    predictions[set_index, :, value_indices[stage_count]] = channels
        return np.asarray(predictions * self.scales[..., None] + self.means[..., None])


def _get_estimator_arguments(hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> dict[str, Any]:
    return {
        "max_iter": int(hyperparameters["stages"]),
        "learning_rate": float(hyperparameters["learning_rate"]),
        "max_depth": int(hyperparameters["depth"]),
        "max_leaf_nodes": MAX_LEAVES,
        "min_samples_leaf": int(hyperparameters["leaf_size"]),
        "max_bins": min(MAX_BINS, max(MIN_BINS, BIN_BUDGET // shape.column_count)),
        "early_stopping": False,
        "random_state": seed,
    }


def _find_splittable_columns(x: Floats, leaf_size: float) -> Ints:
    """Return the columns of `x` (rows, columns) that have `leaf_size` rows above their minimum, or the first.

    The others, such as the indicators of rare categories, cost time but never occur in a tree.
    """
    columns = np.flatnonzero((x > x.min(axis=0)).sum(axis=0) >= leaf_size)
    return columns if len(columns) else np.arange(1)


def _estimate_node_count(hyperparameters: Hyperparameters, shape: DataShape) -> float:
    leaf_count = min(2 ** hyperparameters["depth"], MAX_LEAVES, shape.row_count)
    return hyperparameters["stages"] * shape.score_count * 2 * leaf_count


class HistogramBoostingFamily(Family):
    name = "histogram-boosting"
    label = "Histogram boosting"
    help = "Gradient boosting that first sorts each feature into bins, which is much faster on a large table."
    classifies = True
    parameters = (
        STAGES,
        replace(DEPTH, default=6, grid=(1, 2, 3, 4, 5, 6, 8), default_range=None),
        LEARNING_RATE,
        replace(LEAF_SIZE, default=10),
    )
    libraries = ("sklearn.ensemble",)
    preloads_libraries = False
    iteration_parameter = STAGES.name
    is_slow_regressor = is_slow_classifier = True
    flexibility_rank = BoostingFamily.flexibility_rank

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        shape, largest_model = batch.shape, hyperparameters.with_value(parameter, values[-1])
        if shape.class_count:
            estimator_class = HistGradientBoostingClassifier
            targets = batch.y[:, 0] if shape.class_count == 2 else batch.y.argmax(axis=1)
            means, scales = np.zeros((1, 1, 1)), np.ones((1, 1, 1))
        else:
            estimator_class = HistGradientBoostingRegressor
            means, scales = batch.y.mean(axis=2, keepdims=True), batch.y.std(axis=2, keepdims=True)
            scales[scales == 0] = 1
            targets = ((batch.y - means) / scales)[:, 0]
        columns = [_find_splittable_columns(x, hyperparameters["leaf_size"]) for x in batch.x]
        estimators = [
            estimator_class(**_get_estimator_arguments(largest_model, shape, seed)).fit(x.take(inputs, 1), y)
            for x, y, inputs, seed in zip(batch.x, targets, columns, batch.seeds.tolist(), strict=True)
        ]
        stage_counts = [int(value) for value in values]
        return HistogramBoostingFits(estimators, columns, stage_counts, shape, means, scales)

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        if parameter != STAGES or shape.column_count <= MAX_NARROW_COLUMNS:
            return grid
        return tuple(value for value in grid if value <= MAX_SLOW_STAGES)

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        if BoostingFamily.is_faster_than_histograms(shape):
            return []
        is_slow = shape.score_count > 1 or shape.column_count > MAX_NARROW_COLUMNS
        stage_counts = tuple(value for value in SEARCH_STAGES if value <= MAX_SLOW_STAGES or not is_slow)
        return [SearchPath(STAGES.name, stage_counts, {"depth": 4 if shape.row_count < 2_000 else 6})]

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        arguments = _get_estimator_arguments(hyperparameters, shape, seed)
        source = SCRIPT_TEMPLATE.format(
            suffix=shape.estimator_suffix,
            arguments="".join(f"    {name}={value!r},\n" for name, value in arguments.items()),
        )
        return source if shape.class_count else REGRESSION_SCRIPT_TEMPLATE.format(estimator=source)

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        # Each tree also has about 1 kB of Python objects.
        tree_count = hyperparameters["stages"] * shape.score_count
        return FLOATS_PER_NODE * _estimate_node_count(hyperparameters, shape) + 128 * tree_count

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        return get_node_limit_reason(_estimate_node_count(hyperparameters, shape))
