"""Formats the sections of a report as lines of plain text."""

from collections.abc import Mapping, Sequence

from bvdesk.analysis.plan import Plan
from bvdesk.analysis.remedies import RemedyRanking
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.analysis.verdict import Verdict
from bvdesk.experiment.parameter import Parameter
from bvdesk.reporting.accuracy import format_accuracy_lines
from bvdesk.reporting.decomposition import collect_distinct_error_series, format_equation_terms
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.reporting.remedies import (
    format_remedy_change,
    format_remedy_name,
    format_remedy_summary,
    get_remedy_effects,
)
from bvdesk.reporting.verdict import format_verdict_headline, format_verdict_reason
from bvdesk.utils.number_formatting import format_estimate, format_number


def format_value_header(parameter: Parameter, point: SweepPoint) -> str:
    # The parameter "noise" is σ, and the term of that name is σ².
    return (
        f"{parameter.public_name} (swept)" if parameter.public_name in point.terms else parameter.public_name
    )


def create_value_column(parameter: Parameter, points: Sequence[SweepPoint]) -> dict[str, list[str]]:
    """Return the first column of a table with a row for each of `points`, by its header."""
    # Each cell ends with a flag character, so that digits align whether or not the flag is set.
    cells = [f"{parameter.format_value(point.value)} " for point in points]
    return {format_value_header(parameter, points[0]): cells}


def create_sweep_columns(parameter: Parameter, points: Sequence[SweepPoint]) -> dict[str, list[str]]:
    """Return a cell for each of `points` in each column, by JSON key."""
    columns = create_value_column(parameter, points)
    for name in points[0].terms:
        columns[name] = [
            format_number(point.terms[name].value, point.baseline.value)
            + ("?" if point.is_unresolved(name) else " ")
            for point in points
        ]
    for name, series in collect_distinct_error_series(points).items():
        columns[name] = [
            f"{format_number(error.value, point.baseline.value)} " if error else "– "
            for point, error in zip(points, series, strict=True)
        ]
    return columns


def format_sweep_table(parameter: Parameter, points: Sequence[SweepPoint]) -> list[str]:
    """Return `create_sweep_columns` as a header line and aligned rows."""
    return format_columns(create_sweep_columns(parameter, points))


def format_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Return a line of the headers of `columns`, and their right-aligned rows."""
    aligned_columns = [_align_right([f"{name} ", *cells]) for name, cells in columns.items()]
    return ["  ".join(row).rstrip() for row in zip(*aligned_columns, strict=True)]


def format_sweep_legend(points: Sequence[SweepPoint]) -> list[str]:
    if any(point.is_unresolved(name) for point in points for name in point.terms):
        return ["? unresolved: within its own standard error of zero, or not settled"]
    return []


def format_current_model(plan: Plan, result: SweepResult, verdict: Verdict | None) -> list[str]:
    """Return the verdict on the current model and, if the sweep includes it, its terms and accuracy."""
    source, parameter, lines = plan.source, result.parameter, []
    if not source.has_ground_truth:
        feature_names = ", ".join(feature.name for feature in source.features)
        lines.append(f"Predicting {source.target.name} from {feature_names}.")
    value = plan.get_value(parameter.name)
    if verdict:
        headline, reason = format_verdict_headline(verdict), format_verdict_reason(verdict)
        lines.append(f"At {parameter.public_name} = {parameter.format_value(value)}: {headline}. {reason}")
    if value in plan.values:
        point = result.get_point(value)
        total, *terms = (text for _, text in format_equation_terms(point))
        lines.append(f"{total} = {' + '.join(terms)}")
        if not source.has_ground_truth:
            lines += [f"{label}: {scores}" for label, scores in format_accuracy_lines(point)]
    return lines


def format_remedy_lines(ranking: RemedyRanking, point: SweepPoint) -> list[str]:
    """Return the summary and a line for each remedy. `point` supplies the names of the terms."""
    lines = [f"What would help? {format_remedy_summary(ranking)}"]
    for remedy in ranking.remedies:
        effects = ", ".join(
            f"{TERM_LABELS.get(name, name)} "
            f"{format_estimate(effect.value, effect.standard_error, point.baseline.value, signed=True)}"
            for name, effect in get_remedy_effects(remedy, point).items()
        )
        flag = "helps" if remedy.is_helpful else "no"
        name, change = format_remedy_name(remedy), format_remedy_change(remedy)
        lines.append(f"{flag:>7}  {name}: {change}. Change in {effects}")
    return lines


def _align_right(cells: Sequence[str]) -> list[str]:
    width = max(map(len, cells))
    return [cell.rjust(width) for cell in cells]
