"""Finds the unused columns of a table that are worth adding to its features."""

from collections.abc import Iterator, Sequence

import numpy as np

from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.planning import create_plan
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import VISIBLE_FEATURES, Experiment, Model, Sweep, Validation
from bvdesk.experiment.regularization import Regularization
from bvdesk.tables.column_selection import list_usable_features
from bvdesk.utils.errors import InputError

MAX_FINALIST_COLUMNS = 12  # of more columns, a linear model selects this many for the current model to try
SCREENING_SETTINGS = {
    "model": Model("polynomial", degree=1),
    "regularization": Regularization("ridge", 1e-3),
    "validation": Validation(5),
    "max_rows": 2000,
    "size": None,
}


def generate_feature_plans(plan: Plan, tables: LoadedTables) -> Iterator[tuple[tuple[str, ...], Plan]]:
    """Yield the names and the plan of all unused columns together, and then of the best single one.

    Each plan sweeps the feature count without and with the columns, so both models use the same rows.
    """
    experiment, data = plan.experiment, plan.experiment.table_data
    if data is None or data.target is None or experiment.model.visible_features:
        return
    used_names = {data.rows_by, *data.features}
    names = [name for name in list_usable_features(tables.main, data.target) if name not in used_names]
    if len(names) > 1 and (all_columns_plan := _create_feature_plan(experiment, names, tables)):
        yield tuple(names), all_columns_plan
    if len(names) > MAX_FINALIST_COLUMNS:
        names = _sort_by_gain(experiment.changed(**SCREENING_SETTINGS), names, tables)[:MAX_FINALIST_COLUMNS]
    best_names = _sort_by_gain(experiment, names, tables)[:1]
    if best_names and (best_column_plan := _create_feature_plan(experiment, best_names, tables)):
        yield tuple(best_names), best_column_plan


def _create_feature_plan(experiment: Experiment, names: Sequence[str], tables: LoadedTables) -> Plan | None:
    """Return the plan with the columns `names` added, or None if it is infeasible."""
    data = experiment.table_data
    assert data is not None
    features = (*data.features, *names)
    has_gaps = any(np.isnan(column.values).any() for column in tables.main.columns if column.name in names)
    experiment = experiment.changed(
        features=features,
        # With "drop", a sparse column would remove most of the rows.
        missing="auto" if has_gaps and data.missing == "drop" else data.missing,
        sweep=Sweep(VISIBLE_FEATURES.name, (len(data.features), len(features))),
    )
    try:
        return create_plan(experiment, tables)
    except InputError:
        return None


def _sort_by_gain(experiment: Experiment, names: Sequence[str], tables: LoadedTables) -> list[str]:
    """Return the feasible ones of `names`, first the one that lowers the cross-validation error most."""
    error_changes = {}
    for name in names:
        if plan := _create_feature_plan(experiment, [name], tables):
            before, after = (cross_validate(subplan)[0] for subplan in plan.split_by_dataset())
            if before and after:
                error_changes[name] = after.error.value - before.error.value
    return sorted(error_changes, key=error_changes.__getitem__)
