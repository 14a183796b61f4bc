import pickle

import numpy as np
import pytest

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.remedies import FeatureAddition, RemedyName, evaluate_remedies
from bvdesk.data.table_source import LoadedTables
from bvdesk.reporting.remedies import format_remedy_change, format_remedy_summary
from tests.analysis.builders import (
    compute_current_point,
    compute_table_ranking,
    create_sine_table,
    create_synthetic_plan,
    create_table,
    create_table_plan,
)
from tests.benchmarks import verdicts


def compute_ranking(plan, tables=None, model_ranking=None):
    """Return the complete ranking as the window receives it from a worker process."""
    *partial_rankings, ranking = evaluate_remedies(plan, tables, model_ranking)
    assert ranking.is_complete and not any(partial.is_complete for partial in partial_rankings)
    return pickle.loads(pickle.dumps(ranking))


@pytest.mark.parametrize(
    ("changes", "expected_names"),
    [
        ({"degree": 1, "size": 300}, {"More capacity"}),
        ({"family": "linear", "size": 300}, {"More capacity"}),
        ({"degree": 12}, {"Less capacity", "More data", "More regularization"}),
        ({"degree": 5, "size": 300, "penalty": "ridge", "strength": 100}, {"Less regularization"}),
        ({"function": "x1 + x2", "degree": 1, "size": 500, "visible_features": 1}, {"More features"}),
        ({"family": "tree", "depth": 30}, {"Less capacity", "More regularization"}),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),
)
def test_textbook_remedies_help_and_their_effects_match_a_rerun(changes, expected_names):
    plan = create_synthetic_plan(inputs="stratified", **changes)
    remedies, before = compute_ranking(plan).remedies, compute_current_point(plan)
    helpful_names = {remedy.name for remedy in remedies if remedy.is_helpful}
    assert expected_names <= helpful_names <= expected_names | {"More data"}
    error_changes = [remedy.error.value for remedy in remedies]
    assert error_changes == sorted(error_changes)
    for remedy in remedies:
        after = compute_current_point(create_plan(remedy.experiment))
        assert remedy.experiment.sweep == plan.experiment.sweep
        assert remedy.error.value == pytest.approx(after.test_error.value - before.test_error.value, abs=1e-9)
        for name in ("bias2", "variance"):
            expected = after.terms[name].value - before.terms[name].value
            assert getattr(remedy, name).value == pytest.approx(expected, abs=1e-9)


def test_no_remedy_helps_at_the_noise_floor():
    ranking = compute_ranking(create_synthetic_plan(function="x", degree=1, size=300))
    assert "noise floor" in format_remedy_summary(ranking)
    assert not any(remedy.is_helpful for remedy in ranking.remedies)


def test_extrapolation_to_more_rows_matches_the_least_squares_variance():
    plans = [create_table_plan(create_sine_table(seed, 400), degree=3) for seed in range(5)]
    remedies = [
        next(remedy for remedy in compute_ranking(plan).remedies if remedy.name is RemedyName.MORE_DATA)
        for plan in plans
    ]
    assert remedies[0].experiment is None
    assert format_remedy_change(remedies[0]).startswith("Rows 400 → 800 (forecast: ")
    # Least squares with p coefficients has variance near pσ²/n.
    assert np.mean([remedy.variance.value for remedy in remedies]) == pytest.approx(-4 * 0.09 / 800, rel=0.5)


def test_best_unused_column_is_suggested_but_a_copy_of_the_target_is_not():
    x, relevant, irrelevant, noise = np.random.default_rng(0).normal(size=(4, 200))
    y = x + relevant + 0.3 * noise
    table = create_table(x=x, irrelevant=irrelevant, relevant=relevant, copy=2 * y, y=y)
    remedies = compute_ranking(create_table_plan(table, degree=1), LoadedTables(table)).remedies
    remedy, all_columns_remedy = sorted(remedies[:2], key=lambda each: len(each.change.column_names))
    assert all_columns_remedy.change == FeatureAddition(("irrelevant", "relevant"))
    assert remedy.is_helpful and remedy.change == FeatureAddition(("relevant",))
    assert remedy.experiment.data.features == ("x", "relevant")
    assert remedy.error.value == pytest.approx(-relevant.var(), rel=0.2)


