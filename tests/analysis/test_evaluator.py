import os
import pickle
from dataclasses import replace

import pytest
from threadpoolctl import threadpool_limits

from bvdesk.analysis import evaluator as evaluator_module
from bvdesk.analysis.evaluator import Evaluator, create_sweep_job
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import Diagnosis, create_reference_plans
from bvdesk.parallel import offloading
from bvdesk.parallel.pool import get_shared_pool
from tests.analysis.builders import create_sweep, create_synthetic_plan
from tests.parallel.helpers import wait_until


@pytest.fixture(scope="module")
def plans():
    return [create_synthetic_plan(seed=seed, repeats=4) for seed in range(4)]


@pytest.fixture(scope="module")
def result(plans):
    return run_sweep(plans[0])


@pytest.fixture
def computed_plans(monkeypatch):
    """The plans that are computed, all in this process."""
    computed_plans = []

    def record_sweep(plan, **options):
        computed_plans.append(plan)
        return run_sweep(plan, **options)

    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    monkeypatch.setattr(evaluator_module, "run_sweep", record_sweep)
    return computed_plans


def get_numbers(result):
    return [
        (point.test_error.value, point.cv_error.value, *(term.value for term in point.terms.values()))
        for point in result.sweep_points
    ]


def test_a_sweep_job_ends_with_the_complete_result(plans, result):
    items = []
    create_sweep_job(plans[0]).work(items.append)
    assert items[-1].is_complete
    assert sum(get_numbers(items[-1]), ()) == pytest.approx(sum(get_numbers(result), ()), rel=1e-9)


def test_plans_with_one_cache_key_are_computed_once(plans, computed_plans):
    evaluator = Evaluator()
    results = evaluator.evaluate_plans([plans[0], plans[1], create_synthetic_plan(seed=0, repeats=4)])
    assert results[0] is results[2] is evaluator.evaluate_plan(plans[0]) is not results[1]
    assert computed_plans == plans[:2]


def test_a_snapshot_is_neither_copied_nor_returned_as_complete(plans, result):
    evaluator, snapshot = Evaluator(), replace(result, completed_count=2)
    evaluator.store_result(plans[0], snapshot)
    assert evaluator.get_result(plans[0]) is snapshot
    assert evaluator.get_complete_result(plans[0]) is None
    assert evaluator.get_pinned_results(plans[:1]) == ()
    assert evaluator.copy_complete_results(plans).get_result(plans[0]) is None
    assert evaluator.evaluate_plan(plans[0]).is_complete
    evaluator.discard_result(plans[0])
    assert evaluator.get_result(plans[0]) is None


def test_retain_results_keeps_the_plans_and_the_most_recent_spares(plans, result):
    evaluator = Evaluator()
    for plan in plans:
        evaluator.store_result(plan, result)
    evaluator.retain_results(plans[:1], spare_count=2)
    assert [bool(evaluator.get_result(plan)) for plan in plans] == [True, False, True, True]
    evaluator.retain_results([plans[2], plans[2]], spare_count=1)
    assert [bool(evaluator.get_result(plan)) for plan in plans] == [True, False, True, False]


def test_a_pickled_copy_holds_only_the_requested_results(plans, result):
    evaluator = Evaluator()
    for plan in plans[:2]:
        evaluator.store_result(plan, result)
    copy = pickle.loads(pickle.dumps(evaluator.copy_complete_results(plans[:1])))
    assert get_numbers(copy.get_complete_result(plans[0])) == get_numbers(result)
    assert copy.get_result(plans[1]) is None


def test_the_verdict_is_the_same_with_and_without_cross_validated_references(computed_plans):
    plan, evaluator = create_synthetic_plan(degree=0, repeats=20), Evaluator()
    reference_plans = create_reference_plans(plan)
    verdict = evaluator.evaluate_verdict(plan)
    assert verdict.diagnosis is Diagnosis.UNDER
    assert evaluator.evaluate_verdict(plan) == verdict and len(computed_plans) == len(reference_plans)
    assert evaluator.get_verdict(reference_plans) is None
    assert all(result.sweep_points[0].cv_error for result in evaluator.evaluate_plans(reference_plans))
    assert evaluator.get_verdict(reference_plans) == verdict


def test_progress_counts_training_sets_and_then_marks_the_references():
    plan, reports = create_synthetic_plan(repeats=10, sweep=create_sweep("noise", 0.1, 0.2)), []
    Evaluator().evaluate_verdict(plan, reports.append, other_plans=[plan])
    counts = [report.completed_count for report in reports if not report.is_reference]
    assert counts == sorted(counts) and (counts[0], counts[-1]) == (0, 10)
    assert reports[-1].is_reference


def test_numbers_do_not_depend_on_the_process_or_on_the_caller_s_blas_threads(plans, monkeypatch):
    plan = create_synthetic_plan(family="kernel", size=400, repeats=2)
    with threadpool_limits(2):
        expected = get_numbers(Evaluator().evaluate_plan(plan))
    offloaded_jobs, run_job = [], offloading._Offloader._run_job

    def record_job(offloader, job):
        offloaded_jobs.append(items := run_job(offloader, job))
        return items

    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(offloading, "OFFLOAD_DELAY_SECONDS", 0)
    monkeypatch.setattr(offloading._Offloader, "_run_job", record_job)
    results = Evaluator().evaluate_plans(
        [plans[0], plan], lambda progress: wait_until(lambda: len(offloaded_jobs) == 2)
    )
    get_shared_pool().close()
    assert results[1] is offloaded_jobs[1][0][0]
    assert get_numbers(results[1]) == expected
