import pytest

from bvdesk.analysis.interpolation import find_interpolation_threshold
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Sweep


@pytest.mark.parametrize(
    ("settings", "name", "values", "neighbor_offset"),
    [
        ({"family": "random-features", "size": 12}, "units", (2, 5, 20, 50), -1),
        ({"size": 8}, "degree", (1, 3, 10), -1),
        ({"degree": 5}, "size", (3, 10, 40), 1),
    ],
)
def test_the_threshold_is_the_last_value_with_zero_training_error(settings, name, values, neighbor_offset):
    plan = create_plan(OPENING_EXAMPLE.changed(**settings, sweep=Sweep(name, values), repeats=4))
    threshold = find_interpolation_threshold(plan)
    result = run_sweep(plan.with_sweep(name, (threshold, threshold + neighbor_offset)), validate=False)
    assert result.get_point(threshold).train_error.value < 1e-12
    assert result.get_point(threshold + neighbor_offset).train_error.value > 1e-6


@pytest.mark.parametrize("settings", [{}, {"family": "neighbors"}, {"sweep": Sweep("noise")}])
def test_a_sweep_that_does_not_cross_it_has_no_threshold(settings):
    assert find_interpolation_threshold(create_plan(OPENING_EXAMPLE.changed(**settings))) is None
