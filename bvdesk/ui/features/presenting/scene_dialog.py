"""The dialog that lists the scenes. It is not modal, so the window can be set up for the next scene."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Slot
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QListWidget,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.project.lesson import MAX_LINE_LENGTH
from bvdesk.project.scene import MAX_CAPTION_LENGTH
from bvdesk.state.app_state import AppState
from bvdesk.state.scene_deck import SceneDeck
from bvdesk.ui.theme import SPACING, SPACING_LARGE
from bvdesk.ui.widgets.inputs import LineEdit
from bvdesk.ui.widgets.labels import ERROR_ROLE, MUTED_ROLE, create_plain_label
from bvdesk.utils.errors import InputError

_HINT = "Scenes are saved in the file. Page Down and Page Up, or a clicker, step through them."


class SceneDialog(QDialog):
    def __init__(self, state: AppState, deck: SceneDeck, parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._deck = state, deck
        self.setWindowTitle("Scenes")
        self.scene_list = QListWidget()
        self.scene_list.setAccessibleName("Scenes")
        self.scene_list.currentRowChanged.connect(self._update_controls)
        self.scene_list.itemActivated.connect(lambda: deck.show_scene(self._index))
        self.title_edit, self.caption_edit = LineEdit(), LineEdit()
        self.title_edit.setMaxLength(MAX_LINE_LENGTH)
        self.caption_edit.setMaxLength(MAX_CAPTION_LENGTH)
        self.caption_edit.setPlaceholderText("What to look at (optional)")
        self.error_label = create_plain_label(role=ERROR_ROLE)
        self._button_layout = QVBoxLayout()
        self.add_button = self._add_button("&Add this as a scene", deck.add_scene)
        self.show_button = self._add_button("&Show", lambda: deck.show_scene(self._index))
        self.replace_button = self._add_button("&Replace by this", lambda: deck.recapture_scene(self._index))
        self.up_button = self._add_button("Move &up", lambda: deck.move_scene(self._index, -1))
        self.down_button = self._add_button("Move dow&n", lambda: deck.move_scene(self._index, 1))
        self.delete_button = self._add_button("&Delete", lambda: deck.remove_scene(self._index))
        self._button_layout.addStretch()
        self._add_button("Close", self.close)
        self._create_layout()
        for line_edit in (self.title_edit, self.caption_edit):
            line_edit.edited.connect(self._apply_text)
        state.project_changed.connect(self._update_list)
        deck.changed.connect(self._select_current_scene)

    @property
    def _index(self) -> int:
        return self.scene_list.currentRow()

    def show_dialog(self) -> None:
        self._select_current_scene()
        self.show()
        self.activateWindow()

    def _add_button(self, text: str, on_click: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False)
        button.clicked.connect(lambda: on_click())
        self._button_layout.addWidget(button)
        return button

    def _create_layout(self) -> None:
        columns = QHBoxLayout()
        columns.addWidget(self.scene_list, 1)
        columns.addLayout(self._button_layout)
        form = QFormLayout()
        form.addRow("&Title", self.title_edit)
        form.addRow("&Caption", self.caption_edit)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[SPACING_LARGE] * 4)
        layout.setSpacing(SPACING)
        layout.addWidget(create_plain_label(_HINT, MUTED_ROLE))
        layout.addLayout(columns, 1)
        layout.addLayout(form)
        layout.addWidget(self.error_label)
        self.resize(42 * self.fontMetrics().height(), 25 * self.fontMetrics().height())

    def _select_current_scene(self) -> None:
        self._update_list()
        self.scene_list.setCurrentRow(max(self._deck.index, 0))

    def _update_list(self) -> None:
        """Reuse the items: a click on one commits the edited text, and so arrives here."""
        scenes = self._deck.scenes
        with QSignalBlocker(self.scene_list):
            while self.scene_list.count() > len(scenes):
                self.scene_list.takeItem(len(scenes))
            self.scene_list.addItems([""] * (len(scenes) - self.scene_list.count()))
            for index, scene in enumerate(scenes):
                self.scene_list.item(index).setText(f"{index + 1}. {scene.title}")
        self._update_controls()

    @Slot()
    def _update_controls(self) -> None:
        index, scenes = self._index, self._deck.scenes
        scene = scenes[index] if index >= 0 else None
        self.title_edit.show_value(scene.title if scene else "")
        self.caption_edit.show_value(scene.caption if scene else "")
        self.error_label.hide()
        buttons = (self.show_button, self.replace_button, self.delete_button)
        for widget in (self.title_edit, self.caption_edit, *buttons):
            widget.setEnabled(scene is not None)
        self.up_button.setEnabled(index > 0)
        self.down_button.setEnabled(0 <= index < len(scenes) - 1)
        self.add_button.setEnabled(self._state.project.notebook is None)

    @Slot()
    def _apply_text(self) -> None:
        try:
            self._deck.set_text(self._index, self.title_edit.text(), self.caption_edit.text())
        except InputError as error:
            self.error_label.setText(str(error))
            self.error_label.show()
