"""The three main plots and the view pane, all drawn from the state's `PlotData`."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from bvdesk.project.scene import VIEW_PANE
from bvdesk.state.app_state import AppState
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.decomposition import DecompositionPlot
from bvdesk.ui.plots.errors import ErrorsPlot
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.predicted_vs_actual import MainFitPlot
from bvdesk.ui.plots.sweep_plot import SweepPlot
from bvdesk.ui.views.plot_views import PredictionHistogramView
from bvdesk.ui.views.view import View
from bvdesk.ui.views.view_stack import ViewStack
from bvdesk.ui.widgets.splitter import Splitter
from bvdesk.ui.widgets.stale_overlay import StaleNotice, StaleOverlay

MIN_HEIGHT_IN_LINES = 30  # for two plots, one above the other
MIN_WIDTH_IN_LINES = 90  # for a wide view with a plot beside it
MIN_NAMED_WIDTH_IN_LINES = 56  # the same, if a lesson or a scene asks for that plot


def create_main_plots() -> dict[str, Plot]:
    """Return new main plots, keyed by their names in lessons and on the command line."""
    return {"fits": MainFitPlot(), "decomposition": DecompositionPlot(), "errors": ErrorsPlot()}


class PlotArea(Splitter):
    def __init__(self, state: AppState) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._state = state
        self.is_probe_enabled = True  # whether a click on the fitted curves opens the prediction histogram
        self.main_plots = create_main_plots()
        self.fits, self.decomposition, self.errors = self.main_plots.values()
        self.view_stack = ViewStack()
        self._panes: dict[str, QWidget] = {VIEW_PANE: self.view_stack, **self.main_plots}
        self.columns = [Splitter(Qt.Orientation.Vertical) for _ in range(2)]
        panes: tuple[QWidget, ...] = (self.fits, self.view_stack, self.decomposition, self.errors)
        for index, pane in enumerate(panes):
            self.columns[index // 2].addWidget(pane)
        for column in self.columns:
            self.addWidget(column)
        self.view_stack.hide()
        self.equalize_splitters()
        self._stale_notice, self._fits_stale_notice = StaleNotice(self), StaleNotice(self)
        for name, plot in self.main_plots.items():
            self._connect_plot(plot)
            plot.maximize_button.show()
            plot.maximize_requested.connect(partial(self._toggle_maximized, name))
            StaleOverlay(plot, self._fits_stale_notice if plot is self.fits else self._stale_notice)
        self.fits.dragged.connect(self._move_probe)
        self.fits.released.connect(self._open_probe_view)
        self.view_stack.close_requested.connect(lambda: state.open_view(None))
        self.view_stack.maximize_button.clicked.connect(lambda: self._toggle_maximized(VIEW_PANE))
        self.view_stack.view_created.connect(self._connect_view)
        state.plot_data_changed.connect(self._draw_plots)
        state.preview_changed.connect(self._draw_preview)
        state.results_changed.connect(self._update_stale_notices)
        state.scene_shown.connect(lambda _: self._reset_zooms())
        state.layout_changed.connect(self._on_layout_changed)
        # While a student predicts, readouts and legends would reveal the result.
        state.restrictions_changed.connect(lambda: self.setDisabled(state.restrictions.is_predicting))

    @property
    def visible_plots(self) -> list[Plot]:
        """The main plots and the open view's plots that are visible and have been drawn."""
        view = self.view_stack.current_view
        plots = (*self.main_plots.values(), *(view.plots if view else ()))
        return [plot for plot in plots if plot.isVisible() and plot.plot_data]

    @property
    def active_pane(self) -> str | None:
        """The name of the visible pane that has the focus, or else of the first visible one."""
        focus_widget = self.window().focusWidget() or self
        names = [name for name, pane in self._panes.items() if pane.isVisible()]
        return min(names, key=lambda name: not self._panes[name].isAncestorOf(focus_widget), default=None)

    @property
    def _requested_plot_names(self) -> Collection[str]:
        if pane_name := self._state.maximized_pane:
            return self.main_plots.keys() & {pane_name}
        return self.main_plots.keys() if self._state.visible_plots is None else self._state.visible_plots

    @property
    def _can_probe(self) -> bool:
        has_curves = not self.fits.shows_predictions
        return self.is_probe_enabled and has_curves and PredictionHistogramView.is_available(self._state.plan)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._state.is_dragging:
            self._update_visibility()

    def equalize_splitters(self) -> None:
        for splitter in (self, *self.columns):
            splitter.setSizes([10_000, 10_000])

    def _on_layout_changed(self) -> None:
        view = self.view_stack.current_view
        if self._state.view_name != (view and view.name):
            self.view_stack.open_view(self._state.view_name)
        view = self.view_stack.current_view
        is_view_maximized = self._state.maximized_pane == VIEW_PANE
        self.view_stack.maximize_button.set_icon_name("restore" if is_view_maximized else "maximize")
        self.view_stack.maximize_button.set_description("Restore" if is_view_maximized else "Maximize")
        for name, plot in self.main_plots.items():
            plot.maximize_button.setChecked(name == self._state.maximized_pane)
        self.fits.are_curves_required = view is not None and view.requires_fits_plot
        self.fits.shows_probe = view is not None and view.requires_fits_plot and not view.is_compact
        self.fits.probe_arrows = view.probe_arrows if view else ()
        self._update_visibility()
        if self._state.plot_data:
            self._draw_plots(self._state.plot_data)

    def _reset_zooms(self) -> None:
        for plot in self.findChildren(Plot):
            if any(zoom.limits for zoom in plot.layers.zooms):
                plot.reset_limits()

    def _toggle_maximized(self, pane_name: str) -> None:
        self._state.maximize_pane(None if self._state.maximized_pane else pane_name)

    def _draw_plots(self, plot_data: PlotData) -> None:
        for name in self._requested_plot_names:
            plot = self.main_plots[name]
            plot.show_result((plot is self.fits and self._state.preview) or plot_data)
        if plot_data.plan is self._state.plan:  # a view must not start a job for an outdated plan
            self.view_stack.show_result(plot_data)
            if (view := self.view_stack.current_view) and view.needs_ranking_terms:
                self._state.request_ranking_terms()

    def _draw_preview(self, preview: PlotData) -> None:
        if "fits" in self._requested_plot_names:
            self.fits.show_result(preview)

    def _update_stale_notices(self) -> None:
        self._stale_notice.set_reason(reason := self._state.stale_reason)
        self._fits_stale_notice.set_reason(None if self._state.preview else reason)
        self.view_stack.set_stale_reason(reason)

    def _update_visibility(self) -> None:
        displaced_names = self._find_displaced_plots()
        for name, plot in self.main_plots.items():
            plot.setVisible(name in self._requested_plot_names and name not in displaced_names)
        is_view_covered = self._state.maximized_pane not in (None, VIEW_PANE)
        self.view_stack.setVisible(self.view_stack.current_view is not None and not is_view_covered)
        # The view takes the right column if that is free and the left one is not.
        is_right_free = self.decomposition.isHidden() and self.errors.isHidden()
        view_column = self.columns[is_right_free and not self.fits.isHidden()]
        if view_column.indexOf(self.view_stack) < 0:
            is_view_hidden = self.view_stack.isHidden()
            view_column.addWidget(self.view_stack)
            self.view_stack.setHidden(is_view_hidden)
            view_column.setSizes([10_000] * view_column.count())
        for column in self.columns:
            column.setHidden(all(pane.isHidden() for pane in self._panes.values() if pane.parent() is column))

    def _find_displaced_plots(self) -> Collection[str]:
        """Return the plots to hide so that the open view has a whole column, or the whole area."""
        view, state, line_height = self.view_stack.current_view, self._state, self.fontMetrics().height()
        if view is None or state.maximized_pane:
            return ()
        is_automatic = state.visible_plots is None  # otherwise a lesson or a scene has named the plots
        if view.requires_fits_plot or not self.is_probe_enabled:  # a sketch is never hidden
            return ("decomposition", "errors") if is_automatic and not view.is_compact else ()
        min_width = (MIN_WIDTH_IN_LINES if is_automatic else MIN_NAMED_WIDTH_IN_LINES) * line_height
        if view.fills_plot_area or (view.is_wide and self.width() < min_width):
            return self.main_plots.keys()
        if is_automatic:
            return () if view.is_compact else ("fits",)
        is_short = self.height() < MIN_HEIGHT_IN_LINES * line_height
        return ("fits",) if is_short and {"decomposition", "errors"} & {*self._requested_plot_names} else ()

    def _connect_plot(self, plot: Plot) -> None:
        plot.legend_clicked.connect(self._toggle_layer)
        plot.display_options_requested.connect(lambda changes: self._state.update_display_options(**changes))
        if isinstance(plot, SweepPlot):
            plot.pressed.connect(self._state.begin_drag)
            plot.released.connect(self._state.end_drag)
            plot.value_picked.connect(self._move_cursor)

    @Slot(object)
    def _connect_view(self, view: View) -> None:
        state = self._state
        view.display_options_requested.connect(lambda changes: state.update_display_options(**changes))

        def ignore_while_stale(apply_request: Callable[[Any], None]) -> Callable[[Any], None]:
            return lambda request: None if view.is_stale else apply_request(request)

        view.settings_requested.connect(ignore_while_stale(lambda changes: state.update_settings(**changes)))
        view.experiment_requested.connect(ignore_while_stale(state.set_experiment))
        view.unpin_requested.connect(ignore_while_stale(state.unpin_model))
        for plot in view.plots:
            self._connect_plot(plot)

    @Slot(str, float)
    def _move_cursor(self, name: str, value: float) -> None:
        if name in self._state.plan.parameters:  # the plot may still show the previous family
            self._state.update_settings(**{name: value})

    @Slot(str)
    def _toggle_layer(self, key: str) -> None:
        self._state.update_display_options(hidden_layers=self._state.display_options.hidden_layers ^ {key})

    @Slot(float, float)
    def _move_probe(self, x: float, _: float) -> None:
        if (plot_data := self._state.plot_data) and self._can_probe:
            grid = plot_data.current_point.fit.points.x_axis_grid
            self._state.update_display_options(probe_index=int(np.argmin(np.abs(grid - x))))

    @Slot()
    def _open_probe_view(self) -> None:
        if self._can_probe and not (self.fits.shows_probe or self._state.restrictions.hides_answers):
            self._state.open_view(PredictionHistogramView.name)
