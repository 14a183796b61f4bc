import pytest

from bvdesk.ui.main_window import MainWindow
from tests.ui.layout_events import wait_for_layout


@pytest.fixture
def relaunch_window(window):
    """A function that closes `window`, and returns a new one with the same profile."""
    new_windows = []

    def replace_window():
        window.close()
        new_windows.append(new_window := MainWindow())
        new_window.show()
        return new_window

    yield replace_window
    for new_window in new_windows:
        new_window.close()
        new_window.deleteLater()


def test_the_theme_and_layout_persist_and_the_layout_can_be_reset(window, relaunch_window, wait_until_idle):
    window.commands.run_command("theme_dark")
    window.resize(760, 560)
    window.sidebar.data_panel.advanced_button.click()
    wait_for_layout(window)
    window.plot_area.columns[1].setSizes([300, 150])
    expected_sizes = window.plot_area.columns[1].sizes()

    new_window = relaunch_window()
    wait_until_idle(new_window)  # the verdict changes the height of the plot area
    wait_for_layout(new_window)
    assert new_window.state.display_options.dark
    assert new_window.size().toTuple() == (760, 560)
    assert new_window.plot_area.columns[1].sizes() == pytest.approx(expected_sizes, abs=2)
    assert new_window.sidebar.data_panel.advanced_button.isChecked()

    new_window.commands.run_command("reset_layout")
    wait_for_layout(new_window)
    upper_height, lower_height = new_window.plot_area.columns[1].sizes()
    assert new_window.size().toTuple() == (1280, 640)
    assert abs(upper_height - lower_height) <= 1
    assert not new_window.sidebar.data_panel.advanced_button.isChecked()


def test_corrupt_settings_are_ignored(profile_directory, request):
    content = b"theme=pink,7\nrecent=@Size(1 2)\n[layout]\nwindow=@ByteArray(\\x1\\xd9)\ncolumns=3\n\xff\x00["
    (profile_directory / "settings.ini").write_bytes(content)
    window = request.getfixturevalue("window")
    assert window.size().toTuple() == (1280, 640) and not window.state.display_options.dark
