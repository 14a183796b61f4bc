"""The expansion of single draws' squared errors, which shows that the cross terms have mean zero.

With h̄ the mean fit, y − h = b + v + ε, where b = f − h̄ and v = h̄ − h. A draw is one training set, one test
point and one new target. h̄ is estimated from independent training sets: with the draws' own sets, v would
sum to zero by construction.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bvdesk.analysis.decomposition.monte_carlo import fit_generated_sets
from bvdesk.analysis.estimate import BLOCK_COUNT, Estimate, estimate_means
from bvdesk.analysis.fitting import BATCH_FLOATS
from bvdesk.analysis.plan import Plan
from bvdesk.data.random_streams import RandomStream, draw_uniforms
from bvdesk.data.source import TrueFunction
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_DRAWS = 10_000
MAX_DRAW_SHARE = 0.05  # of the sum of the squared errors
MAX_DRAW_RATIO = 25  # to their mean: a normal error of 5 standard deviations
SQUARE_TERMS = {"bias2": "bias²", "variance": "deviation²", "noise": "ε²"}
CROSS_TERMS = {
    "cross_bias_variance": "2·bias·deviation",
    "cross_bias_noise": "2·bias·ε",
    "cross_variance_noise": "2·deviation·ε",
}


@dataclass(frozen=True, eq=False)
class ErrorExpansion:
    draws: Mapping[str, Floats]  # the six terms and their sum, "error", each of shape (draws,)

    def compute_mean(self, name: str) -> Estimate:
        """Return the mean of the term `name` over all draws."""
        values = self.draws[name]
        return estimate_means(values[:, None], np.arange(len(values)) % BLOCK_COUNT)[0]

    @property
    def is_converged(self) -> bool:
        """False if one draw dominates the sum of the squared errors, beyond what few draws explain."""
        errors = self.draws["error"]
        return bool(errors.max() <= max(MAX_DRAW_SHARE * errors.sum(), MAX_DRAW_RATIO * errors.mean()))

    def compute_running_mean(self, name: str) -> Floats:
        """Return the mean of the term `name` over the first 1, 2, … draws."""
        values = self.draws[name]
        return np.cumsum(values) / np.arange(1, len(values) + 1)


def compute_error_expansion(plan: Plan) -> ErrorExpansion:
    """Return the expansion for the current model, with one draw for each of the plan's training sets."""
    if (function := plan.source.true_function) is None:
        raise InputError("The cross terms need the true function, so they are for generated data only.")
    plan, draw_count = plan.without_sweep().split_by_dataset()[0], min(plan.experiment.repeats, MAX_DRAWS)
    independent_batches = _predict_batches(plan, function, range(draw_count, 2 * draw_count))
    mean_fit = (
        np.sum([predictions.sum(axis=0) for _, predictions in independent_batches], axis=0) / draw_count
    )
    uniforms = draw_uniforms(function.seed, RandomStream.TEST_POINTS, range(draw_count), 1)[:, 0]
    point_indices = (uniforms * len(function.test_x)).astype(int)
    h = np.concatenate(
        [
            predictions[np.arange(len(sets)), point_indices[sets]]
            for sets, predictions in _predict_batches(plan, function, range(draw_count))
        ]
    )
    x = function.test_x[point_indices]
    f, noise = function.compute_true_values(x), function.draw_noise(RandomStream.TEST_NOISE, range(1), x)[0]
    b, v = f - mean_fit[point_indices], mean_fit[point_indices] - h
    terms = (b**2, v**2, noise**2, 2 * b * v, 2 * b * noise, 2 * v * noise, (f + noise - h) ** 2)
    return ErrorExpansion(dict(zip((*SQUARE_TERMS, *CROSS_TERMS, "error"), terms, strict=True)))


def _predict_batches(plan: Plan, function: TrueFunction, sets: range) -> Iterator[tuple[range, Floats]]:
    """Yield each batch of `sets` with its fits' predictions, shape (sets, test points)."""
    visible_count, (point_count, feature_count) = plan.dataset.x.shape[1], function.test_x.shape
    cache_limit = BATCH_FLOATS // max(point_count, 2 * plan.training_size * feature_count)
    batch_size = max(1, min(cache_limit, plan.memory_estimate.get_max_batch_size(point_count)))
    for start in range(0, len(sets), batch_size):
        batch_sets = sets[start : start + batch_size]
        x, y, _ = function.draw_training_sets(batch_sets)
        fits = fit_generated_sets(plan, batch_sets, x, y[:, None])
        yield batch_sets, fits.predict(function.test_x[None, :, :visible_count])[:, 0, 0]
