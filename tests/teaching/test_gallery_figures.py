"""Each test checks the claims of one caption. BVDESK_GALLERY_SEED sets the seed, which must not matter."""

import functools
import os

import numpy as np
import pytest

from bvdesk.analysis.dartboard import BOARD_KINDS, create_board_plan, stream_board_models
from bvdesk.analysis.model_selection import diagnose_points, sort_by_capacity
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import Diagnosis
from bvdesk.teaching.gallery_figures import FIGURES

SEED = int(os.environ.get("BVDESK_GALLERY_SEED", 0))


class SceneResult:
    """A scene's sweep as arrays, the simplest model first, and the point that the scene starts at."""

    def __init__(self, scene):
        plan = create_plan(scene.experiment)
        self.options, self.result = scene.display_options, run_sweep(plan, validate=False)
        self.current = self.result.get_point(plan.get_value(plan.parameter.name))
        points = sort_by_capacity(self.result)
        self.values = np.array([point.value for point in points])
        self.bias, self.variance, self.train, self.test = (
            np.array([getattr(point, name).value for point in points])
            for name in ("bias", "variance", "train_error", "test_error")
        )
        self.noise = points[0].terms["noise"].value
        self.best_value = self.values[self.test.argmin()]

    @property
    def panels(self):
        assert set(self.options.panel_values) <= set(self.values)
        return [self.result.get_point(value) for value in self.options.panel_values]

    @property
    def has_u_shape(self):
        return min(self.test[0], self.test[-1]) > 1.15 * self.test.min()


@functools.cache
def run_figure(name):
    return [SceneResult(scene) for scene in FIGURES[name].with_seed(SEED).scenes]


def is_rising(values):
    """Whether `values` rise overall, and never fall by more than 2% of their range."""
    return values[-1] > values[0] and np.diff(values).min() > -0.02 * np.ptp(values)


def measure_darts(point, probe_indices):
    """Return the distance of the fits' mean from the truth at the two probes, and their spread there."""
    predictions, indices = point.predictions, list(probe_indices)
    offsets = (predictions.mean - predictions.true_values)[indices]
    return np.linalg.norm(offsets), np.linalg.norm(predictions.standard_deviation[indices])


def test_three_fits():
    (scene,) = run_figure("three-fits")
    line, quadratic, wild = scene.panels
    assert [point.value for point in scene.panels] == [1, 2, 9]
    assert line.bias.value > 5 * line.variance.value
    assert wild.variance.value > 10 * max(wild.bias.value, quadratic.variance.value)
    assert wild.fit.train_error.value < quadratic.fit.train_error.value < line.fit.train_error.value
    assert scene.best_value == 2


def test_dartboard():
    (scene,) = run_figure("dartboard")
    assert scene.current.value == 1
    probes = scene.options.probe_index, scene.options.second_probe_index
    (line_offset, line_spread), (flexible_offset, flexible_spread) = (
        measure_darts(point, probes) for point in (scene.current, scene.result.get_point(9))
    )
    assert line_offset > 2 * line_spread
    assert flexible_offset < flexible_spread / 4
    assert flexible_spread > 1.8 * line_spread


def test_four_dartboards():
    (scene,) = FIGURES["four-dartboards"].with_seed(SEED).scenes
    probes = scene.display_options.probe_index, scene.display_options.second_probe_index
    (models,) = stream_board_models(create_board_plan(create_plan(scene.experiment)), probes)
    measures = np.array([measure_darts(model.point, probes) for model in models])
    for values, is_high in zip(measures.T, np.array(BOARD_KINDS).T, strict=True):
        assert values[is_high].min() > 1.5 * values[~is_high].max()


@pytest.mark.parametrize("name", ["tradeoff", "regularization-curves"])
def test_bias_falls_and_variance_rises_and_the_error_is_their_sum_plus_noise(name):
    (scene,) = run_figure(name)
    assert scene.values[0] > scene.values[-1]  # fewer neighbours, or a smaller λ
    assert is_rising(-scene.bias) and is_rising(scene.variance)
    assert scene.test == pytest.approx(scene.bias + scene.variance + scene.noise, rel=0.05)
    assert scene.has_u_shape and scene.test.min() > scene.noise


def test_capacity():
    (scene,) = run_figure("capacity")
    diagnoses = diagnose_points(scene.result)
    assert (diagnoses[0], diagnoses[-1]) == (Diagnosis.UNDER, Diagnosis.OVER)
    assert (np.diff(scene.train) < 0).all() and is_rising(scene.test - scene.train)
    best_index = scene.test.argmin()
    assert is_rising(-scene.test[: best_index + 1]) and is_rising(scene.test[best_index:])
    assert scene.has_u_shape


def test_three_settings():
    straight, curved, wiggly = scenes = run_figure("three-settings")
    assert straight.best_value <= 2 < curved.best_value <= 5 < wiggly.best_value
    first_unbiased_indices = [np.argmax(scene.bias < scene.noise / 20) for scene in scenes]
    assert (np.diff(first_unbiased_indices) > 0).all()
    for scene in scenes:
        assert is_rising(scene.variance)
        assert scene.variance == pytest.approx(straight.variance, rel=0.2)
        assert scene.current.test_error.value < 1.03 * scene.test.min()


def test_neighbours_and_linear():
    neighbors, linear = run_figure("neighbours-and-linear")
    assert is_rising(-neighbors.bias) and is_rising(neighbors.variance)
    assert neighbors.variance[-1] > 10 * neighbors.variance[0]
    assert linear.values[4] == 5 and (np.diff(linear.bias[:5]) < -0.01).all()
    assert linear.bias[4:] == pytest.approx(linear.bias[4], rel=0.02)
    assert is_rising(linear.variance[4:]) and linear.best_value == 5


def test_boundaries():
    linear, fifteen, one = (scene.current for scene in run_figure("boundaries"))
    assert (fifteen.value, one.value) == (15, 1)
    assert linear.bias.value > 3 * fifteen.bias.value
    assert one.train_error.value == 0 and one.variance.value > 2 * fifteen.variance.value
    assert fifteen.test_error.value < 0.9 * min(linear.test_error.value, one.test_error.value)


def test_double_descent():
    (scene,) = run_figure("double-descent")
    peak_index = scene.test.argmax()
    assert scene.current.training_size == 20
    assert scene.train[peak_index:].max() < 1e-9 < scene.train[:peak_index].min()
    assert scene.test[:peak_index].min() < scene.test[0] / 2
    assert scene.test[-1] < scene.test[peak_index + 1] / 2


def test_regularization_panels():
    (scene,) = run_figure("regularization-panels")
    strong, _, weak = scene.panels
    assert strong.value > weak.value
    assert strong.bias.value > 10 * strong.variance.value
    assert weak.variance.value > 10 * max(weak.bias.value, strong.variance.value)


def test_bagging():
    tree, bagged = (scene.current for scene in run_figure("bagging"))
    assert bagged.value == 30 and tree.train_error.value < 1e-9
    assert bagged.variance.value / tree.variance.value == pytest.approx(0.5, abs=0.06)
    assert max(tree.bias.value, bagged.bias.value) < bagged.variance.value / 20


def test_learning_curves():
    high_bias, high_variance = run_figure("learning-curves")
    assert high_bias.test[0] < 1.25 * high_bias.train[0]
    assert high_bias.test[-1] > max(0.9 * high_bias.test[0], 2 * high_bias.noise)
    gaps = high_variance.test - high_variance.train
    assert gaps[0] > high_variance.noise > 6 * gaps[-1]
