import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QToolButton, QWidget

from bvdesk.ui.features.accessibility.plot_table import group_series_by_x
from bvdesk.ui.features.table_import.controller import TableImportController
from bvdesk.ui.views.view_stack import VIEWS


def find_unnamed_controls(window):
    """Yield a description of each visible, operable widget that has no accessible name."""
    for widget in window.findChildren(QWidget):
        is_operable = widget.focusPolicy() & Qt.FocusPolicy.TabFocus or isinstance(widget, QAbstractButton)
        is_view_part = isinstance(widget.parent(), QAbstractScrollArea)  # such as a table's header
        delegates_focus = widget.focusProxy() is widget.parent()  # such as a combo box's line edit
        if is_operable and widget.isVisible() and not (is_view_part or delegates_focus):
            default_name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
            if not any(character.isalnum() for character in widget.accessibleName() or default_name):
                yield f"{type(widget).__name__} in {type(widget.parent()).__name__}"


@pytest.mark.parametrize("uses_table", [False, True])
def test_every_control_has_a_name_and_every_plot_has_a_table(window, wait_until_idle, uses_table):
    window.state.update_settings(repeats=20)
    if uses_table:
        window.commands.run_command("sample_penguins")
        wait_until_idle(window)
        window.findChild(TableImportController).show_preview()
    window.state.update_settings(penalty="ridge")
    window.state.pin_model()
    for panel in window.sidebar.panels:
        panel.advanced_button.setChecked(True)
    for name in ("plot_numbers", "shortcuts"):
        window.commands.run_command(name)
    window.notifications.show_message("test", "A message", [("An action", print)])
    unnamed_controls, plot_classes = set(), set()
    for name in VIEWS:
        window.state.open_view(name)
        wait_until_idle(window)
        unnamed_controls.update(find_unnamed_controls(window))
        for plot in window.plot_area.visible_plots:
            plot_classes.add(type(plot))
            # A fit comparison plot is empty if the sweep has no point of its kind.
            assert group_series_by_x(plot) or getattr(plot, "point", True) is None, plot.title
    assert unnamed_controls == set()
    assert len(plot_classes) >= 10


def test_a_control_without_a_name_is_detected(window):
    QToolButton(window.verdict_bar).show()
    assert list(find_unnamed_controls(window)) == ["QToolButton in VerdictBar"]
