import json
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.ui.features.files.autosave import AutosaveController
from bvdesk.ui.main_window import MainWindow
from tests.ui.features.files.helpers import (
    ANSWERED_PROGRESS,
    add_answers,
    click_notification_button,
    save_document,
)

BLOCKED_SAVE_SCRIPT = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QEventLoop, QTimer
from bvdesk.ui.application import get_application
from bvdesk.ui.main_window import MainWindow
from bvdesk.ui.user_settings import get_profile_directory

application = get_application()
window = MainWindow()
window.open_file(Path(sys.argv[1]))
window.state.update_settings(degree=11)
directory, event_loop, poll_timer = get_profile_directory(), QEventLoop(), QTimer(interval=10)
poll_timer.timeout.connect(lambda: any(directory.glob("recovery/*/work.bvdesk")) and event_loop.quit())
poll_timer.start()
event_loop.exec()

def block_forever(descriptor):
    print("saving", flush=True)
    sys.stdin.read()

os.fsync = block_forever
window.commands.run_command("save")
"""

RECOVERY_FILE_OF_RELEASE_0_1_0 = """\
format = 1
seed = 0
repeats = 200

[data]
function = "sin(pi*x)"
domain = [
    -1.0,
    1.0,
]
inputs = "stratified"
size = 40
noise = 0.5
noise_kind = "gaussian"
irrelevant = 0

[model]
family = "polynomial"
degree = 11

[regularization]
penalty = "none"
strength = 0.01
l1_ratio = 0.5

[validation]
shuffles = 1
leave_one_out = false
"""


@pytest.fixture
def blocked_process(tmp_path):
    """A second bvdesk process that is blocked while it saves changes to a file, and that file's path."""
    path = tmp_path / "theirs.bvdesk"
    save_project(Project(notebook=ANSWERED_PROGRESS), path)
    command = [sys.executable, "-c", BLOCKED_SAVE_SCRIPT, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "saving\n"
            yield process, path
        finally:
            process.kill()


@pytest.fixture
def create_window(window, qtbot):
    """A function that returns another window on the same profile, after its search for recovery files."""
    windows = []

    def create_started_window():
        windows.append(MainWindow())
        startup_timer = windows[-1].findChild(AutosaveController)._startup_timer
        qtbot.waitUntil(lambda: not startup_timer.isActive())
        return windows[-1]

    yield create_started_window
    for other_window in windows:
        other_window.context.close_guards.clear()
        other_window.close()
        other_window.deleteLater()


def test_a_killed_process_s_project_is_offered_to_one_window_and_restored(
    blocked_process, window, create_window, profile_directory
):
    process, path = blocked_process
    assert "recovery" not in window.notifications.messages  # the running process holds the lock
    process.kill()
    process.wait()
    assert load_project(path) == Project(notebook=ANSWERED_PROGRESS)
    first_window = create_window()
    assert "theirs.bvdesk" in first_window.notifications.messages["recovery"].text
    assert "recovery" not in create_window().notifications.messages
    first_window.close()
    restored_window = create_window()
    click_notification_button(restored_window, "recovery", "Restore")
    state = restored_window.state
    assert state.plan.get_value("degree") == 11 and state.project.notebook == ANSWERED_PROGRESS
    assert restored_window.isWindowModified() and "recovery" not in restored_window.notifications.messages
    assert list(profile_directory.glob("recovery/*/work.bvdesk"))  # a second crash would lose nothing
    assert save_document(restored_window) and load_project(path) == state.project
    restored_window.close()
    assert list((profile_directory / "recovery").iterdir()) == []


def test_recovery_files_are_offered_newest_first_and_only_discard_deletes_one(request, profile_directory):
    valid_path, corrupt_path = (profile_directory / "recovery" / name / "work.bvdesk" for name in "ab")
    for path in (valid_path, corrupt_path):
        path.parent.mkdir(parents=True)
    save_project(Project(notebook=ANSWERED_PROGRESS), valid_path)
    os.utime(valid_path, (1e9, 1e9))
    corrupt_path.write_text("[trunca")
    window = request.getfixturevalue("window")
    click_notification_button(window, "recovery", "Restore")
    assert "not valid TOML" in window.notifications.messages["file"].text and corrupt_path.exists()
    click_notification_button(window, "recovery", "Discard")
    assert not corrupt_path.exists()
    click_notification_button(window, "recovery", "Restore")
    assert window.state.project.notebook == ANSWERED_PROGRESS and window.state.document.path is None


def test_a_recovery_file_of_release_0_1_0_is_restored(request, profile_directory, tmp_path):
    (directory := profile_directory / "recovery" / "5f0c9e2a7b3d4168").mkdir(parents=True)
    (directory / "work.bvdesk").write_text(RECOVERY_FILE_OF_RELEASE_0_1_0)
    (directory / "origin.json").write_text(json.dumps([str(tmp_path / "lab.bvdesk"), "17000 215"]))
    window = request.getfixturevalue("window")
    assert "on lab.bvdesk" in window.notifications.messages["recovery"].text
    click_notification_button(window, "recovery", "Restore")
    assert window.state.experiment == Project().experiment.changed(degree=11)
    assert window.state.document.path == tmp_path / "lab.bvdesk"


def test_a_recovery_file_locked_by_another_host_is_offered(request, profile_directory):
    (directory := profile_directory / "recovery" / "orphan").mkdir(parents=True)
    save_project(Project(notebook=ANSWERED_PROGRESS), directory / "work.bvdesk")
    directory.with_suffix(".lock").write_text("4242\nbvdesk\nlab-pc-17\nother-machine-id\nother-boot-id\n")
    window = request.getfixturevalue("window")
    click_notification_button(window, "recovery", "Restore")
    assert window.state.project.notebook == ANSWERED_PROGRESS


def test_a_replaced_sketch_is_restored_into_the_undo_stack(
    window, create_window, profile_directory, wait_until_idle
):
    window.commands.run_command("new_sketch")
    wait_until_idle(window)
    sketch_content = window.state.experiment.data.content
    window.commands.run_command("reset")
    window.findChild(AutosaveController).flush_recovery_file()
    (directory,) = profile_directory.glob("recovery/*/")
    directory.copy(directory.with_name("crashed"))
    restored_window = create_window()
    click_notification_button(restored_window, "recovery", "Restore")
    assert restored_window.state.project == window.state.project
    assert "Undo" in restored_window.notifications.messages["file"].text
    restored_window.state.undo()
    wait_until_idle(restored_window)
    assert restored_window.state.experiment.data.content == sketch_content


def test_signing_out_without_interaction_writes_the_recovery_file(
    window, dialog_responses, profile_directory
):
    add_answers(window)
    window.commit_data(Mock(allowsInteraction=lambda: False))
    (path,) = profile_directory.glob("recovery/*/work.bvdesk")
    assert load_project(path).notebook == ANSWERED_PROGRESS


def test_an_unwritable_profile_is_reported_at_launch(request, tmp_path, monkeypatch, dialog_responses):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BVDESK_PROFILE", str(tmp_path / "file" / "profile"))
    window = request.getfixturevalue("window")
    assert "cannot be written" in window.notifications.messages["profile"].text
    window.state.update_settings(degree=8)
    dialog_responses.append(tmp_path / "mine")
    assert save_document(window) and window.close()
