"""Predictions of a report's model for rows passed from Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvdesk.analysis.final_model import create_feature_encoder, predict_rows
from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.plan import Plan
from bvdesk.data.secondary_table import extract_features, read_secondary_table
from bvdesk.parallel.thread_limits import limit_threads
from bvdesk.tables import frames
from bvdesk.tables.table import Column, Table
from bvdesk.tables.typed_columns import convert_kind
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError


def predict_table_rows(
    plan: Plan, table: Table, data: Any, class_values: Mapping[str, object]
) -> NDArray[Any]:
    """Fit the model of `plan` to its `table`, and return its predictions (rows,) for `data`."""
    encoder = create_feature_encoder(plan, table)
    if isinstance(data, str | os.PathLike):
        new_table = read_secondary_table(Path(data), table)[0]
    else:
        names, all_names = ([column.name for column in each] for each in (encoder.features, table.columns))
        input_names = [name for name in all_names if name != plan.source.target.name]
        columns = _select_columns(data, names, [input_names, all_names, names])
        kinds = (feature.kind for feature in encoder.features)
        new_table = Table(tuple(map(convert_kind, columns, kinds, strict=True)))
    values = extract_features(new_table, encoder.features, "X")
    with limit_threads(plan.libraries):
        predictions = predict_rows(plan, table, encoder, values, is_training_table=False)
    return _decode_predictions(plan, predictions.column.values, class_values)


def predict_generated_rows(plan: Plan, data: Any) -> NDArray[Any]:
    """Fit the model of `plan` to the generator's first training set, and predict the rows of `data`."""
    plan, (low, high) = plan.without_sweep(), plan.source.input_domain
    names = [feature.name for feature in plan.source.features]
    columns = _select_columns(data, names, [names])
    x = np.column_stack([convert_kind(column, "number").values for column in columns])
    if not np.isfinite(x).all():
        raise InputError("X has a missing or infinite value.", "X")
    scaled_x = (x[None, :, : plan.dataset.x.shape[1]] - (low + high) / 2) / ((high - low) / 2)
    with limit_threads(plan.libraries):
        predictions = fit_rows(plan, np.arange(plan.dataset.row_count)[None]).predict(scaled_x)
    return _decode_predictions(plan, predictions[0, 0], {})


def _select_columns(data: Any, names: list[str], array_layouts: Sequence[list[str]]) -> list[Column]:
    """Return the columns `names` of `data`. A plain array takes the first of `array_layouts` that fits it."""
    columns = frames.split_columns(data, "X")
    if frames.get_column_names(data) is None:
        if (
            layout := next((layout for layout in array_layouts if len(layout) == len(columns)), None)
        ) is None:
            raise InputError(
                f"X has {len(columns):,} columns, but the model has {len(names):,} features.", "X"
            )
        columns = dict(zip(layout, columns.values(), strict=True))
    if missing_names := [name for name in names if name not in columns]:
        raise InputError(f"X lacks the feature {missing_names[0]!r}.", "X")
    return frames.convert_to_columns({name: columns[name] for name in names}, "X")


def _decode_predictions(plan: Plan, values: Floats, class_values: Mapping[str, object]) -> NDArray[Any]:
    """Return numbers as they are, and class indices as the target's own values; None for NaN."""
    if not (labels := plan.source.target.labels):
        return values
    classes = np.array([class_values.get(label, label) for label in labels])
    is_missing = np.isnan(values)
    predictions = classes[np.nan_to_num(values).astype(np.intp)]
    return np.asarray(np.where(is_missing, np.array(None), predictions)) if is_missing.any() else predictions
