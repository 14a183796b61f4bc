import os

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import bvdesk
from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.estimate import UNIT_INFLUENCES, Estimate
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.ranking import create_ranking_plan, stream_ranking
from bvdesk.analysis.ranking_search import ModelSearch
from bvdesk.analysis.ranking_selection import estimate_selection_optimism, is_equivalent, is_tied
from bvdesk.cli import main
from bvdesk.data.splits import generate_folds
from bvdesk.data.table_source import LoadedTables
from bvdesk.models.registry import FAMILIES
from tests.analysis.builders import compute_current_point, create_sine_table, create_table, create_table_plan


def rank_table(table, features=("x",), **changes):
    plan = create_table_plan(table, features, **changes)
    return list(stream_ranking(create_ranking_plan(plan, LoadedTables(table))))


@pytest.fixture(scope="module")
def sine_table():
    return create_sine_table(0, 240)


@pytest.fixture(scope="module")
def snapshots(sine_table):
    return rank_table(sine_table)


def test_fast_families_are_ranked_first_and_models_are_sorted_by_error(snapshots):
    first, *_, last = snapshots
    assert not first.is_complete and last.is_complete and not last.has_terms
    assert {model.family for model in first.models} < {model.family for model in last.models}
    errors = [model.error.value for model in last.models]
    assert errors == sorted(errors)
    assert last.expected_error.value == pytest.approx(0.3**2, rel=0.25)
    assert last.recommended.is_tied
    assert (last.models[-1].family.name, last.models[-1].is_tied) == ("linear", False)


