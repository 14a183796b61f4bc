"""Which gallery figure the window shows, and the way back to the user's own experiment."""

from dataclasses import replace

from bvdesk.project.scene import Scene
from bvdesk.state.app_state import AppState
from bvdesk.state.signals import Signal
from bvdesk.teaching.gallery import GalleryFigure


class GalleryState:
    def __init__(self, state: AppState) -> None:
        self.changed: Signal[[]] = Signal()
        self.scene_index: int | None = None  # of `figure`
        self.previous_scene: Scene | None = None  # what a figure replaced
        self._state = state
        self._opened_figures: list[GalleryFigure] = []  # the latest first; undo may return to any of them
        self.figure: GalleryFigure | None = None  # None unless its caption describes the experiment
        self._figure_scene: Scene | None = None  # the last one shown, whose layout may still be in effect
        state.project_changed.connect(self._update_figure)
        state.document_closing.connect(self._reset)

    def show_figure(self, figure: GalleryFigure, scene_index: int = 0) -> None:
        """Show a scene of `figure`, as one undo step. The user's pins stay in the project, but are hidden."""
        state = self._state
        if self.figure is None:
            self.previous_scene = state.capture_scene("Before the figure")
        self._opened_figures = [figure, *(other for other in self._opened_figures if other is not figure)]
        # After New sample, the scenes of one figure stay on the same training sets.
        scene = (figure.with_seed(state.experiment.seed) if figure is self.figure else figure).scenes[
            scene_index
        ]
        self._figure_scene = scene
        pins, options = state.project.pins, scene.display_options
        hidden_layers = options.hidden_layers | {f"pin{index}" for index in range(len(pins))}
        state.show_scene(
            replace(scene, pins=pins, display_options=replace(options, hidden_layers=hidden_layers))
        )

    def restore_previous_scene(self) -> None:
        """Show what a figure replaced. Unlike undo, this keeps the pins and scenes that were added since."""
        if scene := self.previous_scene:
            self._state.show_scene(replace(scene, pins=self._state.project.pins))

    def forget_figures(self) -> None:
        """Treat the current experiment as the user's own, even if it is a figure's."""
        self._opened_figures.clear()
        self._update_figure()

    def _reset(self) -> None:
        self._restore_layout()
        self.previous_scene = None
        self.forget_figures()

    def _restore_layout(self) -> None:
        """Undo the figure's choice of plots and layers, which does not suit other data."""
        state, previous, scene, self._figure_scene = (
            self._state,
            self.previous_scene,
            self._figure_scene,
            None,
        )
        if previous and scene and state.visible_plots == scene.visible_plots:
            state.update_display_options(**vars(previous.merge_display_options(state.display_options)))
            state.set_layout(None, None)

    def _update_figure(self) -> None:
        if self._state.experiment.table_data:
            self._restore_layout()
        if self._state.is_dragging:  # removing the caption would move the plots under the pointer
            return
        indices = ((figure, figure.find_scene_index(self._state.plan)) for figure in self._opened_figures)
        self.figure, self.scene_index = next((pair for pair in indices if pair[1] is not None), (None, None))
        self.changed.emit()
