"""The sources of variance and an ensemble's diversity, against closed forms and brute force."""

import numpy as np
import pytest

from bvdesk import ClassGenerator, Generator
from bvdesk.analysis.breakdowns.diversity import DIVERSITY, measure_members
from bvdesk.analysis.breakdowns.evaluation import evaluate_breakdown, evaluate_breakdowns
from bvdesk.analysis.breakdowns.variance_sources import VARIANCE_SOURCES
from bvdesk.analysis.loss import create_loss
from bvdesk.analysis.sweep import run_sweep
from bvdesk.models.family import Members
from bvdesk.utils.errors import InputError
from tests.analysis.builders import (
    compute_current_point,
    create_sine_table,
    create_sweep,
    create_synthetic_plan,
    create_table_plan,
)


def compute_terms(breakdown, plan):
    """Return the point and the terms of the breakdown at each swept value."""
    result = evaluate_breakdown(breakdown, plan)
    return [(point, result.compute_terms(point)) for point in run_sweep(plan, validate=False).sweep_points]


def compute_current_terms(breakdown, **changes):
    return compute_terms(breakdown, create_synthetic_plan(**changes).without_sweep())[0]


def assert_agrees(estimate, expected, max_relative_error=0.25):
    assert abs(estimate.value - expected) <= 4 * estimate.standard_error
    assert estimate.standard_error < max_relative_error * expected


def test_sources_of_polynomial_variance_match_brute_force():
    plan = create_synthetic_plan(repeats=2000, sweep=create_sweep("degree", 1, 3))
    for (_, terms), expected in zip(
        compute_terms(VARIANCE_SOURCES, plan), [(0.0160, 0.0063), (0.0014, 0.0154)], strict=True
    ):
        assert_agrees(terms["sampling"], expected[0])
        assert_agrees(terms["label_noise"], expected[1])
        assert terms["algorithm"].value == 0


def test_sources_of_one_bootstrapped_mean_match_their_closed_forms():
    # With one leaf, the tree is the mean of a bootstrap sample, whose variance is s²·(n − 1)/n².
    size, signal_variance, noise_variance = 10, 1 / 3, 0.25
    data = Generator("x", size=size, noise=0.5)
    _, terms = compute_current_terms(
        VARIANCE_SOURCES, data=data, family="forest", trees=1, leaf_size=size, repeats=600
    )
    assert_agrees(terms["sampling"], signal_variance / size)
    assert_agrees(terms["label_noise"], noise_variance / size)
    assert_agrees(terms["algorithm"], (signal_variance + noise_variance) * (size - 1) / size**2)


@pytest.mark.parametrize(
    ("changes", "absent_sources"),
    [
        ({"inputs": "grid"}, {"sampling", "algorithm"}),
        ({"noise": 0, "family": "forest", "trees": 2}, {"label_noise"}),
        ({"family": "neighbors"}, {"algorithm"}),
    ],
)
def test_a_source_that_is_switched_off_adds_no_variance(changes, absent_sources):
    point, terms = compute_current_terms(VARIANCE_SOURCES, repeats=40, **changes)
    assert {
        name for name, term in terms.items() if term.value < 1e-9 * point.variance.value
    } == absent_sources


@pytest.mark.parametrize("loss", ["zero-one", "brier", "log"])
def test_sources_of_a_classifier_add_up_to_its_variance_along_a_data_sweep(loss):
    data = ClassGenerator("three-gaussians", label_noise=0.2)
    plan = create_synthetic_plan(
        data=data, family="tree", loss=loss, repeats=8, sweep=create_sweep("size", 20, 40)
    )
    for point, terms in compute_terms(VARIANCE_SOURCES, plan):
        assert sum(term.value for term in terms.values()) == pytest.approx(point.variance.value)
        assert terms["label_noise"].value > terms["algorithm"].value


def test_diversity_and_disparity_match_the_worked_example():
    # The two ensembles are the whole population, so each is paired with both.
    predictions, weights = np.array([[1.0, 2, 6], [2, 5, 5]])[:, None, :, None], np.full(3, 1 / 3)
    first, second = (Members(predictions[sets], weights, False) for sets in ([0, 0, 1, 1], [0, 1, 0, 1]))
    diversity, disparity, _, variance = measure_members(create_loss(None, 0), first, second).mean(axis=0)
    bias2 = (predictions.mean() - 3) ** 2
    actual = [bias2 + disparity, variance + diversity - disparity, diversity]
    assert actual == pytest.approx([2.916667, 0.916667, 3.333333], abs=1e-6)


def test_more_trees_raise_the_diversity_and_leave_the_members_unchanged():
    plan = create_synthetic_plan(family="forest", repeats=100, sweep=create_sweep("trees", 1, 2, 10))
    (_, one), (_, two), (point, ten) = compute_terms(DIVERSITY, plan)
    assert one["diversity"].value == 0
    assert_agrees(ten["diversity"], 0.0570)
    assert_agrees(two["diversity"], 0.0570 * (1 - 1 / 2) / (1 - 1 / 10))
    for terms in (one, two, ten):
        assert_agrees(terms["member_bias2"] + terms["member_variance"], 0.1105)
    total = ten["member_bias2"] + ten["member_variance"] - ten["diversity"]
    assert total.value == pytest.approx((point.bias + point.variance).value)


def test_a_lower_feature_share_raises_the_diversity_of_a_classifier():
    data, sweep = ClassGenerator("gaussians", size=50, irrelevant=4), create_sweep("feature_share", 0.2, 1)
    plan = create_synthetic_plan(data=data, family="forest", trees=5, loss="brier", repeats=10, sweep=sweep)
    (_, random_forest), (_, bagging) = compute_terms(DIVERSITY, plan)
    assert random_forest["diversity"].value > 1.5 * bagging["diversity"].value


@pytest.mark.parametrize("size", [None, 100])
def test_the_diversity_of_a_table_is_that_of_its_generator(size):
    settings = {"family": "forest", "trees": 5, "repeats": 40}
    _, expected = compute_current_terms(DIVERSITY, size=size or 300, **settings)
    plan = create_table_plan(create_sine_table(0, 300), size=size, **settings).without_sweep()
    terms = evaluate_breakdown(DIVERSITY, plan).compute_terms(compute_current_point(plan))
    assert_agrees(terms["diversity"], expected["diversity"].value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({}, "averages its members"), ({"data": ClassGenerator(), "family": "forest"}, "Brier score")],
)
def test_diversity_is_refused_where_it_is_not_defined(changes, message):
    with pytest.raises(InputError, match=message):
        evaluate_breakdowns(create_synthetic_plan(**changes), variance_sources=False, diversity=True)


def test_variance_sources_are_refused_for_a_table():
    with pytest.raises(InputError, match="generated data"):
        evaluate_breakdowns(
            create_table_plan(create_sine_table(0, 30)), variance_sources=True, diversity=False
        )
