"""Headings in menus. With a style sheet, `QMenu.addSection` draws no text."""

from PySide6.QtWidgets import QMenu, QWidgetAction

from bvdesk.ui.widgets.labels import create_heading


def add_menu_heading(menu: QMenu, text: str) -> None:
    """Append a heading that displays `text` literally, and that the keyboard skips."""
    action = QWidgetAction(menu)
    action.setDefaultWidget(create_heading(text, "section"))
    action.setEnabled(False)
    menu.addAction(action)
