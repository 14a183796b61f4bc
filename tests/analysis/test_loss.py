"""Each loss, compared with scikit-learn's metrics and with its own definition."""

import numpy as np
import pytest
from sklearn import metrics

from bvdesk.analysis.loss import create_loss
from bvdesk.experiment.class_generator import LOSS


def test_squared_loss_matches_scikit_learn():
    y, predictions = np.random.default_rng(0).normal(size=(2, 50))
    actual = create_loss(None, 0).compute_mean(predictions[None, None], y)
    assert actual.item() == pytest.approx(metrics.mean_squared_error(y, predictions))


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("name", LOSS.options)
def test_classification_loss_matches_scikit_learn(name, class_count):
    rng = np.random.default_rng(0)
    y = rng.integers(class_count, size=50)
    probabilities = 0.97 * rng.dirichlet(np.ones(class_count), 50) + 0.03 / class_count
    expected = {
        "zero-one": metrics.zero_one_loss(y, probabilities.argmax(axis=1)),
        "brier": metrics.brier_score_loss(y, probabilities),
        "log": metrics.log_loss(y, probabilities),
    }[name]
    actual = create_loss(name, class_count).compute_mean(probabilities.T[:, None], y)
    assert actual.item() == pytest.approx(expected)


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("name", LOSS.options)
def test_terms_and_noise_sum_to_the_expected_loss(name, class_count):
    rng, loss, fit_count = np.random.default_rng(0), create_loss(name, class_count), 7
    predictions = np.moveaxis(rng.dirichlet(np.ones(class_count), (fit_count, 1, 5)), -1, 1)
    true_values = rng.dirichlet(np.ones(class_count), 5).T[:, None]
    expected = sum(
        true_values[label] * loss.compute_pointwise(predictions, np.full(5, label)).mean(axis=0)
        for label in range(class_count)
    )
    outputs = loss.compute_outputs(predictions)
    mean_output = outputs.mean(axis=0)
    mean_squared_norm = np.mean([loss.compute_squared_norm(output) for output in outputs], axis=0)
    variance = loss.compute_variance(mean_output, mean_squared_norm, fit_count)
    terms = loss.compute_terms(mean_output, variance, fit_count, true_values)
    assert list(terms) == [loss.term_names.bias, loss.term_names.variance]
    np.testing.assert_allclose(sum(terms.values()) + loss.compute_noise(true_values), expected)


def test_log_loss_terms_match_the_worked_example():
    loss, true_values = create_loss("log", 2), np.array([0.7, 0.3])[:, None, None]
    fits = np.array([[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]])[..., None, None]
    # The three fits are the whole population, so no correction for their count applies.
    mean_output, fit_count = loss.compute_outputs(fits).mean(axis=0), 1e12
    variance = loss.compute_variance(mean_output, 0, fit_count)
    terms = loss.compute_terms(mean_output, variance, fit_count, true_values)
    actual = [loss.compute_noise(true_values).item(), terms["bias"].item(), terms["variance"].item()]
    assert actual == pytest.approx([0.610864, 0.021601, 0.231049], abs=1e-6)


def test_log_loss_of_probability_zero_and_of_an_unseen_class_is_that_of_the_minimum_probability():
    predictions = np.array([[1.0, 1.0, 1.0], [0.0, 0.0, 0.0]])[:, None]
    losses = create_loss("log", 2).compute_pointwise(predictions, np.array([0, 1, -1]))
    assert losses[0] == pytest.approx([0, np.log(1000), np.log(1000)], abs=0.001)


@pytest.mark.parametrize("spread", [0.1, 1, 10])
def test_log_loss_variance_from_pairs_approximates_that_of_all_fits(spread):
    rng, loss = np.random.default_rng(0), create_loss("log", 3)
    odds = np.exp(spread * (rng.normal(size=(400, 3, 1, 50)) + rng.normal(size=(3, 1, 50))))
    outputs = loss.compute_outputs(odds / odds.sum(axis=1, keepdims=True))
    expected = loss.compute_variance(outputs.mean(axis=0), 0, len(outputs)).mean()
    assert loss.compute_pair_variance(outputs[::2], outputs[1::2]).mean() == pytest.approx(expected, rel=0.15)
