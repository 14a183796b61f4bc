"""Checks of a plotted fit against numpy."""

import numpy as np


def assert_least_squares_fit(plot, points_label, curve_label, degree=3):
    (x, y), (grid, curve) = plot.layers.series[points_label], plot.layers.series[curve_label]
    np.testing.assert_allclose(curve, np.polyval(np.polyfit(x, y, degree), grid), rtol=1e-6, atol=1e-7)
