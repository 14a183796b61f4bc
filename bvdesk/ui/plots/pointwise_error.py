"""The error terms as stacked areas along the feature on the x axis."""

import numpy as np

from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.decomposition import compute_stack, draw_stack
from bvdesk.ui.plots.fits import create_feature_scale
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.plots.sweep_plot import MAX_LOG_RATIO


class PointwiseErrorPlot(Plot):
    title = "Error along x"

    def draw(self, plot_data: PlotData) -> None:
        predictions, loss = plot_data.current_point.predictions, plot_data.current_point.loss
        self.title = f"Error along {plot_data.x_variable.name}"
        total = np.sum(list(predictions.terms.values()), axis=0)
        # Variance is often far larger at the edges of the domain, and would flatten the interior.
        top = 1.1 * min(total.max(), 4 * np.quantile(total, 0.75)) if total.size else 0.0
        if plot_data.display_options.log_errors and top:
            edges = np.concatenate([total, *compute_stack(self.layers, predictions.terms).values()])
            bottom = edges[edges >= top / MAX_LOG_RATIO].min() / 2
            y_scale = AxisScale(bottom, 1.2 * total.max(), loss.title, "log", quantity=loss.name)
        else:
            y_scale = AxisScale(0, top or 1.0, loss.title, quantity=loss.name)
        self.set_scales(create_feature_scale(plot_data), y_scale)
        draw_stack(self.layers, predictions.term_positions, predictions.terms)
        self.layers.draw_overflow_markers("variance", predictions.term_positions, total, "foreground")
