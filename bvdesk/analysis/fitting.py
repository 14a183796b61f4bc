"""Fitting a plan's models to subsets of its rows, with scaling and imputation fitted to each subset alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.analysis.loss import Loss
from bvdesk.analysis.plan import Plan
from bvdesk.data.random_streams import draw_fit_seeds
from bvdesk.data.scaler import Scaler, find_scaling_rows
from bvdesk.models.family import Fits, TrainingBatch
from bvdesk.utils.array_types import Floats, Ints

BATCH_FLOATS = 800_000  # in any one array of a batch: small enough for the CPU cache
MAX_TRAIN_ERROR_ROWS = 500  # the training error of a larger set is estimated on this many of its rows
MAX_PLOTTED_POINTS = 1500
CHUNK_FLOATS = 2_500_000  # in the inputs and outputs of one chunk of predicted rows
_MAX_PREDICTION = 1e100  # an extrapolated polynomial could otherwise overflow when squared


@dataclass(frozen=True)
class ScaledFits:
    """Fits that take inputs in the units of `Dataset.x`."""

    fits: Fits
    scaler: Scaler
    loss: Loss
    # (sets, 1, values, 1), if the fits predict ln y: the prediction of y is this factor times exp(fit).
    retransformation_factors: Floats | None = None

    def predict_channels(self, x: Floats) -> Floats:
        """Return the predictions at `x` (sets or 1, points, columns): (sets, channels, values, points)."""
        with np.errstate(over="ignore", invalid="ignore"):
            predictions = self.fits.predict(self.scaler(x))
            if self.retransformation_factors is not None:
                predictions = self.retransformation_factors * np.exp(predictions)
        if self.loss.class_count:
            return predictions
        return np.fmax(np.fmin(predictions, _MAX_PREDICTION), -_MAX_PREDICTION)

    def predict(self, x: Floats) -> Floats:
        """Return the predicted numbers or class indices, shape (sets, values, points)."""
        return self.loss.decode_predictions(self.predict_channels(x))


def create_training_batch(plan: Plan, rows: Ints, first_set_index: int = 0) -> tuple[TrainingBatch, Scaler]:
    """Return the scaled sets whose row indices are `rows` (sets, size). A set's index determines its seed."""
    dataset = plan.dataset
    x, targets = dataset.x[rows], plan.loss.encode_targets(dataset.y[rows])
    if plan.has_log_target:
        targets = np.log(targets)
    scaler = Scaler.fit(dataset, x, plan.family.compresses_outliers, plan.family.needs_bounded_inputs)
    seeds = draw_fit_seeds(plan.experiment.seed, range(first_set_index, first_set_index + len(rows)))
    return TrainingBatch(scaler(x), targets, seeds, dataset.indicator_count, dataset.class_count), scaler


def create_reference_batch(plan: Plan) -> tuple[TrainingBatch, Scaler]:
    """Return the batch whose only set is the reference training set."""
    return create_training_batch(plan, np.arange(plan.dataset.row_count)[None])


def fit_rows(
    plan: Plan, rows: Ints, first_set_index: int = 0, values: Sequence[float] | None = None
) -> ScaledFits:
    """Fit `plan.path`, or only its `values`, to the sets whose row indices are `rows` (sets, size)."""
    batch, scaler = create_training_batch(plan, rows, first_set_index)
    hyperparameters, name, path_values = plan.path
    fits = ScaledFits(plan.family.fit(batch, hyperparameters, name, values or path_values), scaler, plan.loss)
    return _with_retransformation(plan, fits, rows) if plan.has_log_target else fits


def _with_retransformation(plan: Plan, fits: ScaledFits, rows: Ints) -> ScaledFits:
    """Return `fits` of ln y as fits of y, whose mean prediction on their training `rows` is the mean of y.

    exp(E[ln y]) alone underestimates E[y]. Unlike Duan's smearing, a ratio of sums does not assume that
    the residuals have one distribution.
    """
    dataset, uncorrected = plan.dataset, replace(fits, retransformation_factors=np.ones(1))
    chunk_size = max(1, BATCH_FLOATS // (len(rows) * (dataset.x.shape[1] + len(plan.path.values))))
    predicted_sums = sum(
        uncorrected.predict_channels(dataset.x[rows[:, start : start + chunk_size]]).sum(
            axis=-1, keepdims=True
        )
        for start in range(0, rows.shape[1], chunk_size)
    )
    target_sums = dataset.y[rows].sum(axis=1)[:, None, None, None]
    return replace(fits, retransformation_factors=target_sums / predicted_sums)


def predict_closed_form_leave_one_out(plan: Plan, values: Sequence[float]) -> Floats:
    """Return leave-one-out predictions (channels, values, rows); NaN in each row that must be refitted."""
    dataset, (hyperparameters, name, _) = plan.dataset, plan.path
    predictions = np.full((plan.loss.channel_count, len(values), dataset.row_count), np.nan)
    # An imputed mean or a retransformation factor changes with every omitted row.
    if not (plan.has_log_target or np.isnan(dataset.x).any()):
        batch, _ = create_reference_batch(plan)
        if (
            closed_form := plan.family.predict_leave_one_out(batch, hyperparameters, name, values)
        ) is not None:
            predictions = closed_form.reshape(predictions.shape)
            predictions[..., find_scaling_rows(dataset, plan.family.compresses_outliers)] = np.nan
    return predictions


def append_baseline(predictions: Floats, baseline: Floats) -> Floats:
    """Return `predictions` (channels, values, points) with the `baseline` prediction as one more value."""
    return np.concatenate([predictions, np.broadcast_to(baseline, predictions[:, :1].shape)], axis=1)


def split_into_chunks(plan: Plan, row_count: int) -> Iterator[slice]:
    """Return slices of `row_count` rows, each small enough to predict at every value of `plan.path`."""
    floats_per_row = plan.dataset.x.shape[1] + len(plan.path.values) * plan.loss.channel_count
    chunk_size = max(1, CHUNK_FLOATS // floats_per_row)
    return (slice(start, start + chunk_size) for start in range(0, row_count, chunk_size))


def get_spaced_indices(length: int, max_count: int) -> Ints:
    """Return at most `max_count` evenly spaced indices below `length`."""
    count = min(length, max_count)
    return np.arange(count) * length // count


def compute_mean_square(values: Floats) -> Floats:
    """Return the mean of `values`² over the last axis."""
    return np.asarray(np.einsum("...i,...i->...", values, values) / values.shape[-1])
