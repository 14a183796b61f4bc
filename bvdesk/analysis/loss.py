"""Loss functions and their bias–variance decompositions. To add a loss, add a class and list it in `_LOSSES`.

A fit's output is its prediction in the form in which fits are averaged. A class target is a one-hot vector.
Predictions have shape (…, channels, values, points): one channel in regression, and one for each class.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, NamedTuple

import numpy as np

from bvdesk.utils.array_types import Floats, Ints

MIN_PROBABILITY = 0.001  # under log loss: trees and neighbours predict 0, whose loss would be infinite


class CentralPrediction(Enum):
    """The prediction with the least mean loss against the fits. Bias is its loss in excess of the noise."""

    MEAN = auto()  # of the outputs
    MAJORITY_VOTE = auto()


class TermNames(NamedTuple):
    """Keys of `Decomposition.terms`."""

    bias: str
    variance: str
    bias_plus_noise: str  # replaces bias and noise where a table cannot separate them


@dataclass(frozen=True)
class Loss(ABC):
    class_count: int = 0  # 0 in regression

    name: ClassVar[str]  # as written in an experiment file
    title: ClassVar[str]
    baseline_label: ClassVar[str]  # names `predict_baseline`
    baseline_key: ClassVar[str]  # names it in JSON
    score_keys: ClassVar[tuple[str, str]] = ("score", "skill")  # JSON keys of `compute_score` and of skill
    score_labels: ClassVar[tuple[str, str]]  # their display names
    term_names: ClassVar[TermNames] = TermNames("bias2", "variance", "bias2_plus_noise")
    central_prediction: ClassVar[CentralPrediction] = CentralPrediction.MEAN
    uses_probabilities: ClassVar[bool] = False
    is_quadratic_in_predictions: ClassVar[bool] = False  # the mean prediction is then the central one
    note: ClassVar[str] = ""  # a caveat that accompanies every result

    @property
    def channel_count(self) -> int:
        return self.class_count or 1

    @property
    @abstractmethod
    def even_odds_error(self) -> float:
        """The expected loss of a fit that is undecided between the true class and one other."""

    @property
    @abstractmethod
    def script_expression(self) -> str:
        """Python source of the mean loss, in terms of an exported script's `predict`, `model`, `X`, `y`."""

    @abstractmethod
    def encode_targets(self, y: Floats) -> Floats:
        """Map `y` (…, rows) to targets (…, channels, rows)."""

    @abstractmethod
    def decode_predictions(self, predictions: Floats) -> Floats:
        """Return the predicted numbers or class indices, shape (…, values, points)."""

    @abstractmethod
    def predict_baseline(self, y: Floats) -> Floats:
        """Return the best constant prediction of `y` (…, rows), shape (…, channels, 1, 1)."""

    @abstractmethod
    def compute_output_loss(self, outputs: Floats, y: Floats) -> Floats:
        """Return the loss of `outputs` against `y` (…, points), shape (…, values, points)."""

    @abstractmethod
    def compute_pair_variance(self, first: Floats, second: Floats) -> Floats:
        """Return the variance (…, values, points) as estimated from the outputs of two fits."""

    @abstractmethod
    def compute_variance(self, mean_output: Floats, mean_squared_norm: Floats, fit_count: float) -> Floats:
        """Return the variance (values, points) as estimated from the moments of `fit_count` fits."""

    @abstractmethod
    def compute_divergence(self, true_values: Floats, outputs: Floats) -> Floats:
        """Return the expected loss of `outputs` in excess of the noise, shape (values, points)."""

    def compute_score(self, error: float) -> float:
        """Return the mean loss `error` in the unit in which accuracy is reported."""
        return error

    def compute_score_margin(self, error: float, standard_error: float) -> float:
        """Return half the range of the score over `error` ± `standard_error`."""
        low, high = (self.compute_score(max(error + sign * standard_error, 0)) for sign in (-1, 1))
        return (high - low) / 2

    def compute_outputs(self, predictions: Floats) -> Floats:
        """Return the vectors whose mean over the fits determines the central prediction."""
        return predictions

    def compute_squared_norm(self, outputs: Floats) -> Floats | float:
        """Return the second moment that `compute_variance` needs, broadcastable to (…, values, points)."""
        return 0.0

    def compute_pointwise(self, predictions: Floats, y: Floats) -> Floats:
        """Return the loss against `y` (…, points), shape (…, values, points)."""
        return self.compute_output_loss(self.compute_outputs(predictions), y)

    def compute_mean(self, predictions: Floats, y: Floats) -> Floats:
        """Return the mean of `compute_pointwise` over the points, shape (…, values)."""
        return np.asarray(np.einsum("...p->...", self.compute_pointwise(predictions, y)) / y.shape[-1])

    def compute_central_prediction(self, mean_output: Floats) -> Floats:
        """Return the output of the central prediction, given the mean output of the fits."""
        return mean_output

    def compute_pair_bias_plus_noise(self, first: Floats, second: Floats, y: Floats) -> Floats:
        """Return the mean loss of the outputs of two fits against `y`, less `compute_pair_variance`."""
        mean_loss = (self.compute_output_loss(first, y) + self.compute_output_loss(second, y)) / 2
        return mean_loss - self.compute_pair_variance(first, second)

    def compute_terms(
        self, mean_output: Floats, variance: Floats, fit_count: float, true_values: Floats
    ) -> dict[str, Floats]:
        """Return the bias and variance terms by name, each of shape (values, points).

        `true_values` broadcasts to `mean_output` (channels, values, points). The mean of R fits has the
        variance `variance` / R, which inflates its divergence from the truth and is subtracted.
        """
        divergence = self.compute_divergence(true_values, self.compute_central_prediction(mean_output))
        return {self.term_names.bias: divergence - variance / fit_count, self.term_names.variance: variance}


