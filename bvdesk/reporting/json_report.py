"""Serializes the sections of a report to JSON-compatible dicts. docs/experiments.md lists the keys."""

from collections.abc import Sequence
from typing import Any

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.model_selection import select_models
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.remedies import Remedy, RemedyRanking
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.analysis.verdict import Verdict
from bvdesk.reporting.accuracy import AccuracyKind, compute_accuracy
from bvdesk.reporting.decomposition import collect_error_series
from bvdesk.reporting.remedies import format_remedy_change, format_remedy_summary, get_remedy_effects
from bvdesk.reporting.verdict import format_verdict_reason


def serialize_sweep(result: SweepResult, points: Sequence[SweepPoint]) -> dict[str, Any]:
    """Return the terms and errors of `result`. Each list has one entry for each of `points`."""
    terms: dict[str, list[Estimate | None]]
    terms = {name: [point.terms[name] for point in points] for name in points[0].terms}
    errors = collect_error_series(points)
    get_public_value = result.parameter.get_public_value
    return {
        "parameter": result.parameter.public_name,
        "values": [get_public_value(point.value) for point in points],
        "terms": {name: _get_values(series) for name, series in terms.items()},
        **{name: _get_values(series) for name, series in errors.items()},
        "standard_error": {
            name: [estimate and estimate.standard_error for estimate in series]
            for name, series in (terms | errors).items()
        },
        "unresolved": {name: [point.is_unresolved(name) for point in points] for name in terms},
        "training_size": [point.training_size for point in points],
        "choices": {
            selection.method.value: get_public_value(selection.point.value)
            for selection in select_models(result)
        },
    }


def serialize_classes(plan: Plan) -> dict[str, Any]:
    return {"loss": plan.loss.name, "classes": list(plan.source.target.labels)}


def serialize_verdict(verdict: Verdict) -> dict[str, Any]:
    return {"verdict": verdict.diagnosis.value, "verdict_reason": format_verdict_reason(verdict)}


def serialize_remedies(ranking: RemedyRanking, point: SweepPoint) -> dict[str, Any]:
    """Return the remedies and their summary. `point` supplies the names of the terms."""
    return {
        "remedies": [_serialize_remedy(remedy, point) for remedy in ranking.remedies],
        "remedies_summary": format_remedy_summary(ranking),
    }


def serialize_table_fit(plan: Plan, points: Sequence[SweepPoint]) -> dict[str, Any]:
    """Return the columns that were used, and the accuracy of the fit to all rows at each of `points`."""
    accuracies = [{accuracy.kind: accuracy for accuracy in compute_accuracy(point)} for point in points]
    scores, skills = {}, {}
    for kind in max(accuracies, key=len):
        key = plan.loss.baseline_key if kind is AccuracyKind.BASELINE else kind.value
        series = [accuracy_by_kind.get(kind) for accuracy_by_kind in accuracies]
        scores[key] = [accuracy and accuracy.score for accuracy in series]
        skills[key] = [accuracy and accuracy.skill for accuracy in series]
    score_key, skill_key = plan.loss.score_keys
    return {
        "rows_used": plan.source.usable_row_count,
        "target": plan.source.target.name,
        "features": [feature.name for feature in plan.source.features],
        score_key: scores,
        skill_key: skills,
    }


def _get_values(series: Sequence[Estimate | None]) -> list[float | None]:
    return [estimate.value if estimate else None for estimate in series]


def _serialize_remedy(remedy: Remedy, point: SweepPoint) -> dict[str, Any]:
    effects = get_remedy_effects(remedy, point)
    return {
        "name": remedy.name.value,
        "change": format_remedy_change(remedy),
        "helps": remedy.is_helpful,
        **{name: effect.value for name, effect in effects.items()},
        "standard_error": {name: effect.standard_error for name, effect in effects.items()},
    }
