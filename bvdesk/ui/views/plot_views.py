"""The views that consist mainly of plots."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QRadioButton

from bvdesk.analysis.coefficients import stream_coefficient_path
from bvdesk.analysis.error_map import create_error_map_plan, stream_error_map
from bvdesk.analysis.model_selection import ModelSelection, SelectionMethod, select_models
from bvdesk.parallel.job import create_stream_job
from bvdesk.reporting.labels import TERM_LABELS, get_selection_label
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.coefficients import CoefficientsPlot, ObjectivePlot
from bvdesk.ui.plots.error_map import ErrorMapPlot
from bvdesk.ui.plots.errors import ModelSelectionPlot
from bvdesk.ui.plots.pointwise_error import PointwiseErrorPlot
from bvdesk.ui.plots.predicted_vs_actual import PredictedVsActualPlot
from bvdesk.ui.plots.prediction_histogram import PredictionHistogramPlot
from bvdesk.ui.plots.probe_arrows import TERM_ARROWS
from bvdesk.ui.plots.regions import TermMapPlot
from bvdesk.ui.views.view import Requirement, View, ViewJob
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.utils.errors import InputError


def create_footer_layout() -> QHBoxLayout:
    footer = QHBoxLayout()
    footer.setContentsMargins(8, 0, 8, 4)
    footer.setSpacing(4)
    return footer


class PointwiseErrorView(View):
    name, title = "along-x", "Error along x"
    help = "Where along x the bias², variance and noise lie."
    requirements = (Requirement.REGRESSION,)

    def create_widgets(self) -> None:
        self.main_layout.addWidget(PointwiseErrorPlot())


class TermMapsView(View):
    name, title = "term-maps", "Where bias and variance lie"
    help = "Bias and variance at each point of the plane."
    is_wide = True
    requirements = (Requirement.CLASSIFICATION,)

    def create_widgets(self) -> None:
        self.main_layout.addLayout(plot_layout := QHBoxLayout())
        for term_index in range(2):
            plot_layout.addWidget(TermMapPlot(term_index))


class PredictionHistogramView(View):
    name, title = "one-point", "One point"
    help = "Bias, variance and noise at one x. Click the fitted curves to move it."
    requires_fits_plot = True
    probe_arrows = TERM_ARROWS
    requirements = (Requirement.REGRESSION,)

    def create_widgets(self) -> None:
        self.main_layout.addWidget(PredictionHistogramPlot())


class PredictedVsActualView(View):
    name, title = "predicted", "Predicted against actual"
    help = "Each row's prediction by a model that did not see it."

    def create_widgets(self) -> None:
        self.main_layout.addWidget(PredictedVsActualPlot())


class ModelSelectionView(View):
    name, title = "choosing", "Cross-validation"
    help = "What training error, cross-validation and the one-standard-error rule would each choose."

    def create_widgets(self) -> None:
        self._selections: list[ModelSelection] = []
        self._parameter_name = ""
        self.buttons = [QPushButton() for _ in SelectionMethod]
        self.main_layout.addWidget(ModelSelectionPlot())
        self.main_layout.addLayout(footer := create_footer_layout())
        for index, button in enumerate(self.buttons):
            button.setMinimumWidth(1)
            button.clicked.connect(partial(self._apply_selection, index))
            footer.addWidget(button)

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        parameter = plot_data.result.parameter
        self._selections, self._parameter_name = select_models(plot_data.result), parameter.name
        is_layer_hidden = "picks" in plot_data.display_options.hidden_layers
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(self._selections) and not is_layer_hidden)
        for button, selection in zip(self.buttons, self._selections, strict=False):
            value_text = parameter.format_value(selection.point.value)
            button.setText(f"{get_selection_label(selection, short=True)}: {value_text}")
            button.setToolTip(f"{get_selection_label(selection)}: set {parameter.label} to {value_text}.")

    def _apply_selection(self, index: int) -> None:
        self.settings_requested.emit({self._parameter_name: self._selections[index].point.value})


class CoefficientsView(View):
    name, title = "coefficients", "Coefficients"
    help = "The fit's coefficients along the sweep, and its effective degrees of freedom."

    def create_widgets(self) -> None:
        self.main_layout.addWidget(CoefficientsPlot())

    def create_job(self, plot_data: PlotData) -> ViewJob:
        return ViewJob(plot_data.plan.cache_key, create_stream_job(stream_coefficient_path, plot_data.plan))


class ObjectiveView(CoefficientsView):
    name, title = "objective", "Training error and penalty"
    help = "The two parts of J, which the fit minimizes."

    def create_widgets(self) -> None:
        self.main_layout.addWidget(ObjectivePlot())

    def create_job(self, plot_data: PlotData) -> ViewJob:
        if plot_data.plan.has_log_target:
            raise InputError("With a log target, the training error and the penalty have different units.")
        return super().create_job(plot_data)


class ErrorMapView(View):
    name, title = "map", "Map of capacity and λ"
    help = "Error over capacity and regularization together. Click a cell to go there."

    def create_widgets(self) -> None:
        self._plot = ErrorMapPlot()
        self._plot.pressed.connect(self._select_cell)
        self.layer_buttons = QButtonGroup(self)
        self.main_layout.addWidget(self._plot, 1)
        self.main_layout.addLayout(footer := create_footer_layout())
        footer.addWidget(create_plain_label("Click a cell to go there.", MUTED_ROLE), 1)
        for index, label in enumerate(("Error", "Bias²", "Variance")):
            button = QRadioButton(label)
            button.setChecked(index == 0)
            self.layer_buttons.addButton(button, index)
            footer.addWidget(button)
        self.layer_buttons.idClicked.connect(self._select_layer)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        map_plan = create_error_map_plan(plot_data.plan)
        job = create_stream_job(stream_error_map, map_plan, libraries=map_plan.base.family.libraries)
        return ViewJob(map_plan.cache_key, job)

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        _, *term_names = plot_data.job_result.layers
        for index, name in enumerate(term_names, 1):
            self.layer_buttons.button(index).setText(TERM_LABELS[name].capitalize())

    @Slot(int)
    def _select_layer(self, index: int) -> None:
        self.display_options_requested.emit({"map_layer_index": index})

    @Slot(float, float)
    def _select_cell(self, x: float, y: float) -> None:
        self.settings_requested.emit(self._plot.get_settings_at(x, y))
