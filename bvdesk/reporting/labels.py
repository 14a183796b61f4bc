"""Display names of terms, errors, models and selection methods."""

from bvdesk.analysis.model_selection import ModelSelection, SelectionMethod
from bvdesk.analysis.plan import Plan
from bvdesk.experiment.experiment import VISIBLE_FEATURES
from bvdesk.experiment.regularization import PENALTY, STRENGTH

TERM_LABELS = {
    "bias2": "bias²",
    "bias2_plus_noise": "bias² + noise",
    "variance": "variance",
    "bias": "bias",
    "bias_plus_noise": "bias + noise",
    "net_variance": "net variance",
    "noise": "noise",
}
ERROR_LABELS = {"train_error": "training", "test_error": "test", "cv_error": "CV"}
_SELECTION_LABELS = {
    SelectionMethod.TRAIN_ERROR: ("Training error", "Training"),
    SelectionMethod.CV_ERROR: ("Cross-validation", "CV"),
    SelectionMethod.ONE_STANDARD_ERROR: ("One-SE rule", "One-SE rule"),
    SelectionMethod.OPTIMUM: ("True optimum", "Optimum"),
}


def get_selection_label(selection: ModelSelection, *, short: bool = False) -> str:
    """Return the name of the method that made `selection`; the `short` form fits a button."""
    return _SELECTION_LABELS[selection.method][short]


def format_model_name(plan: Plan, omitted_name: str | None = None) -> str:
    """Return a name such as "Polynomial, degree 3, ridge λ 0.01".

    The parameter `omitted_name` is omitted, as are those after the first that have their default value.
    """
    hyperparameters, parts = plan.hyperparameters, [plan.label]
    for index, parameter in enumerate(plan.family.parameters):
        value = hyperparameters[parameter.name]
        is_omitted = parameter.name == omitted_name or len(parameter.grid) == 1  # a constant is no setting
        if not is_omitted and (index == 0 or value != parameter.default):
            parts.append(f"{parameter.public_name.replace('_', ' ')} {parameter.format_value(value)}")
    if plan.has_interactions:
        parts.append("with interactions")
    if hyperparameters.penalty != "none":
        penalty_label = PENALTY.options[hyperparameters.penalty].lower()
        strength = STRENGTH.format_value(hyperparameters[STRENGTH.name])
        parts.append(penalty_label if omitted_name == STRENGTH.name else f"{penalty_label} λ {strength}")
    feature_count = plan.experiment.model.visible_features
    if feature_count and feature_count < len(plan.source.features) and omitted_name != VISIBLE_FEATURES.name:
        parts.append(f"{feature_count} of the features")
    return ", ".join(parts)
