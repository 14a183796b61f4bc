"""The application state: the project, its results and how they are displayed."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bvdesk.analysis.comparison import create_pinned_plan
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.ranking import Ranking, create_ranking_plan
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.sweep_merging import create_remainder_plans
from bvdesk.analysis.verdict import Verdict, create_reference_plans
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.pinned_model import MAX_PINS, PinnedModel
from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.project import Project
from bvdesk.project.scene import VIEW_PANE, Scene
from bvdesk.state.constraints import apply_changes, apply_table_defaults, resolve_conflicts
from bvdesk.state.document_state import DocumentState
from bvdesk.state.plot_data import PlotData, StaleReason
from bvdesk.state.restrictions import Restrictions
from bvdesk.state.runtime import Runtime
from bvdesk.state.scheduler import SweepScheduler
from bvdesk.state.signals import Signal
from bvdesk.state.table_loader import TableCacheEntry, TableLoader
from bvdesk.state.undo_stack import UndoEntry, UndoStack
from bvdesk.tables.diagnostics import RowDependence
from bvdesk.utils.errors import InputError


@dataclass(frozen=True)
class ChangeRequest:
    project: Project
    changed_settings: Collection[str] = ()  # edited by the user; conflicting others are reset
    is_undoable: bool = True
    open_document: Callable[[Project], None] | None = None  # called just before the project takes effect
    undo_offset: int = 0  # for an undo or redo, the offset of `project` in the undo stack
    is_new_table: bool = False  # if so, unspecified settings get the defaults for that table
    scene: Scene | None = None  # its layout and display options take effect with `project`


def _get_data_key(project: Project) -> object:
    data = project.experiment.table_data
    return data.table if data else type(project.experiment.data)


class AppState:
    """`project` is always valid: an invalid request is rejected, and the last results stay displayed."""

    def __init__(self, runtime: Runtime) -> None:
        self.project_changed: Signal[[]] = Signal()
        self.results_changed: Signal[[]] = Signal()  # also the verdict, progress and `stale_reason`
        self.plot_data_changed: Signal[[PlotData]] = Signal()
        self.preview_changed: Signal[[PlotData]] = Signal()
        self.display_options_changed: Signal[[]] = Signal()
        self.layout_changed: Signal[[]] = Signal()  # `visible_plots`, `view_name` or `maximized_pane`
        self.scene_shown: Signal[[Scene]] = Signal()  # also for the layout that an undo restores
        self.restrictions_changed: Signal[[]] = Signal()
        self.data_closing: Signal[[]] = Signal()  # another table, kind of data or document follows
        self.document_closing: Signal[[]] = Signal()
        self.document_opened: Signal[[Project]] = Signal()  # the project as it was passed to `open_project`
        self.stop_requested: Signal[[]] = Signal()
        self.change_rejected: Signal[[InputError]] = Signal()
        self.table_rejected: Signal[[ChangeRequest, LoadedTables | None, InputError]] = Signal()

        self.project = Project()
        self.plan = create_plan(self.project.experiment)
        self.document = DocumentState(saved_project=self.project)
        self.undo_stack = UndoStack()
        self.tables: LoadedTables | None = None
        self.row_dependences: tuple[RowDependence, ...] = ()
        self.unmatched_rows: tuple[int, ...] = ()  # excluded rows that the last change could not find again
        self.plot_data: PlotData | None = None  # kept until the current plan has a result
        self.preview: PlotData | None = None  # the current model alone, while `plot_data` is stale
        self.display_options = DisplayOptions(show_predictions=True)
        self.visible_plots: tuple[str, ...] | None = None  # names of main plots; None for all
        self.view_name: str | None = None
        self.maximized_pane: str | None = None  # one of `PANE_NAMES`
        self.restrictions = Restrictions()
        self._reference_plans: list[Plan] = []
        self._pinned_plans: list[Plan | None] = []
        self._drag_start: UndoEntry | None = None
        self._pending_request = ChangeRequest(self.project)  # waits for `table_loader`

        self.evaluator = Evaluator()
        self.scheduler = SweepScheduler(runtime, self.evaluator)
        self.scheduler.updated.connect(self._publish_results)
        self.scheduler.failed.connect(self.change_rejected.emit)
        self.table_loader = TableLoader(runtime)
        self.table_loader.progress_changed.connect(self._publish_results)
        self.table_loader.loaded.connect(lambda: self.request_change(self._pending_request))
        self.table_loader.failed.connect(
            lambda error: self.table_rejected.emit(self._pending_request, None, error)
        )
        self._set_project(self.project, self.plan)

    @property
    def experiment(self) -> Experiment:
        return self.project.experiment

    @property
    def result(self) -> SweepResult | None:
        """The latest snapshot for `plan`, complete or not."""
        return self.evaluator.get_result(self.plan)

    @property
    def ranking(self) -> Ranking | None:
        """The latest snapshot of the table's ranking, complete or not; None for generated data."""
        return self.scheduler.ranking_scheduler.ranking

    @property
    def verdict(self) -> Verdict | None:
        """None until the reference sweeps' errors are final, and a table's ranking has ended."""
        if self.scheduler.ranking_scheduler.is_pending:
            return None
        ranking = self.ranking
        return self.evaluator.get_verdict(
            self._reference_plans, ranking if ranking and ranking.is_complete else None
        )

    @property
    def stale_reason(self) -> StaleReason | None:
        """Why `plot_data` does not match the settings, or None if it does."""
        if self.plot_data is None or self.plot_data.plan is self.plan or self.result:
            return None
        if self.scheduler.has_failed(self.plan):
            return StaleReason.FAILED
        return StaleReason.STOPPED if self.scheduler.is_stopped else StaleReason.COMPUTING

    @property
    def is_dragging(self) -> bool:
        return self._drag_start is not None

    @property
    def is_loading(self) -> bool:
        return self.table_loader.progress is not None

    @property
    def is_idle(self) -> bool:
        return self.scheduler.is_idle and not self.is_loading

    @property
    def is_modified(self) -> bool:
        return self.project != self.document.saved_project

    def update_settings(self, defaults: Mapping[str, Any] | None = None, /, **changes: Any) -> None:
        """Change settings by name, as `Experiment.changed` does. `defaults` are reset if they conflict."""
        try:
            experiment = apply_changes(self.experiment, {**(defaults or {}), **changes})
        except InputError as error:
            self.change_rejected.emit(error)
        else:
            self.request_change(ChangeRequest(replace(self.project, experiment=experiment), changes.keys()))

    def set_experiment(self, experiment: Experiment) -> None:
        self.request_change(ChangeRequest(replace(self.project, experiment=experiment)))

    def open_project(
        self,
        project: Project,
        create_document: Callable[[Project], DocumentState] | None = None,
        undo_project: Project | None = None,
    ) -> None:
        """Replace the project, its document and its undo stack, once its tables are read and it is valid.

        `create_document` receives the accepted project; the default is an untitled document.
        `undo_project` becomes the only undo entry.
        """

        def open_document(accepted: Project) -> None:
            self.document_closing.emit()
            self.document = (
                create_document(accepted) if create_document else DocumentState(None, None, accepted)
            )
            self.undo_stack = UndoStack()  # or undo and save would put one file's content into another
            if undo_project:
                self.undo_stack.push_entry(UndoEntry(undo_project))
            self.document_opened.emit(project)

        request = ChangeRequest(replace(project, table_digests=()), (), False, open_document)
        self.request_change(request, reread=True)

    def reload_tables(self) -> None:
        self.request_change(ChangeRequest(self.project, ("table",)), reread=True)

    def request_change(self, request: ChangeRequest, reread: bool = False) -> None:
        """Accept or reject `request`. Its tables are read first if they are not cached, or if `reread`."""
        if (data := request.project.experiment.table_data) is None:
            self._apply_request(request, None)
        elif reread or (cached := self.table_loader.find_cached(data)) is None:
            self._pending_request = request
            self.table_loader.start_loading(data)
        else:
            self._apply_request(request, cached)

    def begin_drag(self) -> None:
        """Freeze the axes, and merge all changes until `end_drag` into one undo entry."""
        self._drag_start = self._drag_start or self._create_undo_entry()

    def end_drag(self) -> None:
        start, self._drag_start = self._drag_start, None
        if start is not None and start.project != self.project:
            self.undo_stack.push_entry(start)
            self.request_change(ChangeRequest(self.project))

    def undo(self) -> None:
        self.restore_undo_entry(-1)

    def redo(self) -> None:
        self.restore_undo_entry(1)

    def restore_undo_entry(self, offset: int) -> None:
        """Request the project at `offset`. The undo stack changes only if the request is accepted."""
        if (entry := self.undo_stack.get_entry(offset)) and not self.is_loading:
            self.request_change(ChangeRequest(entry.project, undo_offset=offset))

    def pin_model(self) -> None:
        pin, pins = PinnedModel(self.experiment.model, self.experiment.regularization), self.project.pins
        if len(pins) == MAX_PINS:
            self.change_rejected.emit(
                InputError(f"At most {MAX_PINS} models can be pinned. Remove one first.")
            )
        elif pin not in pins:
            self.request_change(ChangeRequest(replace(self.project, pins=(*pins, pin))))

    def unpin_model(self, index: int) -> None:
        pins = self.project.pins
        self.request_change(ChangeRequest(replace(self.project, pins=pins[:index] + pins[index + 1 :])))

    def request_ranking_terms(self) -> None:
        """Compute the terms of the ranked models. The request lapses when the data changes."""
        if not self.scheduler.ranking_scheduler.needs_terms:
            self.scheduler.request_ranking_terms()

    def stop(self) -> None:
        """Cancel the reading of a table if there is one, and otherwise the sweeps."""
        if self.is_loading:
            self.table_loader.cancel()
            self._publish_results()
        else:
            self.scheduler.stop()
        self.stop_requested.emit()

    def update_display_options(self, **changes: Any) -> None:
        self.display_options = replace(self.display_options, **changes)
        self.display_options_changed.emit()
        self._publish_results()

    def open_view(self, name: str | None) -> None:
        """Open the named view, or close the open one if `name` is None."""
        stays_maximized = name is not None and self.maximized_pane == VIEW_PANE
        self.set_layout(self.visible_plots, name, VIEW_PANE if stays_maximized else None)

    def maximize_pane(self, name: str | None) -> None:
        """Show only the pane `name`, or all panes again if it is None."""
        self.set_layout(self.visible_plots, self.view_name, name)

    def set_layout(
        self, visible_plots: tuple[str, ...] | None, view_name: str | None, maximized_pane: str | None = None
    ) -> None:
        if view_name is None and visible_plots == () and self.project.notebook is None:
            visible_plots = None  # the view of a scene with no main plot was closed
        self.visible_plots, self.view_name, self.maximized_pane = visible_plots, view_name, maximized_pane
        self.layout_changed.emit()

    def show_scene(self, scene: Scene) -> None:
        """Request the experiment and pins of `scene`. If they are accepted, apply its layout too."""
        project = replace(self.project, experiment=scene.experiment, pins=scene.pins)
        self.request_change(ChangeRequest(project, scene=scene))

    def apply_scene_layout(self, scene: Scene) -> None:
        self.update_display_options(**vars(scene.merge_display_options(self.display_options)))
        self.set_layout(scene.visible_plots, scene.view_name, scene.maximized_pane)

    def capture_scene(self, title: str, caption: str = "") -> Scene:
        """Return what the window shows now."""
        data = self.experiment.table_data
        return Scene(
            title,
            self.experiment,
            caption,
            self.project.pins,
            self.display_options,
            self.visible_plots,
            self.view_name,
            self.maximized_pane,
            (self.tables.main.digest,) if self.tables and data and data.content is None else (),
        )

    def set_restrictions(self, restrictions: Restrictions) -> None:
        self.restrictions = restrictions
        self.restrictions_changed.emit()

    def _create_undo_entry(self) -> UndoEntry:
        data = self.experiment.table_data
        return UndoEntry(self.project, self.tables.main if self.tables and data and data.excluded else None)

    def _apply_request(self, request: ChangeRequest, cached: TableCacheEntry | None) -> None:
        tables, present = cached.tables if cached else None, self._create_undo_entry()
        restored = self.undo_stack.get_entry(request.undo_offset)
        if restored and restored.project is not request.project:  # amended after a rejection: a new change
            restored = None
        if scene := restored.scene if restored else request.scene:
            present = replace(present, scene=self.capture_scene(scene.title))
        experiment = request.project.experiment
        unmatched_rows: tuple[int, ...] = ()
        if tables and not request.open_document:  # another document's rows do not refer to the current table
            experiment, unmatched_rows = (restored or present).renumber_excluded_rows(experiment, tables.main)
        try:
            if tables and request.is_new_table:
                experiment = apply_table_defaults(experiment, tables.main)
            plan = resolve_conflicts(experiment, tables, request.changed_settings, self.plan)
        except InputError as error:
            if tables is not None and (tables is not self.tables or error.field == "reading"):
                self.table_rejected.emit(request, tables, error)
            else:
                self.change_rejected.emit(error)
            return
        project = replace(request.project, experiment=plan.experiment)
        is_only_renumbered = request.project == self.project and plan.experiment == experiment
        if restored:
            self.undo_stack.move_by(request.undo_offset, present)
            if project.notebook and self.project.notebook:
                notebook = project.notebook.with_first_attempts_of(self.project.notebook)
                project = replace(project, notebook=notebook)
        elif request.is_undoable and project != self.project and not (self.is_dragging or is_only_renumbered):
            self.undo_stack.push_entry(present)
        if request.open_document or _get_data_key(project) != _get_data_key(self.project):
            self.data_closing.emit()
        self.tables, self.unmatched_rows = tables, unmatched_rows
        self.row_dependences = cached.row_dependences if cached else ()
        if request.open_document:
            request.open_document(project)
        self._set_project(project, plan, request.changed_settings)
        if scene:
            self.apply_scene_layout(scene)
            self.scene_shown.emit(scene)

    def _set_project(self, project: Project, plan: Plan, changed_settings: Collection[str] = ()) -> None:
        name = plan.parameter.name
        value = plan.get_value(name)
        if self.is_dragging and list(changed_settings) == [name] and value in self.plan.values:
            plan = plan.with_sweep(name, self.plan.values)  # the axis must not rescale under a dragged cursor
        if value not in plan.values and not plan.infeasibility_reason:
            plan = plan.with_sweep(name, plan.values)
        self.table_loader.cancel()
        self.project, self.plan = project, plan
        self._reference_plans = create_reference_plans(plan)
        self._pinned_plans = [create_pinned_plan(plan, pin) for pin in project.pins]
        remainder_plans = create_remainder_plans(self._reference_plans, [plan.cache_key])
        self.scheduler.schedule_plans(
            [plan, *remainder_plans, *filter(None, self._pinned_plans)],
            create_ranking_plan(plan, self.tables) if self.tables else None,
        )
        self.project_changed.emit()

    def _create_plot_data(self, result: SweepResult) -> PlotData:
        return PlotData(
            self.plan,
            result,
            self.evaluator.get_pinned_results(self._pinned_plans),
            self.display_options,
            self.is_dragging,
            pins=self.project.pins,
            tables=self.tables,
            ranking=self.ranking,
        )

    def _publish_results(self) -> None:
        plot_data = self.plot_data and replace(self.plot_data, display_options=self.display_options)
        if result := self.result:
            plot_data = self._create_plot_data(result)
        preview_result = None if result else self.scheduler.get_preview(self.plan)
        previous_preview = self.preview
        self.preview = self._create_plot_data(preview_result) if preview_result else None
        if plot_data and plot_data != self.plot_data:
            self.plot_data = plot_data
            self.plot_data_changed.emit(plot_data)
        if self.preview and self.preview != previous_preview:
            self.preview_changed.emit(self.preview)
        self.results_changed.emit()