def test_every_unused_column_is_tried_and_a_sparse_one_drops_no_rows():
    rng = np.random.default_rng(0)
    columns = {f"z{index}": rng.normal(size=200) for index in range(20)}
    x, last, sparse, noise = rng.normal(size=(4, 200))
    y = x + last + 0.3 * noise
    sparse[60:] = np.nan
    tables = LoadedTables(table := create_table(x=x, sparse=sparse, **columns, last=last, y=y))
    ranking = compute_ranking(create_table_plan(table, degree=1, missing="drop", repeats=4), tables)
    single, together = (remedy for remedy in ranking.remedies if remedy.name is RemedyName.MORE_FEATURES)
    assert format_remedy_change(single) == "Add last" and single.is_helpful
    assert format_remedy_change(together) == "Add all 22 unused columns" and together.is_helpful
    assert create_plan(together.experiment, tables).dataset.row_count == 200


def test_more_data_helps_a_flexible_model_more_often_than_a_rigid_one():
    def count_helpful_forecasts(degree):
        plans = [
            create_table_plan(create_sine_table(seed, 60), degree=degree, repeats=2) for seed in range(10)
        ]
        remedies = [remedy for plan in plans for remedy in compute_ranking(plan).remedies]
        return sum(remedy.is_helpful for remedy in remedies if remedy.name is RemedyName.MORE_DATA)

    assert count_helpful_forecasts(1) <= 1 and count_helpful_forecasts(7) >= 7


@pytest.mark.parametrize("model", [(("degree", 2),), (("family", "neighbors"), ("k", 5))], ids=str)
def test_forecast_range_covers_the_true_gain(model):
    coverage = verdicts.measure_forecast_coverage(verdicts.draw_friedman, 200, model, table_count=10)
    assert coverage >= verdicts.MIN_FORECAST_COVERAGE


def test_the_recommended_model_is_the_first_remedy_until_it_is_adopted():
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    table = create_table(x=x, y=np.sign(x) + 0.05 * noise)
    plan, tables = create_table_plan(table, degree=1, repeats=12), LoadedTables(table)
    model_ranking = compute_table_ranking(plan, table)
    remedy = compute_ranking(plan, tables, model_ranking).remedies[0]
    assert (remedy.name, remedy.is_helpful) == (RemedyName.OTHER_MODEL, True)
    assert remedy.bias2.value + remedy.variance.value == pytest.approx(remedy.error.value)
    adopted_plan = create_plan(remedy.experiment, tables)
    assert model_ranking.recommended.is_model_of(adopted_plan.experiment)
    errors = [compute_current_point(each).cv_error.value for each in (plan, adopted_plan)]
    assert errors[1] - errors[0] == pytest.approx(remedy.error.value, abs=0.01)
    names = {remedy.name for remedy in compute_ranking(adopted_plan, tables, model_ranking).remedies}
    assert RemedyName.OTHER_MODEL not in names


def test_more_capacity_omits_degrees_that_oscillate_between_the_values_of_a_feature():
    rng = np.random.default_rng(0)
    levels = np.array([1, 3, 7, 14, 28, 56, 90, 180, 365])
    level_means = np.log(levels) + 0.5 * (-1) ** np.arange(len(levels))
    table = create_table(x=levels.repeat(10), y=level_means.repeat(10) + 0.1 * rng.normal(size=90))
    plan = create_table_plan(table, degree=1, repeats=2)
    remedies = {remedy.name: remedy for remedy in compute_ranking(plan).remedies}
    new_plan = create_plan(remedies[RemedyName.MORE_CAPACITY].experiment, LoadedTables(table))
    assert np.abs(compute_current_point(new_plan).fit.curve).max() < 15
    assert np.abs(compute_current_point(plan.with_settings(degree=8)).fit.curve).max() > 100
