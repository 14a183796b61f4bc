import numpy as np
import pytest

from bvdesk.analysis.cross_terms import CROSS_TERMS, SQUARE_TERMS, compute_error_expansion
from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment import Experiment, Sweep

BASE_EXPERIMENT = Experiment(repeats=1000).changed(inputs="stratified")


@pytest.mark.parametrize(
    "settings",
    [
        {"degree": 1},
        {"family": "tree", "depth": 2, "noise_kind": "x-dependent"},
        {"family": "neighbors", "irrelevant": 2, "visible_features": 2, "sweep": Sweep("size")},
    ],
)
def test_the_six_terms_sum_to_the_error_per_draw_and_cross_terms_vanish_only_on_average(settings):
    expansion = compute_error_expansion(create_plan(BASE_EXPERIMENT.changed(**settings)))
    total = sum(expansion.draws[name] for name in (*SQUARE_TERMS, *CROSS_TERMS))
    np.testing.assert_allclose(total, expansion.draws["error"], atol=1e-12)
    for name in CROSS_TERMS:
        mean = expansion.compute_mean(name)
        assert 0 < abs(mean.value) < 5 * mean.standard_error < np.abs(expansion.draws[name]).mean()
        assert expansion.compute_running_mean(name)[-1] == pytest.approx(mean.value)


def test_the_squares_average_to_the_closed_forms_for_a_constant_on_two_points():
    experiment = Experiment(repeats=10_000).changed(size=2, degree=0, noise=0.3, sweep=Sweep(values=(0,)))
    expansion = compute_error_expansion(create_plan(experiment))
    for name, expected in {"bias2": 0.5, "variance": (0.5 + 0.09) / 2, "noise": 0.09}.items():
        assert expansion.compute_mean(name).value == pytest.approx(expected, rel=0.07)
