import os
from dataclasses import replace

import pytest

from bvdesk.analysis import evaluator as evaluator_module
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.sweep_merging import create_remainder_plans, merge_reference_result
from bvdesk.analysis.verdict import create_reference_plans
from tests.analysis.builders import create_sine_table, create_sweep, create_synthetic_plan, create_table_plan

SWEEP = create_sweep("degree", 1, 3, 5)


def get_selection_numbers(result):
    estimates = [
        estimate
        for point in result.sweep_points
        for estimate in (point.selection_error, point.selection_train_error, point.selection_baseline)
    ]
    return [number for estimate in estimates for number in (estimate.value, *estimate.block_influences)]


@pytest.mark.parametrize("is_table", [False, True])
def test_a_merged_result_equals_that_of_the_whole_sweep(is_table):
    settings = {"repeats": 6, "degree": 3, "sweep": SWEEP}
    plan = (
        create_table_plan(create_sine_table(0, 60), **settings)
        if is_table
        else create_synthetic_plan(**settings)
    )
    reference = plan.with_sweep("degree", range(5)).with_settings(repeats=2 if is_table else 6)
    (remainder,) = create_remainder_plans([reference], [plan.cache_key])
    assert remainder.values == (0, 2, 4)
    results = {plan.cache_key: run_sweep(plan)}
    assert merge_reference_result(reference, results) is None
    results[remainder.cache_key] = run_sweep(remainder)
    merged = merge_reference_result(reference, results)
    assert merged.values.tolist() == [0, 1, 2, 3, 4]
    assert get_selection_numbers(merged) == pytest.approx(get_selection_numbers(run_sweep(reference)))


@pytest.mark.parametrize("changes", [{"seed": 1}, {"repeats": 7}, {"noise": 1}, {"penalty": "ridge"}])
def test_a_sweep_with_other_settings_is_not_reused(changes):
    plan = create_synthetic_plan(repeats=6, sweep=SWEEP)
    assert create_remainder_plans([plan], [plan.cache_key]) == []
    assert create_remainder_plans([plan], [plan.with_settings(**changes).cache_key]) == [plan]


def test_the_verdict_fits_each_value_once(monkeypatch):
    plan, fitted_values = create_synthetic_plan(repeats=10, degree=3, sweep=SWEEP), []

    def record_sweep(plan, **options):
        fitted_values.extend(plan.values)
        return run_sweep(plan, **options)

    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    monkeypatch.setattr(evaluator_module, "run_sweep", record_sweep)
    Evaluator().evaluate_verdict(plan, other_plans=[plan])
    assert tuple(sorted(fitted_values)) == create_reference_plans(plan)[0].values


def test_the_window_fits_only_the_missing_values_and_an_export_reuses_them(state, runtime):
    state.update_settings(repeats=10, degree=3, sweep=SWEEP)
    runtime.busy_runners[0].run_job()
    references = create_reference_plans(state.plan)
    assert set(state.scheduler.running_plan.values) == set(references[0].values) - {1, 3, 5}
    assert state.verdict is None
    runtime.run_until_idle()
    assert state.verdict is not None
    assert state.evaluator.copy_complete_results(references).get_verdict(references) == state.verdict


@pytest.mark.parametrize("is_table", [False, True])
def test_only_a_table_s_selection_errors_are_final_before_its_last_training_set(is_table):
    settings = {"repeats": 6, "degree": 3, "sweep": SWEEP}
    table_plan = create_table_plan(create_sine_table(0, 60), **settings)
    plan = table_plan if is_table else create_synthetic_plan(**settings)
    partial_result = replace(run_sweep(plan), completed_count=2)
    assert (merge_reference_result(plan, {plan.cache_key: partial_result}) is not None) == is_table
    assert not merge_reference_result(
        plan, {plan.cache_key: replace(partial_result, is_cross_validated=False)}
    )
