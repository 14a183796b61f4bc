"""Selection of a table's usable rows, given its missing values and the rows that the user excluded."""

import numpy as np

from bvdesk.data.row_usage import MissingValues, RowUsage
from bvdesk.experiment.table_data import TableData
from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Bools
from bvdesk.utils.errors import InputError

MIN_ROWS = 5
# With `missing = "auto"`, incomplete rows are dropped only within both limits.
MAX_DROPPED_ROWS = 10
MAX_DROPPED_FRACTION = 0.05


def find_usable_rows(
    table: Table, settings: TableData, target: Column, features: tuple[Column, ...], key: Column | None
) -> tuple[Bools, RowUsage]:
    """Return the mask (rows,) of usable rows, and their counts. `key` groups or orders the rows."""
    is_usable = np.ones(table.row_count, dtype=bool)
    if invalid_numbers := [number for number in settings.excluded if not 1 <= number <= table.row_count]:
        raise InputError(
            f"excluded names row {invalid_numbers[0]}, but the table has {table.row_count:,} rows.",
            "excluded",
        )
    is_usable[np.array(settings.excluded, dtype=np.intp) - 1] = False
    is_automatic = settings.missing == "auto"
    # A row without a group key can form a group of its own, but a row without a time cannot be ordered.
    is_key_optional = is_automatic and settings.rows == "grouped"
    required = {column.name: column for column in (target, None if is_key_optional else key) if column}
    for column in required.values():
        is_usable &= ~np.isnan(column.values)
    is_complete = is_usable.copy()
    for column in features:
        is_complete &= ~np.isnan(column.values)
    max_dropped_count = min(MAX_DROPPED_ROWS, MAX_DROPPED_FRACTION * int(is_usable.sum()))
    is_imputing = settings.missing == "impute" or (
        is_automatic and int(np.sum(is_usable & ~is_complete)) > max_dropped_count
    )
    missing_values = []
    for name, column in ({column.name: column for column in (target, *features)} | required).items():
        if missing_count := table.row_count - table.get_column(name).present_count:
            is_level = column.present_count == table.row_count
            is_imputed = is_level or (is_imputing and name not in required)
            missing_values.append(MissingValues(name, missing_count, is_imputed, is_level))
    is_usable = is_usable if is_imputing else is_complete
    usage = RowUsage(
        table.row_count,
        int(is_usable.sum()),
        len(set(settings.excluded)),
        tuple(missing_values),
        is_imputing=is_imputing,
    )
    _validate_row_count(usage)
    return is_usable, usage


def _validate_row_count(usage: RowUsage) -> None:
    if usage.usable_count >= MIN_ROWS:
        return
    causes = [f"you excluded {usage.excluded_count:,}"] if usage.excluded_count else []
    causes += [
        f"{missing.column_name} is missing in {missing.count:,}"
        for missing in usage.missing_values
        if not missing.is_imputed
    ]
    explanation = f": {'; '.join(causes)}" if causes else ""
    raise InputError(
        f"{usage.usable_count} of {usage.row_count:,} rows used{explanation}. "
        f"At least {MIN_ROWS} are needed.",
        "features",
    )
