"""The sentences that state how the terms are estimated."""

from bvdesk.analysis.loss import CentralPrediction
from bvdesk.analysis.noise_estimation import NoiseAssumption
from bvdesk.analysis.plan import Plan
from bvdesk.experiment.generator import SIZE
from bvdesk.reporting.labels import TERM_LABELS

_FULL_SIZE_NOTE = "The terms add up to the cross-validation error."
# By whether the target is a class.
_SAMPLE_CURVE_NOTES = {
    False: "The thin curves are fits to subsamples, with their spread scaled to the variance.",
    True: "The votes are those of fits to subsamples, so their spread only approximates the variance.",
}
# By the loss's central prediction, and whether the training size is swept.
_METHOD_NOTES = {
    (CentralPrediction.MEAN, False): (
        "{bias} and variance are for training sets of {size:,} rows, by disjoint pairs; "
        "cross-validation uses {row_count:,} rows."
    ),
    (CentralPrediction.MEAN, True): (
        "{bias} and variance are for training sets of the swept size, by disjoint pairs; "
        "cross-validation uses {row_count:,} rows."
    ),
    (CentralPrediction.MAJORITY_VOTE, False): (
        "Bias and net variance are for training sets of {size:,} rows, by a vote of fits that share rows, "
        "which can understate net variance; cross-validation uses {row_count:,} rows."
    ),
    (CentralPrediction.MAJORITY_VOTE, True): (
        "Bias and net variance are for training sets of the swept size, by a vote of fits that share rows, "
        "which can understate net variance; cross-validation uses {row_count:,} rows."
    ),
}
_NOISE_NOTES = {
    NoiseAssumption.SMOOTH_FUNCTION: (
        "Noise is estimated assuming that the true function changes little "
        "between neighbouring {name} values."
    ),
    NoiseAssumption.REPLICATES: (
        "Noise is estimated assuming that rows with identical features differ only by noise."
    ),
}
_COMBINED_TERM_NOTE = "{bias} and noise cannot be told apart in this table, so they are shown together."


def format_method_notes(
    plan: Plan, noise_assumption: NoiseAssumption | None, has_curves: bool = True
) -> list[str]:
    """Return the sentences that state how the terms are estimated, and drawn if `has_curves`."""
    loss_notes = [plan.loss.note] if plan.loss.note else []
    if plan.source.has_ground_truth:
        return loss_notes
    bias = TERM_LABELS[plan.loss.term_names.bias].capitalize()
    central_prediction, dataset = plan.loss.central_prediction, plan.source.dataset
    template = _METHOD_NOTES[central_prediction, plan.parameter.name == SIZE.name]
    if plan.is_full_size:
        template = _FULL_SIZE_NOTE
        if has_curves:
            template += f" {_SAMPLE_CURVE_NOTES[bool(plan.loss.class_count)]}"
    notes = [template.format(bias=bias, size=plan.training_size, row_count=dataset.row_count)]
    if noise_assumption:
        notes.append(_NOISE_NOTES[noise_assumption].format(name=dataset.column_names[0]))
    else:
        notes.append(_COMBINED_TERM_NOTE.format(bias=bias))
    if dataset.times is not None:
        notes.append("Every model predicts later rows from earlier ones; variance is for that one history.")
    return [*notes, *loss_notes]