class QuadraticLoss(Loss):
    """A squared distance between the target and the output."""

    @property
    def scale(self) -> float:
        """The factor that multiplies the squared distance."""
        return 1.0

    @property
    def even_odds_error(self) -> float:
        return self.scale / 2

    def compute_inner_product(self, first: Floats, second: Floats) -> Floats:
        """Return the inner product over channels that defines the distance, shape (…, values, points)."""
        return np.asarray(self.scale * np.einsum("...cvp,...cvp->...vp", first, second))

    def compute_squared_norm(self, outputs: Floats) -> Floats | float:
        return self.compute_inner_product(outputs, outputs)

    def compute_divergence(self, true_values: Floats, outputs: Floats) -> Floats:
        errors = outputs - true_values
        return self.compute_inner_product(errors, errors)

    def compute_output_loss(self, outputs: Floats, y: Floats) -> Floats:
        return self.compute_divergence(self.encode_targets(y)[..., None, :], outputs)

    def compute_pair_variance(self, first: Floats, second: Floats) -> Floats:
        return self.compute_divergence(first, second) / 2

    def compute_pair_bias_plus_noise(self, first: Floats, second: Floats, y: Floats) -> Floats:
        # A product, because the difference would cancel where one fit is an outlier.
        targets = self.encode_targets(y)[..., None, :]
        return self.compute_inner_product(targets - first, targets - second)

    def compute_variance(self, mean_output: Floats, mean_squared_norm: Floats, fit_count: float) -> Floats:
        variance = mean_squared_norm - self.compute_inner_product(mean_output, mean_output)
        return _apply_bessel_correction(variance, fit_count)


class SquaredLoss(QuadraticLoss):
    name = "squared"
    title = "Squared error"
    baseline_label = "the mean"
    baseline_key = "predicting_the_mean"
    score_keys = ("rmse", "r2")
    score_labels = ("RMSE", "R²")
    is_quadratic_in_predictions = True

    @property
    def script_expression(self) -> str:
        return "np.mean((predict(X) - y) ** 2)"

    def compute_score(self, error: float) -> float:
        return math.sqrt(error)

    def encode_targets(self, y: Floats) -> Floats:
        return y[..., None, :]

    def decode_predictions(self, predictions: Floats) -> Floats:
        return predictions[..., 0, :, :]

    def predict_baseline(self, y: Floats) -> Floats:
        # Shifting by the first target makes the mean of a constant y exact, so that its error is 0.
        targets = self.encode_targets(y)
        origin = targets[..., :1]
        return np.asarray(origin + (targets - origin).mean(axis=-1, keepdims=True))[..., None]

    def compute_inner_product(self, first: Floats, second: Floats) -> Floats:
        return first[..., 0, :, :] * second[..., 0, :, :]


