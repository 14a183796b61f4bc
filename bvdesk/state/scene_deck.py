"""The project's scenes as a presentation: editing the list, and stepping through it."""

from dataclasses import replace

from bvdesk.data.loading import with_detected_encoding
from bvdesk.experiment.experiment_file import has_stale_exclusions
from bvdesk.project.scene import MAX_SCENES, Scene
from bvdesk.reporting.labels import format_model_name
from bvdesk.state.app_state import AppState, ChangeRequest
from bvdesk.state.signals import Signal
from bvdesk.utils.errors import InputError


class SceneDeck:
    def __init__(self, state: AppState) -> None:
        self.changed: Signal[[]] = Signal()
        self.index = -1  # of the scene that was last shown or added
        self.is_showing = False  # no other scene or data has replaced that scene
        self._state = state
        state.scene_shown.connect(self._on_scene_shown)
        state.data_closing.connect(self.close_scene)
        state.document_closing.connect(lambda: self._set_position(-1, False))
        state.project_changed.connect(self._on_project_changed)

    @property
    def scenes(self) -> tuple[Scene, ...]:
        return self._state.project.scenes

    def can_step(self, offset: int) -> bool:
        return 0 <= self.index + offset < len(self.scenes)

    def step_by(self, offset: int) -> None:
        if self.can_step(offset):
            self.show_scene(self.index + offset)

    def show_scene(self, index: int) -> None:
        """Request the scene at `index`. The position moves even if it is rejected, so it can be skipped."""
        scene = self.scenes[index]
        self._set_position(index, False)
        if has_stale_exclusions(scene.experiment, scene.table_digests):
            self._state.change_rejected.emit(
                InputError(
                    f"The table has changed since scene {index + 1} was saved, so its excluded row numbers "
                    "may name other rows. Exclude the rows again, and replace the scene."
                )
            )
        else:
            self._state.show_scene(scene)

    def close_scene(self) -> None:
        self._set_position(self.index, False)

    def add_scene(self) -> None:
        """Append what the window shows, titled with the name of the model."""
        if len(self.scenes) == MAX_SCENES:
            self._state.change_rejected.emit(InputError(f"A file holds at most {MAX_SCENES} scenes."))
            return
        self._set_scenes([*self.scenes, self._capture_scene(format_model_name(self._state.plan))])
        self._set_position(len(self.scenes) - 1, True)

    def recapture_scene(self, index: int) -> None:
        """Replace the scene at `index` by what the window shows, and keep its text."""
        scene = self.scenes[index]
        self._replace_scene(index, self._capture_scene(scene.title, scene.caption))
        self._set_position(index, True)

    def set_text(self, index: int, title: str, caption: str) -> None:
        """Change the text of the scene at `index`, or raise an InputError."""
        self._replace_scene(index, replace(self.scenes[index], title=title.strip(), caption=caption.strip()))

    def move_scene(self, index: int, offset: int) -> None:
        scenes = list(self.scenes)
        scenes.insert(index + offset, scenes.pop(index))
        self._set_scenes(scenes)
        self._set_position(index + offset, self.is_showing and self.index == index)

    def remove_scene(self, index: int) -> None:
        self._set_position(index - 1, False)
        self._set_scenes([*self.scenes[:index], *self.scenes[index + 1 :]])

    def _capture_scene(self, title: str, caption: str = "") -> Scene:
        """Store a table's detected code page too, so that the scene reads it alike on any computer."""
        scene, tables = self._state.capture_scene(title, caption), self._state.tables
        if tables is None or (data := scene.experiment.table_data) is None:
            return scene
        experiment = replace(scene.experiment, data=with_detected_encoding(data, tables.main))
        return replace(scene, experiment=experiment)

    def _replace_scene(self, index: int, scene: Scene) -> None:
        self._set_scenes([*self.scenes[:index], scene, *self.scenes[index + 1 :]])

    def _set_scenes(self, scenes: list[Scene]) -> None:
        self._state.request_change(ChangeRequest(replace(self._state.project, scenes=tuple(scenes))))

    def _set_position(self, index: int, is_showing: bool) -> None:
        self.index, self.is_showing = index, is_showing
        self.changed.emit()

    def _on_scene_shown(self, scene: Scene) -> None:
        self._set_position(self.index, self.can_step(0) and self.scenes[self.index] is scene)

    def _on_project_changed(self) -> None:
        if self.index >= len(self.scenes):  # after an undo
            self._set_position(len(self.scenes) - 1, False)
