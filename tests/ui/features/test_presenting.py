from PySide6.QtCore import Qt

from bvdesk.project.project_file import save_project
from bvdesk.state.scene_deck import SceneDeck
from bvdesk.state.tour import Tour
from bvdesk.ui.features.presenting.controller import PresentationController
from bvdesk.ui.features.presenting.invitation import TourInvitation
from bvdesk.ui.features.presenting.scene_dialog import SceneDialog
from tests.ui.input_events import click, get_control, type_text


def list_visible_plots(window):
    return [name for name, plot in window.plot_area.main_plots.items() if plot.isVisible()]


def test_a_saved_presentation_is_stepped_through_with_the_keys_of_a_clicker(window, qtbot, tmp_path):
    state, banner = window.state, window.findChild(PresentationController).banner
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    window.commands.run_command("add_scene")
    state.update_settings(degree=12)
    window.plot_area.errors.setFocus()
    window.commands.run_command("maximize")
    window.commands.run_command("add_scene")
    save_project(state.project, path := tmp_path / "lecture.bvdesk")
    window.context.close_guards.clear()
    window.open_file(path)
    assert "2 scenes" in window.notifications.messages["scenes"].text and not banner.isVisible()

    (slider := get_control(window, "degree").slider).setFocus()  # which has its own use for these keys
    qtbot.keyClick(slider, Qt.Key.Key_PageDown)
    assert state.plan.get_value("degree") == 3 and len(list_visible_plots(window)) == 3
    for _ in range(2):
        qtbot.keyClick(slider, Qt.Key.Key_PageDown)
    assert state.plan.get_value("degree") == 12 and list_visible_plots(window) == ["errors"]
    assert banner.isVisible() and banner.position_label.text() == "2 of 2"

    click(window.commands.toolbar.buttons["sidebar"])
    assert not window.sidebar.isVisible()
    qtbot.keyClick(window, Qt.Key.Key_F4)
    assert window.sidebar.isVisible() and not window.commands.toolbar.buttons["sidebar"].isChecked()


def test_the_dialog_renames_a_scene_and_refuses_an_empty_title(qtbot, state):
    qtbot.addWidget(dialog := SceneDialog(state, SceneDeck(state), None))
    dialog.show_dialog()
    assert not dialog.delete_button.isEnabled()
    click(dialog.add_button)
    type_text(dialog.title_edit, "Just right")
    type_text(dialog.title_edit, " ")
    assert dialog.scene_list.item(0).text() == "1. Just right" and dialog.error_label.isVisible()


def test_the_tour_is_offered_until_it_has_been_taken(qtbot, state):
    qtbot.addWidget(invitation := TourInvitation(state, tour := Tour(state)))
    invitation.show()
    click(invitation.start_button)
    assert tour.index == 0 and invitation.isHidden()
    qtbot.addWidget(next_invitation := TourInvitation(state, Tour(state)))
    state.update_settings(degree=4)
    assert next_invitation.isHidden()
