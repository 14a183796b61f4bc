"""What the editor can offer for a step: the controls and the numbers that apply to its experiment."""

from dataclasses import dataclass, field

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.experiment.class_generator import BALANCE, LOSS, ProbabilityGenerator
from bvdesk.experiment.experiment import FOLDS, REPEATS, SEED, Experiment
from bvdesk.experiment.generator import INPUTS, IRRELEVANT, NOISE_KIND
from bvdesk.experiment.parameter import ChoiceParameter, Parameter
from bvdesk.experiment.regularization import PENALTY, STRENGTH
from bvdesk.experiment.table_data import MISSING, ROWS
from bvdesk.models.registry import FAMILY
from bvdesk.reporting.labels import TERM_LABELS, format_model_name
from bvdesk.teaching.quantities import QuantityReader

BEST_VALUE = "best"


@dataclass(frozen=True)
class StepOptions:
    description: str = ""  # names the model and the training size
    control_labels: dict[str, str] = field(default_factory=dict)  # by control name
    number_labels: dict[str, str] = field(default_factory=dict)  # by quantity name


def get_step_options(plan: Plan, point: SweepPoint) -> StepOptions:
    """Return the options for `plan`, given any `point` of its result."""
    labels = {name: TERM_LABELS[name] for name in point.terms}
    if point.has_ground_truth:  # on a table, the plotted training error is that of the fit on show
        labels["train_error"] = "training error"
    labels["test_error"] = "test error"
    labels["fit_train_error"] = "training error of the fit on show"
    if point.cv:
        labels["cv_error"] = "cross-validation error"
    return StepOptions(
        f"The model: {format_model_name(plan)}. Each training set has {plan.training_size:,} rows.",
        _get_control_labels(plan),
        {BEST_VALUE: f"The best value of {plan.parameter.label}"}
        | {name: f"The {label}" for name, label in labels.items()},
    )


def compute_step_options(experiment: Experiment) -> StepOptions:
    """Return the options for `experiment`, from the shortest possible run of it."""
    reader = QuantityReader(experiment.changed(repeats=int(REPEATS.limits[0])), Evaluator())
    return get_step_options(reader.plan, reader.point)


def _get_labels(*parameters: Parameter | ChoiceParameter) -> dict[str, str]:
    return {parameter.name: parameter.label for parameter in parameters}


def _get_control_labels(plan: Plan) -> dict[str, str]:
    """Return the labels of the controls that apply to `plan`, keyed by control name."""
    if plan.experiment.table_data:
        data_labels = {"target": "Column to predict", "features": "Features"} | _get_labels(ROWS, MISSING)
    elif isinstance(plan.experiment.data, ProbabilityGenerator):
        data_labels = {"probability": "Probability of B"} | _get_labels(INPUTS, IRRELEVANT)
    elif plan.loss.class_count:
        data_labels = {"named_function": "Pattern"} | _get_labels(BALANCE, IRRELEVANT)
    else:
        data_labels = {"function": "True function"} | _get_labels(INPUTS, NOISE_KIND, IRRELEVANT)
    return (
        _get_labels(*plan.parameters.values(), FAMILY, PENALTY, STRENGTH)
        | (_get_labels(LOSS) if plan.loss.class_count else {})
        | {"sweep": "What is swept"}
        | data_labels
        | _get_labels(REPEATS, FOLDS, SEED)
    )
