"""Detection of rows to predict whose feature values have no support in the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from bvdesk.analysis.fitting import CHUNK_FLOATS, get_spaced_indices
from bvdesk.tables.table import Column
from bvdesk.utils.array_types import Bools, Floats, Ints

MAX_REFERENCE_ROWS = 2000
MIN_FAR_DISTANCE = 0.5  # in standard deviations
FAR_DISTANCE_FACTOR = 1.5  # times the 99th percentile of the training rows' nearest-neighbor distances


class ExtrapolationKind(Enum):
    UNSEEN_CATEGORY = auto()
    OUT_OF_RANGE = auto()
    FAR_FROM_TRAINING_ROWS = auto()  # although every feature is within its range


@dataclass(frozen=True, eq=False)
class Extrapolation:
    kind: ExtrapolationKind
    feature: Column  # for a far row, the one that differs most from the nearest training row
    row_indices: Ints
    training_range: tuple[float, float]


def find_extrapolations(
    features: Sequence[Column], training_rows: Ints, values: Floats, is_checked: Bools
) -> list[Extrapolation]:
    """Compare the rows `is_checked` of `values` (rows, features) with the `training_rows` of `features`."""
    training_values = np.column_stack([feature.values[training_rows] for feature in features])
    lows, highs = np.fmin.reduce(training_values), np.fmax.reduce(training_values)
    is_numeric = np.array([not feature.labels for feature in features])
    is_out_of_range = is_numeric & ((values < lows) | (values > highs)) & is_checked[:, None]
    is_unseen, is_far = np.zeros((2, *values.shape), dtype=bool)
    for index in np.flatnonzero(~is_numeric):
        codes = values[:, index]
        is_unseen[:, index] = is_checked & ~np.isnan(codes) & ~np.isin(codes, training_values[:, index])
    rows = np.flatnonzero(is_checked & ~is_out_of_range.any(axis=1))
    if len(rows) and len(columns := np.flatnonzero(is_numeric & (highs > lows))):
        is_far[np.ix_(rows, columns)] = _find_far_cells(training_values[:, columns], values[rows][:, columns])
    return [
        Extrapolation(kind, features[index], np.flatnonzero(mask[:, index]), (lows[index], highs[index]))
        for kind, mask in zip(ExtrapolationKind, (is_unseen, is_out_of_range, is_far), strict=True)
        for index in np.flatnonzero(mask.any(axis=0)).tolist()
    ]


def _find_far_cells(training_values: Floats, values: Floats) -> Bools:
    """Return a mask like `values` that marks, in each far row, the feature with the largest difference."""
    mean, deviation = np.nanmean(training_values, axis=0), np.nanstd(training_values, axis=0).clip(1e-300)
    training_points, points = (np.nan_to_num((x - mean) / deviation) for x in (training_values, values))
    training_points = np.unique(training_points, axis=0)
    sample = training_points[get_spaced_indices(len(training_points), MAX_REFERENCE_ROWS)]
    nearest: Floats = sample[_find_nearest(sample, sample, excludes_self=True)]
    spacings = np.linalg.norm(sample - nearest, axis=1)
    max_distance = max(MIN_FAR_DISTANCE, FAR_DISTANCE_FACTOR * float(np.quantile(spacings, 0.99)))
    # The sample clears most rows cheaply. The others are compared with every training row.
    rows = np.arange(len(points))
    for references in (sample, training_points):
        nearest = references[_find_nearest(points[rows], references)]
        differences: Floats = np.abs(points[rows] - nearest)
        is_far = np.linalg.norm(differences, axis=1) > max_distance
        rows, columns = rows[is_far], differences[is_far].argmax(axis=1)
    mask = np.zeros(values.shape, dtype=bool)
    mask[rows, columns] = True
    return mask


def _find_nearest(points: Floats, references: Floats, excludes_self: bool = False) -> Ints:
    """Return the index in `references` of the nearest neighbor of each of `points`."""
    half_norms, chunk_size = (references**2).sum(axis=1) / 2, max(1, CHUNK_FLOATS // len(references))
    indices = np.zeros(len(points), dtype=np.intp)
    for start in range(0, len(points), chunk_size):
        scores = half_norms - points[start : start + chunk_size] @ references.T
        if excludes_self:
            np.fill_diagonal(scores[:, start:], np.inf)
        indices[start : start + chunk_size] = scores.argmin(axis=1)
    return indices
