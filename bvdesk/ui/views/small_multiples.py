"""The views that draw several models of the sweep side by side, with controls that choose them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton

from bvdesk.analysis.model_selection import sort_by_capacity
from bvdesk.project.display_options import PANEL_COUNTS
from bvdesk.state.panels import COMPARED_PANEL_COUNT, get_chosen_points, spread_points
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.panels import AverageFitPlot, FitComparisonPlot, PanelPlot, SampleFitsPlot
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.views.plot_views import create_footer_layout
from bvdesk.ui.views.view import View
from bvdesk.ui.widgets.inputs import ComboBox
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.utils.errors import InputError


class _PanelsView(View):
    fills_plot_area = True
    row_classes: tuple[type[PanelPlot], ...]
    max_column_count: int

    def create_widgets(self) -> None:
        self._plot_data: PlotData | None = None
        self._values: list[float] = []  # of the displayed columns
        self._column_count, columns = self.max_column_count, range(self.max_column_count)
        self._panels = [plot_class(column) for plot_class in self.row_classes for column in columns]
        self._grid = QGridLayout()
        self.main_layout.addLayout(self._grid, 1)
        for index, panel in enumerate(self._panels):
            panel.released.connect(partial(self._select_model, panel))
            self._grid.addWidget(panel, *divmod(index, self.max_column_count))
        self._parameter_label = create_plain_label(role=MUTED_ROLE)
        self._parameter_label.setWordWrap(False)
        self.value_selectors = [ComboBox() for _ in columns]
        self.automatic_button = QPushButton("Automatic")
        self.automatic_button.clicked.connect(lambda: self._request_values(()))
        self.main_layout.addLayout(footer := create_footer_layout())
        footer.addWidget(self._parameter_label)
        for column, selector in enumerate(self.value_selectors):
            selector.setAccessibleName(f"Value of panel {column + 1}")
            selector.edited.connect(partial(self._request_value, column))
            footer.addWidget(selector, 1)
        footer.addWidget(self.automatic_button)
        footer.addStretch(3)
        self._footer = footer

    @property
    def plots(self) -> list[Plot]:
        return [panel for panel in self._panels if panel.index < self._column_count]

    def show_result(self, plot_data: PlotData) -> None:
        self._plot_data, parameter = plot_data, plot_data.result.parameter
        points, all_points = self._panels[0].select_points(plot_data), sort_by_capacity(plot_data.result)
        self._column_count = len(points)
        for panel in self._panels:
            panel.setVisible(panel.index < len(points))
            self._grid.setColumnStretch(panel.index, panel.index < len(points))
        options = {point.value: parameter.format_value(point.value) for point in all_points}
        for column, selector in enumerate(self.value_selectors):
            selector.setVisible(column < len(points))
        for selector, point in zip(self.value_selectors, points, strict=False):
            selector.show_value(options, point and point.value)
        # An empty panel takes its end of the sweep, once the user chooses any value.
        self._values = [(point or all_points[-bool(column)]).value for column, point in enumerate(points)]
        self._parameter_label.setText(parameter.label)
        self.automatic_button.setVisible(bool(get_chosen_points(plot_data)))
        super().show_result(plot_data)

    def _request_value(self, column: int, value: float) -> None:
        self._request_values([*self._values[:column], value, *self._values[column + 1 :]])

    def _request_values(self, values: Sequence[float]) -> None:
        assert self._plot_data is not None
        name = self._plot_data.result.parameter.name
        chosen_values = tuple(map(float, values)) if len(values) in PANEL_COUNTS else ()
        self.display_options_requested.emit({"panel_parameter": name, "panel_values": chosen_values})

    def _select_model(self, panel: PanelPlot) -> None:
        if panel.plot_data and panel.point:
            self.settings_requested.emit({panel.plot_data.result.parameter.name: panel.point.value})


class FitComparisonView(_PanelsView):
    name, title = "trio", "Under, good, over"
    help = "Three fits from the sweep, side by side. Choose them below, or click one to go there."
    row_classes, max_column_count = (FitComparisonPlot,), COMPARED_PANEL_COUNT

    def create_job(self, plot_data: PlotData) -> None:
        parameter = plot_data.result.parameter
        if not parameter.capacity_sign:
            raise InputError(f"{parameter.label} does not change capacity. Vary a setting that does.")


class SmallMultiplesView(_PanelsView):
    name, title = "multiples", "Fits along the sweep"
    help = "Above, the fits to many training sets: variance. Below, their average against the truth: bias."
    row_classes, max_column_count = (SampleFitsPlot, AverageFitPlot), PANEL_COUNTS[-1]
    plot_row_count = len(row_classes)

    def create_widgets(self) -> None:
        super().create_widgets()
        self.count_selector = ComboBox()
        self.count_selector.setAccessibleName("Number of columns")
        self.count_selector.edited.connect(self._request_column_count)
        self._footer.addWidget(self.count_selector, 2)

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        self.count_selector.show_value(
            {count: f"{count} columns" for count in PANEL_COUNTS}, self._column_count
        )

    def _request_column_count(self, count: int) -> None:
        assert self._plot_data is not None
        self._request_values([point.value for point in spread_points(self._plot_data, count)])
