"""The sources of variance and an ensemble's diversity, as labels, equations, notes, text and JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bvdesk.analysis.breakdowns.breakdown import Breakdown, BreakdownResult
from bvdesk.analysis.breakdowns.diversity import DIVERSITY
from bvdesk.analysis.breakdowns.variance_sources import VARIANCE_SOURCES
from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.result import SweepPoint
from bvdesk.experiment.parameter import Parameter
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.reporting.text_report import create_value_column, format_columns
from bvdesk.utils.number_formatting import format_estimate, format_number


@dataclass(frozen=True)
class _Wording:
    title: str
    format_equation: Callable[[SweepPoint, Mapping[str, str]], str]  # given the text of each term
    format_note: Callable[[SweepPoint], str]


def get_term_label(name: str, point: SweepPoint) -> str:
    """Return the display name of the term `name` of a breakdown of `point`."""
    return f"member {TERM_LABELS[point.bias_name]}" if name == "member_bias2" else name.replace("_", " ")


def _format_sources_equation(point: SweepPoint, texts: Mapping[str, str]) -> str:
    variance = format_number(point.variance.value, point.baseline.value)
    return f"{TERM_LABELS[point.variance_name]} {variance} = {' + '.join(texts.values())}"


def _format_sources_note(point: SweepPoint) -> str:
    if point.loss.is_quadratic_in_predictions:
        return ""
    label = TERM_LABELS[point.variance_name]
    return f"The {label} is split in proportion to how much each source makes two fits differ."


def _format_diversity_equation(point: SweepPoint, texts: Mapping[str, str]) -> str:
    scale, summands = point.baseline.value, [texts["member_bias2"], texts["member_variance"]]
    if noise := point.terms.get("noise"):
        summands.append(f"noise {format_number(noise.value, scale)}")
    return f"error {format_number(sum_terms(point), scale)} = {' + '.join(summands)} − {texts['diversity']}"


def _format_diversity_note(point: SweepPoint) -> str:
    return (
        "" if "noise" in point.terms else "Member bias² includes the noise, which this table cannot separate."
    )


_WORDINGS: dict[str, _Wording] = {
    VARIANCE_SOURCES.key: _Wording("Sources of variance", _format_sources_equation, _format_sources_note),
    DIVERSITY.key: _Wording("Ensemble diversity", _format_diversity_equation, _format_diversity_note),
}


def sum_terms(point: SweepPoint) -> float:
    """Return the error that the terms of `point` add up to."""
    return sum(term.value for term in point.terms.values())


def get_breakdown_title(breakdown: Breakdown) -> str:
    return _WORDINGS[breakdown.key].title


def format_breakdown_terms(result: BreakdownResult, point: SweepPoint) -> dict[str, str]:
    """Return "value ± standard error" for each term of `point`, by name."""
    return {name: _format_term(term, point) for name, term in result.compute_terms(point).items()}


def format_breakdown_equation(result: BreakdownResult, point: SweepPoint) -> str:
    """Return the identity that the terms of `point` satisfy, in numbers."""
    texts = {
        name: f"{get_term_label(name, point)} {text}".replace(" ", "\N{NO-BREAK SPACE}")
        for name, text in format_breakdown_terms(result, point).items()
    }
    return _WORDINGS[result.breakdown.key].format_equation(point, texts)


def format_breakdown_notes(results: Sequence[BreakdownResult], point: SweepPoint) -> list[str]:
    """Return the caveats on `results`. They are the same for every `point` of a sweep."""
    return [note for result in results if (note := _WORDINGS[result.breakdown.key].format_note(point))]


def format_breakdown_tables(
    results: Sequence[BreakdownResult], parameter: Parameter, points: Sequence[SweepPoint]
) -> list[str]:
    """Return, for each of `results`, a title, a table with a row for each of `points`, and an empty line."""
    lines = []
    for result in results:
        rows = [format_breakdown_terms(result, point) for point in points]
        columns = {name: [f"{row[name]} " for row in rows] for name in result.breakdown.term_names}
        title = f"{get_breakdown_title(result.breakdown)}, ± one standard error"
        lines += [title, *format_columns(create_value_column(parameter, points) | columns), ""]
    return lines


def add_serialized_breakdowns(
    report: dict[str, Any], results: Sequence[BreakdownResult], points: Sequence[SweepPoint]
) -> None:
    """Add the terms of `results` at `points`, and their standard errors, to the JSON `report` of a sweep."""
    for result in results:
        rows, names = [result.compute_terms(point) for point in points], result.breakdown.term_names
        report[result.breakdown.key] = {name: [row[name].value for row in rows] for name in names}
        report["standard_error"] |= {name: [row[name].standard_error for row in rows] for name in names}


def _format_term(term: Estimate, point: SweepPoint) -> str:
    if term.standard_error == 0:
        return format_number(term.value, point.baseline.value)
    return format_estimate(term.value, term.standard_error, point.baseline.value)
