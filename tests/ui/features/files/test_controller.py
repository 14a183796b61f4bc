import subprocess
import sys
from unittest.mock import Mock

import pytest
from PySide6.QtCore import SIGNAL, Qt

from bvdesk.project import lesson_progress
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.state.sketch import DEFAULT_SKETCH
from bvdesk.ui.features.files import dialogs
from bvdesk.ui.features.files.controller import FileController
from bvdesk.ui.features.lessons.commands import LessonCommands
from tests.ui.features.files.helpers import (
    ANSWERED_PROGRESS,
    BLANK_PROGRESS,
    Button,
    add_answers,
    get_errors,
    get_recent_actions,
    save_document,
)
from tests.ui.lesson_driver import Student

FILE_OPEN_EVENT_SCRIPT = """
import sys
from PySide6.QtGui import QFileOpenEvent
from bvdesk.ui.application import get_application
from bvdesk.ui.main_window import MainWindow

application = get_application()
window = MainWindow()
application.sendEvent(application, QFileOpenEvent(sys.argv[1]))
print(window.state.document.name)
window.close()
"""


@pytest.fixture
def exercise_path(tmp_path):
    save_project(Project(notebook=BLANK_PROGRESS), path := tmp_path / "exercise.bvdesk")
    return path


def test_a_project_reopens_with_its_sketch_pins_answers_and_errors(
    window, save_as, wait_until_idle, tmp_path
):
    window.commands.run_command("sketch")
    window.state.update_settings(degree=2, seed=5)
    window.state.pin_model()
    add_answers(window)
    expected_errors, project, path = get_errors(wait_until_idle(window)), window.state.project, save_as()
    assert path == tmp_path / "mine.bvdesk"
    window.commands.run_command("new")
    assert window.state.project == Project() and window.windowTitle().startswith("Untitled")
    window.open_file(path)
    assert get_errors(wait_until_idle(window)) == pytest.approx(expected_errors, rel=1e-9)
    assert window.state.project == project
    assert not window.isWindowModified() and not window.commands.actions["undo"].isEnabled()


def test_the_title_marks_unsaved_changes(window, save_as):
    path = save_as("lab v1.2")
    assert window.windowHandle().title() == "lab v1.2.bvdesk – bvdesk"
    window.state.update_settings(degree=7)
    assert window.windowHandle().title() == "lab v1.2.bvdesk* – bvdesk"
    window.state.undo()
    assert not window.isWindowModified()
    window.state.redo()
    window.commands.run_command("save")
    assert not window.isWindowModified() and load_project(path) == window.state.project


def test_saving_commits_the_focused_input(window, save_as, qtbot):
    path, formula_input = save_as(), window.sidebar.get_row("function").control
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    formula_input.setFocus()
    formula_input.selectAll()
    qtbot.keyClicks(formula_input, "x^2")
    qtbot.keyClick(formula_input, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    assert load_project(path).experiment.data.function == "x^2"


def test_untitled_settings_are_discarded_without_a_prompt_and_can_be_reopened(window, dialog_responses):
    window.state.update_settings(degree=9)
    window.commands.run_command("new")
    assert window.state.project == Project()
    get_recent_actions(window)[-1].trigger()
    assert window.state.plan.get_value("degree") == 9
    assert window.close()


def test_a_replaced_sketch_is_saved_as_the_last_unsaved_project(window, dialog_responses, profile_directory):
    window.commands.run_command("new_sketch")
    sketch_project = window.state.project
    window.commands.run_command("reset")
    window.state.update_settings(degree=9)
    assert window.close() and load_project(profile_directory / "last-unsaved.bvdesk") == sketch_project


def test_a_lesson_without_answers_closes_without_a_prompt(window, dialog_responses):
    window.state.open_project(Project(notebook=BLANK_PROGRESS))
    window.state.update_settings(degree=9)
    assert window.state.project.notebook == BLANK_PROGRESS and window.close()


def test_discarding_answers_a_sketch_or_pins_prompts_to_save(window, dialog_responses, wait_until_idle):
    for add_content in (
        lambda: add_answers(window),
        lambda: window.state.update_settings(data=DEFAULT_SKETCH.to_table_data()),
        window.state.pin_model,
    ):
        add_content()
        wait_until_idle(window)
        dialog_responses.append(Button.Cancel)
        assert not window.close()
        dialog_responses.append(Button.Discard)
        window.commands.run_command("new")
        assert window.state.project == Project()


def test_closing_a_modified_document_prompts_to_save(window, save_as, dialog_responses):
    path = save_as()
    window.state.update_settings(degree=8)
    dialog_responses.append(Button.Save)
    assert window.close() and load_project(path) == window.state.project


def test_closing_prompts_to_save_if_the_file_was_deleted(window, save_as, dialog_responses):
    (path := save_as()).unlink()
    dialog_responses.append(Button.Save)
    assert window.close() and load_project(path) == window.state.project


def test_signing_out_prompts_to_save_and_can_be_cancelled(window, dialog_responses, tmp_path, qapp):
    assert qapp.receivers(SIGNAL("commitDataRequest(QSessionManager&)"))
    add_answers(window)
    manager = Mock()  # only Qt can construct a QSessionManager
    dialog_responses.extend([Button.Cancel, Button.Save, tmp_path / "mine"])
    window.commit_data(manager)
    assert manager.cancel.call_count == 1
    window.commit_data(manager)
    assert manager.cancel.call_count == 1
    assert load_project(tmp_path / "mine.bvdesk").notebook == ANSWERED_PROGRESS


def test_recent_files_are_listed_newest_first_and_open(window, save_as):
    first_path = save_as("a, b & c")
    window.state.update_settings(degree=8)
    save_as("second")
    actions = get_recent_actions(window)
    assert "second" in actions[0].text()
    actions[1].trigger()
    assert window.state.document.path == first_path and window.state.plan.get_value("degree") == 3


def test_a_failed_open_changes_neither_project_nor_document_nor_file(
    window, save_as, wait_until_idle, tmp_path
):
    window.state.update_settings(degree=8)
    path, project, invalid_path = save_as(), window.state.project, tmp_path / "other.bvdesk"
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    for content, expected_text in {
        "format = 2\nnovelty = 1": "newer bvdesk",
        "[model": "not valid TOML",
        "[model]\ndegree = -1": "other.bvdesk cannot be opened",
        "[data]\ntable = 'gone.csv'": "gone.csv",
        "[data]\ntable = 't.csv'\ntarget = 'zed'\nfeatures = ['a']": "zed",
    }.items():
        invalid_path.write_text(content)
        window.open_file(invalid_path)
        wait_until_idle(window)
        assert any(expected_text in message.text for message in window.notifications.messages.values()), (
            content
        )
        assert (window.state.project, window.state.document.path) == (project, path)
        assert invalid_path.read_text() == content
    window.state.update_settings(degree=9)
    assert save_document(window) and load_project(path) == window.state.project


def test_saving_never_overwrites_the_linked_table(
    window, table_path, dialog_responses, tmp_path, monkeypatch
):
    content, controller = table_path.read_bytes(), window.findChild(FileController)
    dialog_responses.append(table_path)
    assert controller.save_document_as() and window.state.document.name == "heights.csv.bvdesk"
    link_path = tmp_path / "link.bvdesk"
    link_path.hardlink_to(table_path)
    monkeypatch.setattr(dialogs, "prompt_save_path", lambda *_: link_path)
    assert not controller.save_document_as()
    assert table_path.read_bytes() == link_path.read_bytes() == content


def test_overwriting_an_externally_changed_file_needs_confirmation(window, save_as, dialog_responses):
    path, external_project = save_as(), Project(notebook=ANSWERED_PROGRESS)
    save_project(external_project, path)
    dialog_responses.append(Button.Cancel)
    assert not save_document(window) and load_project(path) == external_project
    dialog_responses.append(Button.Yes)
    assert save_document(window) and load_project(path) == window.state.project


def test_a_failed_write_keeps_the_old_file_and_the_window_open(window, save_as, dialog_responses, tmp_path):
    resource = pytest.importorskip("resource")
    path, original_limits = save_as(), resource.getrlimit(resource.RLIMIT_FSIZE)
    content = path.read_bytes()
    window.state.update_settings(degree=8)
    dialog_responses.append(Button.Save)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, original_limits[1]))
    try:
        is_closed = window.close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)
    assert not is_closed and window.isWindowModified()
    assert "Not saved" in window.notifications.messages["file"].text
    assert path.read_bytes() == content and list(tmp_path.iterdir()) == [path]


