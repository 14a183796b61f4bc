"""Overriding the settings of an experiment by their keys in an experiment file."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, get_type_hints

from bvdesk.experiment.experiment import Experiment, Sweep, Validation
from bvdesk.experiment.reading import Reading
from bvdesk.experiment.regularization import Regularization
from bvdesk.experiment.serialization import convert_value, validate_keys
from bvdesk.experiment.table_data import TableData
from bvdesk.experiment.toml_limits import parse_toml
from bvdesk.utils.errors import InputError

READING_KEYS = frozenset(field.name for field in fields(Reading))
TABLE_KEYS = READING_KEYS | {field.name for field in fields(TableData)}
_SWEEP_KEYS = frozenset(field.name for field in fields(Sweep))


def apply_overrides(
    experiment: Experiment, overrides: Mapping[str, Any], model_keys: frozenset[str]
) -> Experiment:
    """Return `experiment` with `overrides`, after resetting the settings that depend on a changed one.

    A string is parsed as TOML unless its key takes text. `model_keys` names the parameters of all families.
    """
    hints = dict.fromkeys(sorted(model_keys), float) | _get_setting_types(experiment)
    if experiment.table_data is None and (keys := sorted(TABLE_KEYS & overrides.keys() - hints.keys())):
        raise InputError(f"This experiment generates its data, so {keys[0]} does not apply.", keys[0])
    validate_keys(overrides, hints, "the settings")
    changes = {key: _parse_value(value, hints[key], key) for key, value in overrides.items()}
    changes = _get_dependent_resets(experiment, changes) | changes
    if sweep_changes := {key: changes.pop(key) for key in _SWEEP_KEYS & changes.keys()}:
        changes["sweep"] = replace(experiment.sweep, **sweep_changes)
    if data := experiment.table_data:
        reading_changes = {key: changes.pop(key) for key in READING_KEYS & changes.keys()}
        for key, value in reading_changes.items():
            if isinstance(value, list | tuple):  # options for single columns add to the existing ones
                reading_changes[key] = [*getattr(data.reading, key), *value]
        changes["reading"] = replace(data.reading, **reading_changes)
    return experiment.changed(**changes)


def _get_setting_types(experiment: Experiment) -> dict[str, Any]:
    hints: dict[str, Any] = {"seed": int, "repeats": int, "loss": str, "family": str, "visible_features": int}
    sections: list[type] = [type(experiment.data), Regularization, Sweep, Validation]
    for section in [*sections, Reading] if experiment.table_data else sections:
        hints |= get_type_hints(section)
    return {key: hint for key, hint in hints.items() if key not in ("table", "content", "reading")}


def _parse_value(value: Any, hint: Any, key: str) -> Any:
    if not isinstance(value, str) or hint in (str, str | None):
        return value
    with suppress(InputError):  # `convert_value` then names the expected type
        value = parse_toml(f"value = {value}", key)["value"]
    return convert_value(value, hint, key)


def _get_dependent_resets(experiment: Experiment, changes: Mapping[str, Any]) -> dict[str, Any]:
    resets: dict[str, Any] = {}
    if changes.get("parameter", experiment.sweep.parameter) != experiment.sweep.parameter:
        resets["values"] = None
    if changes.get("family", experiment.model.family) != experiment.model.family:
        resets |= {"penalty": "none", "parameter": None, "values": None}
    if (data := experiment.table_data) is None:
        return resets
    changed_keys = {key for key, value in changes.items() if value != getattr(data, key, value)}
    if changed_keys & {"target", "features"}:
        resets |= dict.fromkeys(("along", "across"))
    if changed_keys & {"target", "task"}:
        resets |= dict.fromkeys(("task", "loss", "target_transform", "across"))
    if "target" in changed_keys:
        resets["features"] = tuple(name for name in data.features if name != changes["target"])
    if "rows" in changed_keys:
        resets["rows_by"] = None
    return resets