def test_the_linear_error_equals_scikit_learn_on_the_same_folds(sine_table, snapshots):
    model, plan = snapshots[-1].models[-1], create_table_plan(sine_table)
    x, y, squared_error = plan.dataset.x, plan.dataset.y, 0
    for train, test in generate_folds(plan.dataset, plan.experiment.validation, 0):
        estimator = make_pipeline(
            MinMaxScaler((-1, 1)), Ridge(len(train) * model.hyperparameters["strength"])
        )
        squared_error += np.sum((estimator.fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2)
    assert model.error.value == pytest.approx(squared_error / len(y), rel=1e-6)


def test_an_adopted_model_has_the_same_cross_validation_and_cache_key(sine_table, snapshots):
    tables, ranking = LoadedTables(sine_table), snapshots[-1]
    plan = create_plan(ranking.recommended.experiment, tables)
    cv = compute_current_point(plan.with_settings(repeats=2)).cv
    assert cv.error.block_influences == pytest.approx(ranking.recommended.error.block_influences)
    assert cv.baseline.value == pytest.approx(ranking.baseline.value)
    plans = plan, create_table_plan(sine_table, family="tree", size=20), create_table_plan(sine_table, seed=1)
    keys = [create_ranking_plan(each, tables).cache_key for each in plans]
    assert keys[0] == keys[1] != keys[2]


def test_a_cached_ranking_takes_the_current_settings_and_gains_terms(sine_table, snapshots):
    evaluator = Evaluator()
    ranking_plan = create_ranking_plan(create_table_plan(sine_table, repeats=50), LoadedTables(sine_table))
    evaluator.store_ranking(ranking_plan, snapshots[-1])
    ranking = evaluator.evaluate_ranking(ranking_plan, with_terms=True)
    assert ranking.recommended.experiment.repeats == 50
    assert ranking.noise_bound.value == pytest.approx(0.3**2, rel=0.25)
    for model in ranking.models:
        assert sum(term.value for term in model.terms.values()) == pytest.approx(model.error.value)
    assert ranking.models[-1].terms["variance"].value < 0.03 * ranking.models[-1].error.value


def test_grouped_rows_with_a_useless_feature_are_no_better_than_the_mean():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 30)).repeat(4, axis=1)
    table = create_table(x=x, y=y + 0.01 * rng.normal(size=120), subject=np.arange(120) // 4)
    ranking = rank_table(table, rows="grouped", rows_by="subject")[-1]
    assert ranking.expected_error.value > 0.7 * ranking.baseline.value


def test_ordered_classes_report_the_error_with_an_unused_column():
    x, signal = np.random.default_rng(0).normal(size=(2, 90))
    table = create_table(x=x, signal=signal, y=np.where(signal + 0.3 * x > 0, "a", "b"))
    ranking = rank_table(table, rows="ordered")[-1]
    assert (ranking.unused_features, ranking.fold_count) == (("signal",), 5)
    assert ranking.all_features_error.value < 0.1 < 0.25 < ranking.models[0].error.value


@pytest.mark.parametrize("y", [[1, 2, 4, 3, 7], [2, 2, 2, 2, 3]])
def test_the_smallest_table_is_ranked(y):
    assert np.isfinite(rank_table(create_table(x=[1, 2, 3, 4, 6], y=y))[-1].expected_error.value)


def test_a_linear_truth_drops_slow_families_with_any_core_count(monkeypatch):
    rng = np.random.default_rng(0)
    columns = dict(zip("abcdefg", rng.normal(size=(7, 300)), strict=True))
    table = create_table(**columns, y=sum(columns.values()) + 0.5 * rng.normal(size=300))
    errors = []
    for core_count in (1, 2):
        monkeypatch.setattr(os, "process_cpu_count", lambda count=core_count: count)
        ranking = rank_table(table, tuple(columns))[-1]
        errors.append([model.error.value for model in ranking.models])
    assert errors[0] == errors[1]
    assert ranking.recommended.family.name == "linear"
    assert {"forest", "boosting"} <= {family.name for family in ranking.eliminated_families}


def test_the_optimism_of_equally_good_candidates_restores_their_true_error():
    all_losses = np.random.default_rng(0).chisquare(1, (20, 30, 200))
    min_errors = all_losses.mean(axis=2).min(axis=1)
    optimism = [estimate_selection_optimism(losses, np.arange(200), 0) for losses in all_losses]
    assert min_errors.mean() < 0.85
    assert np.mean(min_errors + optimism) == pytest.approx(1, abs=0.04)


def test_a_tie_with_a_large_excess_is_not_equivalent():
    best, erratic = Estimate(1, 0.1 * UNIT_INFLUENCES), Estimate(1.5, UNIT_INFLUENCES)
    assert is_tied(erratic, best, 0) and not is_equivalent(erratic, best, 0)


def test_compare_reports_a_table_file_and_rejects_generated_data(tmp_path):
    x, z, noise = np.random.default_rng(0).normal(size=(3, 60))
    path = tmp_path / "table.csv"
    np.savetxt(path, np.c_[x * z + 0.3 * noise, x, z], "%.4f", ",", header="y,x,z", comments="")
    report = bvdesk.compare(path, target="y")
    recommended = report.as_dict()["recommended"]
    assert (recommended["family"], recommended["settings"]["degree"]) == ("polynomial", 2)
    assert recommended["cv_error"] <= recommended["expected_error"] < 0.2
    assert report.recommended_experiment.data.features == ("x", "z")
    assert str(report).startswith("Recommended: Polynomial, degree 2, ridge λ ")
    with pytest.raises(bvdesk.InputError, match="needs a table"):
        bvdesk.compare(bvdesk.Experiment())


def test_compare_names_the_options_that_it_overrides(tmp_path, capsys):
    (path := tmp_path / "table.csv").write_text("x,y\n1,1\n2,2\n3,4\n4,3\n6,7\n")
    assert main(["compare", str(path), "--target", "y", "--set", "degree=2", "--set", "seed=1"]) == 0
    output = capsys.readouterr().out
    assert "--set degree has no effect" in output and "--set seed" not in output


def test_a_classifier_is_tuned_by_its_brier_score_and_ranked_by_its_error_rate():
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    table = create_table(x=x, y=np.where(x + noise > 0, "a", "b"))
    search = ModelSearch(create_table_plan(table))
    candidates = search.create_candidates([FAMILIES["neighbors"]])
    search.complete_candidates(candidates)
    (finalist,) = search.select_finalists()

    def compute_error(k, loss):
        plan = create_table_plan(table, family="neighbors", k=k, loss=loss).without_sweep()
        return cross_validate(plan)[0].error.value

    k_values = [candidate.value for candidate in candidates]
    assert finalist.value == min(k_values, key=lambda k: compute_error(k, "brier"))
    assert finalist.losses.mean() == pytest.approx(compute_error(finalist.value, None))


def test_a_family_with_many_times_the_least_error_is_dropped_before_100_rows():
    noise, *features = np.random.default_rng(0).normal(size=(11, 200))
    columns = {f"x{index}": values for index, values in enumerate(features)}
    search = ModelSearch(
        create_table_plan(create_table(**columns, y=sum(features) + 0.01 * noise), tuple(columns))
    )
    search.complete_candidates(search.create_candidates([FAMILIES["linear"]]))
    candidates = search.create_candidates([FAMILIES["fourier"]])
    assert search.screen_candidates(candidates) == []
    assert {np.isfinite(candidate.losses).sum() for candidate in candidates} == {40}
