"""The Export menu, and the context menu of each plot."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt, Slot
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu

from bvdesk.analysis.comparison import create_pinned_plan
from bvdesk.analysis.verdict import create_reference_plans
from bvdesk.parallel.job import Job, create_call_job
from bvdesk.parallel.pool import get_shared_pool
from bvdesk.reporting.script import generate_script
from bvdesk.state.export_request import ExportRequest
from bvdesk.state.figure_options import AxisLimits, FigureOptions
from bvdesk.ui.commands import FILE_MENU, Command, Menu
from bvdesk.ui.context import AppContext
from bvdesk.ui.export.plot_names import (
    ALL_PLOTS,
    MAIN_PLOTS,
    NAME_SEPARATOR,
    TERM_CURVES,
    get_plot_path,
    list_scene_plots,
    resolve_plot_name,
)
from bvdesk.ui.export.writers import IMAGE_SUFFIXES, RENDERING_MODULES, render_png, write_export
from bvdesk.ui.features.export.queue import ExportQueue, ExportTask
from bvdesk.ui.file_dialogs import prompt_save_path, sanitize_file_stem
from bvdesk.ui.plots.fits import FitsPlot
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.views.view import View
from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.ui.widgets.labels import format_caption
from bvdesk.utils.atomic_write import validate_output_path
from bvdesk.utils.errors import InputError

if TYPE_CHECKING:
    from bvdesk.ui.features.export.preview import PreviewDialog

EXPORT_MENU = Menu("Export", FILE_MENU, toolbar_position=90, icon="export")
_FORMAT_LABELS = {
    ".png": "PNG image",
    ".svg": "SVG drawing",
    ".pdf": "PDF",
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".py": "Python script",
}


class ExportController(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._state, self._plot_area, self._window = context.state, context.plot_area, context.dialog_parent
        self._gallery = context.gallery
        self.preview: PreviewDialog | None = None
        self.queue = ExportQueue(self, context.notifications)
        context.commands.add_group(self._create_commands())
        menu, actions = context.commands.get_menu(EXPORT_MENU), context.commands.actions
        menu.aboutToShow.connect(_preload_rendering_modules)
        self.copy_plot_menu = QMenu("Copy &one plot", menu)
        self.copy_plot_menu.aboutToShow.connect(self._populate_plot_menu)
        menu.insertMenu(actions["save_report"], self.copy_plot_menu)
        for name in ("copy_plots", "save_report", "copy_script"):
            menu.insertSeparator(actions[name])
        for name, plot in context.plot_area.main_plots.items():
            self._install_context_menu(plot, name)
        context.plot_area.view_stack.view_created.connect(self._on_view_created)

    def _create_commands(self) -> list[Command]:
        return [
            Command(
                "save_plots",
                EXPORT_MENU,
                "Save a &figure…",
                self._open_preview,
                "With a preview: choose the panels, title, size and axes. As PNG, SVG or PDF.",
                "Ctrl+E",
                reveals_result=True,
            ),
            Command(
                "save_every_plot",
                EXPORT_MENU,
                "Save &every plot…",
                partial(self._save_file, "Save plots", "plots", IMAGE_SUFFIXES, ALL_PLOTS),
                "Those of the views too: a PNG or SVG file, or a page of one PDF, for each.",
                reveals_result=True,
            ),
            Command(
                "copy_plots",
                EXPORT_MENU,
                "&Copy the main plots",
                partial(self._copy_plot, MAIN_PLOTS),
                "As one picture, to paste on a slide.",
                "Ctrl+Shift+C",
                reveals_result=True,
            ),
            Command(
                "save_report",
                EXPORT_MENU,
                "Save a &report…",
                partial(self._save_file, "Save a report", "report", (".pdf",)),
                "A PDF with the verdict, settings, pins, lesson answers, plots and numbers.",
                reveals_result=True,
            ),
            Command(
                "save_numbers",
                EXPORT_MENU,
                "Save the &numbers…",
                partial(self._save_file, "Save the numbers", "numbers", (".csv", ".xlsx")),
                "The sweep with its standard errors, as CSV or an Excel workbook.",
                reveals_result=True,
            ),
            Command(
                "copy_script",
                EXPORT_MENU,
                "Copy as &Python",
                self._copy_script,
                "A scikit-learn script, data included, that fits the model on screen.",
                reveals_result=True,
            ),
            Command(
                "save_script",
                EXPORT_MENU,
                "Save as P&ython…",
                partial(self._save_file, "Save as Python", "model", (".py",)),
                "The same script, as a file.",
                reveals_result=True,
            ),
        ]

    def _open_preview(self, plot_name: str | None = None) -> None:
        """Preview the main plot or view `plot_name`, or else the gallery figure or the visible plots."""
        from bvdesk.ui.features.export.preview import PreviewDialog  # deferred, for a faster launch

        if self.preview is None:
            self.preview = PreviewDialog(self._window)
            self.preview.copy_requested.connect(self._copy_figure)
            self.preview.save_requested.connect(self._save_figure)
        state, request, figure = self._state, self._create_request(), self._gallery.figure
        widget_names = [plot_name] if plot_name else self._list_visible_plots()
        names = [resolve_plot_name(name, state.display_options) for name in widget_names]
        if figure and not plot_name:
            figure_names = list_scene_plots(figure.scenes[0])
            if figure_names == list_scene_plots(state.capture_scene(figure.title)):
                names = figure_names
                request.figure_options = replace(
                    request.figure_options, title=figure.title, caption=figure.caption
                )
                # A single scene is exported as the window shows it.
                request.scenes = (
                    figure.with_seed(state.experiment.seed).scenes if len(figure.scenes) > 1 else ()
                )
        self.preview.open_request(request, names)

    def _copy_plot(self, plot_name: str) -> None:
        self._copy_figure(self._create_request(), resolve_plot_name(plot_name, self._state.display_options))

    @Slot(object, str)
    def _copy_figure(self, request: ExportRequest, selection: str) -> None:
        job = create_call_job(render_png, request, selection, libraries=RENDERING_MODULES)
        self._enqueue_job(job, "Copying", _set_clipboard_image)

    @Slot(object, str)
    def _save_figure(self, request: ExportRequest, selection: str) -> None:
        stem = sanitize_file_stem(request.figure_options.title) or selection.replace(NAME_SEPARATOR, "-")
        if self._save_file("Save the figure", stem, IMAGE_SUFFIXES, selection, request) and self.preview:
            self.preview.accept()

    def _copy_script(self) -> None:
        job = create_call_job(generate_script, self._state.plan)
        self._enqueue_job(job, "Copying", _set_clipboard_script, needs_result=False)

    def _save_file(
        self,
        title: str,
        stem: str,
        suffixes: tuple[str, ...],
        selection: str | None = None,
        request: ExportRequest | None = None,
    ) -> bool:
        """Export to a path with one of `suffixes`, and return whether the user chose one.

        A PDF without `selection`, a value of `--plot`, is the report. `request` defaults to the window's.
        """
        libraries = RENDERING_MODULES if suffixes[0] in IMAGE_SUFFIXES else ()
        get_shared_pool().preload_libraries(libraries)
        name_filter = ";;".join(f"{_FORMAT_LABELS[suffix]} (*{suffix})" for suffix in suffixes)
        path = prompt_save_path(
            QApplication.activeModalWidget() or self._window, title, f"{stem}{suffixes[0]}", name_filter
        )
        if path is None:
            return False
        try:
            validate_output_path(path, suffixes)
        except InputError as error:
            self.queue.show_error(str(error))
            return True
        suffix = path.suffix.lower()
        request = request or self._create_request(is_report=suffix == ".pdf" and selection is None)
        job = create_call_job(write_export, request, path, selection, libraries=libraries)
        enqueue_job = partial(self._enqueue_job, job, f"Saving {path.name}", needs_result=suffix != ".py")
        # The dialog confirmed overwriting `path` only, but this export writes one file for each plot.
        if selection == ALL_PLOTS and suffix != ".pdf" and (names := self._find_existing_plot_files(path)):
            text = f"Nothing is saved yet, because this would replace {', '.join(names)}."
            self.queue.show_error(text, [("Replace", enqueue_job)])
        else:
            enqueue_job()
        return True

    def _find_existing_plot_files(self, output_path: Path) -> list[str]:
        paths = (
            get_plot_path(output_path, name) for name in (*self._plot_area.main_plots, TERM_CURVES, *VIEWS)
        )
        return [path.name for path in paths if path.exists()]

    def _create_request(self, is_report: bool = False) -> ExportRequest:
        """Return a request that includes every complete result, so that the worker does not recompute it."""
        state, view_stack = self._state, self._plot_area.view_stack
        plan, view = state.plan, view_stack.current_view
        plans = [plan, *filter(None, (create_pinned_plan(plan, pin) for pin in state.project.pins))]
        if is_report:
            plans += create_reference_plans(plan)
        request = ExportRequest(
            state.project,
            plan,
            state.tables if is_report or not (state.ranking and state.ranking.is_complete) else None,
            state.display_options,
            evaluator=state.evaluator.copy_complete_results(plans),
            ranking=state.ranking,
            figure_options=self._get_zoom_options(),
        )
        if view and view.plots:
            request.view_name = view.name
            plot_data = view.plots[0].plot_data if view_stack.is_ready else None
            if plot_data and plot_data.plan is plan and (view_job := view.create_job(plot_data)):
                request.job_results[view.name, view_job.key] = plot_data.job_result
        return request

    def _get_zoom_options(self) -> FigureOptions:
        """Return options with the limits of each zoomed plot. A view of several plots is left out."""
        plots, view = dict(self._plot_area.main_plots), self._plot_area.view_stack.current_view
        if view and len(view.plots) == 1:
            plots[view.name] = view.plots[0]
        x_limits, y_limits = (
            {
                resolve_plot_name(name, self._state.display_options): AxisLimits(*limits)
                for name, plot in plots.items()
                if (limits := plot.layers.zooms[axis].limits)
            }
            for axis in range(2)
        )
        return FigureOptions(x_limits=x_limits, y_limits=y_limits)

    def _enqueue_job(
        self, job: Job, activity: str, handle_result: Callable[..., str] = str, needs_result: bool = True
    ) -> None:
        state, text = self._state, f"{activity}…"
        if needs_result and not state.evaluator.get_complete_result(state.plan):
            text = f"{activity}, after running all {state.experiment.repeats:,} training sets…"
        self.queue.add_task(ExportTask(job, text, handle_result))

    def _list_visible_plots(self) -> dict[str, str]:
        """Return the visible plots' titles by name, or those of the main plots if none is visible."""
        main_plots, view = self._plot_area.main_plots, self._plot_area.view_stack.current_view
        titles = {name: type(plot).title for name, plot in main_plots.items() if plot.isVisible()}
        if view and view.plots and self._plot_area.view_stack.isVisible():
            titles[view.name] = view.title
        return titles or {name: type(plot).title for name, plot in main_plots.items()}

    def _populate_plot_menu(self) -> None:
        self.copy_plot_menu.clear()
        for name, title in self._list_visible_plots().items():
            self.copy_plot_menu.addAction(format_caption(title), partial(self._copy_plot, name))

    @Slot(object)
    def _on_view_created(self, view: View) -> None:
        for plot in view.plots:
            self._install_context_menu(plot, view.name)

    def _install_context_menu(self, plot: Plot, plot_name: str) -> None:
        plot.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        plot.customContextMenuRequested.connect(partial(self._show_context_menu, plot, plot_name))

    def _show_context_menu(self, plot: Plot, plot_name: str, position: QPoint) -> None:
        if isinstance(plot, FitsPlot) and plot.sketch_overlay:  # in a sketch, a right click deletes a point
            return
        _preload_rendering_modules()
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Copy this plot", partial(self._copy_plot, plot_name))
        menu.addAction("&Save this plot…", partial(self._open_preview, plot_name))
        menu.popup(plot.viewport().mapToGlobal(position))


def _preload_rendering_modules() -> None:
    """Import Qt in a spare process while a menu is open. A job would occupy the process that sweeps use."""
    get_shared_pool().preload_libraries(RENDERING_MODULES)


def _set_clipboard_image(png: bytes) -> str:
    QApplication.clipboard().setImage(QImage.fromData(png))
    return "The picture is on the clipboard."


def _set_clipboard_script(source: str) -> str:
    QApplication.clipboard().setText(source)
    return "The script is on the clipboard. It needs only numpy and scikit-learn."
