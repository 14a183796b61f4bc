"""The current model's out-of-fold predictions for each row, and the permutation importance of features."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.analysis.cross_validation import filter_feasible_values, fit_folds
from bvdesk.analysis.estimate import BLOCK_COUNT, Estimate, estimate_means
from bvdesk.analysis.fitting import ScaledFits
from bvdesk.analysis.loss import BrierLoss, Loss, create_loss
from bvdesk.analysis.plan import Plan
from bvdesk.data.random_streams import RandomStream, draw_permutation
from bvdesk.data.splits import assign_error_blocks, generate_folds
from bvdesk.utils.array_types import Bools, Floats, Ints

MAX_PERMUTED_ROWS = 40_000  # predictions for all features together
MIN_IMPORTANCE_ROWS = 100
MAX_PERMUTATION_COUNT = 5


@dataclass(frozen=True, eq=False)
class HeldOutResult:
    predictions: Floats  # (channels, rows of the dataset); NaN in rows that are never held out
    importances: dict[str, Estimate]  # the increase in `importance_loss` by feature name, largest first
    importance_loss: Loss
    error: float  # the mean `importance_loss` of `predictions`

    @property
    def is_tested(self) -> Bools:
        return np.asarray(~np.isnan(self.predictions[0]))


def evaluate_held_out(plan: Plan, with_importances: bool = True) -> HeldOutResult | None:
    """Predict each row from the other folds. Return None if the model cannot be fitted to a fold.

    The folds are those of the first shuffle of cross-validation; k folds replace leave-one-out.
    """
    if plan.infeasibility_reason:
        return None
    plan = plan.without_sweep()
    dataset, seed = plan.dataset, plan.experiment.seed
    validation = replace(plan.experiment.validation, shuffles=1, leave_one_out=False)
    folds = list(generate_folds(dataset, validation, seed))
    if not (values := filter_feasible_values(plan, min(len(train) for train, _ in folds))):
        return None
    # The error rate is a step function, and would miss a feature that only separates a rare class.
    loss = create_loss(BrierLoss.name, dataset.class_count)
    features = plan.source.features[: plan.experiment.model.visible_features] if with_importances else ()
    max_sample_size = max(MIN_IMPORTANCE_ROWS, MAX_PERMUTED_ROWS // max(len(features), 1))
    permutation_count = min(max(max_sample_size // dataset.row_count, 1), MAX_PERMUTATION_COUNT)
    permutations = np.array(
        [
            draw_permutation(seed, RandomStream.IMPORTANCE, dataset.row_count, index)
            for index in range(permutation_count)
        ]
    )
    predictions = np.full((loss.channel_count, dataset.row_count), np.nan)
    increases = np.full((dataset.row_count, len(features)), np.nan)
    for fits, _, test_rows in fit_folds(plan, values, folds):
        channels = fits.predict_channels(dataset.x[test_rows])
        predictions[:, test_rows] = channels[:, :, 0].swapaxes(0, 1)
        if features:
            sample_size = -(-max_sample_size // len(folds))
            indices = draw_permutation(seed, RandomStream.SAMPLE, test_rows.shape[1])[:sample_size]
            rows = test_rows[:, indices]
            losses = loss.compute_pointwise(channels[..., indices], dataset.y[rows])[:, 0]
            permuted_losses = list(_compute_permuted_losses(plan, fits, loss, rows, permutations))
            increases[rows] = np.stack(permuted_losses, axis=-1) - losses[..., None]
    error = float(np.nanmean(loss.compute_pointwise(predictions[:, None], dataset.y)))
    if not features:
        return HeldOutResult(predictions, {}, loss, error)
    is_sampled = ~np.isnan(increases[:, 0])
    blocks = assign_error_blocks(dataset, BLOCK_COUNT, seed)[is_sampled]
    names = (feature.name for feature in features)
    importances = zip(names, estimate_means(increases[is_sampled], blocks), strict=True)
    return HeldOutResult(predictions, dict(sorted(importances, key=lambda item: -item[1].value)), loss, error)


def _compute_permuted_losses(
    plan: Plan, fits: ScaledFits, loss: Loss, rows: Ints, permutations: Ints
) -> Iterator[Floats]:
    """Yield, for each feature, the loss at `rows` (sets, points), averaged over `permutations` of it.

    Values come from the whole dataset, since a small fold would often return a row its own value.
    The indicators of one category move together.
    """
    dataset = plan.dataset
    repeated_rows, donor_rows = np.tile(rows, len(permutations)), np.hstack(list(permutations[:, rows]))
    x, donor_x = dataset.x[repeated_rows], dataset.x[donor_rows]
    for feature_index in range(int(dataset.feature_indices.max()) + 1):
        permuted_x = np.where(dataset.feature_indices == feature_index, donor_x, x)
        losses = loss.compute_pointwise(fits.predict_channels(permuted_x), dataset.y[repeated_rows])
        yield np.asarray(losses.reshape(len(rows), len(permutations), -1).mean(axis=1))
