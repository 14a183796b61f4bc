"""A plan's default values, cache key and validation."""

import copy
from dataclasses import replace

import pytest

from bvdesk import InputError, Sweep, TableData, run
from bvdesk.analysis.remedies import evaluate_remedies
from bvdesk.models.registry import FAMILIES
from tests.analysis.builders import (
    create_sine_table,
    create_sweep,
    create_synthetic_plan,
    create_table_plan,
)


def test_cache_key_ignores_the_current_value_of_the_swept_parameter():
    assert create_synthetic_plan(degree=2).cache_key == create_synthetic_plan(degree=9, strength=5).cache_key
    assert (
        create_synthetic_plan(size=20, sweep=Sweep("size")).cache_key
        == create_synthetic_plan(size=50, sweep=Sweep("size")).cache_key
    )
    assert (
        create_synthetic_plan(noise=0.1, sweep=Sweep("noise")).cache_key
        == create_synthetic_plan(noise=0.5, sweep=Sweep("noise")).cache_key
    )


def test_cache_key_depends_on_every_setting_of_generated_data():
    changes = {
        "seed": 1, "repeats": 9, "function": "x", "domain": (0, 1), "inputs": "grid", "size": 2, "noise": 0,
        "noise_kind": "heavy-tailed", "irrelevant": 2, "along": "x2", "visible_features": 1, "strength": 1,
        "l1_ratio": 0.1, "penalty": "ridge", "family": "fourier", "folds": 3, "shuffles": 2,
        "leave_one_out": True, "sweep": create_sweep("degree", 1),
    }  # fmt: skip
    base = {"penalty": "elastic-net", "irrelevant": 1}
    plans = [
        create_synthetic_plan(**base),
        *(create_synthetic_plan(**base | {name: value}) for name, value in changes.items()),
    ]
    plans += [create_synthetic_plan(**base, degree=degree, sweep=Sweep("size")) for degree in (1, 2)]
    assert len({plan.cache_key for plan in plans}) == len(plans)


def test_cache_key_depends_on_every_setting_of_a_table():
    table = create_sine_table(0, 60)
    changes = {"size": 2, "rows": "ordered", "missing": "impute", "excluded": (1,), "max_rows": 30, "seed": 1}
    plans = [
        create_table_plan(table),
        *(create_table_plan(table, **{name: value}) for name, value in changes.items()),
    ]
    plans += [
        create_table_plan(replace(table, digest="edited")),
        create_table_plan(table, data=TableData("table.csv", "x", ("y",))),
    ]
    assert len({plan.cache_key for plan in plans}) == len(plans)


def test_default_sweep_includes_the_current_value():
    assert create_synthetic_plan().values == tuple(range(16))
    assert create_synthetic_plan(degree=20).values == tuple(range(31))
    assert 0.0123 in create_synthetic_plan(penalty="ridge", strength=0.0123, sweep=Sweep("strength")).values


def test_infeasible_model_is_rejected_when_the_plan_is_created():
    with pytest.raises(InputError, match=r"coefficients.*Lower degree") as error:
        create_synthetic_plan(degree=20, irrelevant=14)
    assert error.value.field == "degree"
    with pytest.raises(InputError, match="coefficients") as error:
        create_synthetic_plan(degree=1, irrelevant=14, sweep=create_sweep("degree", 1, 20))
    assert error.value.field == "values"


def test_sweep_runs_if_it_omits_an_infeasible_current_value():
    plan = create_synthetic_plan(family="neighbors", k=5, size=3, sweep=create_sweep("k", 1, 2))
    report = run(plan.experiment)
    assert report.as_dict()["values"] == [1, 2] and report.verdict.diagnosis == "cannot tell"
    with pytest.raises(InputError, match="k is 5"):
        next(evaluate_remedies(plan))


def test_changing_other_settings_keeps_the_family_instance_and_the_source():
    plan = create_synthetic_plan()
    plan = replace(plan, family=copy.copy(plan.family))
    changed = plan.with_settings(degree=7)
    assert changed.family is plan.family and changed.source is plan.source
    assert plan.with_settings(family="tree").family is FAMILIES["tree"]
    assert plan.with_settings(size=11).dataset.row_count == 11
