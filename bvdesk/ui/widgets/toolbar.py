"""A toolbar that drops the labels of its buttons when they do not fit."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from bvdesk.ui.widgets.icons import IconButton, get_icon_size

_LABELED, _ICON_ONLY = Qt.ToolButtonStyle.ToolButtonTextBesideIcon, Qt.ToolButtonStyle.ToolButtonIconOnly


class Toolbar(QToolBar):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("Toolbar", parent, movable=False)
        self.setObjectName("toolbar")
        self.toggleViewAction().setVisible(False)
        self.buttons: dict[str, IconButton] = {}  # by icon name
        self._labeled_buttons: list[IconButton] = []
        self._layout_key: object = None

    def add_action_button(self, action: QAction, icon_name: str, has_label: bool) -> None:
        button, item = self._add_button(icon_name, action.iconText(), has_label)
        button.setCheckable(action.isCheckable())
        button.clicked.connect(action.trigger)
        action.changed.connect(partial(_copy_action_state, [action], button, item))
        _copy_action_state([action], button, item)

    def add_menu_button(self, menu: QMenu, icon_name: str) -> None:
        button, _ = self._add_button(icon_name, menu.menuAction().iconText(), has_label=True)
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def add_player_button(self, menu: QMenu, icon_name: str) -> None:
        """Add a split button that pauses the checked action of `menu`, or else starts the last one used."""
        button, item = self._add_button(icon_name, menu.menuAction().iconText(), has_label=True)
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        button.setCheckable(True)
        actions = [action for action in menu.actions() if action.isCheckable()]

        def update_button() -> None:
            actions.sort(key=lambda action: not action.isChecked())
            _copy_action_state(actions, button, item)
            button.set_icon_name("pause" if button.isChecked() else icon_name)

        button.clicked.connect(lambda: actions[0].trigger())
        for action in actions:
            action.changed.connect(update_button)
        update_button()

    def add_stretch(self) -> None:
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.FontChange):
            self.setIconSize(get_icon_size(self))  # which overrides that of its buttons
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit_labels()
        return is_handled

    def _add_button(self, icon_name: str, text: str, has_label: bool) -> tuple[IconButton, QAction]:
        self.buttons[icon_name] = button = IconButton(icon_name, text)
        button.setText(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the menus give keyboard access
        if has_label:
            button.setToolButtonStyle(_LABELED)
            self._labeled_buttons.append(button)
        return button, self.addWidget(button)

    def _fit_labels(self) -> None:
        """Hide labels from the left until the buttons fit."""
        key = (self.width(), self.sizeHint().width())
        if key == self._layout_key:
            return
        for button in self._labeled_buttons:
            button.setToolButtonStyle(_LABELED)
        for button in self._labeled_buttons:
            if self.sizeHint().width() <= self.width():
                break
            button.setToolButtonStyle(_ICON_ONLY)
        self._layout_key = (self.width(), self.sizeHint().width())


def _copy_action_state(actions: Sequence[QAction], button: IconButton, item: QAction) -> None:
    """Mirror the first of `actions`. With `setDefaultAction`, it would also replace the tinted icon."""
    action = actions[0]
    item.setVisible(action.isVisible())
    item.setEnabled(action.isEnabled())
    button.setChecked(action.isChecked())
    shortcut = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
    button.setToolTip(f"{action.toolTip()} ({shortcut})" if shortcut else action.toolTip())
