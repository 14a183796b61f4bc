from PySide6.QtTest import QTest

from bvdesk.project.project_file import load_project
from bvdesk.teaching.lesson_file import list_built_in_lessons
from bvdesk.ui.commands import LESSONS_MENU
from bvdesk.ui.context import FILE_TOPIC
from bvdesk.ui.features.lessons.commands import LessonCommands
from bvdesk.ui.features.table_import.controller import SAMPLE_MENU
from tests.ui.input_events import click
from tests.ui.lesson_driver import TWO_STEP_LESSON

INVALID_STEP_ERRORS = {
    "plots = ['fit']": "Did you mean 'fits'",
    "plots = ['map', 'trio']": "only one of map and trio",
    "hide = ['clouds']": "Did you mean 'cloud'",
    "set = { degree = 99 }": "degree must be between",
}


def list_menu_actions(window, menu):
    widget = window.commands.get_menu(menu)
    widget.aboutToShow.emit()
    return [action for action in widget.actions() if not action.isSeparator()]


def test_an_invalid_lesson_is_rejected_with_its_step_and_changes_nothing(window, student, tmp_path):
    path, initial_project = tmp_path / "bad.bvlesson", window.state.project
    for line, expected_error in INVALID_STEP_ERRORS.items():
        path.write_text(TWO_STEP_LESSON + line, encoding="utf-8")
        student.open(path)
        message = window.notifications.messages[FILE_TOPIC].text
        assert "bad.bvlesson" in message and "Step 2 (“Say”)" in message and expected_error in message
        assert window.state.project == initial_project, line


def test_site_lessons_and_tables_are_listed_once_and_open(window, student, table_path, monkeypatch):
    monkeypatch.setenv("BVDESK_SITE", str(table_path.parent))
    table_path.with_name("R&D.bvlesson").write_text("title = 'Ours'\n[[step]]\ntitle = 'One'")
    for _ in range(2):
        lesson_actions = list_menu_actions(window, LESSONS_MENU)
        table_actions = list_menu_actions(window, SAMPLE_MENU)
    texts = [action.text() for action in lesson_actions]
    assert texts[:3] == ["&Lessons", "Start here", "1. What varies?"]
    site_index = 2 + len(list_built_in_lessons())
    assert (texts[13], texts[site_index]) == ("12. Decision boundaries", "R&&D")
    assert len(texts) == len(set(texts))
    assert [action.text() for action in table_actions].count(table_path.name) == 1

    table_actions[-1].trigger()
    student.wait_for_jobs()
    assert window.state.experiment.data.table == str(table_path)
    lesson_actions[site_index].trigger()
    student.wait_for_jobs()
    assert student.notebook.title == "Ours" and window.state.document.path is None


def test_the_lessons_page_takes_the_name_once_and_keeps_a_lab_in_one_file(
    window, student, tmp_path, monkeypatch
):
    (site_directory := tmp_path / "site").mkdir()
    (site_directory / "a.bvlesson").write_text(
        f"summary = 'Ours'\nminutes = 7{TWO_STEP_LESSON}", encoding="utf-8"
    )
    monkeypatch.setenv("BVDESK_SITE", str(site_directory))
    lab_path = tmp_path / "lab.bvdesk"
    monkeypatch.setattr("bvdesk.ui.features.files.dialogs.prompt_save_path", lambda *_: lab_path)

    def open_page():
        window.commands.run_command("lessons")
        student.wait_for_jobs()
        return window.findChild(LessonCommands).catalog.page

    page = open_page()
    row = page.rows[0]
    assert (row.summary_label.text(), row.length_label.text(), row.button.text()) == (
        "Ours",
        "2 steps, 7 min",
        "Start",
    )
    QTest.keyClicks(page.student_fields.name_edit, "Student A")
    QTest.keyClicks(page.student_fields.id_edit, "7")
    click(row.button)
    student.wait_for_jobs()
    assert not student.panel.student_fields.isVisible()
    student.submit_response("1")
    student.submit_response("0.5")
    click(open_page().save_button)
    click(student.panel.leave_button)

    assert open_page().rows[0].progress_bar.text() == "1 of 2 answered"
    click(page.rows[2].button)
    student.wait_for_jobs()
    student.submit_response(student.controller.solution.right_answer)
    window.commands.run_command("save")
    lessons = load_project(lab_path).notebook.lessons
    assert [(part.student, part.student_id, part.score[0]) for part in lessons] == [
        ("Student A", "7", 1),
        ("Student A", "7", 0),
    ]

    click(open_page().clear_button)
    assert page.student_fields.name_edit.text() == "" and {row.button.text() for row in page.rows} == {
        "Start"
    }
    page.reject()
