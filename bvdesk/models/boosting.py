"""Gradient boosting: the mean of y plus a sequence of trees, each fitted to the current residuals.

In classification, the trees sum to the log-odds, or to one score per class with more than two classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.search_space import SearchPath
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.reproducible import compute_exp
from bvdesk.models.solvers.softmax import ProbabilityFits
from bvdesk.models.solvers.sorted_rows import SortedRows
from bvdesk.models.solvers.tree_arrays import TreeArrays
from bvdesk.models.solvers.tree_builder import build_trees
from bvdesk.models.tree import DEPTH
from bvdesk.utils.array_types import Floats, Ints

STAGES = Parameter(
    "stages",
    "Stages",
    "How many small trees are added, each correcting those before it. More stages follow finer detail.",
    default=30,
    limits=(1, 5000),
    grid=(1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300),
    default_range=(1, 100),
    is_integer=True,
    is_logarithmic=True,
    capacity_sign=1,
)
LEARNING_RATE = Parameter(
    "learning_rate",
    "Learning rate",
    "How much of each tree's correction is applied. Smaller steps give a simpler, steadier fit.",
    default=0.1,
    limits=(1e-4, 1),
    grid=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0),
    is_logarithmic=True,
    capacity_sign=1,
    is_regularizer=True,
)
MAX_NODES = 1_000_000  # in the trees of one training set
MAX_SEARCH_CELLS = 20_000  # rows × columns; a comparison on a larger table uses histogram boosting
SEARCH_STAGES = (10, 20, 30, 50, 70, 100, 150, 200)

SCRIPT_TEMPLATE = """\
from sklearn.ensemble import GradientBoosting{suffix}

model = GradientBoosting{suffix}(
    n_estimators={stages:.0f}, learning_rate={learning_rate:.12g}, max_depth={depth:.0f}, random_state={seed}
)
"""


@dataclass
class BoostingFits(Fits):
    initial_scores: Floats  # (sets, targets, 1)
    groups: Sequence[tuple[slice, Sequence[TreeArrays]]]  # set slice, and its trees at each stage
    learning_rate: float
    stage_counts: Sequence[int]

    def predict(self, query_x: Floats) -> Floats:
        set_count, target_count, _ = self.initial_scores.shape
        predictions = np.empty((set_count, target_count, len(self.stage_counts), query_x.shape[1]))
        for set_slice, stages in self.groups:
            for point_slice in split_into_blocks(
                query_x.shape[1], stages[0].tree_count, max_elements=CACHE_ELEMENTS
            ):
                inputs = np.ascontiguousarray(
                    (query_x if len(query_x) == 1 else query_x[set_slice])[:, point_slice]
                )
                total, summed_count = np.zeros((stages[0].tree_count, inputs.shape[1])), 0
                total_by_set = total.reshape(-1, target_count, inputs.shape[1])
                for index, stage_count in enumerate(self.stage_counts):
                    for trees in stages[summed_count:stage_count]:
                        total += trees.value.take(trees.find_leaves(inputs))
                    predictions[set_slice, :, index, point_slice] = (
                        self.initial_scores[set_slice] + self.learning_rate * total_by_set
                    )
                    summed_count = stage_count
        return predictions


def _fit_stages(batch: TrainingBatch, stage_count: int, depth: int, learning_rate: float) -> list[TreeArrays]:
    """Return the trees of each stage, one tree for each set and target."""
    x, (_, target_count, row_count) = np.ascontiguousarray(batch.x), batch.y.shape
    sorted_rows = SortedRows.from_inputs(x.repeat(target_count, axis=0))
    seeds = batch.seeds.repeat(target_count)
    stages = []
    means = batch.y.mean(axis=2, keepdims=True)
    scores, residuals = np.zeros(batch.y.shape), batch.y - means
    for stage in range(stage_count):
        if batch.class_count:
            residuals = batch.y - _compute_probabilities(means, scores)
        trees = build_trees(sorted_rows, residuals.reshape(-1, 1, row_count), seeds + stage, depth)
        leaves = trees.find_leaves(x).reshape(batch.y.shape)
        if batch.class_count:
            trees = replace(trees, value=_compute_newton_steps(leaves, residuals, trees.value.size))
            scores += learning_rate * trees.value.take(leaves)
        else:
            residuals -= learning_rate * trees.value.take(leaves)
        stages.append(trees)
    return stages


def _compute_probabilities(priors: Floats, scores: Floats) -> Floats:
    """Return the class probabilities for log(`priors`) + `scores`, bit-identical on every CPU.

    The last bit of a residual selects among splits of equal gain, and so changes all later trees.
    """
    target_count = scores.shape[1]
    if target_count == 1:
        priors, scores = np.hstack([priors, 1 - priors]), np.hstack([scores, np.zeros(scores.shape)])
    weights = priors * compute_exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -100))
    return np.asarray(weights[:, :target_count] / weights.sum(axis=1, keepdims=True))


def _compute_newton_steps(leaves: Ints, residuals: Floats, node_count: int) -> Floats:
    """Return Friedman's Newton step on the log loss for each leaf, shape (1, nodes)."""
    target_count, absolute_residuals = residuals.shape[1], np.abs(residuals).ravel()
    gradient = np.bincount(leaves.ravel(), residuals.ravel(), node_count) * (
        1 - 1 / target_count if target_count > 1 else 1
    )
    hessian = np.bincount(leaves.ravel(), absolute_residuals * (1 - absolute_residuals), node_count)
    return np.divide(gradient, hessian, out=np.zeros((1, node_count)), where=hessian > 1e-150)


