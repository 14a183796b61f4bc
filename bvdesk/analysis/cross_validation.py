"""K-fold, forward and leave-one-out cross-validation on the reference training set."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bvdesk.analysis.estimate import BLOCK_COUNT, estimate_means
from bvdesk.analysis.fitting import (
    BATCH_FLOATS,
    MAX_PLOTTED_POINTS,
    ScaledFits,
    append_baseline,
    fit_rows,
    get_spaced_indices,
    predict_closed_form_leave_one_out,
)
from bvdesk.analysis.loss import CentralPrediction
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import CrossValidationResult
from bvdesk.data.splits import assign_error_blocks, count_folds, generate_folds
from bvdesk.models.family import DataShape
from bvdesk.utils.array_types import Bools, Floats, Ints
from bvdesk.utils.errors import InputError

MAX_REFITS = 2000  # for leave-one-out without a closed form
DOMINANT_ROW_COUNT = 8


def cross_validate(plan: Plan) -> list[CrossValidationResult | None]:
    """Return the result at each value of `plan.path`; None where a fold is too small for that model."""
    dataset, loss, validation, seed = (
        plan.dataset,
        plan.loss,
        plan.experiment.validation,
        plan.experiment.seed,
    )
    if validation.leave_one_out and dataset.groups is None:
        values = filter_feasible_values(plan, dataset.row_count - 1)
        held_out = _predict_leave_one_out(plan, values)
    else:
        if validation.leave_one_out:
            _validate_refit_count(count_folds(dataset, validation))
        min_training_size = min(len(train) for train, _ in generate_folds(dataset, validation, seed))
        values = filter_feasible_values(plan, min_training_size)
        held_out = _predict_folds(plan, values, generate_folds(dataset, validation, seed))
    if not values:
        return [None] * len(plan.path.values)

    # The last row of each array is for the baseline.
    losses, predicted = np.zeros((2, len(values) + 1, dataset.row_count))
    test_counts = np.zeros(dataset.row_count)
    for rows, predictions in held_out:
        losses[:, rows] += loss.compute_pointwise(predictions, dataset.y[rows])
        predicted[:, rows] = loss.decode_predictions(predictions)
        test_counts[rows] += 1
    is_tested = test_counts > 0
    predicted[:, ~is_tested] = np.nan
    losses = losses[:, is_tested] / test_counts[is_tested]
    if loss.central_prediction is CentralPrediction.MAJORITY_VOTE and dataset.times is None:
        # With balanced classes, a held-out row's class is the training minority: the vote would always err.
        losses[-1] = loss.compute_pointwise(loss.predict_baseline(dataset.y), dataset.y)[0, is_tested]
    *errors, baseline = estimate_means(losses.T, assign_error_blocks(dataset, BLOCK_COUNT, seed)[is_tested])
    plotted_rows = get_spaced_indices(dataset.row_count, MAX_PLOTTED_POINTS)
    dominant_rows = _find_dominant_rows(losses[:-1], dataset.row_numbers[is_tested])
    results = {
        value: CrossValidationResult(
            errors[index],
            baseline,
            predicted[index, plotted_rows],
            dominant_rows[index],
            _count_confusions(dataset.y[is_tested], predicted[index, is_tested], loss.class_count),
        )
        for index, value in enumerate(values)
    }
    return [results.get(value) for value in plan.path.values]


def _count_confusions(actual: Floats, predicted: Floats, class_count: int) -> Ints | None:
    """Return the row count of each (actual, predicted) pair of class indices, or None for regression."""
    if not class_count:
        return None
    pair_indices = (actual * class_count + predicted).astype(int)
    return np.bincount(pair_indices, minlength=class_count**2).reshape(class_count, class_count)


def filter_feasible_values(plan: Plan, row_count: int) -> list[float]:
    """Return the values of `plan.path` whose models can be fitted to `row_count` rows."""
    dataset, (hyperparameters, name, values) = plan.dataset, plan.path
    shape = DataShape(row_count, dataset.x.shape[1], dataset.indicator_count, dataset.class_count)
    return [
        value
        for value in values
        if not plan.family.get_infeasibility_reason(hyperparameters.with_value(name, value), shape)
    ]


def fit_folds(
    plan: Plan, values: Sequence[float], folds: Iterable[tuple[Ints, Ints]]
) -> Iterator[tuple[ScaledFits, Ints, Ints]]:
    """Yield the fits to each batch of `folds`, with its training rows and its test rows (folds, rows)."""
    # Consecutive folds of equal size are fitted as one batch.
    for (_, test_size), equal_folds in itertools.groupby(folds, key=lambda fold: tuple(map(len, fold))):
        memory_limit = plan.memory_estimate.get_max_batch_size(test_size)
        batch_size = max(1, min(BATCH_FLOATS // plan.dataset.x.size, memory_limit))
        for batch in itertools.batched(equal_folds, batch_size, strict=False):
            train_rows, test_rows = (np.array(rows) for rows in zip(*batch, strict=True))
            yield fit_rows(plan, train_rows, values=values), train_rows, test_rows


def _predict_folds(
    plan: Plan, values: Sequence[float], folds: Iterable[tuple[Ints, Ints]]
) -> Iterator[tuple[Ints, Floats]]:
    """Yield each fold's test rows and their predictions, shape (channels, values + baseline, rows)."""
    dataset = plan.dataset
    for fits, train_rows, test_rows in fit_folds(plan, values, folds):
        predictions = fits.predict_channels(dataset.x[test_rows])
        del fits  # released before the next batch is fitted
        baselines = plan.loss.predict_baseline(dataset.y[train_rows])
        for rows, fold_predictions, baseline in zip(test_rows, predictions, baselines, strict=True):
            yield rows, append_baseline(fold_predictions, baseline)


def _predict_leave_one_out(plan: Plan, values: Sequence[float]) -> Iterator[tuple[Ints, Floats]]:
    """Yield as `_predict_folds` does, using the family's closed form for the rows where that is exact."""
    dataset, loss, rows = plan.dataset, plan.loss, np.arange(plan.dataset.row_count)
    closed_form = predict_closed_form_leave_one_out(plan, values)
    needs_refit: Bools = np.asarray(np.isnan(closed_form).any(axis=(0, 1)))
    _validate_refit_count(int(needs_refit.sum()))
    if not needs_refit.all():
        mean = loss.predict_baseline(dataset.y)
        baselines = mean + (mean - loss.encode_targets(dataset.y)[:, None]) / (dataset.row_count - 1)
        yield rows[~needs_refit], append_baseline(closed_form, baselines)[..., ~needs_refit]
    yield from _predict_folds(plan, values, ((rows[rows != row], rows[[row]]) for row in rows[needs_refit]))


def _validate_refit_count(refit_count: int) -> None:
    if refit_count > MAX_REFITS:
        raise InputError(
            f"Leave-one-out would take {refit_count:,} refits; the limit is {MAX_REFITS:,}. Use folds.",
            "folds",
        )


def _find_dominant_rows(losses: Floats, row_numbers: Ints) -> list[tuple[tuple[int, float], ...]]:
    """Return `CrossValidationResult.dominant_rows` for each value of `losses` (values, rows)."""
    indices = np.argsort(-losses, axis=1, kind="stable")[:, :DOMINANT_ROW_COUNT]
    totals = np.maximum(losses.sum(axis=1, keepdims=True), 1e-300)
    fractions = np.take_along_axis(losses, indices, axis=1) / totals
    return [
        tuple(zip(numbers, row_fractions, strict=True))
        for numbers, row_fractions in zip(row_numbers[indices].tolist(), fractions.tolist(), strict=True)
    ]
