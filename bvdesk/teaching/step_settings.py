"""A step's changes to the lesson's experiment, by setting name and without sections."""

import typing
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from bvdesk.experiment.class_generator import ClassGenerator, ProbabilityGenerator
from bvdesk.experiment.experiment import Experiment, Model, Sweep, Validation
from bvdesk.experiment.generator import Generator
from bvdesk.experiment.parameter import ChoiceParameter
from bvdesk.experiment.regularization import Regularization
from bvdesk.experiment.serialization import convert_value, validate_keys
from bvdesk.experiment.table_data import TableData
from bvdesk.models.registry import FAMILIES
from bvdesk.project.lesson import Setting
from bvdesk.tables.samples import SAMPLES
from bvdesk.utils.errors import InputError

_SAMPLES = {sample.path.stem: sample for sample in SAMPLES}
_SAMPLE_PARAMETER = ChoiceParameter(
    "sample", "Sample", "", {name: sample.title for name, sample in _SAMPLES.items()}
)
_FILE_FIELDS = ("table", "test_table", "content", "reading")  # a step may not name a file
_GENERATORS = {"function": Generator, "shape": ClassGenerator, "probability": ProbabilityGenerator}  # by key
_DATA_SETTING_TYPES = {
    name: hint
    for data_class in (TableData, *_GENERATORS.values())
    for name, hint in typing.get_type_hints(data_class).items()
    if name not in _FILE_FIELDS
}
SETTING_TYPES: Mapping[str, Any] = {  # name → type
    **_DATA_SETTING_TYPES,
    **{
        parameter.name: float
        for family in FAMILIES.values()
        for parameter in (*family.parameters, *family.category_parameters)
    },
    **typing.get_type_hints(Regularization),
    **typing.get_type_hints(Validation),
    **dict.fromkeys(("seed", "repeats", "visible_features"), int),
    **dict.fromkeys(("family", "sweep", "sample", "loss"), str),
    "values": tuple[float, ...],
}


def apply_step_settings(experiment: Experiment, settings: Mapping[str, Any]) -> Experiment:
    """Return `experiment` with `settings` applied.

    A different family starts from its defaults with no penalty.
    A different kind of data starts from its defaults.
    """
    validate_keys(settings, SETTING_TYPES, "set")
    changes = {
        name: convert_value(list(value) if isinstance(value, tuple) else value, SETTING_TYPES[name], name)
        for name, value in settings.items()
    }
    if "sample" in changes:
        experiment = experiment.changed(data=_load_sample(changes.pop("sample")))
    elif (key := next((key for key in _GENERATORS if key in changes), None)) and not hasattr(
        experiment.data, key
    ):
        experiment = experiment.changed(data=_GENERATORS[key]())
    if changes.get("family", experiment.model.family) != experiment.model.family:
        experiment = experiment.changed(model=Model(changes["family"]), penalty="none", sweep=Sweep())
    if "sweep" in changes or "values" in changes:
        changes["sweep"] = Sweep(
            changes.get("sweep", experiment.sweep.parameter), changes.pop("values", None)
        )
    if "rows" in changes:
        changes.setdefault("rows_by", None)
    data_fields = {field.name for field in fields(experiment.data)}
    if inapplicable := [name for name in changes if name in _DATA_SETTING_TYPES and name not in data_fields]:
        data_kind = "a table" if experiment.table_data else "generated data"
        raise InputError(f"{inapplicable[0]} does not apply to {data_kind}.", inapplicable[0])
    return experiment.changed(**changes)


def list_step_settings(experiment: Experiment) -> tuple[tuple[str, Setting], ...]:
    """Return the settings that turn a default experiment with the same table into `experiment`."""
    settings = {
        "seed": experiment.seed,
        "repeats": experiment.repeats,
        "loss": experiment.loss,
        **vars(experiment.data),
        **experiment.model.as_dict(),
        **vars(experiment.regularization),
        "sweep": experiment.sweep.parameter,
        "values": experiment.sweep.values,
        **vars(experiment.validation),
    }
    return tuple(
        (name, value) for name, value in settings.items() if name in SETTING_TYPES and value not in (None, ())
    )


def _load_sample(name: str) -> TableData:
    """Embed the sample table `name`, so that a saved project does not depend on the installation path."""
    sample = _SAMPLES[_SAMPLE_PARAMETER.validate_value(name)]
    return TableData(
        sample.path.name,
        sample.target,
        sample.features,
        rows=sample.rows,
        rows_by=sample.rows_by,
        content=sample.path.read_bytes(),
    )
