"""A decision tree (CART): recursive binary splits, with the mean or the class frequencies in each leaf."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.search_space import SearchPath
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.sorted_rows import SortedRows
from bvdesk.models.solvers.tree_arrays import TreeArrays
from bvdesk.models.solvers.tree_builder import build_trees
from bvdesk.utils.array_types import Floats

DEPTH = Parameter(
    "depth",
    "Depth",
    "How many times in a row the data may be cut in two. A deeper tree has more, smaller steps.",
    default=3,
    limits=(1, 30),
    grid=(*range(1, 13), 15, 20, 30),
    default_range=(1, 12),
    is_integer=True,
    capacity_sign=1,
)
LEAF_SIZE = Parameter(
    "leaf_size",
    "Leaf size",
    "The fewest training points that a step may rest on. Larger leaves average out more noise.",
    default=1,
    limits=(1, 1_000_000),
    grid=(1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100),
    is_integer=True,
    is_logarithmic=True,
    capacity_sign=-1,
    is_regularizer=True,
)

SCRIPT_TEMPLATE = """\
from sklearn.tree import DecisionTree{suffix}

model = DecisionTree{suffix}(max_depth={depth:.0f}, min_samples_leaf={leaf_size:.0f}, random_state={seed})
"""


@dataclass
class TreeFits(Fits):
    groups: Sequence[tuple[slice, TreeArrays]]  # set slice, and its trees
    depths: Sequence[int]

    def predict(self, query_x: Floats) -> Floats:
        set_count = sum(trees.tree_count for _, trees in self.groups)
        target_count = len(self.groups[0][1].value)
        predictions = np.empty((set_count, target_count, len(self.depths), query_x.shape[1]))
        for set_slice, trees in self.groups:
            inputs = query_x if len(query_x) == 1 else query_x[set_slice]
            for point_slice in split_into_blocks(
                query_x.shape[1], trees.tree_count, max_elements=CACHE_ELEMENTS
            ):
                for index, values in enumerate(trees.predict_at_depths(inputs[:, point_slice], self.depths)):
                    predictions[set_slice, :, index, point_slice] = values.swapaxes(0, 1)
        return predictions


class TreeBasedFamily(Family):
    """Base class of the decision tree and the forest."""

    classifies = True

    def may_break_ties_differently(self, shape: DataShape, is_continuous: bool) -> bool:
        return shape.column_count > 1  # splits of equal gain in different columns

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        if parameter != LEAF_SIZE:
            return grid
        # A larger leaf size allows no split.
        return tuple(value for value in grid if value <= max(2, shape.row_count / 2))


class DecisionTreeFamily(TreeBasedFamily):
    name = "tree"
    label = "Decision tree"
    help = "A staircase: the data is cut into pieces, and each piece predicts its own average."
    classifier_help = "The data is cut into boxes, and each box predicts its commonest class."
    parameters = (DEPTH, LEAF_SIZE)
    flexibility_rank = 3
    is_searched_first = True

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        depths = (1, 2, 3, 4, 5, 6, 8, 10) if shape.column_count <= 100 else (1, 2, 3, 4, 5)
        return [SearchPath(DEPTH.name, depths, {"leaf_size": 5 if shape.row_count > 50 else 1})]

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        depths, leaf_size = [int(value) for value in values], int(hyperparameters["leaf_size"])
        groups = [
            (
                set_slice,
                build_trees(
                    SortedRows.from_inputs(batch.x[set_slice]),
                    batch.y[set_slice],
                    batch.seeds[set_slice],
                    depths[-1],
                    leaf_size,
                ),
            )
            for set_slice in split_into_blocks(
                len(batch.x), batch.x[0].size * batch.y.shape[1], max_elements=CACHE_ELEMENTS
            )
        ]
        return TreeFits(groups, depths)

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return SCRIPT_TEMPLATE.format(**hyperparameters.values, seed=seed, suffix=shape.estimator_suffix)
