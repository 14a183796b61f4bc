import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton, QWidget

from bvdesk.project.project_file import load_project
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson
from bvdesk.ui.features.lessons.controller import LESSON_TOPIC
from tests.ui.input_events import click, get_control, type_text
from tests.ui.lesson_driver import TWO_STEP_LESSON


@pytest.fixture
def two_step_lesson(student, tmp_path):
    (path := tmp_path / "custom.bvlesson").write_text(TWO_STEP_LESSON, encoding="utf-8")
    student.open(path)


def test_every_built_in_lesson_can_be_completed_in_a_small_window(window, student):
    window.context.close_guards.clear()
    window.resize(1280, 640)
    window.commands.run_command("start_here")
    sidebar, view_stack = window.sidebar, window.plot_area.view_stack
    button, button_geometries = student.panel.primary_button, set()
    for path in list_built_in_lessons():
        lesson = load_lesson(path)
        for step_number, step in enumerate(lesson.steps, 1):
            student.wait_for_jobs()
            assert (student.notebook.lesson, student.notebook.step) == (lesson, step_number)
            if step.question:
                assert not window.verdict_bar.isVisible() and not sidebar.isEnabled()
                correct_answer = student.controller.solution.right_answer
                student.submit_response(correct_answer)
                assert student.panel.page.answer_box.text == "", "the prediction must not prefill the answer"
                student.submit_response(correct_answer)
            location = f"{path.stem}, step {step_number}"
            assert [name for name in step.controls if not sidebar.get_row(name)] == [], location
            assert view_stack.current_view is None or view_stack.is_ready, location
            assert not student.panel.error_label.isVisible() and not window.notifications.messages, location
            assert window.size().toTuple() == (1280, 640) and window.plot_area.width() > 800, location
            assert sidebar.isHidden() or sidebar.verticalScrollBar().maximum() == 0, location
            button_geometries.add(
                (button.mapTo(window, button.rect().topLeft()).toTuple(), button.size().toTuple())
            )
            assert len(button_geometries) == 1, location
            assert "{{" not in student.page_text and "…" not in student.page_text, location
            if step_number == len(lesson.steps):
                correct_count, graded_count = student.notebook.score
                assert correct_count == graded_count > 0
            if student.panel.primary_button.text() != "Save my answers":
                click(student.panel.primary_button)
    assert student.notebook.title == "Inside the variance"


def test_the_cross_validation_lesson_hides_the_selections_during_a_prediction(window, student):
    student.open(list_built_in_lessons()[6])
    for _ in range(2):
        click(student.panel.next_button)
        student.wait_for_jobs()
        assert student.notebook.is_predicting
        buttons = window.plot_area.findChildren(QPushButton)
        assert [button.text() for button in buttons if button.isVisible()] == []


def test_the_result_is_hidden_until_a_valid_prediction(window, student, two_step_lesson):
    plot_area, actions = window.plot_area, window.commands.actions
    assert [name for name, plot in plot_area.main_plots.items() if plot.isVisible()] == ["fits"]
    legend_entries = plot_area.fits.layers.legend_entries
    assert {entry.key for entry in legend_entries if not entry.is_hidden} == {"truth", "points"}
    assert not (plot_area.isEnabled() or actions["numbers"].isEnabled() or window.verdict_bar.isVisible())
    assert "It is" not in student.page_text
    student.submit_response("many")
    assert student.notebook.is_predicting and "Type a number" in student.panel.error_label.text()

    student.submit_response("7")
    assert all(plot.isVisible() for plot in plot_area.main_plots.values())
    assert plot_area.isEnabled() and not (actions["numbers"].isEnabled() or window.verdict_bar.isVisible())
    assert window.sidebar.get_row("degree").isVisible() and window.sidebar.get_row("size") is None
    assert "It is" not in student.page_text and "zoom in" in student.page_text
    assert not actions["pin"].isEnabled(), "the table of pins prints the terms"

    student.submit_response("7")
    assert actions["numbers"].isEnabled() and actions["pin"].isEnabled() and window.verdict_bar.isVisible()


