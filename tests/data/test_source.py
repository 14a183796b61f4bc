"""The `DataSource` contract, on every implementation."""

import numpy as np
import pytest

from bvdesk import ClassGenerator
from bvdesk.analysis.sweep import run_sweep
from tests.analysis.builders import create_sine_table, create_synthetic_plan, create_table, create_table_plan

PLAN_FACTORIES = {
    "function": lambda: create_synthetic_plan(domain=(2, 5), irrelevant=1),
    "classes": lambda: create_synthetic_plan(data=ClassGenerator(irrelevant=1)),
    "table": lambda: create_table_plan(
        create_table(x=np.arange(30), kind=list("abc") * 10, y=np.arange(30) % 7), ("x", "kind")
    ),
}


@pytest.fixture(params=PLAN_FACTORIES)
def plan(request):
    return PLAN_FACTORIES[request.param]()


def test_last_shape_is_that_of_the_reference_training_set(plan):
    for feature_count in range(1, len(plan.source.features) + 1):
        dataset = plan.source.dataset.with_first_features(feature_count)
        shapes = plan.source.get_shapes(plan.training_size, feature_count)
        assert shapes[0][0] == plan.training_size
        assert shapes[-1] == (*dataset.x.shape, dataset.indicator_count)


def test_input_domain_maps_inputs_to_the_units_of_the_x_axis(plan):
    dataset = plan.source.dataset
    low, high = plan.source.input_domain
    np.testing.assert_allclose(
        low + (dataset.x[:, 0] + 1) * (high - low) / 2, dataset.x_axis_values, atol=1e-12
    )


@pytest.mark.parametrize("is_table", [False, True])
def test_plot_points_are_the_training_set_of_the_sample_curve_with_that_index(is_table):
    plan = create_table_plan(create_sine_table(0, 50)) if is_table else create_synthetic_plan(domain=(2, 5))
    plan = plan.with_settings(degree=1, repeats=4).without_sweep()
    plan = plan.with_settings(size=plan.training_size)
    (point,) = run_sweep(plan, validate=False).sweep_points
    for index in range(4):
        x, _, y = plan.source.draw_plot_points(index, plan.training_size, plan.experiment.seed)
        expected = np.polyval(np.polyfit(x, y, 1), plan.dataset.x_axis_grid)
        np.testing.assert_allclose(point.predictions.sample_curves[index], expected, atol=1e-10)
