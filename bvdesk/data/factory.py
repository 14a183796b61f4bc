"""Construction of the `DataSource` that an experiment specifies."""

from bvdesk.data.mixture_source import MixtureSource
from bvdesk.data.probability_source import ProbabilitySource
from bvdesk.data.regression_source import RegressionSource
from bvdesk.data.source import DataSource
from bvdesk.data.table_source import MAX_CELLS, LoadedTables, create_table_source
from bvdesk.experiment.class_generator import ClassGenerator, ProbabilityGenerator
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.generator import Generator


def create_source(
    experiment: Experiment, tables: LoadedTables | None = None, max_rows: int = MAX_CELLS
) -> DataSource:
    """Return the source of `experiment.data`. A table needs `tables`, and is sampled down to `max_rows`."""
    data, seed = experiment.data, experiment.seed
    if isinstance(data, Generator):
        return RegressionSource(data, seed)
    if isinstance(data, ClassGenerator):
        return MixtureSource(data, seed)
    if isinstance(data, ProbabilityGenerator):
        return ProbabilitySource(data, seed)
    assert tables is not None
    return create_table_source(tables, data, seed, max_rows)
