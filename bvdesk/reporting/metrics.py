"""The held-out metrics and feature importances of a table's model, as text and as JSON."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from bvdesk.analysis.held_out import HeldOutResult, evaluate_held_out
from bvdesk.analysis.metrics import (
    ClassificationMetrics,
    compute_classification_metrics,
    compute_mean_absolute_error,
)
from bvdesk.analysis.plan import Plan
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_estimate, format_number

MAX_LISTED_FEATURES = 10


@dataclass(frozen=True, eq=False)
class MetricsReport:
    plan: Plan
    held_out: HeldOutResult

    def as_dict(self) -> dict[str, Any]:
        """Return the keys `metrics` and `importance` of `bvdesk run --json`."""
        importance = [
            {"feature": name, "increase": estimate.value, "standard_error": estimate.standard_error}
            for name, estimate in self.held_out.importances.items()
        ]
        return {"metrics": self._serialize_metrics(), "importance": importance}

    def format_metric_rows(self) -> list[tuple[str, str]]:
        """Return (label, text) for each metric, such as ("Held-out MAE", "2.5")."""
        if not (labels := self.plan.source.target.labels):
            return [("Held-out MAE", format_number(compute_mean_absolute_error(*self._get_tested_rows())))]
        metrics = compute_classification_metrics(*self._get_tested_rows())
        summary = f"balanced accuracy {metrics.balanced_accuracy:.3f}, AUC {_format_fraction(metrics.auc)}"
        rows = [("Held out, all classes", summary)]
        for label, each in zip(labels, metrics.classes, strict=True):
            scores = {"recall": each.recall, "precision": each.precision, "AUC": each.auc}
            text = ", ".join(f"{name} {_format_fraction(value)}" for name, value in scores.items())
            rows.append((f"Class {label}", f"{text}, rows {each.row_count:,}"))
        return rows + self._format_imbalance_rows(metrics)

    def format_importance_title(self) -> str:
        score_name = self.held_out.importance_loss.score_labels[0]
        return f"Increase in held-out {score_name} when one feature is shuffled"

    def format_importance_rows(self) -> list[tuple[str, str]]:
        """Return (feature name, increase in the score ± its margin) for the most important features."""
        loss, error, rows = self.held_out.importance_loss, self.held_out.error, []
        importances = list(self.held_out.importances.items())
        for name, estimate in importances[:MAX_LISTED_FEATURES]:
            permuted_error = max(error + estimate.value, 0)
            increase = loss.compute_score(permuted_error) - loss.compute_score(error)
            margin = loss.compute_score_margin(permuted_error, estimate.standard_error)
            rows.append((name, format_estimate(increase, margin)))
        if omitted_count := len(importances) - len(rows):
            rows.append((f"{omitted_count:,} more", "no larger"))
        return rows

    def format_lines(self) -> list[str]:
        """Return the metrics and the importances as lines of plain text."""
        importance_rows = self.format_importance_rows()
        width = max(len(name) for name, _ in importance_rows)
        return [
            *(f"{label}: {text}" for label, text in self.format_metric_rows()),
            "",
            f"{self.format_importance_title()}:",
            *(f"  {name:<{width}}  {text}" for name, text in importance_rows),
        ]

    def _get_tested_rows(self) -> tuple[Floats, Floats]:
        is_tested = self.held_out.is_tested
        return self.held_out.predictions[:, is_tested], self.plan.dataset.y[is_tested]

    def _serialize_metrics(self) -> dict[str, Any]:
        if not (labels := self.plan.source.target.labels):
            return {"mae": compute_mean_absolute_error(*self._get_tested_rows())}
        metrics = compute_classification_metrics(*self._get_tested_rows())
        return {
            "balanced_accuracy": metrics.balanced_accuracy,
            "auc": metrics.auc,
            "classes": dict(zip(labels, map(asdict, metrics.classes), strict=True)),
            "minority_class": None if metrics.minority_index is None else labels[metrics.minority_index],
            "at_threshold": metrics.threshold_metrics and asdict(metrics.threshold_metrics),
        }

    def _format_imbalance_rows(self, metrics: ClassificationMetrics) -> list[tuple[str, str]]:
        if (index := metrics.minority_index) is None:
            return []
        label = self.plan.source.target.labels[index]
        share = metrics.classes[index].row_count / sum(each.row_count for each in metrics.classes)
        text = f"Class {label} has only {share:.1%} of the rows, so judge by balanced accuracy and recall."
        if rule := metrics.threshold_metrics:
            text += (
                f" Predicting {label} at a probability of {rule.threshold:g} or more gives balanced accuracy "
                f"{rule.balanced_accuracy:.3f}, recall {rule.recall:.3f} and precision "
                f"{_format_fraction(rule.precision)}."
            )
        return [("Imbalance", text)]


def create_metrics_report(plan: Plan) -> MetricsReport | None:
    """Cross-validate the current model. Return None for generated data, or if it cannot fit a fold."""
    held_out = None if plan.source.has_ground_truth else evaluate_held_out(plan)
    return MetricsReport(plan, held_out) if held_out else None


class MetricsTables(NamedTuple):
    """A `MetricsReport` as text, which a worker process can send without the plan."""

    metric_rows: list[tuple[str, str]]
    importance_title: str
    importance_rows: list[tuple[str, str]]


def format_metrics_tables(plan: Plan) -> MetricsTables:
    """Cross-validate the current model of a table. Raise `InputError` if it cannot fit a fold."""
    if (report := create_metrics_report(plan)) is None:
        raise InputError("There are too few rows to cross-validate this model.")
    return MetricsTables(
        report.format_metric_rows(), report.format_importance_title(), report.format_importance_rows()
    )


def _format_fraction(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
