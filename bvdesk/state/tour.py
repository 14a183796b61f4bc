"""The introductory tour: a few scenes on the live window, after which the previous state returns."""

from dataclasses import replace

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.project.display_options import DisplayOptions
from bvdesk.project.scene import Scene
from bvdesk.state.app_state import AppState
from bvdesk.state.signals import Signal

_EXPERIMENT = OPENING_EXAMPLE.changed(degree=10)  # flexible enough for two fits to differ visibly
_ONE_FIT = DisplayOptions(training_set_index=0, hidden_layers=frozenset({"mean", "spread"}))
TOUR_SCENES = (
    Scene(
        "One fit",
        _EXPERIMENT,
        "The dashed curve is the truth. The model never sees it: it sees only the noisy points, and fits the "
        "green curve to them.",
        display_options=replace(_ONE_FIT, hidden_layers=_ONE_FIT.hidden_layers | {"cloud"}),
        maximized_pane="fits",
    ),
    Scene(
        "Another sample",
        _EXPERIMENT,
        "New points from the same truth give a different fit. The first one stays, in orange.",
        display_options=replace(_ONE_FIT, training_set_index=1),
        maximized_pane="fits",
    ),
    Scene(
        "The cloud",
        _EXPERIMENT,
        "These are the fits to many samples. Their spread is variance. The gap between their average, in "
        "blue, and the truth is bias. Lower the degree, and watch one turn into the other.",
        maximized_pane="fits",
    ),
    Scene(
        "The equation",
        _EXPERIMENT,
        "The error on new data is bias² + variance + noise. Point at a term below to find it in the plots, "
        "and drag the cursor to the degree with the least error.",
    ),
)


class Tour:
    def __init__(self, state: AppState) -> None:
        self.changed: Signal[[]] = Signal()
        self.index: int | None = None  # into TOUR_SCENES; None while the tour is not running
        self._state = state
        self._previous_scene = TOUR_SCENES[0]
        state.scene_shown.connect(self._on_scene_shown)
        state.data_closing.connect(self._on_data_closing)

    def start(self) -> None:
        if self.index is None:
            self._previous_scene = self._state.capture_scene("Before the tour")
        self._state.show_scene(TOUR_SCENES[0])

    def step_by(self, offset: int) -> None:
        """Show the scene at `offset` from the current one. A step beyond the last ends the tour."""
        assert self.index is not None
        if (index := max(self.index + offset, 0)) < len(TOUR_SCENES):
            self._state.show_scene(TOUR_SCENES[index])
        else:
            self.finish()

    def finish(self) -> None:
        self._set_index(None)
        self._state.show_scene(self._previous_scene)

    def _set_index(self, index: int | None) -> None:
        if index != self.index:
            self.index = index
            # The verdict and the equation use terms that only the last scene explains.
            is_hidden = index is not None and index < len(TOUR_SCENES) - 1
            self._state.set_restrictions(replace(self._state.restrictions, hides_verdict_bar=is_hidden))
            self.changed.emit()

    def _on_scene_shown(self, scene: Scene) -> None:
        self._set_index(next((index for index, other in enumerate(TOUR_SCENES) if other is scene), None))

    def _on_data_closing(self) -> None:
        """Keep the data that the user has chosen, but not the tour's layout."""
        if self.index is not None:
            self._set_index(None)
            self._state.apply_scene_layout(self._previous_scene)
