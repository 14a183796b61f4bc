"""The fit to the reference training set, with its errors on that set and on a test table."""

from collections.abc import Sequence

import numpy as np

from bvdesk.analysis.decomposition.decision_regions import encode_decisions
from bvdesk.analysis.estimate import (
    BLOCK_COUNT,
    Estimate,
    compute_block_mean,
    create_estimates,
    estimate_means,
)
from bvdesk.analysis.fitting import (
    MAX_PLOTTED_POINTS,
    ScaledFits,
    append_baseline,
    fit_rows,
    get_spaced_indices,
    split_into_chunks,
)
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import PlotPoints, ReferenceFit
from bvdesk.data.dataset import Dataset
from bvdesk.data.splits import assign_error_blocks
from bvdesk.utils.array_types import Floats, Ints

MAX_EXACT_ROWS = 2500  # the training error of a larger generated set is estimated on its plotted rows


def fit_reference_set(plan: Plan) -> list[ReferenceFit]:
    """Return the fit to all rows of `plan.dataset` at each value of `plan.path`."""
    dataset, loss = plan.dataset, plan.loss
    fits = fit_rows(plan, np.arange(dataset.row_count)[None])
    plotted_rows = get_spaced_indices(dataset.row_count, MAX_PLOTTED_POINTS)
    points = _create_plot_points(dataset, plotted_rows)

    is_subsampled = plan.source.has_ground_truth and dataset.row_count > MAX_EXACT_ROWS
    rows = plotted_rows if is_subsampled else np.arange(dataset.row_count)
    predictions = fits.predict_channels(dataset.x[None, rows])[0]
    baseline = loss.predict_baseline(dataset.y)
    *train_errors, train_baseline = estimate_means(
        loss.compute_pointwise(append_baseline(predictions, baseline), dataset.y[rows]).T,
        assign_error_blocks(dataset, BLOCK_COUNT, plan.experiment.seed)[rows],
    )
    test_errors: Sequence[Estimate | None] = [None] * len(train_errors)
    test_baseline = None
    if dataset.test_set is not None:
        *test_errors, test_baseline = _measure_test_errors(plan, fits, *dataset.test_set)
    grid_predictions = fits.predict_channels(dataset.plot_x[None])[0]
    curves = encode_decisions(grid_predictions) if loss.class_count else grid_predictions[0]
    fitted = loss.decode_predictions(predictions if is_subsampled else predictions[..., plotted_rows])
    return [
        ReferenceFit(points, *fields, train_baseline, test_baseline)
        for fields in zip(curves, fitted, train_errors, test_errors, strict=True)
    ]


def _create_plot_points(dataset: Dataset, rows: Ints) -> PlotPoints:
    return PlotPoints(
        dataset.x_axis_values[rows],
        dataset.y[rows],
        dataset.row_numbers[rows],
        dataset.x_axis_grid,
        None if dataset.y_axis_values is None else dataset.y_axis_values[rows],
        dataset.y_axis_grid,
    )


def _measure_test_errors(plan: Plan, fits: ScaledFits, x: Floats, y: Floats) -> list[Estimate]:
    """Return the error at each value, then the baseline's. Chunking keeps memory below rows × values."""
    blocks, baseline = np.arange(len(y)) * BLOCK_COUNT // len(y), plan.loss.predict_baseline(plan.dataset.y)
    sums = np.zeros((BLOCK_COUNT, len(plan.path.values) + 1))
    for chunk in split_into_chunks(plan, len(y)):
        predictions = append_baseline(fits.predict_channels(x[None, chunk])[0], baseline)
        np.add.at(sums, blocks[chunk], plan.loss.compute_pointwise(predictions, y[chunk]).T)
    counts = np.bincount(blocks, minlength=BLOCK_COUNT).astype(float)
    return create_estimates(*compute_block_mean(sums, counts))
