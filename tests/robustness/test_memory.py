"""A run stays within its memory estimate, or is rejected before it starts."""

import gc
import tracemalloc

import numpy as np
import pytest

from bvdesk import ClassGenerator, InputError, Sweep
from bvdesk.analysis.memory import MAX_BYTES
from bvdesk.analysis.reference_fit import fit_reference_set
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import create_reference_plans
from tests.analysis.builders import create_synthetic_plan, create_table, create_table_plan


def create_random_table_plan(row_count, feature_count=1, class_count=0, **changes):
    rng = np.random.default_rng(0)
    columns = {f"x{index}": rng.normal(size=row_count) for index in range(feature_count)}
    y = rng.integers(0, class_count, row_count).astype(str) if class_count else rng.normal(size=row_count)
    return create_table_plan(
        create_table(**columns, y=y), tuple(columns), max_rows=200_000, repeats=4, folds=2, **changes
    )


def create_ridge_settings(value_count):
    return {"penalty": "ridge", "sweep": Sweep("strength", np.geomspace(1e-3, 1, value_count))}


def create_network_plan(unit_counts, **changes):
    return create_synthetic_plan(
        family="network", epochs=1, size=2, irrelevant=99, sweep=Sweep(None, unit_counts), **changes
    )


def trace_peak_bytes(function, plan):
    """Return `function(plan)` and the peak of the memory that it allocated."""
    tracemalloc.start()
    try:
        return function(plan), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        gc.collect()


# Each key names the factors whose product dominates the memory.
ACCEPTED_PLANS = {
    "values × rows": lambda: create_random_table_plan(200_000, **create_ridge_settings(40)),
    "values × rows × classes": lambda: create_random_table_plan(
        50_000, class_count=20, family="tree", loss="brier"
    ),
    "values × folds × shuffles": lambda: create_random_table_plan(
        4000, shuffles=100, **create_ridge_settings(300)
    ),
    "columns × plot grid": lambda: create_random_table_plan(
        100, 2000, class_count=2, family="tree", sweep=Sweep(None, [1])
    ),
}
REJECTED_PLANS = {
    "values × rows × classes": lambda: create_random_table_plan(
        200_000, class_count=20, family="neighbors", sweep=Sweep(None, range(1, 501))
    ),
    "a table's sizes": lambda: create_random_table_plan(200_000, sweep=Sweep("size", range(1000, 1500))),
    "generated sizes": lambda: create_synthetic_plan(
        data=ClassGenerator(), sweep=Sweep("size", range(99_501, 100_001))
    ),
    "values × weights": lambda: create_network_plan(range(501, 1001)),
}


@pytest.mark.parametrize("factors", ACCEPTED_PLANS)
def test_peak_memory_is_within_the_estimate(factors):
    plan = ACCEPTED_PLANS[factors]()
    _, peak_bytes = trace_peak_bytes(run_sweep, plan)
    assert peak_bytes <= plan.estimate_bytes(plan.parameter.name, plan.values) <= MAX_BYTES


def test_peak_memory_of_large_networks_does_not_grow_with_repeats():
    plan = create_network_plan([1000], repeats=20)  # one batch holds 16 of these networks
    _, peak_bytes = trace_peak_bytes(run_sweep, plan)
    _, doubled_peak_bytes = trace_peak_bytes(run_sweep, plan.with_settings(repeats=40))
    assert doubled_peak_bytes <= 1.05 * peak_bytes <= plan.estimate_bytes("units", plan.values) <= MAX_BYTES


@pytest.mark.parametrize("factors", REJECTED_PLANS)
def test_plan_over_the_memory_limit_is_rejected(factors):
    with pytest.raises(InputError, match="GB of memory; the limit is 1 GB"):
        REJECTED_PLANS[factors]()


def test_reference_sweeps_skip_values_to_stay_within_the_limit():
    plan = create_random_table_plan(200_000, class_count=20, family="tree", sweep=Sweep("depth", [3]))
    (reference,) = create_reference_plans(plan)
    assert len(reference.values) > 2
    assert reference.estimate_bytes("depth", reference.values) <= MAX_BYTES


def test_too_many_columns_are_rejected():
    with pytest.raises(InputError, match="2,001 columns"):
        create_random_table_plan(10, 2001, class_count=2)


def test_long_test_table_is_predicted_in_chunks():
    x = np.random.default_rng(0).uniform(0, 20, 200_000)
    labels = x.astype(int).astype(str)
    train, test = create_table(x=x[:1000], y=labels[:1000]), create_table(x=x, y=labels)
    plan = create_table_plan(
        train, test=test, max_rows=200_000, family="neighbors", sweep=Sweep("k", range(1, 51))
    )
    fits, peak_bytes = trace_peak_bytes(fit_reference_set, plan)
    assert peak_bytes < 200e6
    sorted_x = np.sort(x[:1000])
    nearest = sorted_x[np.searchsorted((sorted_x[1:] + sorted_x[:-1]) / 2, x)]
    assert fits[0].test_file_error.value == pytest.approx(np.mean(nearest.astype(int) != x.astype(int)))
