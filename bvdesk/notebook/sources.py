"""The plan of whatever `run` and `compare` are given: an experiment, a path, a DataFrame or an array."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from bvdesk.analysis.plan import Plan
from bvdesk.api import open_plan
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import AnyGenerator, Experiment
from bvdesk.experiment.table_data import TableData
from bvdesk.notebook.execution import StatusCallback
from bvdesk.tables import frames
from bvdesk.tables.typed_columns import encode_columns
from bvdesk.utils.errors import InputError, validate_type

TABLE_NAME = "Python data"


@dataclass(frozen=True)
class Source:
    """A plan with its tables, and what a report needs to answer in the types that the user passed."""

    plan: Plan
    tables: LoadedTables | None = None
    frame_library: str | None = None  # such as "polars"
    class_values: Mapping[str, object] = field(default_factory=dict)  # the target's values, by label


def open_source(
    source: Any, target: Any, features: Any, settings: Mapping[str, Any], progress: StatusCallback | None
) -> Source:
    """Return the plan of `source`. `settings` are keys of an experiment file; see `run` for the others."""
    settings = {
        key: np.asarray(value).tolist() if isinstance(value, range | np.ndarray | np.generic) else value
        for key, value in settings.items()
    }
    if isinstance(source, AnyGenerator):
        source = Experiment(data=source)
    if isinstance(source, Experiment | TableData | str | os.PathLike):
        validate_type(target, str | None, "target", "a column name")
        source = Path(source) if isinstance(source, os.PathLike) else source
        return Source(*open_plan(source, target, _resolve_features(features, []), progress, settings))
    if not (frames.get_column_names(source) is not None or isinstance(source, np.ndarray | list | tuple)):
        raise InputError(
            "The first argument must be an Experiment, a path, a DataFrame or an array, "
            f"not {frames.describe_argument(source)}."
        )
    columns = frames.split_columns(source, "the table")
    names = list(columns)
    feature_names = _resolve_features(features, names)
    if isinstance(target, str | Integral):
        target = _resolve_column(target, names, "target")
    elif target is not None:
        target = add_column(columns, frames.get_series_name(target), target, "target")
    plan, tables = open_plan(create_table_data(columns), target, feature_names, progress, settings)
    return create_frame_source(plan, tables, source, columns[plan.source.target.name])


def create_table_data(columns: Mapping[str, Any]) -> TableData:
    """Return settings that embed `columns`, so that an experiment on them can be run again and saved."""
    return TableData(TABLE_NAME, content=encode_columns(frames.convert_to_columns(columns, "the table")))


def create_frame_source(plan: Plan, tables: LoadedTables | None, data: Any, target_values: Any) -> Source:
    class_values = {}
    if plan.loss.class_count:
        for value in set(frames.convert_to_vector(target_values, "target").tolist()):
            if (label := frames.format_label(value)) in plan.source.target.labels:
                class_values[label] = value
    return Source(plan, tables, frames.get_frame_library(data), class_values)


def add_column(columns: dict[str, Any], name: str, values: Any, argument: str) -> str:
    """Add `values` to `columns` under `name` or, if that is taken, a longer one. Return the name used."""
    vector = frames.convert_to_vector(values, argument)
    frames.validate_length(vector, argument, len(next(iter(columns.values()), ())))
    while name in columns:
        name += f" ({argument})"
    columns[name] = values
    return name


def _resolve_features(features: Any, names: list[str]) -> list[str]:
    if features is None:
        return []
    if isinstance(features, str) or not isinstance(features, Iterable):
        features = [features]
    return [_resolve_column(feature, names, "features") for feature in features]


def _resolve_column(column: object, names: list[str], argument: str) -> str:
    """Return the name of `column`. A number is a position in `names`, unless a column has it as its name."""
    if isinstance(column, str):
        return str(column)
    if isinstance(column, Integral) and not isinstance(column, bool) and names:
        if str(column) in names:
            return str(column)
        if -len(names) <= int(column) < len(names):
            return names[int(column)]
    expected = f"a column name or a position below {len(names):,}" if names else "a column name"
    raise InputError(f"{argument} must hold {expected}, not {column!r:.80}.", argument)
