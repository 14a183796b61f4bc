"""The final model: the current model fitted once, on all rows of a table."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.analysis.extrapolation import Extrapolation, find_extrapolations
from bvdesk.analysis.fitting import fit_rows, split_into_chunks
from bvdesk.analysis.held_out import evaluate_held_out
from bvdesk.analysis.plan import Plan
from bvdesk.data.encoding import FeatureEncoder, get_feature_columns
from bvdesk.data.factory import create_source
from bvdesk.data.table_source import LoadedTables
from bvdesk.models.family import DataShape
from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Bools, Floats

FINAL_FIT_ROW_FACTOR = 50  # a single fit can afford this many times the rows of a whole sweep
HELD_OUT_ROW_FACTOR = 5  # the same for one fit to each fold


@dataclass(frozen=True, eq=False)
class Predictions:
    column: Column  # has the target's name; NaN in rows that were not predicted
    channels: Floats  # (channel_count, row_count): the predicted numbers or class probabilities
    held_out_channels: Floats | None  # the same from fits to the other folds; only for the training table
    feature_names: tuple[str, ...]
    missing_mask: Bools  # (row_count, feature_count): the cells that prevented a prediction
    fitted_row_count: int
    usable_row_count: int  # in the training table
    extrapolations: list[Extrapolation]

    @property
    def incomplete_row_count(self) -> int:
        return int(self.missing_mask.any(axis=1).sum())


def create_feature_encoder(plan: Plan, training_table: Table) -> FeatureEncoder:
    """Return the encoder of the features that are visible to the model of `plan`."""
    data = plan.experiment.table_data
    assert data is not None
    names = data.features[: plan.experiment.model.visible_features]
    return FeatureEncoder.from_columns(get_feature_columns(training_table, names, data.missing))


def predict_rows(
    plan: Plan, training_table: Table, encoder: FeatureEncoder, values: Floats, is_training_table: bool
) -> Predictions:
    """Fit the final model and predict `values`, shape (row_count, feature_count), from `encoder`."""
    usage = plan.source.row_usage
    assert usage is not None
    final_plan = _create_final_plan(plan, training_table, FINAL_FIT_ROW_FACTOR)
    dataset = final_plan.dataset
    fits = fit_rows(final_plan, np.arange(dataset.row_count)[None])
    missing_mask = np.isnan(values) & (not usage.is_imputing)
    is_complete = ~missing_mask.any(axis=1)
    complete_rows, training_rows = np.flatnonzero(is_complete), dataset.row_numbers - 1
    channels = np.full((plan.loss.channel_count, len(values)), np.nan)
    for chunk in split_into_chunks(final_plan, len(complete_rows)):
        rows = complete_rows[chunk]
        channels[:, rows] = fits.predict_channels(encoder(values[rows])[None])[0, :, 0]
    is_new = is_complete.copy()
    if is_training_table:
        is_new[training_rows] = False
    target, predicted = plan.source.target, decode_channels(channels)
    return Predictions(
        column=Column(target.name, "category" if target.labels else "number", predicted, target.labels),
        channels=channels,
        held_out_channels=_predict_held_out(plan, training_table) if is_training_table else None,
        feature_names=tuple(feature.name for feature in encoder.features),
        missing_mask=missing_mask,
        fitted_row_count=dataset.row_count,
        usable_row_count=plan.source.usable_row_count,
        extrapolations=find_extrapolations(encoder.features, training_rows, values, is_new),
    )


def decode_channels(channels: Floats) -> Floats:
    """Return the number or the most probable class index in each row of `channels`; NaN stays NaN."""
    values = channels[0] if len(channels) == 1 else channels.argmax(axis=0)
    return np.where(np.isnan(channels[0]), np.nan, values)


def _predict_held_out(plan: Plan, table: Table) -> Floats:
    """Return out-of-fold predictions (channels, rows of `table`); NaN in rows that no fold holds out."""
    plan = _create_final_plan(plan, table, HELD_OUT_ROW_FACTOR)
    channels = np.full((plan.loss.channel_count, table.row_count), np.nan)
    if held_out := evaluate_held_out(plan, with_importances=False):
        channels[:, plan.dataset.row_numbers - 1] = held_out.predictions
    return channels


def _create_final_plan(plan: Plan, table: Table, row_factor: int) -> Plan:
    """Return `plan` without its sweep, on up to `row_factor` times its family's default row count."""
    final_plan, dataset = plan.without_sweep(), plan.dataset
    row_count = min(plan.source.usable_row_count, row_factor * plan.family.default_max_rows)
    while row_count > dataset.row_count:
        shape = DataShape(row_count, dataset.x.shape[1], dataset.indicator_count, dataset.class_count)
        if not plan.family.get_infeasibility_reason(plan.hyperparameters, shape):
            source = create_source(plan.experiment, LoadedTables(table), max_rows=row_count)
            return replace(final_plan, source=source)
        row_count = row_count * 9 // 10
    return final_plan
