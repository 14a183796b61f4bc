"""The window's left column: the controls, below an optional side panel."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from bvdesk.ui.panels.sidebar import WIDTH_IN_LINES, Sidebar

PANEL_WIDTH_IN_LINES = 25
MAX_WIDTH_FRACTION = 0.3  # of the window, so that a large font leaves space for the verdict
MAX_CONTROLS_FRACTION = 0.35  # of the column's height, while the panel is visible


class SideColumn(QFrame):
    """A panel shares this column with the controls, so that it takes no width from the plots."""

    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__()
        self._sidebar = sidebar
        self._panel: QWidget | None = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addWidget(sidebar)

    def add_panel(self, panel: QWidget, footer: QWidget | None = None) -> None:
        """Insert `panel` above the controls and `footer` below. The column follows the panel's visibility."""
        self._panel = panel
        self._layout.insertWidget(0, panel, 1)
        if footer:
            self.add_footer(footer)
        panel.hide()  # until its feature has something to show
        for widget in filter(None, (self.parentWidget(), self, self._sidebar.widget(), panel)):
            widget.installEventFilter(self)

    def add_footer(self, footer: QWidget) -> None:
        self._layout.addWidget(footer)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        types = QEvent.Type
        if event.type() in (types.LayoutRequest, types.Resize, types.ShowToParent, types.HideToParent):
            self._update_sizes()
        return False

    def _update_sizes(self) -> None:
        sidebar, has_panel = self._sidebar, self._panel is not None and not self._panel.isHidden()
        max_width_in_lines = MAX_WIDTH_FRACTION * self.window().width() / sidebar.fontMetrics().height()
        width_in_lines = None
        if has_panel:
            width_in_lines = min(max(max_width_in_lines, WIDTH_IN_LINES), PANEL_WIDTH_IN_LINES)
        if width_in_lines != sidebar.width_in_lines:
            sidebar.width_in_lines = width_in_lines
            sidebar.refresh_panels()
        self.setFixedWidth(sidebar.maximumWidth() + self.contentsMargins().right())
        if not has_panel:
            sidebar.setMinimumHeight(0)
            sidebar.setMaximumHeight(self.maximumHeight())
        elif content := sidebar.widget():
            sidebar.setFixedHeight(
                min(content.sizeHint().height(), int(MAX_CONTROLS_FRACTION * self.height()))
            )
