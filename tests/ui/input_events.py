"""Mouse, keyboard and drag-and-drop input for tests."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


def get_control(window, name):
    if window.sidebar.get_row(name) is None:
        for panel in window.sidebar.panels:
            panel.advanced_button.setChecked(True)
    return window.sidebar.get_row(name).control


def type_text(line_edit, text):
    line_edit.selectAll()
    QTest.keyClicks(line_edit, text)
    QTest.keyClick(line_edit, Qt.Key.Key_Return)


def select_option(combo_box, label):
    index = combo_box.findText(label)
    assert index >= 0, f"{label} is not offered"
    combo_box.setCurrentIndex(index)
    combo_box.activated.emit(index)


def click(widget):
    QTest.mouseClick(widget, LEFT)


def drag_through(plot, *points):
    """Drag the mouse through `points`, given in data coordinates."""
    positions = [plot.map_to_widget(*point).toPoint() for point in points]
    QTest.mousePress(plot.viewport(), LEFT, pos=positions[0])
    for position in positions[1:]:
        QTest.mouseMove(plot.viewport(), position)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=positions[-1])


def drop_file(window, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path))])
    arguments = Qt.DropAction.CopyAction, mime, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(window.rect().center()), *arguments))
    QApplication.sendEvent(window, QDropEvent(QPointF(window.rect().center()), *arguments))


def get_pixels(image):
    """Return an array of shape (row_count, column_count, 3)."""
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
