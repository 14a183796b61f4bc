"""Builders of in-memory tables and plans, and helpers that evaluate a plan."""

import numpy as np

from bvdesk import Experiment, Sweep, TableData
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.ranking import create_ranking_plan, stream_ranking
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import compute_verdict, create_reference_plans
from bvdesk.data.table_source import LoadedTables
from bvdesk.tables.table import Column, Table


def create_column(name, values):
    """Return a category column if `values` are strings, and a number column otherwise."""
    if np.asarray(values).dtype.kind == "U":
        labels, codes = np.unique(values, return_inverse=True)
        return Column(name, "category", codes.astype(float), tuple(labels.tolist()))
    return Column(name, "number", np.asarray(values, dtype=float))


def create_table(**columns):
    return Table(tuple(create_column(name, values) for name, values in columns.items()))


def create_sine_table(seed, row_count, noise=0.3):
    """Return a table of x ~ U(−1, 1) and y = sin(πx) + N(0, noise²)."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, row_count)
    return create_table(x=x, y=np.sin(np.pi * x) + noise * rng.normal(size=row_count))


def create_table_plan(table, features=("x",), test=None, **changes):
    """Return the plan that predicts column y of `table`, with `test` as the test table."""
    experiment = Experiment(data=TableData("table.csv", "y", features)).changed(**changes)
    return create_plan(experiment, LoadedTables(table, test))


def create_synthetic_plan(**changes):
    return create_plan(Experiment().changed(**changes))


def create_sweep(parameter, *values):
    return Sweep(parameter, values)


def compute_current_point(plan, validate=True):
    """Return the `SweepPoint` of the plan's current settings."""
    return run_sweep(plan.without_sweep(), validate=validate).sweep_points[0]


def compute_table_ranking(plan, table):
    *_, ranking = stream_ranking(create_ranking_plan(plan, LoadedTables(table)))
    return ranking


def compute_plan_verdict(plan, ranking=None):
    references = [(reference, run_sweep(reference)) for reference in create_reference_plans(plan)]
    return compute_verdict(references, ranking)
