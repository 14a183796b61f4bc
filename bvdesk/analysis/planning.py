"""Construction and validation of plans, so that invalid settings fail before any fit starts."""

from contextlib import suppress
from dataclasses import replace

from bvdesk.analysis.memory import MAX_BYTES
from bvdesk.analysis.plan import Plan
from bvdesk.data.default_settings import with_default_settings
from bvdesk.data.factory import create_source
from bvdesk.data.loading import read_tables
from bvdesk.data.splits import count_folds
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import VISIBLE_FEATURES, Experiment
from bvdesk.experiment.generator import SIZE
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.experiment.serialization import validate_keys
from bvdesk.experiment.table_data import TableData
from bvdesk.models.registry import FAMILIES, FAMILY
from bvdesk.utils.errors import InputError


def create_plan(
    experiment: Experiment, tables: LoadedTables | None = None, previous_plan: Plan | None = None
) -> Plan:
    """Return the validated plan of `experiment`, reading its table files if `tables` is None.

    If `previous_plan` generates the same data, its source is reused, so that the data is not drawn again.
    """
    FAMILY.validate_value(experiment.model.family)
    if (data := experiment.table_data) is None:
        return _create_validated_plan(experiment, None, previous_plan)
    tables = tables or read_tables(data)
    try:
        return _create_validated_plan(
            replace(experiment, data=with_default_settings(data, tables.main)), tables
        )
    except InputError:
        if data.features or (plan := _create_plan_with_fewer_features(experiment, data, tables)) is None:
            raise
        return plan


def _create_plan_with_fewer_features(
    experiment: Experiment, data: TableData, tables: LoadedTables
) -> Plan | None:
    """Halve the default features, keeping the most informative, until the model is feasible."""
    feature_count = len(with_default_settings(data, tables.main).features)
    while feature_count := feature_count // 2:
        with suppress(InputError):
            reduced_data = with_default_settings(data, tables.main, feature_count)
            return _create_validated_plan(replace(experiment, data=reduced_data), tables)
    return None


def _create_validated_plan(
    experiment: Experiment, tables: LoadedTables | None, previous_plan: Plan | None = None
) -> Plan:
    family, data = FAMILIES[experiment.model.family], experiment.table_data
    max_rows = (data.max_rows if data else None) or family.default_max_rows
    source = create_source(experiment, tables, max_rows)
    if previous_plan and previous_plan.source == source:
        source = previous_plan.source
    plan = Plan(experiment, source, family)
    validate_plan(plan)
    return plan


def validate_plan(plan: Plan) -> None:
    """Raise `InputError` if `plan` has a setting that does not apply, is infeasible, or exceeds a limit."""
    _validate_names(plan)
    _validate_data(plan)
    _validate_sweep(plan)


def _validate_names(plan: Plan) -> None:
    model, penalty = plan.experiment.model, plan.experiment.regularization.penalty
    if plan.experiment.loss and not plan.loss.class_count:
        raise InputError("loss is for classes. A number is judged by its squared error.", "loss")
    if not (plan.family.classifies if plan.loss.class_count else plan.family.regresses):
        target_kind, names = "classes" if plan.loss.class_count else "a number", ", ".join(plan.family_labels)
        raise InputError(f"The family {model.family} cannot predict {target_kind}; {names} can.", "family")
    valid_keys = ["family", *(parameter.name for parameter in plan.family_parameters), VISIBLE_FEATURES.name]
    validate_keys(dict(model.values), valid_keys, f"[model] for the family {model.family!r}")
    if penalty not in ("none", *plan.family.penalties):
        penalties = ", ".join(f'"{name}"' for name in plan.family.penalties)
        raise InputError(
            f'penalty must be {penalties} for the family {model.family}, not "{penalty}".', "penalty"
        )
    if (name := plan.experiment.sweep.parameter) is not None and name not in plan.parameters:
        hint = " Choose a penalty to sweep it." if name == STRENGTH.name else ""
        raise InputError(f"{name!r} cannot be swept here; {', '.join(plan.parameters)} can.{hint}", "sweep")


def _validate_data(plan: Plan) -> None:
    if (plan.experiment.model.visible_features or 1) > len(plan.source.features):
        raise InputError(f"visible_features is above the {len(plan.source.features)} there are.", "features")
    if plan.training_size > plan.max_training_size:
        constraint = (
            "memory, with this many inputs"
            if plan.source.has_ground_truth
            else "two disjoint training sets and a test set"
        )
        raise InputError(
            f"size can be at most {plan.max_training_size:,}, to leave room for {constraint}.", "size"
        )
    # Evaluated only for the InputError that each can raise.
    _ = plan.source.x_axis_index, count_folds(plan.dataset, plan.experiment.validation)


def _validate_sweep(plan: Plan) -> None:
    name = plan.parameter.name
    feasible_values = plan.filter_feasible(name, plan.values)
    for value in plan.values:
        if value not in feasible_values and (reason := plan.get_infeasibility_reason(name, value)):
            raise InputError(reason, name if value == plan.get_value(name) else "values")
    if (peak_bytes := plan.estimate_bytes(name, plan.values)) > MAX_BYTES:
        size_key = SIZE.name if plan.source.has_ground_truth else "max_rows"
        raise InputError(
            f"This run would need about {peak_bytes / 1e9 + 0.2:,.1f} GB of memory; the limit is 1 GB. "
            f"Sweep fewer values, lower {size_key}, or use fewer features.",
            "values",
        )
