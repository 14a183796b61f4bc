"""The `DataSource` of a table: its selected rows and columns, encoded and sampled."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bvdesk.data.dataset import Dataset, Variable, resolve_plot_axes
from bvdesk.data.encoding import FeatureEncoder, get_feature_columns, get_usable_column
from bvdesk.data.plot_grid import create_plot_grid
from bvdesk.data.random_streams import RandomStream, draw_uniforms
from bvdesk.data.row_groups import assign_groups
from bvdesk.data.row_selection import find_usable_rows
from bvdesk.data.row_usage import HoldoutUsage, RowUsage
from bvdesk.data.secondary_table import extract_features, get_reader_notes
from bvdesk.data.splits import draw_disjoint_pair, get_max_pair_size
from bvdesk.data.targets import create_target_column, encode_classes, validate_log_target
from bvdesk.experiment.generator import SIZE
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.table_data import TableData
from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Floats, Ints
from bvdesk.utils.errors import InputError

MAX_CELLS = 10_000_000  # rows × encoded columns
MAX_COLUMNS = 5_000  # encoded
MAX_CLASS_COLUMNS = 2_000  # lower, because each is stored at every point of the plot grid


@dataclass(frozen=True)
class LoadedTables:
    """The parsed files of an experiment."""

    main: Table
    test: Table | None = None


@dataclass(frozen=True, eq=False)
class TableSource:
    """Implements `DataSource`."""

    dataset: Dataset
    features: tuple[Variable, ...]
    target: Variable
    x_axis_index: int
    y_axis_index: int | None
    row_usage: RowUsage
    cache_key: Hashable

    has_ground_truth = False
    sampler = None
    true_function = None
    input_domain = (-1.0, 1.0)  # the identity map: `dataset.x` is in the table's units

    @property
    def usable_row_count(self) -> int:
        return self.row_usage.usable_count

    @functools.cached_property
    def max_training_size(self) -> int:
        return get_max_pair_size(self.dataset)

    def get_sweep_parameters(self) -> tuple[Parameter, ...]:
        max_size = self.max_training_size
        grid = tuple(sorted({max(2, round(max_size * 2 ** (-step / 2))) for step in range(9)}))
        return (replace(SIZE, default=max_size, limits=(2, max_size), grid=grid, default_range=None),)

    def get_shapes(self, training_size: int, feature_count: int) -> list[tuple[int, int, int]]:
        counts = self.dataset.count_columns(feature_count)
        return [(training_size, *counts), (self.dataset.row_count, *counts)]

    def draw_plot_points(self, set_index: int, training_size: int, seed: int) -> Floats:
        rows = draw_disjoint_pair(self.dataset, training_size, seed, set_index // 2)[set_index % 2]
        return self.dataset.get_plot_points(rows)


def create_table_source(tables: LoadedTables, settings: TableData, seed: int, max_rows: int) -> TableSource:
    """Return the source of the rows and columns that `settings` selects, sampled down to `max_rows`."""
    # The training size does not affect the source, so it is removed from the cache key.
    return _build_source(tables, replace(settings, size=None), seed, max_rows)


@functools.lru_cache(maxsize=4)
def _build_source(tables: LoadedTables, settings: TableData, seed: int, max_rows: int) -> TableSource:
    table = tables.main
    if settings.target is None or not settings.features:
        raise InputError("Choose a target and at least one feature.", "features")
    target = get_usable_column(table, settings.target, "target")
    features = get_feature_columns(table, settings.features, settings.missing)
    encoder = FeatureEncoder.from_columns(features)
    key = None if settings.rows_by is None else get_usable_column(table, settings.rows_by, "rows")
    if key is not None and settings.rows == "ordered" and key.labels:
        raise InputError(f"Rows can be ordered by a number or a date, but {key.name} is neither.", "rows")
    x_axis_index, y_axis_index = resolve_plot_axes(settings.features, settings.along, settings.across)

    is_usable, usage = find_usable_rows(table, settings, target, features, key)
    target = create_target_column(target, settings.task, is_usable)
    if settings.target_transform == "log":
        validate_log_target(target, is_usable)
    column_count = len(encoder.feature_indices)
    _validate_column_count(column_count, MAX_CLASS_COLUMNS if target.labels else MAX_COLUMNS)
    rows, max_rows = np.flatnonzero(is_usable), min(max_rows, MAX_CELLS // column_count)
    if len(rows) > max_rows:
        rows, usage = _sample_rows(rows, max_rows, seed), replace(usage, sample_size=max_rows)
    times = None
    if settings.rows == "ordered":
        rows = rows if key is None else rows[np.argsort(key.values[rows], kind="stable")]
        times = rows.astype(float) if key is None else key.values[rows]
    values = np.column_stack([column.values[rows] for column in features])
    for column, column_values in zip(features, values.T, strict=True):
        if np.isnan(column_values).all():
            raise InputError(f"{column.name} is missing in every row used.", "features")
    grid = create_plot_grid(values, features, x_axis_index, y_axis_index, target, rows)
    dataset = Dataset(
        x=encoder(values),
        y=target.values[rows],
        column_names=encoder.column_names,
        feature_indices=encoder.feature_indices,
        row_numbers=rows + 1,
        x_axis_values=values[:, x_axis_index],
        x_axis_grid=grid.x_axis_grid,
        plot_x=encoder(grid.values),
        indicator_count=encoder.indicator_count,
        groups=assign_groups(table, key, target, rows) if settings.rows == "grouped" else None,
        times=times,
        class_count=len(target.labels),
        y_axis_values=grid.y_axis_values,
        y_axis_grid=grid.y_axis_grid,
    )
    if (times is not None and len(np.unique(times)) < 3) or get_max_pair_size(dataset) < 2:
        units = "groups" if settings.rows == "grouped" else "different moments"
        raise InputError(f"There are too few {units} for two training sets and a test set.", "rows")
    if tables.test is not None:
        test_set, test_usage = _create_test_set(
            tables.test, settings, encoder, target.labels, usage.is_imputing, max_rows, seed
        )
        dataset, usage = replace(dataset, test_set=test_set), replace(usage, test_table=test_usage)
    return TableSource(
        dataset,
        tuple(map(_create_variable, features)),
        _create_variable(target),
        x_axis_index,
        y_axis_index,
        usage,
        cache_key=(table.digest, tables.test.digest if tables.test else "", dataset.row_count),
    )


def _create_variable(column: Column) -> Variable:
    return Variable(column.name, column.title, column.kind, column.labels)


def _validate_column_count(column_count: int, max_columns: int) -> None:
    if column_count > max_columns:
        raise InputError(
            f"The features make {column_count:,} columns, with one for each category; "
            f"the limit is {max_columns:,}. Use fewer features.",
            "features",
        )


def _sample_rows(rows: Ints, sample_size: int, seed: int) -> Ints:
    """Return `sample_size` of `rows`, drawn without replacement, in their original order."""
    sort_keys = draw_uniforms(seed, RandomStream.SAMPLE, range(1), len(rows))[0]
    return rows[np.sort(np.argpartition(sort_keys, sample_size)[:sample_size])]


def _create_test_set(
    table: Table,
    settings: TableData,
    encoder: FeatureEncoder,
    class_labels: tuple[str, ...],
    is_imputing: bool,
    max_rows: int,
    seed: int,
) -> tuple[tuple[Floats, Floats], HoldoutUsage]:
    file_name = Path(settings.test_table or "").name
    try:
        values = extract_features(table, encoder.features, "test_table")
        target = get_usable_column(table, settings.target or "", "test_table")
    except InputError as error:
        raise InputError(f"Test file {file_name}: {error}", "test_table") from None
    if class_labels:
        target = replace(target, kind="number", values=encode_classes(target, class_labels))
    has_features = is_imputing | ~np.isnan(values).any(axis=1)
    rows = np.flatnonzero(~np.isnan(target.values) & has_features)
    if target.kind != "number" or not len(rows):
        raise InputError(
            f"Test file {file_name} has no complete row with a value for {target.name}.", "test_table"
        )
    usage = HoldoutUsage(
        file_name,
        table.row_count,
        complete_count=len(rows),
        unseen_class_count=int(np.sum(target.values[rows] < 0)) if class_labels else 0,
        sample_size=max_rows if len(rows) > max_rows else None,
        reader_notes=tuple(get_reader_notes(table, (*encoder.features, target))),
    )
    if usage.sample_size:
        rows = _sample_rows(rows, usage.sample_size, seed)
    return (encoder(values[rows]), target.values[rows]), usage
