"""Writes the CSV file of predictions: one row for each input row, with the original cells."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from bvdesk.analysis.final_model import Predictions, decode_channels
from bvdesk.reporting.extrapolation import format_extrapolation
from bvdesk.tables.source_rows import SourceRows
from bvdesk.tables.summary import format_cell
from bvdesk.tables.table import Column
from bvdesk.utils.array_types import Floats
from bvdesk.utils.atomic_write import InputPaths
from bvdesk.utils.table_writer import Cell, write_table

ROW_COLUMN = "row"
WARNING_COLUMN = "warning"
REASON_COLUMN = "why not predicted"


def write_predictions(
    path: Path, source_rows: SourceRows, predictions: Predictions, input_paths: InputPaths
) -> None:
    """Write `source_rows` and their `predictions` to `path`, unless it is one of `input_paths`."""
    prediction_column = f"predicted {predictions.column.name}"
    detail_columns = _create_detail_columns(predictions)
    added_names = [
        *(column.name for column in detail_columns),
        WARNING_COLUMN,
        REASON_COLUMN,
        prediction_column,
    ]
    input_names = _rename_collisions(source_rows.get_column_names(), (ROW_COLUMN, *added_names))
    rows = _generate_rows(source_rows, predictions, detail_columns, len(input_names))
    write_table(path, [ROW_COLUMN, *input_names, *added_names], rows, input_paths)


def _create_detail_columns(predictions: Predictions) -> list[Column]:
    """Return the class probabilities, then the held-out predictions and their class probabilities."""
    target = predictions.column

    def create_probability_columns(prefix: str, channels: Floats) -> list[Column]:
        return [
            Column(f"{prefix} {label}", "number", channels[index])
            for index, label in enumerate(target.labels)
        ]

    columns = create_probability_columns("probability of", predictions.channels)
    if (channels := predictions.held_out_channels) is not None:
        columns.append(replace(target, name=f"held-out {target.name}", values=decode_channels(channels)))
        columns += create_probability_columns("held-out probability of", channels)
    return columns


def _rename_collisions(input_names: Sequence[str], reserved_names: Sequence[str]) -> list[str]:
    names = list(input_names)
    for index, name in enumerate(names):
        if name in reserved_names:
            while name in reserved_names or name in names:
                name += " (input)"
            names[index] = name
    return names


def _generate_rows(
    source_rows: SourceRows,
    predictions: Predictions,
    detail_columns: Sequence[Column],
    input_column_count: int,
) -> Iterator[list[Cell]]:
    is_incomplete = predictions.missing_mask.any(axis=1)
    warnings: dict[int | str, list[str]] = {}
    for extrapolation in predictions.extrapolations:
        text = format_extrapolation(extrapolation)
        for index in extrapolation.row_indices.tolist():
            warnings.setdefault(index, []).append(text)
    columns = [*detail_columns, predictions.column]
    for row_number, (cells, index_or_reason) in enumerate(source_rows.iterate_rows(), 1):
        results: list[Cell] = [None] * len(columns)
        if isinstance(index_or_reason, str):
            reason = f"not read as data: {index_or_reason}"
        elif is_incomplete[index_or_reason]:
            missing_names = compress(predictions.feature_names, predictions.missing_mask[index_or_reason])
            reason = f"missing or unreadable: {', '.join(missing_names)}"
        else:
            reason, results = "", [_get_cell(column, index_or_reason) for column in columns]
        padding, warning = (
            [""] * (input_column_count - len(cells)),
            "; ".join(warnings.get(index_or_reason, ())),
        )
        yield [row_number, *cells, *padding, *results[:-1], warning, reason, results[-1]]


def _get_cell(column: Column, index: int) -> Cell:
    if math.isnan(value := float(column.values[index])):
        return None
    return format_cell(column, value) if column.labels else value
