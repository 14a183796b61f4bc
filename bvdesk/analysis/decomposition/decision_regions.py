"""Decision regions on the plot grid, and the terms of the error at each grid point."""

import math

import numpy as np

from bvdesk.analysis.decomposition.accumulators import CurveBuffer
from bvdesk.analysis.loss import ClassificationLoss, predict_class
from bvdesk.analysis.result import PredictionSummary
from bvdesk.data.dataset import GRID_SIZE
from bvdesk.utils.array_types import Floats

GRID_FIT_COUNT = 40  # the grid is much larger than the test set, so only the first fits are evaluated on it
SAMPLE_BOUNDARY_COUNT = 20
# Those fits are evaluated on every second row and column of the grid.
COARSE_GRID_INDICES = np.arange(GRID_SIZE**2).reshape(GRID_SIZE, GRID_SIZE)[::2, ::2].ravel()
_MIN_PROBABILITY = 1e-12
_MAX_MARGIN = 30  # above −log(_MIN_PROBABILITY)


def encode_decisions(probabilities: Floats) -> Floats:
    """Map `probabilities` (…, classes, values, points) to class index + margin / _MAX_MARGIN.

    The margin is the log odds against the second class. It locates a boundary between two grid points.
    """
    largest, second_largest = np.full((2, *probabilities[..., 0, :, :].shape), _MIN_PROBABILITY)
    for probability in np.moveaxis(probabilities, -3, 0):
        second_largest = np.maximum(second_largest, np.minimum(largest, probability))
        largest = np.maximum(largest, probability)
    margins = np.log(largest / second_largest)
    return np.asarray(predict_class(probabilities) + margins / _MAX_MARGIN, dtype=np.float32)


def compute_class_margin(decisions: Floats, class_index: int) -> Floats:
    """Return the signed margin (…, side, side) of encoded `decisions`: positive where `class_index` wins."""
    side_length, classes = math.isqrt(decisions.shape[-1]), np.floor(decisions)
    margins = (decisions - classes + 1e-9) * np.where(classes == class_index, 1, -1)
    return np.asarray(margins.reshape(*decisions.shape[:-1], side_length, side_length), dtype=float)


def compute_pointwise_terms(
    loss: ClassificationLoss, mean_output: Floats, variance: Floats, fit_count: float, true_values: Floats
) -> dict[str, Floats]:
    """Return bias, variance and noise by name, each (values, points), for `true_values` (classes, points)."""
    true_values = np.broadcast_to(true_values[:, None], mean_output.shape)
    terms = loss.compute_terms(mean_output, variance, fit_count, true_values)
    return {**terms, "noise": loss.compute_noise(true_values)}


class RegionAccumulator:
    """The moments of the first fits' outputs on the coarse grid."""

    def __init__(self, loss: ClassificationLoss, value_count: int) -> None:
        point_count = len(COARSE_GRID_INDICES)
        self._loss, self._fit_count = loss, 0
        self._sample_decisions = CurveBuffer(value_count, point_count, SAMPLE_BOUNDARY_COUNT, np.float32)
        self._sum = np.zeros((loss.class_count, value_count, point_count))
        self._square_sum = np.zeros((value_count, point_count))

    @property
    def is_full(self) -> bool:
        return self._fit_count == GRID_FIT_COUNT

    def add(self, probabilities: Floats) -> None:
        """Accumulate `probabilities` (sets, classes, values, coarse grid points) of the next sets."""
        probabilities = probabilities[: GRID_FIT_COUNT - self._fit_count]
        sample_count = max(SAMPLE_BOUNDARY_COUNT - self._fit_count, 0)
        self._sample_decisions.add(encode_decisions(probabilities[:sample_count]))
        for outputs in self._loss.compute_outputs(probabilities):
            self._sum += outputs
            self._square_sum += self._loss.compute_squared_norm(outputs)
        self._fit_count += len(probabilities)

    def summarize_predictions(self, true_values: Floats | None) -> list[PredictionSummary]:
        """Return a summary for each value. Without `true_values` (classes, grid points), it has no bias."""
        loss, fit_count = self._loss, self._fit_count
        mean_output = self._sum / fit_count
        variance = loss.compute_variance(mean_output, self._square_sum / fit_count, fit_count)
        if true_values is None:
            terms, bayes_decisions = loss.compute_dispersion(mean_output, variance), None
        else:
            coarse_values = true_values[:, COARSE_GRID_INDICES]
            terms = compute_pointwise_terms(loss, mean_output, variance, fit_count, coarse_values)
            bayes_decisions = encode_decisions(true_values[:, None])[0]
        # Additive smoothing, because few votes estimate the margin poorly.
        mean_decisions = encode_decisions(loss.compute_central_probabilities(mean_output) + 0.1)
        return [
            PredictionSummary(
                self._sample_decisions[index],
                mean_decisions[index],
                np.sqrt(variance[index]),
                bayes_decisions,
                np.empty(0),
                {name: term[index] for name, term in terms.items()},
            )
            for index in range(len(variance))
        ]
