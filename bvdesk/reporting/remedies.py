"""Formats remedies as sentences."""

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.remedies import (
    FeatureAddition,
    ModelChange,
    ParameterChange,
    Remedy,
    RemedyConclusion,
    RemedyName,
    RemedyRanking,
    RidgeAddition,
    SizeChange,
)
from bvdesk.analysis.result import SweepPoint
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.reporting.ranking import format_ranked_model

_REMEDY_LABELS = {
    RemedyName.MORE_CAPACITY: "More capacity",
    RemedyName.LESS_CAPACITY: "Less capacity",
    RemedyName.MORE_REGULARIZATION: "More regularization",
    RemedyName.LESS_REGULARIZATION: "Less regularization",
    RemedyName.MORE_FEATURES: "More features",
    RemedyName.FEWER_FEATURES: "Fewer features",
    RemedyName.MORE_DATA: "More data",
    RemedyName.OTHER_MODEL: "Another model",
}


def format_remedy_name(remedy: Remedy) -> str:
    return _REMEDY_LABELS[remedy.name]


def format_remedy_change(remedy: Remedy) -> str:
    """Return the setting that `remedy` changes, such as "Degree 1 → 3"."""
    match remedy.change:
        case ParameterChange(parameter, old_value, new_value, wider_family, is_classification):
            old_text, new_text = parameter.format_value(old_value), parameter.format_value(new_value)
            if wider_family is None:
                return f"{parameter.label} {old_text} → {new_text}"
            return f"{wider_family.get_label(is_classification)}: {parameter.label} {old_text} → {new_text}"
        case RidgeAddition(strength):
            return f"Ridge, λ {STRENGTH.format_value(strength)}"
        case SizeChange(old_row_count, new_row_count, relative_gain_range):
            if relative_gain_range is None:
                return f"Training size {old_row_count:,} → {new_row_count:,}"
            low, high = (f"{100 * gain:.0f}" for gain in relative_gain_range)
            gain_text = "under 1" if high == "0" else high if low == high else f"{low}–{high}"
            return f"Rows {old_row_count:,} → {new_row_count:,} (forecast: {gain_text}% less error)"
        case ModelChange(ranking):
            return format_ranked_model(ranking, ranking.recommended)
        case FeatureAddition(names):
            return f"Add {names[0]}" if len(names) == 1 else f"Add all {len(names):,} unused columns"


def format_remedy_summary(ranking: RemedyRanking) -> str:
    """Return the conclusion of `ranking`, or a status line while it is incomplete."""
    match ranking.conclusion:
        case RemedyConclusion.PENDING:
            return "Trying each remedy on the same training sets…"
        case RemedyConclusion.AT_NOISE_FLOOR:
            return "The error is at the noise floor: no model of these features can do noticeably better."
        case RemedyConclusion.NONE_HELPFUL:
            return "None of these remedies helps measurably. Another family of models might."
        case RemedyConclusion.NO_FAMILY_HELPFUL:
            return "None of these remedies helps measurably, and no other family of models does."
        case RemedyConclusion.FIRST_HELPS_MOST:
            name = format_remedy_name(ranking.remedies[0])
            return f"{name} helps most: it cuts the error by {ranking.relative_gain:.0%}."


def get_remedy_effects(remedy: Remedy, point: SweepPoint) -> dict[str, Estimate]:
    """Return the changes in error, bias and variance, keyed by the names that `point` gives those terms."""
    bias_name, variance_name = point.reducible_term_names
    return {"error": remedy.error, bias_name: remedy.bias2, variance_name: remedy.variance}
