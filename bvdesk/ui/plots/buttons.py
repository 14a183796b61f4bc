"""The buttons over a plot. They are widgets rather than scene items, so exports omit them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QToolButton, QWidget

from bvdesk.ui.widgets.icons import IconButton


class MaximizeButton(IconButton):
    """Checked while its plot is maximized."""

    def __init__(self) -> None:
        super().__init__("maximize")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggled.connect(self._update_appearance)
        self._update_appearance(False)

    def _update_appearance(self, is_maximized: bool) -> None:
        self.set_icon_name("restore" if is_maximized else "maximize")
        self.set_description("Show the other plots again" if is_maximized else "Maximize this plot")


class SegmentedControl(QWidget):
    """Adjacent buttons, of which one is checked."""

    selected = Signal(int)

    def __init__(self, descriptions_by_text: dict[str, str]) -> None:
        super().__init__()
        self.group = QButtonGroup(self)
        self.group.idClicked.connect(self.selected)
        layout = QHBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for index, (text, description) in enumerate(descriptions_by_text.items()):
            button = QToolButton(autoRaise=True)
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setText(text)
            button.setToolTip(description)
            button.setProperty("variant", "segment")
            self.group.addButton(button, index)
            layout.addWidget(button)
