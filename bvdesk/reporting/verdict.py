"""Formats a verdict as sentences."""

from bvdesk.analysis.verdict import BestModel, Diagnosis, Verdict, VerdictReason
from bvdesk.reporting.ranking import format_model_settings
from bvdesk.utils.number_formatting import format_number

_HEADLINES = {
    Diagnosis.RIGHT: "About right",
    Diagnosis.UNDER: "Underfitting",
    Diagnosis.OVER: "Overfitting",
    Diagnosis.USELESS: "No better than the mean",
    Diagnosis.UNKNOWN: "Cannot tell",
}
_CLASSIFICATION_HEADLINES = _HEADLINES | {Diagnosis.USELESS: "No better than guessing"}

_REASON_TEMPLATES = {
    VerdictReason.INFEASIBLE_MODEL: "The model cannot be fitted at this setting, only at the swept ones.",
    VerdictReason.NO_CROSS_VALIDATION: "There are too few rows to cross-validate this model.",
    VerdictReason.TOO_FEW_REPEATS: "{repeat_count} training sets are too few to rank models.",
    VerdictReason.UNCERTAIN_GAIN: "The estimates are too uncertain. More training sets would settle it.",
    VerdictReason.NO_GAIN: "No setting clearly beats predicting {baseline} ({baseline_error}).",
    VerdictReason.UNCERTAIN_RANKING: (
        "The estimates are too uncertain to rank. More training sets would settle it."
    ),
    VerdictReason.BEST_IN_ONE_SWEEP: "Neither a simpler nor a more flexible model does clearly better.",
    VerdictReason.BEST_IN_ALL_SWEEPS: "No other capacity or λ does clearly better.",
    VerdictReason.BEST_OF_ALL_FAMILIES: "No family of models does clearly better with these features.",
    VerdictReason.TOO_RIGID: "The model is too rigid. {model} would cut the {improvement}.",
    VerdictReason.TOO_FLEXIBLE: "The model follows the noise. {model} would cut the {improvement}.",
}
_TABLE_REASON_TEMPLATES = _REASON_TEMPLATES | {
    VerdictReason.UNCERTAIN_GAIN: "The estimates are too uncertain. More rows would settle it.",
    VerdictReason.UNCERTAIN_RANKING: "The estimates are too uncertain to rank. More rows would settle it.",
    VerdictReason.NO_GAIN: "No model clearly beats predicting {baseline} ({baseline_error}).",
}


def format_verdict_headline(verdict: Verdict) -> str:
    """Return the diagnosis as a heading, without a full stop."""
    if verdict.lacks_only_features:
        return "Too few features"
    is_classification = verdict.best_model and verdict.best_model.loss.class_count
    return (_CLASSIFICATION_HEADLINES if is_classification else _HEADLINES)[verdict.diagnosis]


def format_verdict_reason(verdict: Verdict) -> str:
    """Return the sentences that explain the diagnosis. A table's errors are in the units of its target."""
    if (best_model := verdict.best_model) is None:
        return _REASON_TEMPLATES[verdict.reason]
    is_table, loss = best_model.cv_row_count is not None, best_model.loss
    error_label = loss.score_labels[0] if is_table else "error"

    def format_error(error: float) -> str:
        return format_number(loss.compute_score(error) if is_table else error)

    origin = f" from {format_error(verdict.current_error)}" if is_table and verdict.current_error else ""
    error = verdict.ranked_model.error.value if verdict.ranked_model else best_model.error
    text = (_TABLE_REASON_TEMPLATES if is_table else _REASON_TEMPLATES)[verdict.reason].format(
        model=_format_recommended_model(verdict, best_model),
        improvement=f"{error_label}{origin} to {format_error(error)}",
        baseline=loss.baseline_label,
        baseline_error=f"{error_label} {format_error(best_model.baseline_error)}",
        repeat_count=best_model.repeat_count,
    )
    if columns := verdict.unused_columns:
        names = columns.names[0] if len(columns.names) == 1 else f"the {len(columns.names):,} unused columns"
        start = origin if verdict.lacks_only_features else ""
        advice = f"Adding {names} would cut the {error_label}{start} to {format_error(columns.error)}."
        text = f"{advice} {text}" if verdict.lacks_only_features else f"{text} {advice}"
    if best_model.is_sample:
        text += f" This model is judged on a sample of {best_model.cv_row_count:,} rows."
    return text


def _format_recommended_model(verdict: Verdict, best_model: BestModel) -> str:
    """Return a setting such as "Polynomial degree = 5", or the name of the model from the ranking."""
    if (model := verdict.ranked_model) is None:
        parameter = best_model.parameter
        label = best_model.family.get_qualified_label(parameter)
        return f"{label} = {parameter.format_value(best_model.value)}"
    label = model.family.get_label(bool(best_model.loss.class_count))
    settings = ", ".join(format_model_settings(model))
    # The label alone would not distinguish the model from the current one.
    return f"{label} ({settings})" if settings and model.family.name == best_model.family.name else label
