"""The dartboard of the current model, and the four classic boards."""

from PySide6.QtWidgets import QGridLayout, QHBoxLayout

from bvdesk.analysis.dartboard import BOARD_KINDS, create_board_plan, stream_board_models
from bvdesk.parallel.job import create_stream_job
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.dartboard import DartboardPlot, DartFitsPlot, get_probe_indices
from bvdesk.ui.views.view import Requirement, View, ViewJob


class DartboardView(View):
    name, title = "dartboard", "Dartboard"
    help = "Each dart is one fit's error at two inputs. Point at a dart for its curve; drag the dotted lines."
    fills_plot_area = True
    requirements = (Requirement.GROUND_TRUTH, Requirement.REGRESSION)

    def create_widgets(self) -> None:
        self.main_layout.addLayout(plot_layout := QHBoxLayout())
        plot_layout.addWidget(DartFitsPlot(), 1)
        plot_layout.addWidget(DartboardPlot(), 1)


class FourDartboardsView(View):
    name, title = "four-dartboards", "Four dartboards"
    help = "Low and high bias and variance at two inputs, from four real models of this family."
    fills_plot_area = True
    plot_row_count = 2
    requirements = DartboardView.requirements

    def create_widgets(self) -> None:
        self.main_layout.addLayout(grid := QGridLayout())
        for index, (has_high_bias, has_high_variance) in enumerate(BOARD_KINDS):
            for offset, plot in enumerate((DartFitsPlot(index), DartboardPlot(index))):
                column = 2 * has_high_variance + offset
                grid.addWidget(plot, has_high_bias, column)
                grid.setColumnStretch(column, 1)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        plan, probe_indices = create_board_plan(plot_data.plan), get_probe_indices(plot_data)
        job = create_stream_job(stream_board_models, plan, probe_indices, libraries=plan.libraries)
        return ViewJob((plan.cache_key, probe_indices), job)