def _estimate_node_count(hyperparameters: Hyperparameters, shape: DataShape) -> float:
    return (
        hyperparameters["stages"]
        * shape.score_count
        * 2
        * min(2 ** hyperparameters["depth"], shape.row_count)
    )


def get_node_limit_reason(node_count: float) -> str | None:
    """Return why trees with `node_count` nodes in total cannot be fitted, or None if they can."""
    if node_count <= MAX_NODES:
        return None
    return (
        f"These trees could have {node_count:,.0f} nodes, and there is room for {MAX_NODES:,}. "
        "Lower depth or stages."
    )


class BoostingFamily(Family):
    name = "boosting"
    label = "Gradient boosting"
    help = "A sum of small trees, each fitted to the errors that the earlier ones left."
    classifies = True
    parameters = (STAGES, replace(DEPTH, grid=(1, 2, 3, 4, 5, 6), default_range=None), LEARNING_RATE)
    default_max_rows = 2_000
    iteration_parameter = STAGES.name
    is_slow_regressor = is_slow_classifier = True
    flexibility_rank = 8

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        if not self.is_faster_than_histograms(shape):
            return []
        if shape.row_count < 500 or shape.column_count == 1 or shape.score_count > 1:
            return [
                SearchPath(STAGES.name, SEARCH_STAGES[:-2], {"depth": 2 if shape.column_count == 1 else 3})
            ]
        return [SearchPath(STAGES.name, SEARCH_STAGES, {"depth": 4})]

    @classmethod
    def is_faster_than_histograms(cls, shape: DataShape) -> bool:
        return shape.cell_count <= MAX_SEARCH_CELLS and shape.row_count < cls.default_max_rows

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        learning_rate, initial_scores = hyperparameters["learning_rate"], batch.y.mean(axis=2, keepdims=True)
        if batch.class_count:
            initial_scores = np.log(
                initial_scores / (1 - initial_scores) if batch.class_count == 2 else initial_scores
            )
        groups = [
            (
                set_slice,
                _fit_stages(
                    batch.select_sets(set_slice),
                    int(values[-1]),
                    int(hyperparameters["depth"]),
                    learning_rate,
                ),
            )
            for set_slice in split_into_blocks(
                len(batch.x), batch.x[0].size * batch.y.shape[1], max_elements=CACHE_ELEMENTS
            )
        ]
        fits = BoostingFits(initial_scores, groups, learning_rate, [int(value) for value in values])
        return ProbabilityFits(fits) if batch.class_count else fits

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return SCRIPT_TEMPLATE.format(**hyperparameters.values, seed=seed, suffix=shape.estimator_suffix)

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        return 4 * _estimate_node_count(hyperparameters, shape)

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        return get_node_limit_reason(_estimate_node_count(hyperparameters, shape))
