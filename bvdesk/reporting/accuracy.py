"""The accuracy of the fit to all rows: RMSE and R², or their counterparts for classes."""

from dataclasses import dataclass
from enum import StrEnum

from bvdesk.analysis.loss import Loss
from bvdesk.analysis.result import SweepPoint
from bvdesk.utils.number_formatting import format_number


class AccuracyKind(StrEnum):
    """The values are JSON keys, except that the baseline's key depends on the loss."""

    TRAINING = "training"
    HELD_OUT = "held_out"
    TEST_FILE = "test_file"
    BASELINE = "baseline"


@dataclass(frozen=True)
class Accuracy:
    kind: AccuracyKind
    loss: Loss
    score: float  # RMSE; for classes, the mean loss
    skill: float  # 1 − error / baseline error on the same rows, which is R² for squared loss


_ACCURACY_LABELS = {
    AccuracyKind.TRAINING: "Training",
    AccuracyKind.HELD_OUT: "Held out",
    AccuracyKind.TEST_FILE: "Test file",
    AccuracyKind.BASELINE: "Predicting {baseline}",
}


def compute_accuracy(point: SweepPoint) -> list[Accuracy]:
    """Return each kind of accuracy that is available at `point`, in the order of `AccuracyKind`."""
    fit, cv, loss = point.fit, point.cv, point.loss
    errors = [(AccuracyKind.TRAINING, fit.train_error, fit.train_baseline)]
    if cv:
        errors.append((AccuracyKind.HELD_OUT, cv.error, cv.baseline))
    if fit.test_file_error and fit.test_file_baseline:
        errors.append((AccuracyKind.TEST_FILE, fit.test_file_error, fit.test_file_baseline))
    if cv:
        errors.append((AccuracyKind.BASELINE, cv.baseline, cv.baseline))
    return [
        Accuracy(
            kind,
            loss,
            score=loss.compute_score(error.value),
            skill=1 - error.value / baseline.value if baseline.value else 0.0,
        )
        for kind, error, baseline in errors
    ]


def get_accuracy_label(accuracy: Accuracy) -> str:
    return _ACCURACY_LABELS[accuracy.kind].format(baseline=accuracy.loss.baseline_label)


def get_score_names(point: SweepPoint) -> tuple[str, str]:
    """Return the display names of `Accuracy.score` and `Accuracy.skill`."""
    return point.loss.score_labels


def format_skill(skill: float) -> str:
    """Format an R² or its counterpart to three decimals, unless it is below −1."""
    return format_number(skill) if skill < -1 else f"{skill:z.3f}".replace("-", "−")


def format_accuracy_lines(point: SweepPoint) -> list[tuple[str, str]]:
    """Return (label, scores) for each accuracy, such as ("Held out", "RMSE 0.31, R² 0.825")."""
    score_name, skill_name = get_score_names(point)
    lines, baseline_score = [], point.loss.compute_score(point.baseline.value)
    for accuracy in compute_accuracy(point):
        text = f"{score_name} {format_number(accuracy.score, baseline_score)}"
        if accuracy.kind is not AccuracyKind.BASELINE:  # whose skill is 0 by definition
            text += f", {skill_name} {format_skill(accuracy.skill)}"
        lines.append((get_accuracy_label(accuracy), text))
    return lines
