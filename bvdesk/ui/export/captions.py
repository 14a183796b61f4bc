"""Text that describes an experiment: a slide's caption and the report's table of settings."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bvdesk.analysis.plan import Plan
from bvdesk.data.formula import parse_formula
from bvdesk.data.splits import count_folds
from bvdesk.experiment.class_generator import (
    BALANCE,
    LABEL_NOISE,
    OVERLAP,
    SHAPE,
    ClassGenerator,
    ProbabilityGenerator,
)
from bvdesk.experiment.generator import INPUTS, IRRELEVANT, NOISE_KIND, Generator
from bvdesk.experiment.regularization import PENALTY
from bvdesk.experiment.table_data import MISSING, ROWS, TableData
from bvdesk.reporting.formula_latex import format_formula_latex
from bvdesk.state.plot_data import PlotData
from bvdesk.tables.read_log import format_count
from bvdesk.ui.widgets.labels import truncate_text
from bvdesk.utils.number_formatting import format_trimmed

SEPARATOR = " · "
_DEFAULT_ROW_KEYS = {"grouped": "identical rows", "ordered": "their place in the file"}


@dataclass(frozen=True)
class Phrase:
    text: str
    latex: str = ""  # if not empty, it is typeset instead of `text` where it fits


@dataclass(frozen=True)
class DataDescription:
    summary: list[Phrase]
    settings: list[tuple[str, str]]  # (label, value)


def create_displayed_plan(plot_data: PlotData) -> Plan:
    """Return the plan of the plotted model: the nearest swept one if the current one is infeasible."""
    return plot_data.plan.with_settings(**{plot_data.result.parameter.name: plot_data.current_point.value})


def format_training_sets(plot_data: PlotData, include_size: bool) -> str:
    """Return what the terms were measured on, such as "200 training sets of 40"."""
    if (point := plot_data.current_point).is_full_size:
        return f"terms for {_format_fitted_rows(create_displayed_plan(plot_data))}"
    size = f" of {point.training_size:,}" if include_size else ""
    return f"{plot_data.result.total_count:,} training sets{size}"


def format_settings(plan: Plan) -> list[tuple[str, str]]:
    """Return (label, formatted value) for each non-empty setting of `plan`."""
    experiment, validation = plan.experiment, plan.experiment.validation
    model_names = [*(parameter.name for parameter in plan.family.parameters), "visible_features"]
    penalty_names = [parameter.name for parameter in experiment.regularization.parameters]
    penalty = PENALTY.options[plan.hyperparameters.penalty]
    folds = "Leave one out" if validation.leave_one_out else f"{count_folds(plan.dataset, validation)} folds"
    limits = dict.fromkeys(map(plan.parameter.format_value, (plan.values[0], plan.values[-1])))
    interactions = ["interactions with categories"] if plan.has_interactions else []
    rows = [
        *describe_data(plan).settings,
        ("Model", "; ".join([plan.label, *_format_parameters(plan, model_names), *interactions])),
        (PENALTY.label, "; ".join([penalty, *_format_parameters(plan, penalty_names)])),
        ("Loss", plan.loss.title),
        ("Sweep", f"{plan.parameter.label}, {' to '.join(limits)}"),
        ("Terms", f"For {_format_fitted_rows(plan)}, seed {experiment.seed}")
        if plan.is_full_size
        else (
            "Training sets",
            f"{experiment.repeats:,} of {plan.training_size:,} rows each, seed {experiment.seed}",
        ),
        ("Cross-validation", folds + (f", {validation.shuffles} times" if validation.shuffles > 1 else "")),
    ]
    return [(label, value) for label, value in rows if value]


def _format_fitted_rows(plan: Plan) -> str:
    row_count = plan.dataset.row_count
    is_sample = row_count < plan.source.usable_row_count
    return f"a sample of {row_count:,} rows" if is_sample else f"all {row_count:,} rows"


def _format_parameters(plan: Plan, names: Iterable[str]) -> list[str]:
    parameters = (plan.parameters[name] for name in names if name in plan.parameters)
    return [
        f"{parameter.label} = {parameter.format_value(plan.get_value(parameter.name))}"
        for parameter in parameters
    ]


def describe_data(plan: Plan) -> DataDescription:
    match plan.experiment.data:
        case Generator() as data:
            return _describe_generator(data)
        case ClassGenerator() as data:
            return _describe_class_generator(data)
        case ProbabilityGenerator() as data:
            return _describe_probability_generator(data)
        case TableData() as data:
            return _describe_table(data, plan.source.target.name)


def _describe_formula(
    label: str, name: str, text: str, data: Generator | ProbabilityGenerator
) -> DataDescription:
    """Describe the formula `text`. `name` is its left side, with {} for the input."""
    formula, (low, high) = parse_formula(text, data.domain), map(format_trimmed, data.domain)
    argument = "x" if formula.input_count + data.irrelevant == 1 else r"\mathbf{x}"
    equation = Phrase(
        f"{name.format('x')} = {truncate_text(text, 40)}",
        f"{name.format(argument)} = {format_formula_latex(formula)}",
    )
    irrelevant = f", and {data.irrelevant} irrelevant" if data.irrelevant else ""
    return DataDescription(
        [equation, *([Phrase(format_count(data.irrelevant, "irrelevant input"))] if irrelevant else [])],
        [(label, f"{text}, from {low} to {high}"), (INPUTS.label, INPUTS.options[data.inputs] + irrelevant)],
    )


def _describe_generator(data: Generator) -> DataDescription:
    formula, noise = (
        _describe_formula("True function", "f({})", data.function, data),
        format_trimmed(data.noise),
    )
    return DataDescription(
        [*formula.summary, Phrase(f"noise σ = {noise}" if data.noise else "no noise")],
        [*formula.settings, ("Noise", f"σ = {noise}, {NOISE_KIND.options[data.noise_kind]}")],
    )


def _describe_probability_generator(data: ProbabilityGenerator) -> DataDescription:
    formula = _describe_formula("Probability of B", "P(B | {})", data.probability, data)
    label_noise = LABEL_NOISE.format_value(data.label_noise)
    return DataDescription(
        [*formula.summary, *([Phrase(f"label noise {label_noise}")] if data.label_noise else [])],
        [*formula.settings, (LABEL_NOISE.label, label_noise)],
    )


def _describe_class_generator(data: ClassGenerator) -> DataDescription:
    shape = SHAPE.options[data.shape]
    settings = [
        (parameter.label, parameter.format_value(getattr(data, parameter.name)))
        for parameter in (OVERLAP, LABEL_NOISE, BALANCE, IRRELEVANT)
    ]
    return DataDescription(
        [
            Phrase(f"{shape}, overlap {format_trimmed(data.overlap)}"),
            Phrase(f"label noise {format_trimmed(data.label_noise)}"),
        ],
        [("Classes", shape), *settings],
    )


def _describe_table(data: TableData, target_name: str) -> DataDescription:
    file_name, dependence = Path(data.table).name, data.rows or "independent"
    row_key = data.rows_by or _DEFAULT_ROW_KEYS.get(dependence, "")
    scale = " (log scale)" if data.target_transform == "log" else ""
    return DataDescription(
        [Phrase(f"{truncate_text(target_name, 24)}{scale} in {truncate_text(file_name, 24)}")],
        [
            ("Table", file_name),
            ("Target", target_name + scale),
            ("Features", ", ".join(data.features)),
            (ROWS.label, f"{ROWS.options[dependence]} {row_key}"),
            (MISSING.label, MISSING.options[data.missing]),
            ("Excluded rows", ", ".join(map(str, sorted(data.excluded)))),
            ("Test file", Path(data.test_table or "").name),
        ],
    )
