"""Sketch mode: the edited points become the experiment's table."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Slot

from bvdesk.analysis.plan import Plan
from bvdesk.data.row_selection import MIN_ROWS
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.state.app_state import ChangeRequest
from bvdesk.state.sketch import DEFAULT_SKETCH, Sketch, is_sketch
from bvdesk.ui.commands import EDIT_MENU, Command, ToolbarGroup
from bvdesk.ui.context import AppContext
from bvdesk.ui.features.sketch.editor import SketchEditor
from bvdesk.ui.plots.fits import SketchOverlay
from bvdesk.ui.plots.scale import AxisScale

HELP_TOPIC, REPLACED_TOPIC = "sketch", "sketch replaced"
_HELP_TEXT = "Sketching: click to add a point, drag to move one, right-click to delete one."
_CLASS_HELP_TEXT = " A new point has the class of the last one touched; press 1 for A, 2 for B, and so on."
_REPLACED_TEXT = "The sketch has been replaced by other data. Undo brings it back."
# With fewer points, the fits to subsamples vary so much that they obscure the fit to all points.
MIN_POINTS_FOR_SUBSAMPLE_LAYERS = 20
_SUBSAMPLE_LAYERS = frozenset({"cloud", "mean", "spread"})
_NEW_SKETCH_EXPERIMENT = Experiment(model=Model(degree=1))  # six points cannot carry more than a line


class SketchController(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state, self._plot = context, context.state, context.plot_area.fits
        self.editor: SketchEditor | None = None  # None outside sketch mode
        self._submitted_sketch = DEFAULT_SKETCH
        self._scales = (AxisScale(), AxisScale())
        self._auto_hidden_layers: frozenset[str] = frozenset()  # shown again when sketch mode ends
        self._previous_experiment = self._state.experiment
        context.commands.add_group(
            [
                Command(
                    "sketch",
                    EDIT_MENU,
                    "S&ketch",
                    self._set_sketch_mode,
                    "Add, drag and delete points on the fitted curves, starting from those on show.",
                    "F2",
                    is_checked=lambda _: self.editor is not None,
                    reveals_result=True,
                    toolbar_position=ToolbarGroup.DATA + 20,
                    icon="sketch",
                ),
                Command(
                    "new_sketch",
                    EDIT_MENU,
                    "Ne&w sketch",
                    self._start_new_sketch,
                    "Start from a few points.",
                    reveals_result=True,
                ),
            ]
        )
        self._state.project_changed.connect(self._on_project_changed)
        # Deferred, because the state must not be changed from inside its own notification.
        self._results_timer = QTimer(self, singleShot=True, interval=0)
        self._results_timer.timeout.connect(self._submit_if_ready)
        self._state.results_changed.connect(self._on_results_changed)

    @property
    def _is_data_sketch(self) -> bool:
        return is_sketch(self._state.experiment.table_data)

    def _start_new_sketch(self) -> None:
        self._set_sketch_mode(False)
        self._submit_sketch(DEFAULT_SKETCH, resets_model=True)
        self._set_sketch_mode(self._is_data_sketch)

    def _set_sketch_mode(self, is_enabled: bool) -> None:
        if is_enabled == (self.editor is not None):
            return
        if self.editor:
            self._close_editor(self.editor)
        else:
            if not self._is_data_sketch:
                sketch = Sketch.from_plan(self._state.plan)
                is_too_small = len(sketch.points) < MIN_ROWS
                self._submit_sketch(DEFAULT_SKETCH if is_too_small else sketch, resets_model=is_too_small)
            if not self._is_data_sketch:  # the state has rejected the change and reported the error
                return
            self._open_editor()
            if self._plot.isHidden():
                self._state.set_layout(None, None)
                self._plot.setFocus()
        self._context.plot_area.is_probe_enabled = not is_enabled
        help_text = _HELP_TEXT + (_CLASS_HELP_TEXT if self._submitted_sketch.has_classes else "")
        self._context.notifications.show_message(
            HELP_TOPIC, help_text if is_enabled else "", [("Done", partial(self._set_sketch_mode, False))]
        )
        self._update_overlay()
        self._context.commands.update_actions()

    def _open_editor(self) -> None:
        state, hidden_layers = self._state, self._state.display_options.hidden_layers
        self._submitted_sketch = sketch = Sketch.from_plan(state.plan)
        has_few_points = len(sketch.points) < MIN_POINTS_FOR_SUBSAMPLE_LAYERS
        self._auto_hidden_layers = _SUBSAMPLE_LAYERS - hidden_layers if has_few_points else frozenset()
        state.update_display_options(hidden_layers=hidden_layers | self._auto_hidden_layers)
        self._scales = _create_scales(state.plan)
        self.editor = editor = SketchEditor(self._plot, sketch)
        editor.gesture_started.connect(state.begin_drag)
        editor.changed.connect(self._update_overlay)
        editor.changed.connect(self._submit_if_ready)
        editor.gesture_finished.connect(self._on_gesture_finished)
        editor.edit_rejected.connect(state.change_rejected.emit)
        state.table_loader.start_process()  # an undo reloads an earlier sketch in that process
        self._plot.setFocus()

    def _close_editor(self, editor: SketchEditor) -> None:
        self.editor = None
        self._submit_if_changed(editor.sketch)
        editor.detach_from_plot()
        hidden_layers = self._state.display_options.hidden_layers
        self._state.update_display_options(hidden_layers=hidden_layers - self._auto_hidden_layers)

    @Slot()
    def _update_overlay(self) -> None:
        editor, plot = self.editor, self._plot
        plot.sketch_overlay = (
            SketchOverlay(*self._scales, editor.sketch.plot_rows, editor.selected_index) if editor else None
        )
        if plot.plot_data:
            plot.show_result(plot.plot_data)

    @Slot()
    def _submit_if_ready(self) -> None:
        """Submit once the last change has a result. Each change cancels the running sweep."""
        if self.editor and self.editor.is_gesture_active and (self._state.is_idle or self._state.result):
            self._submit_if_changed(self.editor.sketch)

    def _submit_if_changed(self, sketch: Sketch) -> None:
        if sketch != self._submitted_sketch and self._is_data_sketch:
            self._submit_sketch(sketch)

    def _submit_sketch(self, sketch: Sketch, resets_model: bool = False) -> None:
        state, experiment = self._state, self._state.experiment
        self._submitted_sketch, data = sketch, sketch.to_table_data(experiment.table_data)
        if resets_model:
            experiment = replace(_NEW_SKETCH_EXPERIMENT, seed=experiment.seed)
        elif not self._is_data_sketch:
            sweep = Sweep("size") if experiment.sweep.parameter == "size" else experiment.sweep
            experiment = experiment.changed(sweep=sweep, visible_features=None)
        state.table_loader.load_synchronously(data)
        project = replace(state.project, experiment=replace(experiment, data=data))
        state.request_change(ChangeRequest(project, ("data",)))

    @Slot()
    def _on_gesture_finished(self) -> None:
        if self.editor:
            self._submit_if_changed(self.editor.sketch)
        self._state.end_drag()
        self._sync_editor()

    def _on_results_changed(self) -> None:
        if self.editor:
            self._results_timer.start()

    def _on_project_changed(self) -> None:
        previous, self._previous_experiment = self._previous_experiment, self._state.experiment
        if self._state.experiment.data is previous.data:
            return
        undo_entries = self._state.undo_stack.past
        can_undo = bool(undo_entries) and undo_entries[-1].experiment.data is previous.data
        is_replaced = is_sketch(previous.table_data) and not self._is_data_sketch and can_undo
        self._context.notifications.show_message(REPLACED_TOPIC, _REPLACED_TEXT if is_replaced else "")
        if self._is_data_sketch:
            self._sync_editor()
        else:
            self._set_sketch_mode(False)

    def _sync_editor(self) -> None:
        """Copy the state's points to the editor. They differ after an undo or a rejected change."""
        if self.editor is None or self.editor.is_gesture_active:
            return
        self._submitted_sketch = sketch = Sketch.from_plan(self._state.plan)
        self.editor.set_sketch(sketch)
        normalized = (
            scale.normalize(values) for scale, values in zip(self._scales, sketch.coordinates, strict=True)
        )
        if sketch.has_classes or any(values.min() < 0 or values.max() > 1 for values in normalized):
            self._scales = _create_scales(self._state.plan)
        self._update_overlay()


def _create_scales(plan: Plan) -> tuple[AxisScale, AxisScale]:
    """Return x and y scales with margins for new points. For classification they span the region grid."""
    dataset = plan.dataset
    if dataset.y_axis_grid is not None:
        return (
            AxisScale.from_values(dataset.x_axis_grid, "x1", margin=0),
            AxisScale.from_values(dataset.y_axis_grid, "x2", margin=0),
        )
    x, y = Sketch.from_plan(plan).coordinates
    return AxisScale.from_values(x, "x", margin=0.12), AxisScale.from_values(y, "y", margin=0.3)
