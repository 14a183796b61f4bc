"""A splitter of two panes, neither of which can be dragged down to an illegible strip."""

from PySide6.QtCore import QByteArray, Qt, Slot
from PySide6.QtWidgets import QSplitter

MIN_PANE_FRACTION = 0.3  # a minimum in pixels would instead stop the window from shrinking


class Splitter(QSplitter):
    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation, childrenCollapsible=False, handleWidth=1)
        self.splitterMoved.connect(self._clamp_sizes)

    def restore_sizes(self, saved_state: QByteArray) -> None:
        self.restoreState(saved_state)
        self.setHandleWidth(1)  # which is part of the saved state

    @Slot()
    def _clamp_sizes(self) -> None:
        sizes = self.sizes()
        min_size = round(MIN_PANE_FRACTION * sum(sizes))
        if 0 < min(sizes[:2]) < min_size:
            first_size = min(max(sizes[0], min_size), sum(sizes) - min_size)
            self.setSizes([first_size, sum(sizes) - first_size])
