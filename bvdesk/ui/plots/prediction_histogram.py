"""A histogram of the predictions at one x, with the true value there."""

import numpy as np

from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.annotations import BESIDE
from bvdesk.ui.plots.fits import create_target_scale, format_probe
from bvdesk.ui.plots.layers import DASHED
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale

BIN_COUNT = 41


class PredictionHistogramPlot(Plot):
    title = "Predictions at one point"

    def draw(self, plot_data: PlotData) -> None:
        point, layers, index = plot_data.current_point, self.layers, plot_data.display_options.probe_index
        predictions = point.predictions
        self.title = f"Predictions at {format_probe(plot_data, index)}"
        mean, deviation = predictions.mean[index], predictions.standard_deviation[index]
        true_value = None if predictions.true_values is None else predictions.true_values[index]
        # The range fits most models, so that moving the cursor changes the histogram and not the axis.
        target_scale = create_target_scale(plot_data)
        center = min(max(mean, target_scale.start), target_scale.end) if true_value is None else true_value
        half_width = (target_scale.end - target_scale.start) / 4
        if abs(mean - center) + 2 * deviation > half_width:
            half_width *= 2
        x_scale = AxisScale(center - half_width, center + half_width, target_scale.title)
        edges = np.linspace(x_scale.start, x_scale.end, BIN_COUNT + 1)
        samples = predictions.sample_curves[:, index]
        counts = np.histogram(samples.clip(x_scale.start, x_scale.end), edges)[0]
        self.set_scales(x_scale, AxisScale(0, 1.7 * max(int(counts.max()), 5), "Fits", "integer"))
        label = f"the first {len(samples)} fits"
        layers.draw_band("cloud", edges.repeat(2)[1:-1], 0, counts.repeat(2), "variance", label, opacity=0.6)
        layers.record_series(label, (edges[1:] + edges[:-1]) / 2, counts)
        layers.draw_vertical_line("mean", mean, "bias2", "average of all")
        variance_label = layers.format_quantity("variance", deviation**2, point.baseline.value)
        self._draw_interval("variance", mean - deviation, mean + deviation, 0.7, variance_label)
        if true_value is not None:
            layers.draw_vertical_line("truth", true_value, "foreground", "true value", style=DASHED)
            bias_label = layers.format_quantity(
                "bias²", predictions.terms["bias2"][index], point.baseline.value
            )
            self._draw_interval("bias2", mean, true_value, 0.88, bias_label)

    def _draw_interval(self, role: str, start: float, end: float, y_position: float, label: str) -> None:
        layers = self.layers
        y = layers.y_scale.denormalize(y_position)
        layers.draw_line(f"{role}/span", [start, end], [y, y], role, width=4)
        ends = np.clip([max(start, end), min(start, end)], layers.x_scale.start, layers.x_scale.end)
        layers.draw_label(f"{role}/text", label, ends, y, role, BESIDE)
