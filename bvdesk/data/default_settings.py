"""Defaults for the settings that a `TableData` leaves unspecified."""

from dataclasses import replace

from bvdesk.experiment.table_data import TableData
from bvdesk.tables.column_selection import rank_features, suggest_features, suggest_target, suggest_task
from bvdesk.tables.diagnostics import RowDependence, detect_group_effect, detect_row_dependence
from bvdesk.tables.table import Table


def with_default_settings(data: TableData, table: Table, max_features: int | None = None) -> TableData:
    """Return `data` with its target, row dependence and features chosen from `table` where unspecified.

    The task is chosen only along with the target: a file that names a 0/1 target and no task is regression.
    `max_features` limits the default features to the most informative ones.
    """
    target = data.target
    if target is None:
        target = suggest_target(table, data.features)
        data = with_default_task(replace(data, target=target), table)
    if data.rows is None:
        for dependence in detect_row_dependence(table):
            if dependence.is_default and dependence.column != target:
                data = replace(data, rows=dependence.rows, rows_by=dependence.column)
                break
    if data.features:
        return data
    features = suggest_features(table, target)
    if data.rows == "grouped":  # a held-out group's own level is never seen in training
        features = tuple(name for name in features if name != data.rows_by) or features
    ranked_features = rank_features(table, target, features)[:max_features]
    features = tuple(sorted(ranked_features, key=features.index))
    return _with_default_axes(replace(data, features=features), ranked_features)


def with_default_task(data: TableData, table: Table) -> TableData:
    """Return `data` with the task that suits its target, unless it has a task or no target."""
    if data.task or data.target is None:
        return data
    return replace(data, task=suggest_task(table, data.target))


def find_row_question(data: TableData, table: Table) -> RowDependence | None:
    """Return the dependence that only the user can confirm, given the output of `with_default_settings`.

    That is a time column, or a column that may identify groups. Grouping duplicates accounts for neither.
    """
    if data.target is None or (data.rows, data.rows_by) not in ((None, None), ("grouped", None)):
        return None
    questions = (
        dependence
        for dependence in detect_row_dependence(table)
        if not dependence.is_default and dependence.column != data.target
    )
    return next(questions, None) or detect_group_effect(table, data.target)


def _with_default_axes(data: TableData, ranked_features: list[str]) -> TableData:
    """Plot the best features. Sorting `features` would leak the target into a sweep of their count."""
    if data.along or data.across or len(ranked_features) == 1:
        return data
    is_planar = data.task == "classification"
    return replace(data, along=ranked_features[0], across=ranked_features[1] if is_planar else None)
