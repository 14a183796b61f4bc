"""The experiment with which a newly opened table starts, in every interface."""

from bvdesk.analysis.planning import create_plan
from bvdesk.data.default_settings import with_default_task
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import TABLE_MODEL, Experiment
from bvdesk.experiment.table_data import TableData
from bvdesk.tables.table import Table

MIN_ROWS_PER_COLUMN = 5  # with fewer, the variance of least squares exceeds a quarter of the noise
MIN_REGULARIZED_COLUMNS = 5


def create_table_experiment(data: TableData, table: Table) -> Experiment:
    """Return the starting experiment for `table`. Settings that `data` specifies are kept.

    Every choice is stored explicitly, so that a saved file does not depend on the defaults.
    Raise `InputError` if the table cannot be fitted.
    """
    experiment = Experiment(data=with_default_task(data, table), model=TABLE_MODEL)
    plan = create_plan(experiment, LoadedTables(table))
    row_count, column_count = plan.dataset.x.shape
    is_wide = column_count >= max(MIN_REGULARIZED_COLUMNS, row_count / MIN_ROWS_PER_COLUMN)
    return plan.experiment.changed(penalty="ridge" if is_wide else "none")
