"""The equation of the final model, and the command that saves its predictions."""

from pathlib import Path

import numpy as np

from bvdesk.analysis.final_model import Predictions, create_feature_encoder, predict_rows
from bvdesk.analysis.fitting import create_reference_batch, fit_rows
from bvdesk.analysis.plan import Plan
from bvdesk.data.secondary_table import (
    extract_features,
    get_reader_notes,
    read_secondary_table,
    reread_main_table,
)
from bvdesk.data.table_source import LoadedTables
from bvdesk.tables.read_log import format_count
from bvdesk.utils.atomic_write import validate_output_path
from bvdesk.utils.errors import InputError
from bvdesk.utils.table_writer import SUFFIXES


def format_final_equation(plan: Plan) -> str | None:
    """Return the fit to all rows in the data's units, such as "mpg = …", or None if it has no equation."""
    if plan.infeasibility_reason:
        return None
    dataset, source = plan.dataset, plan.source
    batch, scaler = create_reference_batch(plan)
    low, high = source.input_domain
    center, half_range = scaler.center[0, 0] + (low + high) / 2, scaler.half_range[0, 0] * (high - low) / 2
    terms = plan.family.format_equation(batch, plan.hyperparameters, dataset.column_names, center, half_range)
    if terms is None:
        return None
    if plan.has_log_target:
        factors = fit_rows(plan.without_sweep(), np.arange(dataset.row_count)[None]).retransformation_factors
        assert factors is not None
        terms = f"{factors.item():.7g}*exp({terms})"
    target = source.target
    if target.labels:
        equation = f"log odds of {target.name} = {target.labels[-1]}: {terms}"
    else:
        equation = f"{target.name} = {terms}"
    remarks = []
    if dataset.row_count < source.usable_row_count:
        remarks.append(f"fitted to a sample of {dataset.row_count:,} rows")
    date_names = [feature.name for feature in source.features if feature.kind == "date"]
    if used_date_names := [name for name in date_names if name in terms]:
        remarks.append(f"{', '.join(used_date_names)} in days since 1970-01-01")
    return f"{equation}  ({'; '.join(remarks)})" if remarks else equation


def save_predictions(
    plan: Plan,
    tables: LoadedTables | None,
    input_path: Path | None,
    output_path: Path,
    sheet: str | None = None,
) -> str:
    """Predict each row of `input_path`, or else of the main table, and write a CSV file to `output_path`.

    `sheet` selects a sheet of `input_path`. Return a summary of the row counts.
    """
    # Deferred: the window imports this module at launch, but the table reader only when a table is opened.
    from bvdesk.reporting.extrapolation import format_extrapolation_lines
    from bvdesk.reporting.predictions import REASON_COLUMN, write_predictions
    from bvdesk.tables.reader import read_content

    data = plan.experiment.table_data
    if tables is None or data is None:
        raise InputError("Predictions need a model fitted to a table, not to generated data.")
    input_paths = [data.table if data.content is None else None, data.test_table, input_path]
    validate_output_path(output_path, SUFFIXES, input_paths)
    path = input_path or Path(data.table)
    if input_path is None:
        content = read_content(path) if data.content is None else data.content
        table, source_rows = reread_main_table(content, path.name, data.reading, tables.main)
    else:
        table, source_rows = read_secondary_table(input_path, tables.main, sheet)
    encoder = create_feature_encoder(plan, tables.main)
    try:
        values = extract_features(table, encoder.features, "table")
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    predictions = predict_rows(plan, tables.main, encoder, values, is_training_table=input_path is None)
    write_predictions(output_path, source_rows, predictions, input_paths)
    summary = _format_summary(predictions, len(source_rows.grid_rows), output_path.name, REASON_COLUMN)
    notes = get_reader_notes(table, encoder.features) if input_path else []
    warnings = format_extrapolation_lines(predictions.extrapolations, source_rows.row_numbers)
    return "\n".join([summary, *warnings, *(f"{path.name}: {note}" for note in notes)])


def _format_summary(
    predictions: Predictions, input_row_count: int, file_name: str, reason_column: str
) -> str:
    data_row_count = len(predictions.missing_mask)
    template = (
        "Predicted {predicted:,} of {rows} into {file}, with the model fitted on all {usable:,} usable rows."
        if predictions.fitted_row_count == predictions.usable_row_count
        else "Predicted {predicted:,} of {rows} into {file}, with the model fitted on a sample of {fitted:,} "
        "of the {usable:,} usable rows."
    )
    sentences = [
        template.format(
            predicted=data_row_count - predictions.incomplete_row_count,
            rows=format_count(input_row_count, "row"),
            file=file_name,
            fitted=predictions.fitted_row_count,
            usable=predictions.usable_row_count,
        )
    ]
    if count := predictions.incomplete_row_count:
        sentences.append(f"A feature is missing in {count:,}.")
    if count := input_row_count - data_row_count:
        sentences.append(f"{format_count(count, 'row')} could not be read as data: see “{reason_column}”.")
    if (channels := predictions.held_out_channels) is not None:
        rows = format_count(int(np.isfinite(channels[0]).sum()), "row")
        sentences.append(f"Judge the model by the held-out predictions, which cover {rows}.")
    return " ".join(sentences)
