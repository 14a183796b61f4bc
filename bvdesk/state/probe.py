"""The values at the probe: the one x at which the fitted curves mark the parts of an error."""

from dataclasses import dataclass

import numpy as np

from bvdesk.data.random_streams import RandomStream
from bvdesk.state.plot_data import PlotData
from bvdesk.utils.array_types import Floats

NOISE_DRAW_COUNT = 32


@dataclass(frozen=True)
class ProbeValues:
    x: float
    fit: float  # the prediction of the displayed fit
    mean: float  # of the fits
    true_value: float | None = None  # these two are None for a table
    new_target: float | None = None  # the true value plus one draw of noise


def get_played_curves(plot_data: PlotData) -> Floats | None:
    """Return the fits up to the training set that is being played, shape (fit_count, point_count), if any."""
    set_index = plot_data.display_options.training_set_index
    return None if set_index is None else plot_data.current_point.predictions.unscaled_curves[: set_index + 1]


def compute_probe_values(plot_data: PlotData) -> ProbeValues:
    """Return the values of a regression at `display_options.probe_index`."""
    point, index = plot_data.current_point, plot_data.display_options.probe_index
    x, fit, mean = point.fit.points.x_axis_grid[index], point.fit.curve[index], point.predictions.mean[index]
    if (curves := get_played_curves(plot_data)) is not None:
        fit, mean = curves[-1, index], curves[:, index].mean()
    function, true_values = plot_data.plan.source.true_function, point.predictions.true_values
    if function is None or true_values is None:
        return ProbeValues(x, fit, mean)
    probe_x = function.plot_x[index : index + 1]
    draws = function.draw_noise(RandomStream.TEST_NOISE, range(NOISE_DRAW_COUNT), probe_x)[:, 0]
    # An arbitrary draw may be too small to see, or retrace the bias. This one is about σ, away from the mean.
    typical_noise = np.copysign(function.compute_noise_level(probe_x), true_values[index] - mean)
    noise = draws[np.abs(draws - typical_noise).argmin()]
    return ProbeValues(x, fit, mean, true_values[index], true_values[index] + noise)
