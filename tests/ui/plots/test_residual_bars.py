import numpy as np

from tests.ui.plots.item_geometry import get_vertex_heights


def test_residual_bars_extend_from_each_point_to_the_fit(window):
    layers, dataset = window.plot_area.fits.layers, window.state.plan.dataset
    x, y = dataset.x_axis_values, dataset.y
    window.commands.run_command("residuals")
    endpoints = get_vertex_heights(layers._items["residuals"]).reshape(-1, 2)
    expected = np.column_stack([y, np.polyval(np.polyfit(x, y, 3), x)])
    np.testing.assert_allclose(endpoints, layers.y_scale.normalize(expected), atol=1e-9)
