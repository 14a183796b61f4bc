"""The view that shows the cross terms of the squared error averaging to zero."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from bvdesk.analysis.cross_terms import CROSS_TERMS, SQUARE_TERMS, ErrorExpansion, compute_error_expansion
from bvdesk.parallel.job import create_call_job
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.layers import DASHED
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import Theme, get_theme
from bvdesk.ui.typesetting import format_text_html
from bvdesk.ui.views.view import Requirement, View, ViewJob
from bvdesk.ui.widgets.labels import ERROR_ROLE, create_plain_label
from bvdesk.ui.widgets.result_table import Cell, NumberCell, ResultTable
from bvdesk.utils.latex import format_plain_text

MAX_CURVE_POINTS = 300
MIN_HEIGHT_IN_LINES = 22  # for the table to fit below the plot
_CROSS_TERM_COLOR_ROLES = dict(zip(CROSS_TERMS, ("pin0", "pin1", "pin4"), strict=True))
_TERM_SYMBOLS = {**SQUARE_TERMS, **CROSS_TERMS, "error": "sum"}
_LEGEND = r"bias $= f-\bar h$,  deviation $= \bar h-h_D$,  noise $\varepsilon = y-f$"
_CONVERGENCE_NOTE = (
    "Not settled: a few wild fits dominate these draws, so their averages are not yet the terms of the error."
)


class CrossTermsPlot(Plot):
    title = "Each term, averaged so far"

    def draw(self, plot_data: PlotData) -> None:
        expansion: ErrorExpansion = plot_data.job_result
        total_count = len(expansion.draws["error"])
        draw_counts = np.unique(np.geomspace(1, total_count, MAX_CURVE_POINTS).round().astype(int))
        max_mean = max(expansion.compute_mean(name).value for name in SQUARE_TERMS) or 1.0
        self.set_scales(
            AxisScale.from_values(draw_counts, "Draws averaged", "log", margin=0.01),
            AxisScale(-1.2 * max_mean, 1.8 * max_mean, "Average"),
        )
        self.layers.draw_line("zero", draw_counts, np.zeros(len(draw_counts)), "foreground", width=1)
        for name, symbol in SQUARE_TERMS.items():
            means = expansion.compute_running_mean(name)[draw_counts - 1]
            label = symbol if symbol == TERM_LABELS[name] else f"{symbol} → {TERM_LABELS[name]}"
            self.layers.draw_line(name, draw_counts, means, name, label, style=DASHED)
        for name, symbol in CROSS_TERMS.items():
            means = expansion.compute_running_mean(name)[draw_counts - 1]
            self.layers.draw_line(name, draw_counts, means, _CROSS_TERM_COLOR_ROLES[name], symbol)


class CrossTermsView(View):
    name, title = "cross-terms", "Cross terms"
    help = "The squared error multiplied out: three squares stay, and three cross terms average to zero."
    is_wide = True
    requirements = (Requirement.GROUND_TRUTH, Requirement.REGRESSION)

    def create_widgets(self) -> None:
        self._expansion: ErrorExpansion | None = None
        self.table = ResultTable("The terms of the squared error")
        self.legend_label = create_plain_label()
        self.legend_label.setTextFormat(Qt.TextFormat.RichText)
        self.legend_label.setAccessibleName(format_plain_text(_LEGEND))
        self.convergence_label = create_plain_label(_CONVERGENCE_NOTE, ERROR_ROLE)
        self._legend_theme: Theme | None = None
        self._shows_values = True
        self.main_layout.addWidget(CrossTermsPlot(), 1)
        for label in (self.legend_label, self.convergence_label):
            label.setIndent(8)
            self.main_layout.addWidget(label)
        self.main_layout.addWidget(self.table)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_table_visibility()

    def create_job(self, plot_data: PlotData) -> ViewJob:
        plan = plot_data.plan
        job = create_call_job(compute_error_expansion, plan, libraries=plan.family.libraries)
        return ViewJob(plan.experiment, job)

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        expansion: ErrorExpansion = plot_data.job_result
        if (theme := get_theme(plot_data.display_options)) != self._legend_theme:
            self._legend_theme = theme
            self.legend_label.setText(
                format_text_html(_LEGEND, theme, theme.create_font(), self.devicePixelRatioF())
            )
        self.convergence_label.setVisible(not expansion.is_converged)
        # Unconverged means would contradict the terms in the verdict bar.
        self._shows_values = (
            expansion.is_converged and "values" not in plot_data.display_options.hidden_layers
        )
        self._update_table_visibility()
        if expansion is not self._expansion:
            self._expansion = expansion
            self.table.set_rows(["", *_TERM_SYMBOLS.values()], _create_rows(expansion), None)
        header_height = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header_height + self.table.verticalHeader().length() + 2)

    def _update_table_visibility(self) -> None:
        is_tall = self.height() > MIN_HEIGHT_IN_LINES * self.fontMetrics().height()
        self.table.setVisible(is_tall and self._shows_values)


def _create_rows(expansion: ErrorExpansion) -> list[list[Cell]]:
    means = [expansion.compute_mean(name) for name in _TERM_SYMBOLS]
    rows = [
        ("First draw", [float(expansion.draws[name][0]) for name in _TERM_SYMBOLS]),
        (f"All {len(expansion.draws['error']):,}", [mean.value for mean in means]),
        ("± error", [mean.standard_error for mean in means]),
    ]
    # Three significant digits of the total, and the same precision in every cell.
    decimal_count = int(np.clip(2 - np.floor(np.log10(means[-1].value or 1)), 0, 8))
    return [
        [label, *(NumberCell(f"{value:z.{decimal_count}f}".replace("-", "−"), value) for value in values)]
        for label, values in rows
    ]