def test_a_blank_exercise_opens_untitled_and_answers_reopen_as_their_file(
    window, exercise_path, dialog_responses, tmp_path
):
    content = exercise_path.read_bytes()
    window.open_file(exercise_path)
    assert window.state.document.path is None and not window.isWindowModified()
    get_recent_actions(window)[0].trigger()
    assert window.state.document.path is None and window.state.project.notebook == BLANK_PROGRESS
    add_answers(window)
    dialog_responses.extend([exercise_path, Button.Yes])
    assert not save_document(window) and "handout" in window.notifications.messages["file"].text
    dialog_responses.append(tmp_path / "mine")
    assert save_document(window) and exercise_path.read_bytes() == content
    window.state.open_project(Project())
    window.open_file(tmp_path / "mine.bvdesk")
    assert window.state.document.path == tmp_path / "mine.bvdesk"
    assert window.state.project.notebook == ANSWERED_PROGRESS


def test_saving_an_exercise_overwrites_neither_table_nor_document(
    window, table_path, save_as, dialog_responses
):
    path, content = save_as(), table_path.read_bytes()
    window.commands.run_command("lesson_editor")
    editor = window.findChild(LessonCommands).authoring.editor
    editor.draft.title = "Week 3"
    dialog_responses.extend([path, Button.Yes, table_path])
    editor.save_button.click()
    assert load_project(path).notebook is None and "being read" in editor.status_view.toPlainText()
    editor.save_button.click()
    assert table_path.read_bytes() == content and load_project(table_path.with_suffix(".csv.bvdesk")).notebook


def test_a_long_answer_is_not_truncated_and_an_edit_past_the_limit_is_rejected(
    window, exercise_path, qtbot, wait_until_idle
):
    student, text = Student(window, qtbot, wait_until_idle), "word " * 2500
    student.open(exercise_path)
    student.panel.page.answer_box.text_edit.insertPlainText(text)
    assert student.notebook.get_response(1).answer == text
    student.panel.page.answer_box.text_edit.insertPlainText(
        "word " * (lesson_progress.MAX_ANSWER_LENGTH // 5)
    )
    assert (
        student.notebook.get_response(1).answer
        == student.panel.page.answer_box.text_edit.toPlainText()
        == text
    )
    assert "limit is 100,000" in student.panel.error_label.text()


def test_the_macos_file_open_event_opens_the_file(tmp_path):
    save_project(Project(), path := tmp_path / "clicked.bvdesk")
    command = [sys.executable, "-c", FILE_OPEN_EVENT_SCRIPT, path]
    assert subprocess.check_output(command, text=True, timeout=120) == "clicked.bvdesk\n"