def test_an_answer_is_graded_at_the_step_settings_and_stored_separately(window, student, two_step_lesson):
    student.submit_response("0.5")
    type_text(get_control(window, "degree").line_edit, "5")
    assert student.notebook.get_response(1).answer == "", "Enter in a control must not submit the answer"
    student.submit_response("0")
    assert student.notebook.get_answer_rows()[0] == ("Read", "Bias²?", "0.5", "0", "wrong")
    assert "The result: 0.5" in student.page_text and "It is 0.5" in student.page_text


def test_a_pending_answer_is_graded_when_the_solution_arrives(student, two_step_lesson):
    student.submit_response("1")
    click(student.panel.next_button)
    click(student.panel.previous_button)
    assert student.controller.solution is None
    student.submit_response("0.5")
    assert student.notebook.get_response(1).right


def test_restore_resets_the_settings_and_layout_and_keeps_the_responses(window, student, two_step_lesson):
    student.submit_response("0.5")
    student.submit_response("0.5")
    expected_project = window.state.project
    type_text(get_control(window, "degree").line_edit, "5")
    for name in ("new_sample", "pin", "log_errors", "sample_penguins"):
        window.commands.run_command(name)
    window.plot_area.fits.legend_clicked.emit("truth")
    student.wait_for_jobs()
    assert "not the lesson's data" in window.notifications.messages[LESSON_TOPIC].text
    click(student.panel.restore_button)
    student.wait_for_jobs()
    assert window.state.project == expected_project
    options = window.state.display_options
    assert not (options.hidden_layers or options.log_errors or window.plot_area.view_stack.current_view)
    assert LESSON_TOPIC not in window.notifications.messages


def test_restore_resets_the_zoom(window, student, two_step_lesson):
    student.submit_response("0.5")
    plot = window.plot_area.main_plots["decomposition"]
    plot.set_limits((0, 2), (0.4, 0.6))
    assert plot.reset_button.isVisible()
    click(student.panel.restore_button)
    assert not plot.reset_button.isVisible()


def test_a_name_a_free_text_answer_and_a_prediction_are_one_undo_entry_each(window, student, two_step_lesson):
    QTest.keyClicks(student.panel.student_fields.name_edit, "Student A")
    student.submit_response("1")
    click(student.panel.next_button)
    QTest.keyClicks(student.panel.page.answer_box.text_edit, "Too stiff")
    assert (student.notebook.student, student.notebook.get_response(2).answer) == ("Student A", "Too stiff")
    assert "Because." not in student.page_text
    click(student.panel.primary_button)
    assert "Because." in student.page_text

    undo = window.commands.actions["undo"].trigger
    undo()
    assert student.panel.page.answer_box.text == ""
    undo()
    undo()
    assert student.notebook.is_predicting and not window.verdict_bar.isVisible()
    assert student.notebook.get_counted_response(1).prediction == "1"
    undo()
    assert student.panel.student_fields.name_edit.text() == "" and not window.state.undo_stack.past


def test_saved_answers_reopen_and_leaving_detaches_their_file(
    window, student, two_step_lesson, tmp_path, monkeypatch
):
    path = tmp_path / "answers.bvdesk"
    monkeypatch.setattr("bvdesk.ui.features.files.dialogs.prompt_save_path", lambda *_: path)
    student.submit_response("1")
    student.submit_response("0.5")
    window.commands.run_command("save")
    assert load_project(path).notebook.score == (1, 1)

    click(student.panel.leave_button)
    student.wait_for_jobs()
    assert window.state.document.path is None and not student.panel.isVisible()
    assert window.sidebar.get_row("size").isVisible() and window.commands.actions["reset"].isEnabled()
    column = window.context.side_column
    column_widgets = column.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert sum(widget.height() for widget in column_widgets if widget.isVisible()) == column.height()
    assert not student.panel.footer.isVisible()
    student.open(path)
    assert "You predicted: 1" in student.page_text and "✓ Right" in student.page_text


def test_a_lesson_is_operable_by_keyboard(window, student):
    window.activateWindow()
    window.commands.run_command("start_here")
    enter, space, down = Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Down
    for key in (enter, space, enter, down, space, enter, enter):
        student.wait_for_jobs()
        QTest.keyClick(window.focusWidget(), key)
    prediction, answer, grade = student.notebook.get_answer_rows()[0][2:]
    assert (prediction, answer, grade) == ("Yes, the same curve", "No, a different curve", "right")
    assert student.notebook.step == 3
