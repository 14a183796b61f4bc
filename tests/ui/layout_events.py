"""Waiting for Qt's deferred layout passes."""

from PySide6.QtWidgets import QApplication, QWidget


def wait_for_layout(window):
    """Process events until no widget of `window` moves or is resized."""
    previous = None
    while previous != (geometries := [widget.geometry() for widget in window.findChildren(QWidget)]):
        previous = geometries
        QApplication.processEvents()
