"""The mean of trees fitted to bootstrap samples: bagging, or a random forest if splits sample the columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.family import DataShape, Fits, Hyperparameters, Members, TrainingBatch
from bvdesk.models.search_space import SearchPath
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.reproducible import round_to_multiple
from bvdesk.models.solvers.sorted_rows import SortedRows
from bvdesk.models.solvers.tree_arrays import TreeArrays
from bvdesk.models.solvers.tree_builder import build_trees, is_node_sort_faster
from bvdesk.models.tree import DEPTH, LEAF_SIZE, TreeBasedFamily
from bvdesk.utils.array_types import Floats, Ints

TREES = Parameter(
    "trees",
    "Trees",
    "How many trees are averaged. More trees steady the fit without making it any more flexible.",
    default=30,
    limits=(1, 1000),
    grid=(1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500),
    default_range=(1, 50),
    is_integer=True,
    is_logarithmic=True,
)
FEATURE_SHARE = Parameter(
    "feature_share",
    "Feature share",
    "The share of the features that each cut may choose from: 1 is bagging, and less is a random forest.",
    default=1.0,
    limits=(0.001, 1),
    grid=(0.1, 0.2, 0.35, 0.5, 0.75, 1.0),
    capacity_sign=1,
)
_VOTE_UNIT = 2.0 ** (int(TREES.limits[1]).bit_length() - 53)
MAX_SEARCH_COST = 250_000  # rows × columns × scores; a comparison omits the forest on a larger table
MAX_CACHED_NODES = 6_000_000  # about 200 MB; further trees are rebuilt for each prediction

SCRIPT_TEMPLATE = """\
from sklearn.ensemble import RandomForest{suffix}

