"""k-nearest neighbors: the mean of y, or the class frequencies, of the k training rows closest to x."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.search_space import SearchPath
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.neighbor_search import find_nearest_rows, find_nearest_windows, is_kd_tree_faster
from bvdesk.utils.array_types import Floats, Ints

K = Parameter(
    "k",
    "Neighbours k",
    "How many of the closest training points have a say. Fewer neighbours follow finer detail.",
    default=5,
    limits=(1, 1_000_000),
    grid=(1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200),
    is_integer=True,
    is_logarithmic=True,
    capacity_sign=-1,
)

SCRIPT_TEMPLATE = """\
from sklearn.neighbors import KNeighbors{suffix}

model = KNeighbors{suffix}(n_neighbors={k:.0f})
"""


@dataclass
class NeighborFits(Fits):
    x: Floats
    y: Floats
    k_values: Ints
    is_classification: bool

    def predict(self, query_x: Floats) -> Floats:
        set_count, target_count, row_count = self.y.shape
        predictions = np.empty((set_count, target_count, len(self.k_values), query_x.shape[1]))
        for set_slice, point_slice, neighbors in find_nearest_rows(self.x, query_x, int(self.k_values[-1])):
            neighbors += row_count * np.arange(len(neighbors))[:, None, None]
            for target in range(target_count):
                neighbor_y = self.y[set_slice, target].take(neighbors)
                predictions[set_slice, target, :, point_slice] = _compute_prefix_means(
                    neighbor_y, self.k_values, self.is_classification
                )
        return predictions


class Neighbors1DFits(Fits):
    """With one input, the sum over k neighbors is the difference of two prefix sums."""

    def __init__(self, x: Floats, y: Floats, k_values: Ints, is_classification: bool) -> None:
        order = np.argsort(x[:, :, 0], axis=1, kind="stable")
        self.sorted_x, self.k_values = np.take_along_axis(x[:, :, 0], order, axis=1), k_values.tolist()
        # Votes remain integers, so that a tie between classes is exact.
        self.means = np.zeros((*y.shape[:2], 1)) if is_classification else y.mean(axis=2, keepdims=True)
        self.prefix_sums = np.zeros((y.shape[1], len(y), y.shape[2] + 1))  # (targets, sets, rows + 1)
        self.prefix_sums[:, :, 1:] = np.take_along_axis(y - self.means, order[:, None], axis=2).swapaxes(0, 1)
        self.prefix_sums.cumsum(axis=2, out=self.prefix_sums)

    def predict(self, query_x: Floats) -> Floats:
        target_count, set_count, _ = self.prefix_sums.shape
        predictions = np.empty((set_count, target_count, len(self.k_values), query_x.shape[1]))
        for set_slice in split_into_blocks(set_count, query_x.shape[1], max_elements=CACHE_ELEMENTS):
            coordinates = (query_x if len(query_x) == 1 else query_x[set_slice])[:, :, 0]
            for index, start in enumerate(
                find_nearest_windows(self.sorted_x[set_slice], coordinates, self.k_values)
            ):
                k = self.k_values[index]
                for target, prefix_sums in enumerate(self.prefix_sums[:, set_slice]):
                    sums = prefix_sums.ravel()[k:].take(start) - prefix_sums.take(start)
                    np.divide(sums, k, out=predictions[set_slice, target, index])
        predictions += self.means[:, :, None]
        return predictions


class NeighborsFamily(Family):
    name = "neighbors"
    label = "Nearest neighbours"
    help = "The average of the training points closest to x."
    classifies = True
    compresses_outliers = True
    classifier_help = "A vote among the training points closest to x."
    parameters = (K,)
    libraries = ("scipy.spatial",)
    default_max_rows = 5_000
    max_search_rows = 12_000
    flexibility_rank = 4
    is_searched_first = True

    def get_required_libraries(self, shape: DataShape) -> tuple[str, ...]:
        return self.libraries if is_kd_tree_faster(shape.row_count, shape.column_count, k=1) else ()

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        return [SearchPath(K.name, (1, 2, 3, 5, 7, 10, 15, 20, 30, 50))]

    def may_break_ties_differently(self, shape: DataShape, is_continuous: bool) -> bool:
        return not is_continuous  # equidistant rows

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        order = _get_tie_order(batch.shape.row_count)
        fits_class = Neighbors1DFits if batch.shape.column_count == 1 else NeighborFits
        x, y = batch.x.take(order, axis=1), batch.y.take(order, axis=2)
        return fits_class(x, y, np.array(values, dtype=np.intp), bool(batch.class_count))

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return SCRIPT_TEMPLATE.format(k=hyperparameters["k"], suffix=shape.estimator_suffix)

    def is_linear(self, hyperparameters: Hyperparameters) -> bool:
        return True

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        k = hyperparameters["k"]
        if k <= shape.row_count:
            return None
        return f"k is {k:,.0f}, but a training set has only {shape.row_count:,} rows. Lower k."

    def predict_leave_one_out(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Floats | None:
        """Return leave-one-out predictions by finding k + 1 neighbors and skipping the row itself."""
        row_count, k_values = batch.shape.row_count, np.array(values, dtype=np.intp)
        if k_values[-1] >= row_count:
            return None
        order = _get_tie_order(row_count)
        predictions = np.empty((batch.class_count or 1, len(k_values), row_count))
        for _, point_slice, neighbors in find_nearest_rows(
            batch.x[:1, order], batch.x[:1], int(k_values[-1]) + 1
        ):
            neighbor_rows = order[neighbors]
            is_past_row = np.logical_or.accumulate(
                neighbor_rows == np.arange(row_count)[point_slice, None], axis=2
            )
            other_rows = np.where(is_past_row[:, :, :-1], neighbor_rows[:, :, 1:], neighbor_rows[:, :, :-1])
            y = batch.y[0, : len(predictions)].take(other_rows[0], axis=1)
            predictions[:, :, point_slice] = _compute_prefix_means(y, k_values, bool(batch.class_count))
        return predictions if batch.class_count else predictions[0]


def _get_tie_order(row_count: int) -> Ints:
    """Return a fixed permutation, so that ties in a table sorted by y do not favor its low values."""
    return np.random.default_rng(0).permutation(row_count)


def _compute_prefix_means(y: Floats, k_values: Ints, is_classification: bool) -> Floats:
    """Return the means (sets, k_values, points) of the first k of `y` (sets, points, neighbors)."""
    if k_values[-1] <= 256:  # a small matrix product is several times faster than cumsum
        prefix_mask = (np.arange(k_values[-1]) < k_values[:, None]).astype(float)
        if is_classification:  # sum before dividing, so that a tie between classes is exact
            return np.asarray(prefix_mask @ y.mT / k_values[:, None])
        return np.asarray(prefix_mask / k_values[:, None] @ y.mT)
    return np.asarray(y.cumsum(axis=2)[:, :, k_values - 1] / k_values).mT
