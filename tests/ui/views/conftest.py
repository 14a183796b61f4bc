import pytest
from PySide6.QtWidgets import QApplication


@pytest.fixture
def open_view(window, wait_until_idle):
    """A function that opens the named view through its command, and returns it drawn and laid out."""

    def open_named_view(name):
        window.commands.actions[name].trigger()
        wait_until_idle(window)
        QApplication.processEvents()
        return window.plot_area.view_stack.current_view

    return open_named_view