model = RandomForest{suffix}(
    n_estimators={trees:.0f},
    max_depth={depth:.0f},
    min_samples_leaf={leaf_size:.0f},
    max_features={max_features},
    random_state={seed},
)
"""


class ForestFits(Fits):
    """A smaller forest is a prefix of a larger one, and a shallower forest truncates the same trees."""

    def __init__(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, tree_counts: Ints, depths: Sequence[int]
    ) -> None:
        self.batch, self.hyperparameters, self.depths = batch, hyperparameters, depths
        self.tree_counts = tree_counts[:, None]
        self.membership = (np.arange(tree_counts[-1]) < self.tree_counts).astype(float)  # (values, trees)
        self.cached_trees: dict[tuple[int, int], TreeArrays] = {}
        self.free_node_count = MAX_CACHED_NODES

    def predict(self, query_x: Floats) -> Floats:
        (set_count, target_count, _), point_count = self.batch.y.shape, query_x.shape[1]
        predictions = np.zeros(
            (set_count, target_count, len(self.depths), len(self.tree_counts), point_count)
        )
        for (set_slice, depth_index, tree_slice, point_slice), values in self._predict_blocks(
            query_x, self.depths
        ):
            predictions[set_slice, :, depth_index, :, point_slice] += self.membership[:, tree_slice] @ values
        predictions /= self.tree_counts  # last, so that a tie between classes is exact
        return predictions.reshape(set_count, target_count, -1, point_count)

    def predict_members(self, query_x: Floats) -> Iterator[Members]:
        for depth in self.depths:  # one at a time, to bound the memory
            predictions = np.empty((*self.batch.y.shape[:2], self.membership.shape[1], query_x.shape[1]))
            for (set_slice, _, tree_slice, point_slice), values in self._predict_blocks(query_x, [depth]):
                predictions[set_slice, :, tree_slice, point_slice] = values
            for count in self.tree_counts.ravel().tolist():
                yield Members(predictions[:, :, :count], np.full(count, 1 / count), is_exchangeable=True)

    def _predict_blocks(
        self, query_x: Floats, depths: Sequence[int]
    ) -> Iterator[tuple[tuple[slice, int, slice, slice], Floats]]:
        """Yield each block's (sets, depth index, trees, points) and values (sets, targets, trees, points)."""
        target_count = self.batch.y.shape[1]
        for set_slice, tree_slice, trees in self._iterate_tree_blocks():
            inputs = query_x if len(query_x) == 1 else query_x[set_slice]
            tree_count = self.membership[:, tree_slice].shape[1]
            for point_slice in split_into_blocks(
                query_x.shape[1], trees.tree_count, min_length=16, max_elements=CACHE_ELEMENTS
            ):
                for index, values in enumerate(trees.predict_at_depths(inputs[:, point_slice], depths)):
                    by_set = values.reshape(target_count, -1, tree_count, values.shape[2]).swapaxes(0, 1)
                    yield (set_slice, index, tree_slice, point_slice), by_set

    def _iterate_tree_blocks(self) -> Iterator[tuple[slice, slice, TreeArrays]]:
        """Yield (set_slice, tree_slice, trees), building any block of trees that is not cached."""
        x, tree_count = self.batch.x, self.membership.shape[1]
        shape = self.batch.shape
        max_features = _get_max_features(self.hyperparameters, shape)
        sorted_column_count = (
            max(max_features, shape.column_count // 8)
            if is_node_sort_faster(max_features, shape.column_count)
            else shape.column_count
        )
        elements_per_tree = shape.row_count * sorted_column_count * shape.score_count
        for set_slice in split_into_blocks(
            len(x), tree_count * elements_per_tree, max_elements=2 * CACHE_ELEMENTS
        ):
            sorted_rows = None
            for tree_slice in split_into_blocks(
                tree_count, elements_per_tree, max_elements=2 * CACHE_ELEMENTS
            ):
                trees = self.cached_trees.get((set_slice.start, tree_slice.start))
                if trees is None:
                    sorted_rows = sorted_rows or SortedRows.from_inputs(x[set_slice])
                    trees = self._build_tree_block(sorted_rows, set_slice, tree_slice)
                    self.free_node_count -= trees.value.size
                    if self.free_node_count >= 0:
                        self.cached_trees[set_slice.start, tree_slice.start] = trees
                yield set_slice, tree_slice, trees

    def _build_tree_block(self, sorted_rows: SortedRows, set_slice: slice, tree_slice: slice) -> TreeArrays:
        shape, hyperparameters = self.batch.shape, self.hyperparameters
        seeds, draw_counts = _draw_bootstrap_samples(
            self.batch.seeds[set_slice], range(self.membership.shape[1])[tree_slice], shape.row_count
        )
        y = self.batch.y[set_slice].repeat(draw_counts.shape[1], axis=0)
        leaf_size = int(hyperparameters["leaf_size"])
        trees = build_trees(
            sorted_rows.resample(draw_counts),
            y,
            seeds,
            self.depths[-1],
            leaf_size,
            _get_max_features(hyperparameters, shape),
        )
        if not self.batch.class_count:
            return trees
        # Sums of these votes are exact, so the BLAS kernel cannot break a tie between classes.
        return replace(trees, value=round_to_multiple(trees.value, _VOTE_UNIT))


class ForestFamily(TreeBasedFamily):
    name = "forest"
    label = "Forest / bagging"
    help = "Bagging or a random forest: the average of many trees, each grown on its own resample."
    classifier_help = "Bagging or a random forest: a vote among many trees, each grown on its own resample."
    parameters = (TREES, replace(DEPTH, default=30), FEATURE_SHARE, LEAF_SIZE)
    default_max_rows = 2_000
    is_ensemble = True
    iteration_parameter = TREES.name
    max_search_rows = 5_000
    flexibility_rank = 7

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        cost = shape.cell_count * shape.score_count
        if cost > MAX_SEARCH_COST:
            return []
        if shape.column_count == 1:
            return [SearchPath("depth", (2, 3, 4, 6, 30))]
        feature_share = 1.0 if shape.column_count == 2 else 0.2 if shape.class_count else 0.5
        if shape.column_count > 40:
            feature_share = 0.1 if shape.class_count else 0.2
        tree_count = 50 if cost <= 50_000 else 30
        return [SearchPath("depth", (3, 5, 8, 30), {"trees": tree_count, "feature_share": feature_share})]

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("trees", "depth")

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        tree_counts, depths = (
            [int(value) for value in (values if name == parameter else [hyperparameters[name]])]
            for name in ("trees", "depth")
        )
        return ForestFits(batch, hyperparameters, np.array(tree_counts), depths)

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        return min(
            hyperparameters["trees"] * super().estimate_memory(hyperparameters, shape, model_count),
            2 * MAX_CACHED_NODES,
        )

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return SCRIPT_TEMPLATE.format(
            **hyperparameters.values,
            max_features=_get_max_features(hyperparameters, shape),
            seed=seed,
            suffix=shape.estimator_suffix,
        )


def _get_max_features(hyperparameters: Hyperparameters, shape: DataShape) -> int:
    return max(1, int(hyperparameters["feature_share"] * shape.column_count))


def _draw_bootstrap_samples(seeds: Ints, tree_indices: range, row_count: int) -> tuple[Ints, Ints]:
    """Return each tree's seed and its draw counts (sets, trees, rows), identical to scikit-learn's."""
    rng = np.random.RandomState()
    tree_seeds, draw_counts = [], []
    for seed in seeds.tolist():
        rng.seed(seed)
        tree_seeds += rng.randint(2**31 - 1, size=tree_indices.stop)[tree_indices.start :].tolist()
    for seed in tree_seeds:
        rng.seed(seed)
        draw_counts.append(np.bincount(rng.randint(0, row_count, row_count), minlength=row_count))
    return np.array(tree_seeds), np.array(draw_counts).reshape(len(seeds), len(tree_indices), row_count)
