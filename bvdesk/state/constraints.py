"""Dependent settings that are reset when another changes, so that every single edit gives a valid plan."""

from collections.abc import Collection, Mapping
from typing import Any

from bvdesk.analysis.plan import DATA_PARAMETERS, Plan
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.table_defaults import create_table_experiment
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import (
    OPENING_EXAMPLE,
    TABLE_MODEL,
    VISIBLE_FEATURES,
    Experiment,
    Model,
    Sweep,
)
from bvdesk.models.registry import FAMILIES
from bvdesk.tables.table import Table
from bvdesk.utils.errors import InputError

_FEATURE_SETTINGS = {"data", "function", "probability", "irrelevant", "features", "task"}


def apply_changes(experiment: Experiment, changes: Mapping[str, Any]) -> Experiment:
    """Return `experiment` with `changes`, and with the resets that a new family or feature set implies."""
    implied_changes: dict[str, Any] = {}
    if (family := FAMILIES.get(changes.get("family", ""))) and family.name != experiment.model.family:
        if experiment.regularization.penalty not in set(family.penalties) - {"none"}:
            implied_changes["penalty"] = family.penalties[0]
        if experiment.sweep.parameter not in (*DATA_PARAMETERS, VISIBLE_FEATURES.name):
            implied_changes["sweep"] = Sweep()
    if (data := experiment.table_data) and changes.get("rows_by") in data.features:
        other_features = tuple(name for name in data.features if name != changes["rows_by"])
        if changes.get("rows", data.rows) == "grouped" and other_features:
            implied_changes["features"] = other_features  # a held-out group's level is never seen in training
    if _FEATURE_SETTINGS & {*changes, *implied_changes}:
        implied_changes["visible_features"] = None
    return experiment.changed(**{**implied_changes, **changes})


def apply_table_defaults(experiment: Experiment, table: Table) -> Experiment:
    """Return `experiment` with the defaults for the newly opened `table`. A model the user chose is kept."""
    assert experiment.table_data is not None
    defaults = create_table_experiment(experiment.table_data, table)
    if experiment.model in (OPENING_EXAMPLE.model, TABLE_MODEL):
        experiment = experiment.changed(model=defaults.model, regularization=defaults.regularization)
    return experiment.changed(data=defaults.data)


def resolve_conflicts(
    experiment: Experiment,
    tables: LoadedTables | None,
    changed_settings: Collection[str],
    previous_plan: Plan,
) -> Plan:
    """Return a plan for `experiment`, resetting settings that conflict with `changed_settings`.

    Raise `InputError` if one of `changed_settings` is itself invalid, or if no reset helps.
    """
    while True:
        try:
            plan = create_plan(experiment, tables, previous_plan)
            if changed_settings:
                plan.without_sweep()  # a file may sweep around an infeasible model; a control may not
            return plan
        except InputError as error:
            relaxed = _reset_setting(experiment, error.field, changed_settings)
            if not changed_settings or error.field in changed_settings or relaxed == experiment:
                raise
            experiment = relaxed


def _reset_setting(
    experiment: Experiment, field: str | None, changed_settings: Collection[str]
) -> Experiment:
    if field in ("sweep", "values") and "sweep" not in changed_settings:
        return experiment.changed(sweep=Sweep(experiment.sweep.parameter if field == "values" else None))
    if field in ("along", "across", "loss", "target_transform"):
        return experiment.changed(**{field: None})
    if field == "family":  # the default family supports both regression and classification
        return apply_changes(experiment, {"family": Model().family})
    if field == "size" and experiment.table_data:
        return experiment.changed(size=None)
    if field == "folds" and "rows" in changed_settings:
        return experiment.changed(leave_one_out=False)
    if {"family", *_FEATURE_SETTINGS} & set(changed_settings):
        for parameter in FAMILIES[experiment.model.family].parameters:
            current_value = dict(experiment.model.values).get(parameter.name, parameter.default)
            lower_values = [value for value in parameter.grid if value < current_value]
            if parameter.name == field and lower_values:
                return experiment.changed(**{parameter.name: lower_values[-1]})
    return experiment
