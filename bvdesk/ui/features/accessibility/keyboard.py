"""Keyboard access to the panes and legends, and the list of shortcuts."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QHBoxLayout, QWidget

from bvdesk.ui.commands import HELP_MENU, VIEW_MENU, Command, Menu
from bvdesk.ui.context import AppContext
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.widgets.labels import format_caption, truncate_text
from bvdesk.ui.widgets.menus import add_menu_heading
from bvdesk.ui.widgets.result_table import ResultTable

LEGEND_MENU = Menu("Show in plots", VIEW_MENU)
_WIDGET_SHORTCUTS = (
    ("Next or previous control", "Tab, Shift+Tab"),
    ("On a plot: move the cursor", "←, →"),
    ("On a plot: zoom in, out or reset", "+, −, 0"),
    ("On a plot: pan", "Shift+Arrows"),
    ("On the equation: choose a term", "←, →"),
    ("Sketch: choose a point", "Page Up, Page Down"),
    ("Sketch: move it", "Arrows"),
    ("Sketch: add or delete a point", "Enter, Delete"),
)


class KeyboardNavigation(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context = context
        self.shortcut_dialog: QDialog | None = None
        self.legend_menu = context.commands.get_menu(LEGEND_MENU)
        self.legend_menu.aboutToShow.connect(self._populate_legend_menu)
        context.commands.add_group(
            [
                Command("next_pane", VIEW_MENU, "&Next pane", self._focus_next_pane, shortcut="F6"),
                Command(
                    "shortcuts", HELP_MENU, "&Keyboard shortcuts", self._show_shortcuts, shortcut="Ctrl+/"
                ),
            ]
        )

    @Slot()
    def _populate_legend_menu(self) -> None:
        """List every visible legend entry as an action that toggles its layer."""
        self.legend_menu.clear()
        for plot in self._context.plot_area.visible_plots:
            add_menu_heading(self.legend_menu, truncate_text(plot.title, 60))
            for entry in (entry for entry in plot.layers.legend_entries if entry.key):
                action = self.legend_menu.addAction(format_caption(entry.label))
                action.setCheckable(True)
                action.setChecked(not entry.is_hidden)
                action.triggered.connect(partial(self._toggle_layer, plot, entry.key))

    def _toggle_layer(self, plot: Plot, key: str) -> None:
        plot.legend_clicked.emit(key)

    def _focus_next_pane(self) -> None:
        window, panes = self._context.dialog_parent, [*self._context.panes]
        focus_widget = window.focusWidget()
        next_index = next(
            (
                index + 1
                for index, pane in enumerate(panes)
                if focus_widget and pane.isAncestorOf(focus_widget)
            ),
            0,
        )
        if target := next(
            filter(None, map(_find_first_focusable, panes[next_index:] + panes[:next_index])), None
        ):
            window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # so that a focus frame is drawn
            target.setFocus(Qt.FocusReason.TabFocusReason)

    def _show_shortcuts(self) -> None:
        if self.shortcut_dialog is None:
            native_format = QKeySequence.SequenceFormat.NativeText
            rows = [
                (action.text().replace("&", "").rstrip("…"), action.shortcut().toString(native_format))
                for action in self._context.commands.actions.values()
                if not action.shortcut().isEmpty()
            ]
            rows += _WIDGET_SHORTCUTS
            self.shortcut_dialog = QDialog(self._context.dialog_parent)
            self.shortcut_dialog.setWindowTitle("Keyboard shortcuts")
            layout, rows_per_table = QHBoxLayout(self.shortcut_dialog), (len(rows) + 1) // 2
            for name, table_rows in (
                ("Shortcuts", rows[:rows_per_table]),
                ("More shortcuts", rows[rows_per_table:]),
            ):
                layout.addWidget(table := ResultTable(name))
                table.set_rows(["Command", "Keys"], table_rows)
            line_height = self._context.dialog_parent.fontMetrics().height()
            self.shortcut_dialog.resize(52 * line_height, (rows_per_table + 2) * (line_height + 8))
        self.shortcut_dialog.show()
        self.shortcut_dialog.activateWindow()


def _find_first_focusable(pane: QWidget) -> QWidget | None:
    """Return the topmost widget in `pane` that accepts tab focus, if any."""
    candidates = (
        widget
        for widget in (pane, *pane.findChildren(QWidget))
        if widget.isVisible() and widget.isEnabled() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    )
    return min(candidates, key=lambda widget: widget.mapTo(pane, widget.rect().topLeft()).y(), default=None)
