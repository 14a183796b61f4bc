from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QWidget

from bvdesk.ui.features.accessibility.keyboard import KeyboardNavigation
from bvdesk.ui.widgets.result_table import ResultTable
from tests.ui.layout_events import wait_for_layout


def test_shortcuts_are_unique_and_all_listed(window, press_key):
    actions = [action for action in window.commands.actions.values() if action.shortcuts()]
    shortcut_counts = Counter(shortcut.toString() for action in actions for shortcut in action.shortcuts())
    assert [shortcut for shortcut, count in shortcut_counts.items() if count > 1] == []
    assert {"Ctrl+N", "Ctrl+O", "Ctrl+S", "Ctrl+Z"} <= shortcut_counts.keys()
    press_key(Qt.Key.Key_Slash, Qt.KeyboardModifier.ControlModifier)
    tables = window.findChild(KeyboardNavigation).shortcut_dialog.findChildren(ResultTable)
    listed_shortcuts = {table.item(row, 1).text() for table in tables for row in range(table.rowCount())}
    assert {action.shortcut().toString() for action in actions} <= listed_shortcuts


def test_tab_focuses_every_control_and_f6_every_pane(window, press_key):
    window.state.open_view("pins")  # the view that displaces no plot
    for panel in window.sidebar.panels:
        panel.advanced_button.setChecked(True)
    wait_for_layout(window)
    focusable_widgets = {
        widget.focusProxy() or widget
        for widget in window.centralWidget().findChildren(QWidget)
        if widget.isVisible() and widget.isEnabled() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    }
    focused_widgets = set()
    for _ in range(2 * len(focusable_widgets)):
        press_key(Qt.Key.Key_Tab)
        focused_widgets.add(widget := window.focusWidget())
        if isinstance(widget, QAbstractButton) and widget.group():  # Tab stops at one button of a group
            press_key(Qt.Key.Key_Right)
            focused_widgets.add(window.focusWidget())
    assert len(focusable_widgets) > 20 and focusable_widgets <= focused_widgets

    plot_area, focused_panes = window.plot_area, set()
    panes = {window.sidebar, *plot_area.main_plots.values(), plot_area.view_stack, window.verdict_bar}
    for _ in panes:
        press_key(Qt.Key.Key_F6)
        focused_panes |= {pane for pane in panes if pane.isAncestorOf(window.focusWidget())}
    assert focused_panes == panes


def test_an_arrow_key_moves_the_probe_and_the_legend_menu_toggles_a_layer(window, press_key):
    initial_probe_index = window.state.display_options.probe_index
    window.plot_area.fits.setFocus()
    press_key(Qt.Key.Key_Left)
    assert window.state.display_options.probe_index < initial_probe_index
    assert window.plot_area.view_stack.current_view.name == "one-point"
    menu = window.findChild(KeyboardNavigation).legend_menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "true function").trigger()
    assert window.state.display_options.hidden_layers == {"truth"}
