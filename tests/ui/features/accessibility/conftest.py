import pytest
from PySide6.QtWidgets import QApplication


@pytest.fixture
def press_key(window, qtbot):
    """A function that sends a key, with optional modifiers, to the focus widget."""
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    return lambda key, *modifiers: qtbot.keyClick(QApplication.focusWidget(), key, *modifiers)
