import csv

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.ui.features.lessons import authoring, merge_dialog
from bvdesk.ui.features.lessons.commands import LessonCommands
from bvdesk.ui.features.lessons.preview import PREVIEW_TOPIC
from bvdesk.ui.file_dialogs import Button
from tests.ui.input_events import click, select_option


def open_editor(window):
    window.commands.run_command("lesson_editor")
    return window.findChild(LessonCommands).authoring.editor


def test_a_withheld_exercise_is_written_answered_and_merged(
    window, student, table_path, tmp_path, monkeypatch
):
    (returned_directory := tmp_path / "returned").mkdir()
    master_path, handout_path = tmp_path / "master.bvdesk", tmp_path / "handout.bvdesk"
    student.open(table_path)
    window.state.update_settings(degree=0, repeats=20)
    student.wait_for_jobs()
    editor = open_editor(window)
    form = editor.form
    QTest.keyClicks(editor.title_edit, "Week 3")
    QTest.keyClicks(form.text_edits["question"], "Why?")
    click(editor.add_button)
    QTest.keyClicks(form.text_edits["text"], "Look at the **table**.")
    QTest.keyClicks(form.text_edits["question"], "How does it fit?")
    QTest.keyClicks(form.text_edits["explanation"], "It is flat.")
    select_option(form.kind_combo_box, "Multiple choice")
    for row, text in zip(form.choice_list.rows, ("Too stiff", "Too wild"), strict=True):
        QTest.keyClicks(row.text_edit, text)
    form.choice_list.rows[0].right_check_box.click()
    form.control_list.findItems("Penalty", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    click(editor.up_button)
    editor.withhold_check_box.click()
    editor.variants_check_box.click()
    save_paths = [master_path, handout_path]
    monkeypatch.setattr(authoring, "prompt_save_path", lambda *_: save_paths.pop(0))
    click(editor.save_button)
    student.wait_for_jobs()
    assert "Answer to step 1: Too stiff" in editor.status_view.toPlainText()
    assert not editor.isWindowModified() and window.state.project.notebook is None
    editor.reject()
    table_path.unlink()

    answers_path = returned_directory / "a.bvdesk"
    monkeypatch.setattr("bvdesk.ui.features.files.dialogs.prompt_save_path", lambda *_: answers_path)
    student.open(handout_path)
    assert "Look at the table." in student.page_text
    student.submit_response("Too wild")
    assert student.notebook.is_predicting and "student ID first" in student.panel.error_label.text()
    fields, seed = student.panel.student_fields, window.state.experiment.seed
    QTest.keyClicks(fields.name_edit, "<b>A</b>")
    QTest.keyClicks(fields.id_edit, "s1")
    student.submit_response("Too wild")
    assert window.state.experiment.seed != seed and not fields.id_edit.isEnabled()
    assert [name for panel in window.sidebar.panels for name in panel.visible_row_names] == [
        "degree",
        "penalty",
    ]
    student.submit_response("Too wild")
    assert "teacher will mark it" in student.page_text and "It is flat" not in student.page_text
    assert not window.verdict_bar.isVisible()
    click(student.panel.page.change_button)
    student.submit_response("Too stiff")
    click(student.panel.primary_button)
    student.submit_response("A constant")  # on the last step, the primary button saves
    assert not window.state.is_modified

    (returned_directory / "invalid.bvdesk").write_text("[")
    monkeypatch.setattr(merge_dialog, "prompt_open_paths", lambda *_: [master_path])
    monkeypatch.setattr(merge_dialog, "prompt_save_path", lambda *_: tmp_path / "out.csv")
    window.commands.run_command("merge")
    dialog = window.findChild(LessonCommands).merge_dialog
    dialog.directory_edit.setText(str(returned_directory))
    click(dialog.masters_button)
    click(dialog.merge_button)
    student.wait_for_jobs()
    assert "Merged 2 files into out.csv" in dialog.status_label.text()
    _, valid_row, invalid_row = csv.reader(
        (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    )
    assert valid_row[:7] == ["a.bvdesk", "<b>A</b>", "Week 3", "1", "1", "", "s1"]
    assert valid_row[7:] == ["Too wild", "Too stiff", "right", "", "A constant", ""]
    assert "not valid TOML" in invalid_row[5]
    assert dialog.gradebook_table.item(0, 0).text() == "<b>A</b>"
    assert "✓ Too stiff" in dialog.chart_view.toPlainText()
    dialog.answer_check_box.click()
    assert "✓" not in dialog.chart_view.toPlainText()


def test_the_editor_keeps_its_draft_and_a_preview_gives_the_document_back(window, student, monkeypatch):
    state = window.state
    state.update_settings(degree=2)
    state.open_view("numbers")
    student.wait_for_jobs()
    editor = open_editor(window)
    text_edit = editor.form.text_edits["text"]
    assert not editor.embed_check_box.isVisible() and "Polynomial, degree 2" in text_edit.toPlainText()
    QTest.keyClicks(editor.title_edit, "Week 3")
    text_edit.setPlainText("See ![this](a.png)")
    click(editor.save_button)
    assert (
        "Step 1" in editor.status_view.toPlainText() and "a link or HTML" in editor.status_view.toPlainText()
    )
    editor.reject()
    assert open_editor(window).form.text_edits["text"].toPlainText() == "See ![this](a.png)"

    text_edit.setPlainText("See the plot.")
    expected = (state.project, state.document, state.undo_stack, "numbers")
    for end_preview in (
        lambda: click(window.notifications.messages[PREVIEW_TOPIC].buttons[0]),
        lambda: click(student.panel.leave_button),
        window.context.confirm_discard,
    ):
        click(editor.preview_button)
        assert "See the plot." in student.page_text and not editor.isVisible()
        end_preview()
        assert (state.project, state.document, state.undo_stack, state.view_name) == expected
        assert editor.isVisible() and not student.panel.primary_button.isVisible()

    monkeypatch.setattr(authoring, "prompt_button", lambda *_: Button.Cancel)
    assert not window.close(), "the draft is not saved"
