from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.ui.widgets.notification_bar import NotificationBar


def test_a_message_is_removed_with_its_data_unless_it_needs_an_answer(qtbot, state):
    qtbot.addWidget(bar := NotificationBar())
    state.data_closing.connect(bar.remove_transient_messages)
    bar.show_message("export", "Saved plot.png.")
    bar.show_message("recovery", "Unsaved work was left.", [("Restore", print)])
    bar.show_message("profile", "Settings will not be kept.", is_error=True, is_persistent=True)
    state.update_settings(degree=5)
    assert list(bar.messages) == ["export", "recovery", "profile"]
    state.update_settings(data=ClassGenerator())
    assert list(bar.messages) == ["recovery", "profile"]
