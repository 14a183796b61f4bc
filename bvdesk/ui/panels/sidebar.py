"""The scrolling column of control panels, which also displays errors beside their controls."""

import itertools

from PySide6.QtCore import QEvent, Qt, Slot
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from bvdesk.state.app_state import AppState
from bvdesk.state.restrictions import Restrictions
from bvdesk.ui.panels.data import DataPanel
from bvdesk.ui.panels.model import ModelPanel, RegularizationPanel, SweepPanel
from bvdesk.ui.panels.panel import ControlRow
from bvdesk.ui.theme import POINT_SIZE, SPACING, SPACING_LARGE
from bvdesk.utils.errors import InputError

WIDTH_IN_LINES = 20.5
PRESENTER_WIDTH_IN_LINES = 19


class Sidebar(QScrollArea):
    def __init__(self, state: AppState) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.width_in_lines: float | None = None  # None for the default
        self.data_panel = DataPanel(state)
        self.panels = (self.data_panel, ModelPanel(state), RegularizationPanel(state), SweepPanel(state))
        self._error_row: ControlRow | None = None
        self._visible_rows: list[ControlRow] = []
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(SPACING_LARGE, SPACING, SPACING_LARGE, SPACING)
        layout.setSpacing(SPACING)
        for panel in self.panels:
            layout.addWidget(panel)
            panel.advanced_button.toggled.connect(self._update_tab_order)
        layout.addStretch()
        self.setWidget(content)
        state.project_changed.connect(self.refresh_panels)
        state.restrictions_changed.connect(lambda: self._apply_restrictions(state.restrictions))
        self.refresh_panels()

    def get_row(self, name: str | None) -> ControlRow | None:
        """Return the row of the setting `name`, or None if it is not visible."""
        return next(
            (panel.rows[name] for panel in self.panels if name and name in panel.visible_row_names), None
        )

    def show_error(self, error: InputError) -> bool:
        """Display `error` in its field's row, or else the focused row. Return False if neither is visible."""
        self.refresh_panels()
        focus_widget = self.window().focusWidget()
        row = self.get_row(error.field) or next(
            (row for row in self._visible_rows if focus_widget and row.isAncestorOf(focus_widget)), None
        )
        if row is None or not self.isVisible():
            return False
        self._error_row = row
        row.error_label.setText(str(error))
        row.error_label.show()
        self.ensureWidgetVisible(row)
        return True

    @Slot()
    def refresh_panels(self) -> None:
        """Update every control from the state, and hide the displayed error."""
        if self._error_row:
            self._error_row.error_label.hide()
            self._error_row = None
        for panel in self.panels:
            panel.refresh_rows()
        default_width = PRESENTER_WIDTH_IN_LINES if self.font().pointSizeF() > POINT_SIZE else WIDTH_IN_LINES
        self.setFixedWidth(int((self.width_in_lines or default_width) * self.fontMetrics().height()))
        self._update_tab_order()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.widget():
            self.refresh_panels()

    def _apply_restrictions(self, restrictions: Restrictions) -> None:
        for panel in self.panels:
            panel.allowed_row_names = restrictions.control_names
        self.refresh_panels()
        self.setHidden(restrictions.control_names == ())
        # Disabled but still visible, so that the lesson's buttons do not move.
        self.setDisabled(restrictions.is_predicting)

    @Slot()
    def _update_tab_order(self) -> None:
        """Follow the display order. Qt's default is the creation order, and rows are created lazily."""
        visible_rows = [panel.rows[name] for panel in self.panels for name in panel.visible_row_names]
        if visible_rows == self._visible_rows:
            return
        self._visible_rows = visible_rows
        tab_stops: list[QWidget] = []
        for panel in self.panels:
            tab_stops.append(panel.advanced_button)
            tab_stops += (
                widget
                for name in panel.visible_row_names
                for widget in panel.rows[name].findChildren(QWidget)
                if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            )
        tab_stops = [widget for widget in tab_stops if widget.window() is self.window()]  # not popup lists
        for first, second in itertools.pairwise(tab_stops):
            QWidget.setTabOrder(first, second)
