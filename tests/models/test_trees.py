"""The decision tree, the forest and boosting."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bvdesk.models import forest
from bvdesk.models.family import DataShape, TrainingBatch
from bvdesk.models.registry import FAMILIES
from tests.models.cases import (
    create_estimator,
    create_hyperparameters,
    create_single_set,
    draw_batch,
    draw_class_batch,
    draw_query_points,
)


def fit_and_predict(name, batch, query_x, **values):
    family = FAMILIES[name]
    hyperparameters, parameter = create_hyperparameters(family, **values), family.parameters[0].name
    return family.fit(batch, hyperparameters, parameter, [hyperparameters[parameter]]).predict(query_x)[
        :, 0, 0
    ]


def predict_with_sklearn(name, batch, query_x, **values):
    family = FAMILIES[name]
    models = (
        create_estimator(family, create_hyperparameters(family, **values), batch.shape, seed)
        for seed in batch.seeds
    )
    return np.array(
        [
            estimator.fit(x, y[0]).predict(query_x[0])
            for estimator, x, y in zip(models, batch.x, batch.y, strict=True)
        ]
    )


def replicate_first_set(batch, set_count):
    """Return copies of the first set with jittered y, since scikit-learn breaks many ties by rounding."""
    y = batch.y[:1] + 1e-6 * np.random.default_rng(0).standard_normal((set_count, *batch.y.shape[1:]))
    return TrainingBatch(batch.x[:1].repeat(set_count, axis=0), y, np.arange(set_count))


@pytest.mark.parametrize(
    ("name", "column_count", "values"),
    [
        ("tree", 1, {"depth": 30}),
        ("tree", 6, {"depth": 30, "leaf_size": 15}),
        ("forest", 1, {"trees": 150}),
        ("forest", 6, {"trees": 20, "leaf_size": 15}),
        ("boosting", 1, {"stages": 100, "depth": 4, "learning_rate": 0.5}),
        ("boosting", 6, {"stages": 60, "depth": 1}),
    ],
)
def test_larger_fits_equal_scikit_learn_at_unseen_points(name, column_count, values):
    batch = draw_batch(2, 700, column_count)
    query_x = draw_query_points(batch, 100)
    assert_allclose(
        fit_and_predict(name, batch, query_x, **values),
        predict_with_sklearn(name, batch, query_x, **values),
        rtol=0,
        atol=1e-8,
    )


@pytest.mark.parametrize(("name", "values"), [("tree", {"depth": 30}), ("forest", {}), ("boosting", {})])
def test_tied_inputs_are_never_split_and_a_midpoint_goes_left(name, values):
    batch = draw_batch(2, 60)
    batch = replace(batch, x=np.round(batch.x * 8) / 8)
    query_x = np.linspace(-1, 1, 33)[None, :, None]
    assert_allclose(
        fit_and_predict(name, batch, query_x, **values),
        predict_with_sklearn(name, batch, query_x, **values),
        rtol=0,
        atol=1e-9,
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("tree", {"depth": 30}),
        ("forest", {"trees": 2}),
        ("forest", {"trees": 2, "feature_share": 0.2}),
        ("forest", {"trees": 2, "feature_share": 0.4, "depth": 3, "leaf_size": 2}),
        ("boosting", {"stages": 4, "learning_rate": 0.5}),
    ],
)
def test_random_choices_of_column_agree_with_scikit_learn_in_distribution(name, values):
    batch = draw_batch(1, 30, 3, 2)
    query_x, set_count = draw_query_points(batch), 300
    replicated_batch = replicate_first_set(batch, set_count)
    actual = fit_and_predict(name, replicated_batch, query_x, **values)
    expected = predict_with_sklearn(name, replicated_batch, query_x, **values)
    center = (actual + expected).mean(axis=0) / 2
    for differences in (actual - expected, ((actual - center) ** 2 - (expected - center) ** 2).mean(axis=1)):
        assert (np.abs(differences.mean(axis=0)) <= 5 * differences.std(axis=0) / set_count**0.5 + 1e-9).all()


def test_a_full_tree_finds_xor_although_the_first_split_has_no_gain():
    batch = create_single_set([[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0])
    assert_allclose(fit_and_predict("tree", batch, batch.x, depth=2), batch.y[:, 0], atol=1e-12)


def test_a_forest_redraws_until_it_finds_a_non_constant_column():
    one_column_batch = draw_batch(2, 30)
    padded = replace(one_column_batch, x=np.concatenate([np.zeros((2, 30, 5)), one_column_batch.x], axis=2))
    assert_allclose(
        fit_and_predict("forest", padded, padded.x, feature_share=0.1),
        fit_and_predict("forest", one_column_batch, one_column_batch.x),
    )


def test_a_shallow_forest_equals_a_truncated_deep_forest():
    family, batch = FAMILIES["forest"], draw_batch(2, 50, 4)
    path = family.fit(batch, create_hyperparameters(family, feature_share=0.5), "depth", [3, 30]).predict(
        draw_query_points(batch)
    )
    assert_allclose(
        path[:, 0, 0], fit_and_predict("forest", batch, draw_query_points(batch), feature_share=0.5, depth=3)
    )


def test_a_forest_too_large_to_cache_predicts_the_same(monkeypatch):
    family, batch = FAMILIES["forest"], draw_batch(3, 300, 4)
    hyperparameters, query_x = create_hyperparameters(family, feature_share=0.5), draw_query_points(batch)
    expected = family.fit(batch, hyperparameters, "trees", [5, 80]).predict(query_x)
    monkeypatch.setattr(forest, "MAX_CACHED_NODES", 40_000)
    fits = family.fit(batch, hyperparameters, "trees", [5, 80])
    for _ in range(2):
        assert_array_equal(fits.predict(query_x), expected)
    assert 0 < sum(trees.value.size for trees in fits.cached_trees.values()) <= 40_000


def test_boosting_is_infeasible_above_the_node_limit():
    family = FAMILIES["boosting"]
    deep_model = create_hyperparameters(family, stages=1000, depth=30)
    assert "Lower depth or stages" in family.get_infeasibility_reason(deep_model, DataShape(30_000, 1))
    assert family.get_infeasibility_reason(deep_model, DataShape(100, 1)) is None


def predict_probabilities_with_both(name, batch, query_x, **values):
    family = FAMILIES[name]
    hyperparameters, parameter = create_hyperparameters(family, **values), family.parameters[0].name
    expected = [
        create_estimator(family, hyperparameters, batch.shape, seed)
        .fit(x, y.argmax(axis=0))
        .predict_proba(query_x[0])
        .T
        for seed, x, y in zip(batch.seeds, batch.x, batch.y, strict=True)
    ]
    return family.fit(batch, hyperparameters, parameter, [hyperparameters[parameter]]).predict(query_x)[
        :, :, 0
    ], np.array(expected)


@pytest.mark.parametrize("class_count", [2, 3, 6])
@pytest.mark.parametrize(
    ("name", "column_count", "values"),
    [
        ("tree", 1, {"depth": 30}),
        ("tree", 4, {"depth": 2}),
        ("tree", 4, {"depth": 3, "leaf_size": 40}),
        ("forest", 1, {"trees": 10}),
        ("forest", 4, {"trees": 5, "depth": 2, "leaf_size": 20}),
        ("boosting", 4, {"stages": 20, "depth": 1}),
    ],
)
def test_classifiers_equal_scikit_learn_without_tied_splits(name, column_count, values, class_count):
    batch = draw_class_batch(class_count, 2, 100 if column_count == 1 else 600, column_count)
    assert_allclose(
        *predict_probabilities_with_both(name, batch, draw_query_points(batch, 100), **values),
        rtol=0,
        atol=1e-9,
    )


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize(
    ("name", "values"), [("tree", {"depth": 30}), ("forest", {"trees": 3, "feature_share": 0.5})]
)
def test_deep_classifiers_agree_with_scikit_learn_in_distribution(name, values, class_count):
    batch = draw_class_batch(class_count, 200, 40)
    differences = np.subtract(
        *predict_probabilities_with_both(name, batch, draw_query_points(batch), **values)
    )
    assert (np.abs(differences.mean(axis=0)) <= 5 * differences.std(axis=0) / 200**0.5 + 1e-9).all()


def test_predictions_do_not_depend_on_the_number_of_query_points():
    family, batch = FAMILIES["tree"], draw_class_batch(3, 4, 300, 3)
    fits = family.fit(batch, create_hyperparameters(family), "depth", [2, 5, 6, 9, 30])
    query_x = draw_query_points(batch, 4000)
    chunk_predictions = [fits.predict(chunk) for chunk in np.split(query_x, 40, axis=1)]
    assert_array_equal(fits.predict(query_x), np.concatenate(chunk_predictions, axis=3))