class ClassificationLoss(Loss):
    """A loss whose predictions are class probabilities."""

    def encode_targets(self, y: Floats) -> Floats:
        return np.asarray(y[..., None, :] == np.arange(self.class_count)[:, None], dtype=float)

    def decode_predictions(self, predictions: Floats) -> Floats:
        return predict_class(predictions).astype(float)

    def predict_baseline(self, y: Floats) -> Floats:
        return np.asarray(self.encode_targets(y).mean(axis=-1, keepdims=True))[..., None]

    def compute_central_probabilities(self, mean_output: Floats) -> Floats:
        """Return class probabilities whose argmax is the central prediction of fits with `mean_output`."""
        return mean_output

    @abstractmethod
    def compute_noise(self, true_values: Floats) -> Floats:
        """Return the Bayes risk, shape (values, points), from probabilities (classes, values, points)."""

    def compute_dispersion(self, mean_output: Floats, variance: Floats) -> dict[str, Floats]:
        """Return a named measure (values, points) of how the fits differ, which needs no true values."""
        return {self.term_names.variance: variance}


class BrierLoss(ClassificationLoss, QuadraticLoss):
    """The squared error of the predicted probabilities."""

    name = "brier"
    title = "Brier score"
    score_labels = ("Brier score", "skill")
    baseline_label = "class shares"
    baseline_key = "predicting_class_shares"
    uses_probabilities = True
    is_quadratic_in_predictions = True

    @property
    def scale(self) -> float:
        # By convention, the binary Brier score counts only one of the two classes.
        return 0.5 if self.class_count == 2 else 1.0

    @property
    def script_expression(self) -> str:
        return f"{self.scale:g} * np.sum((predict(X) - (y[:, None] == model.classes_)) ** 2) / len(y)"

    def compute_noise(self, true_values: Floats) -> Floats:
        return self.compute_inner_product(true_values, 1 - true_values)


class ZeroOneLoss(ClassificationLoss, QuadraticLoss):
    """The output is the one-hot vector of the most probable class: half its squared error is 0 or 1.

    Bias is what the majority vote adds to the Bayes error, and net variance is what single fits add to that.
    """

    name = "zero-one"
    title = "Error rate"
    score_labels = ("error rate", "skill")
    baseline_label = "the commonest class"
    baseline_key = "predicting_the_commonest_class"
    term_names = TermNames("bias", "net_variance", "bias_plus_noise")
    central_prediction = CentralPrediction.MAJORITY_VOTE

    @property
    def scale(self) -> float:
        return 0.5

    @property
    def even_odds_error(self) -> float:
        return 0.5

    @property
    def script_expression(self) -> str:
        return "np.mean(predict(X) != y)"

    def compute_outputs(self, predictions: Floats) -> Floats:
        classes = np.arange(self.class_count)[:, None, None]
        return np.asarray(predict_class(predictions)[..., None, :, :] == classes, float)

    def compute_squared_norm(self, outputs: Floats) -> float:
        return self.scale

    def compute_pointwise(self, predictions: Floats, y: Floats) -> Floats:
        return np.asarray(predict_class(predictions) != y[..., None, :], dtype=float)

    def compute_central_prediction(self, mean_output: Floats) -> Floats:
        return self.compute_outputs(mean_output)

    def compute_terms(
        self, mean_output: Floats, variance: Floats, fit_count: float, true_values: Floats
    ) -> dict[str, Floats]:
        majority_accuracy = np.sum(true_values * self.compute_central_prediction(mean_output), axis=0)
        return {
            self.term_names.bias: true_values.max(axis=0) - majority_accuracy,
            self.term_names.variance: majority_accuracy - np.sum(true_values * mean_output, axis=0),
        }

    def compute_noise(self, true_values: Floats) -> Floats:
        return np.asarray(1 - true_values.max(axis=0))

    def compute_dispersion(self, mean_output: Floats, variance: Floats) -> dict[str, Floats]:
        return {"disagreement": 1 - mean_output.max(axis=0)}


