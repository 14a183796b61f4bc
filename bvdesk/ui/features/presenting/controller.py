"""The commands that add, edit and step through scenes, and the one that starts the tour."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QPushButton

from bvdesk.project.project import Project
from bvdesk.state.app_state import AppState
from bvdesk.state.scene_deck import SceneDeck
from bvdesk.state.tour import TOUR_SCENES, Tour
from bvdesk.ui.commands import HELP_MENU, PRESENT_MENU, Command
from bvdesk.ui.context import AppContext
from bvdesk.ui.features.presenting.invitation import TourInvitation
from bvdesk.ui.widgets.banner import Banner
from bvdesk.ui.widgets.icons import IconButton
from bvdesk.ui.widgets.labels import create_heading

if TYPE_CHECKING:
    from bvdesk.ui.features.presenting.scene_dialog import SceneDialog

SCENES_TOPIC = "scenes"


class StepBanner(Banner):
    """A banner with a step count, and buttons to the previous and the next step."""

    def __init__(self) -> None:
        super().__init__()
        self.position_label = create_heading("", "caption")
        self.previous_button = IconButton("previous", "Previous (Page Up)")
        self.next_button = QPushButton()
        self.next_button.setToolTip("Page Down")
        self.next_button.setProperty("variant", "primary")
        for widget in (self.position_label, self.previous_button, self.next_button):
            self.button_layout.addWidget(widget)


class PresentationController(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context, state = context, context.state
        self.deck, self.tour = SceneDeck(state), Tour(state)
        self.invitation = TourInvitation(state, self.tour)
        context.side_column.add_footer(self.invitation)
        context.commands.add_group(self._create_commands())
        self.deck.changed.connect(self._update_banner)
        self.tour.changed.connect(self._update_banner)
        state.project_changed.connect(self._update_scene_text)
        state.document_opened.connect(self._offer_scenes)

    @cached_property
    def banner(self) -> StepBanner:
        banner = StepBanner()
        banner.previous_button.clicked.connect(lambda: self._step_by(-1))
        banner.next_button.clicked.connect(lambda: self._step_by(1))
        banner.close_requested.connect(self._close_banner)
        self._context.notifications.add_banner(banner)
        return banner

    @cached_property
    def dialog(self) -> SceneDialog:
        from bvdesk.ui.features.presenting.scene_dialog import SceneDialog  # deferred, for a faster launch

        return SceneDialog(self._context.state, self.deck, self._context.dialog_parent)

    def _create_commands(self) -> list[Command]:
        return [
            Command(
                "add_scene",
                PRESENT_MENU,
                "&Add this as a scene",
                self.deck.add_scene,
                "Keep the experiment and the layout on screen as a scene, which is saved in the file.",
                "Ctrl+Shift+A",
                is_enabled=_is_outside_lesson,
            ),
            Command(
                "edit_scenes",
                PRESENT_MENU,
                "&Scenes…",
                lambda: self.dialog.show_dialog(),
                "Show, name, reorder and delete the scenes.",
                is_enabled=_is_outside_lesson,
            ),
            *(
                Command(
                    name,
                    PRESENT_MENU,
                    text,
                    partial(self._step_by, offset),
                    shortcut=shortcut,
                    # Also at either end, or a clicker's key would move the slider that has the focus.
                    is_enabled=lambda state: (
                        _is_outside_lesson(state) and (self.tour.index is not None or bool(self.deck.scenes))
                    ),
                )
                for name, text, offset, shortcut in (
                    ("next_scene", "&Next scene", 1, "PgDown"),
                    ("previous_scene", "P&revious scene", -1, "PgUp"),
                )
            ),
            Command(
                "tour",
                HELP_MENU,
                "Take the &tour",
                self.tour.start,
                "Bias and variance in thirty seconds.",
                is_enabled=_is_outside_lesson,
            ),
        ]

    def _step_by(self, offset: int) -> None:
        (self.deck if self.tour.index is None else self.tour).step_by(offset)

    def _close_banner(self) -> None:
        if self.tour.index is None:
            self.deck.close_scene()
        else:
            self.tour.finish()

    def _update_scene_text(self) -> None:
        if self.deck.is_showing:
            self._update_banner()

    def _update_banner(self) -> None:
        self._context.commands.update_actions()
        is_tour = self.tour.index is not None
        if not (is_tour or self.deck.is_showing):
            if "banner" in vars(self):
                self.banner.hide()
            return
        scenes = TOUR_SCENES if is_tour else self.deck.scenes
        index = self.deck.index if self.tour.index is None else self.tour.index
        banner, is_last = self.banner, index == len(scenes) - 1
        banner.show_text(scenes[index].title, scenes[index].caption)
        banner.position_label.setText(f"{index + 1} of {len(scenes)}")
        banner.previous_button.setEnabled(index > 0)
        banner.next_button.setText("Done" if is_tour and is_last else "Next")
        banner.next_button.setEnabled(is_tour or not is_last)
        self._context.notifications.show_message(SCENES_TOPIC, "")

    def _offer_scenes(self, project: Project) -> None:
        count = len(project.scenes)
        text = f"This file has {count} {'scene' if count == 1 else 'scenes'}. Page Down shows the next."
        self._context.notifications.show_message(
            SCENES_TOPIC, text if count else "", [("Start", partial(self._step_by, 1))]
        )


def _is_outside_lesson(state: AppState) -> bool:
    return state.project.notebook is None
