from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from bvdesk.ui.widgets.toolbar import Toolbar
from tests.ui.layout_events import wait_for_layout


def test_the_player_button_pauses_and_resumes_the_animation_that_was_last_used(qtbot):
    qtbot.addWidget(parent := QWidget())
    toolbar, menu = Toolbar(parent), QMenu("Play", parent)
    sweep_action, sets_action = actions = menu.addAction("Sweep"), menu.addAction("Sets")
    for action in actions:
        action.setCheckable(True)
    toolbar.add_player_button(menu, "play")
    button = toolbar.buttons["play"]
    sets_action.trigger()
    for is_playing in (False, True):
        button.click()
        assert sets_action.isChecked() == button.isChecked() == is_playing and not sweep_action.isChecked()


def test_labels_are_dropped_only_while_the_buttons_do_not_fit(qtbot):
    qtbot.addWidget(parent := QWidget())
    toolbar = Toolbar(parent)
    for name in ("views", "figures", "export"):
        toolbar.add_menu_button(QMenu(f"A long label for {name}", parent), name)
    toolbar.resize(2000, 40)
    parent.show()
    wait_for_layout(parent)
    full_width = toolbar.sizeHint().width()
    for width, expected_count in ((full_width - 10, 2), (full_width, 3)):
        toolbar.resize(width, toolbar.height())
        wait_for_layout(parent)
        styles = [button.toolButtonStyle() for button in toolbar.buttons.values()]
        assert styles.count(Qt.ToolButtonStyle.ToolButtonTextBesideIcon) == expected_count
        assert all(button.isVisible() for button in toolbar.buttons.values())
