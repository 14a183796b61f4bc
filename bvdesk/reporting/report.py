"""The results of one experiment, as text, as JSON and as columns."""

from dataclasses import dataclass
from typing import Any

from bvdesk.analysis.breakdowns.breakdown import BreakdownResult
from bvdesk.analysis.criteria import find_criteria
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking import Ranking
from bvdesk.analysis.remedies import RemedyRanking
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.analysis.verdict import Verdict
from bvdesk.reporting.breakdowns import (
    add_serialized_breakdowns,
    format_breakdown_notes,
    format_breakdown_tables,
)
from bvdesk.reporting.criteria import serialize_criteria
from bvdesk.reporting.json_report import (
    serialize_classes,
    serialize_remedies,
    serialize_sweep,
    serialize_table_fit,
    serialize_verdict,
)
from bvdesk.reporting.metrics import MetricsReport
from bvdesk.reporting.notes import format_result_notes
from bvdesk.reporting.text_report import (
    format_current_model,
    format_remedy_lines,
    format_sweep_legend,
    format_sweep_table,
)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A complete run. `print` shows it as text, and `as_dict` returns its JSON form."""

    plan: Plan
    result: SweepResult
    verdict: Verdict | None = None
    cautions: tuple[str, ...] = ()
    remedy_ranking: RemedyRanking | None = None
    metrics: MetricsReport | None = None
    model_ranking: Ranking | None = None  # what the verdict on a table compares with
    breakdowns: tuple[BreakdownResult, ...] = ()

    @property
    def sweep_points(self) -> list[SweepPoint]:
        """The points in the order of the experiment's `sweep.values`, repeats included."""
        values = self.plan.experiment.sweep.values or self.plan.values
        return [self.result.get_point(value) for value in values]

    @property
    def notes(self) -> list[str]:
        return [
            *format_result_notes(self.plan, self.result, has_curves=False),
            *format_breakdown_notes(self.breakdowns, self.result.sweep_points[0]),
            *self.cautions,
        ]

    def as_dict(self) -> dict[str, Any]:
        """Return what `bvdesk run --json` prints, as built-in types."""
        points = self.sweep_points
        report = serialize_sweep(self.result, points) | {"notes": self.notes}
        add_serialized_breakdowns(report, self.breakdowns, points)
        if self.plan.loss.class_count:
            report |= serialize_classes(self.plan)
        if criteria := find_criteria(self.plan, self.result):
            report |= serialize_criteria(criteria, points)
        if self.verdict:
            report |= serialize_verdict(self.verdict)
        if self.remedy_ranking:
            report |= serialize_remedies(self.remedy_ranking, points[0])
        if not self.plan.source.has_ground_truth:
            report |= serialize_table_fit(self.plan, points)
        if self.metrics:
            report |= self.metrics.as_dict()
        return report

    def as_columns(self) -> dict[str, list[Any]]:
        """Return `as_dict` as columns. Nested keys are joined, as in standard_error_bias2."""
        report = self.as_dict()
        row_count = len(report["values"])
        columns = {
            "parameter": [report["parameter"]] * row_count,
            "values": report["values"],
            **report["terms"],
        }
        columns |= {
            name: report[name] for name in (*report["standard_error"], "training_size") if name in report
        }
        for result in self.breakdowns:
            columns |= report[result.breakdown.key]
        if "rows_used" in report:
            columns["rows_used"] = [report["rows_used"]] * row_count
        for group in ("standard_error", *self.plan.loss.score_keys):
            columns |= {f"{group}_{name}": values for name, values in report.get(group, {}).items()}
        return columns | {
            f"unresolved_{name}": list(map(int, flags)) for name, flags in report["unresolved"].items()
        }

    def format_summary_lines(self) -> list[str]:
        """Return the text below the table of the sweep."""
        points = self.sweep_points
        lines = [
            *format_sweep_legend(points),
            "",
            *format_breakdown_tables(self.breakdowns, self.result.parameter, points),
            *format_current_model(self.plan, self.result, self.verdict),
            *([*self.metrics.format_lines(), ""] if self.metrics else []),
            *self.notes,
        ]
        if self.remedy_ranking:
            lines += ["", *format_remedy_lines(self.remedy_ranking, points[0])]
        return lines

    def __repr__(self) -> str:
        """Return the text report. `str` falls back to it."""
        table_lines = format_sweep_table(self.result.parameter, self.sweep_points)
        return "\n".join([*table_lines, *self.format_summary_lines()])