class LogLoss(ClassificationLoss):
    """−ln q(y), in nats. The output is ln q, so the central prediction is the normalized geometric mean.

    With Z = Σ exp(E ln q) and g = exp(E ln q) / Z, noise is H(p), bias is KL(p‖g) and variance is −ln Z.
    """

    name = "log"
    title = "Log loss"
    score_labels = ("log loss", "skill")
    baseline_label = BrierLoss.baseline_label
    baseline_key = BrierLoss.baseline_key
    term_names = TermNames("bias", "variance", "bias_plus_noise")
    uses_probabilities = True
    note = (
        f"Log loss counts a probability below {MIN_PROBABILITY:g} as {MIN_PROBABILITY:g}, "
        f"so one row costs at most {-math.log(MIN_PROBABILITY):.1f}."
    )

    @property
    def even_odds_error(self) -> float:
        return math.log(2)

    @property
    def script_expression(self) -> str:
        return (
            f"np.mean(np.log((q := predict(X).clip({MIN_PROBABILITY})).sum(axis=1)"
            " / q[y[:, None] == model.classes_]))"
        )

    def compute_outputs(self, predictions: Floats) -> Floats:
        probabilities = np.maximum(predictions, MIN_PROBABILITY)
        probabilities /= probabilities.sum(axis=-3, keepdims=True)
        return np.log(probabilities, out=probabilities)

    def compute_output_loss(self, outputs: Floats, y: Floats) -> Floats:
        losses = -np.einsum("...cp,...cvp->...vp", self.encode_targets(y), outputs)
        is_known_class = (y >= 0) & (y < self.class_count)  # a test table may have other classes
        return np.asarray(np.where(is_known_class[..., None, :], losses, -math.log(MIN_PROBABILITY)))

    def compute_central_prediction(self, mean_output: Floats) -> Floats:
        return mean_output - _compute_log_normalizer(mean_output)[..., None, :, :]

    def compute_central_probabilities(self, mean_output: Floats) -> Floats:
        return np.exp(self.compute_central_prediction(mean_output))

    def compute_pair_variance(self, first: Floats, second: Floats) -> Floats:
        # No estimator from two fits is unbiased. These two are exact to second order, and for fits that are
        # far apart they err in opposite directions.
        jeffreys = np.sum((np.exp(first) - np.exp(second)) * (first - second), axis=-3)
        squared_hellinger = np.sum((np.exp(first / 2) - np.exp(second / 2)) ** 2, axis=-3) / 2
        return np.asarray(jeffreys / 8 - np.log1p(-squared_hellinger))

    def compute_variance(self, mean_output: Floats, mean_squared_norm: Floats, fit_count: float) -> Floats:
        return _apply_bessel_correction(-_compute_log_normalizer(mean_output), fit_count)

    def compute_divergence(self, true_values: Floats, outputs: Floats) -> Floats:
        return np.asarray(-np.sum(true_values * outputs, axis=-3) - self.compute_noise(true_values))

    def compute_noise(self, true_values: Floats) -> Floats:
        return np.asarray(np.sum(true_values * -np.log(np.maximum(true_values, 1e-300)), axis=-3))


_LOSSES: dict[str, type[ClassificationLoss]] = {loss.name: loss for loss in (ZeroOneLoss, BrierLoss, LogLoss)}


def create_loss(name: str | None, class_count: int) -> Loss:
    """Return squared loss if `class_count` is 0, and otherwise the loss `name`, by default 0–1 loss."""
    return _LOSSES[name or ZeroOneLoss.name](class_count) if class_count else SquaredLoss()


def _apply_bessel_correction(variance: Floats, fit_count: float) -> Floats:
    return np.maximum(variance, 0) * fit_count / max(fit_count - 1, 1)


def _compute_log_normalizer(log_probabilities: Floats) -> Floats:
    """Return ln Σ exp over the classes of `log_probabilities` (…, classes, values, points)."""
    return np.asarray(np.log(np.exp(log_probabilities).sum(axis=-3)))


def predict_class(probabilities: Floats) -> Ints:
    """Return the first argmax over classes of `probabilities` (…, classes, values, points)."""
    # np.argmax is slow along a leading axis.
    max_probability = probabilities[..., 0, :, :]
    classes = np.zeros(max_probability.shape, dtype=np.uint8)
    for index in range(1, probabilities.shape[-3]):
        probability = probabilities[..., index, :, :]
        classes += (probability > max_probability) * (np.uint8(index) - classes)
        if index + 1 < probabilities.shape[-3]:
            max_probability = np.maximum(max_probability, probability)
    return classes  # type: ignore[return-value]
