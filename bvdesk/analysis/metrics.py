"""Metrics of held-out predictions besides the loss: MAE, and recall, precision and AUC for classes."""

from dataclasses import dataclass

import numpy as np

from bvdesk.utils.array_types import Bools, Floats

IMBALANCE_RATIO = 3  # of the largest class's row count to the smallest one's


@dataclass(frozen=True)
class ClassMetrics:
    """One class against the rest. A metric is None where its denominator is 0."""

    row_count: int
    recall: float | None
    precision: float | None
    auc: float | None


@dataclass(frozen=True)
class ThresholdMetrics:
    """The rule that predicts the rarer of two classes if its probability is at least `threshold`."""

    threshold: float
    recall: float
    precision: float | None
    balanced_accuracy: float


@dataclass(frozen=True)
class ClassificationMetrics:
    classes: tuple[ClassMetrics, ...]
    balanced_accuracy: float  # the mean recall
    auc: float | None  # the unweighted mean over classes
    minority_index: int | None  # None unless the classes are imbalanced
    threshold_metrics: ThresholdMetrics | None  # only for two imbalanced classes


def compute_mean_absolute_error(predictions: Floats, y: Floats) -> float:
    return float(np.abs(predictions - y).mean())


def find_minority_class(y: Floats) -> int | None:
    """Return the rarest of the class indices `y` if the classes are imbalanced, and otherwise None."""
    indices, counts = np.unique(y, return_counts=True)
    return int(indices[counts.argmin()]) if counts.max() >= IMBALANCE_RATIO * counts.min() else None


def compute_classification_metrics(probabilities: Floats, y: Floats) -> ClassificationMetrics:
    """Return the metrics of `probabilities` (classes, rows) against the class indices `y` (rows,)."""
    predicted = probabilities.argmax(axis=0)
    classes = tuple(
        ClassMetrics(
            row_count=int(np.sum(y == index)),
            recall=_compute_fraction(predicted == index, y == index),
            precision=_compute_fraction(y == index, predicted == index),
            auc=_compute_auc(scores, y == index),
        )
        for index, scores in enumerate(probabilities)
    )
    minority_index = find_minority_class(y)
    aucs = [metrics.auc for metrics in classes if metrics.auc is not None]
    return ClassificationMetrics(
        classes,
        balanced_accuracy=float(np.mean([each.recall for each in classes if each.recall is not None])),
        auc=float(np.mean(aucs)) if aucs else None,
        minority_index=minority_index,
        threshold_metrics=_compute_threshold_metrics(probabilities[minority_index], y == minority_index)
        if minority_index is not None and len(classes) == 2
        else None,
    )


def _compute_threshold_metrics(scores: Floats, is_positive: Bools) -> ThresholdMetrics:
    # For calibrated probabilities, the prevalence maximizes balanced accuracy. A searched threshold
    # would make these metrics optimistic.
    threshold = float(f"{is_positive.mean():.2g}")
    is_predicted = scores >= threshold
    recall, specificity = (
        float(is_predicted[is_positive].mean()),
        float(1 - is_predicted[~is_positive].mean()),
    )
    precision = _compute_fraction(is_positive, is_predicted)
    return ThresholdMetrics(threshold, recall, precision, (recall + specificity) / 2)


def _compute_fraction(is_counted: Bools, is_selected: Bools) -> float | None:
    return float(is_counted[is_selected].mean()) if is_selected.any() else None


def _compute_auc(scores: Floats, is_positive: Bools) -> float | None:
    """Return the probability that a positive row outscores a negative one. A tie counts half."""
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    if not (len(positives) and len(negatives)):
        return None
    ranks = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(ranks.mean() / (2 * len(negatives)))
