"""Non-modal notifications above the plots, each with optional action buttons."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from bvdesk.ui.theme import SPACING, SPACING_LARGE, SPACING_SMALL
from bvdesk.ui.widgets.icons import IconButton
from bvdesk.ui.widgets.labels import ERROR_ROLE, create_plain_label, format_caption, truncate_text

NotificationAction = tuple[str, Callable[[], None]]  # (button label, callback)
MAX_TEXT_LENGTH = 600


class Notification(QFrame):
    def __init__(
        self, text: str, actions: Sequence[NotificationAction], variant: str, is_persistent: bool
    ) -> None:
        super().__init__()
        self.text, self.is_persistent = text, is_persistent
        self.setProperty("variant", variant)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(SPACING_LARGE, SPACING_SMALL, SPACING, SPACING_SMALL)
        layout.setSpacing(SPACING)
        role = ERROR_ROLE if variant == "error" else QPalette.ColorRole.Text
        layout.addWidget(create_plain_label(truncate_text(text, MAX_TEXT_LENGTH), role), 1)
        self.buttons = [QPushButton(format_caption(label, 40)) for label, _ in actions]
        for button, (_, callback) in zip(self.buttons, actions, strict=True):
            button.clicked.connect(partial(self._run_action, callback))
            layout.addWidget(button)
        close_button = IconButton("close", "Dismiss")
        close_button.clicked.connect(self.hide)
        layout.addWidget(close_button)

    def _run_action(self, callback: Callable[[], None]) -> None:
        self.hide()
        callback()


class NotificationBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, Notification] = {}
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)

    def add_banner(self, banner: QWidget) -> None:
        """Insert `banner` above the messages. It shows and hides itself."""
        self._layout.insertWidget(0, banner)

    def remove_transient_messages(self) -> None:
        for topic in [topic for topic, message in self.messages.items() if not message.is_persistent]:
            self.show_message(topic, "")

    def show_message(
        self,
        topic: str,
        text: str,
        actions: Sequence[NotificationAction] = (),
        is_error: bool = False,
        *,
        is_warning: bool = False,
        is_persistent: bool = False,
    ) -> None:
        """Replace the notification of `topic`, or remove it if `text` is empty.

        Repeating a dismissed message shows it again only if it is an error. A message is removed with its
        data, unless it `is_persistent` or offers `actions`: then the feature that showed it removes it.
        """
        if previous := self.messages.get(topic):
            if previous.text == text and not is_error:
                return
            self.messages.pop(topic).hide()
            previous.deleteLater()
        if text:
            variant = "error" if is_error else "warning" if is_warning else "information"
            self.messages[topic] = Notification(text, actions, variant, is_persistent or bool(actions))
            self._layout.addWidget(self.messages[topic])
            self.messages[topic].show()
