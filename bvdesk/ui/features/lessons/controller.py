"""Synchronizes the lesson panel and the window with the project's lesson, and records the responses."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject, Signal, Slot

from bvdesk.experiment.experiment import Experiment
from bvdesk.parallel.job import create_call_job
from bvdesk.project.lesson import Lesson
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.state.app_state import ChangeRequest
from bvdesk.teaching.concealment import create_concealed_layout
from bvdesk.teaching.findings import StepSolution, grade_response, solve_step
from bvdesk.teaching.steps import create_step_experiment, create_step_project, relink_lesson_table
from bvdesk.teaching.variants import select_variant
from bvdesk.ui.context import ERROR_TOPIC, AppContext
from bvdesk.ui.features.lessons.panel import LessonPanel
from bvdesk.ui.features.lessons.step_layout import apply_step_layout, clear_step_layout, validate_step_layouts
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.widgets.notification_bar import NotificationAction
from bvdesk.utils.errors import InputError

LESSON_TOPIC = "lesson"
_DATA_MISMATCH_TEXT = "This is not the lesson's data. Leave the lesson to get all the controls for it."
_TextField = Literal["name", "answer"]


def _get_step_key(progress: LessonProgress) -> tuple[Lesson, int]:
    return select_variant(progress.lesson, progress.student_id), progress.step


class LessonController(QObject):
    leave_requested = Signal()
    finished = Signal()  # the primary button was clicked on the completed last step

    def __init__(self, context: AppContext, get_finish_label: Callable[[LessonProgress], str]) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state = context, context.state
        self.panel = panel = LessonPanel()
        context.add_side_panel(panel, panel.footer)
        self._get_finish_label = get_finish_label
        self.solution: StepSolution | None = None
        self._progress: LessonProgress | None = None  # as displayed
        self._step_experiment: Experiment | None = None  # without the student's changes
        self._step_error = ""  # why the step cannot be run
        self._pending_answer = ""  # submitted before `solution` arrived
        self._is_free_text_submitted = False
        self._is_changing_answer = False  # a withheld question has been reopened
        self._asks_student = False  # kept for the whole step, so that the inputs stay while they are used
        self._last_edited_field: _TextField | None = None  # None unless the last change was typed
        self.job_runner = QtJobRunner(self)
        self.job_runner.item_received.connect(self._on_solution_received)
        self.job_runner.failed.connect(self._on_solution_failed)
        panel.previous_button.clicked.connect(lambda: self._move_by_steps(-1))
        panel.next_button.clicked.connect(lambda: self._move_by_steps(1))
        panel.restore_button.clicked.connect(self._restore_step)
        panel.primary_button.clicked.connect(self._run_primary_action)
        panel.leave_button.clicked.connect(self.leave_requested)
        panel.student_fields.name_changed.connect(self.set_student_name)
        panel.student_fields.id_changed.connect(self.set_student_id)
        panel.page.change_button.clicked.connect(self._reopen_question)
        panel.page.free_text_changed.connect(self._on_free_text_changed)

    def sync_with_project(self) -> None:
        """Update the panel and the layout after any project change. Most leave the progress unchanged."""
        previous, progress = self._progress, self._state.project.notebook
        self._progress, self._last_edited_field = progress, None
        if progress is None and previous is not None:
            self.job_runner.cancel()
            self.panel.hide()
            clear_step_layout(self._context)
        elif progress is not None and progress is not previous:
            if previous is None or _get_step_key(previous) != _get_step_key(progress):
                self._start_step(progress)
                self._apply_layout(progress)
            elif create_concealed_layout(previous) != create_concealed_layout(progress):
                self._apply_layout(progress)
            self._update_panel()
            if previous is None:
                self.panel.focus_input()
        self._update_data_warning()

    @Slot()
    def _restore_step(self) -> None:
        if progress := self._progress:
            self._apply_layout(progress)
            self._request_step_project(progress)
            self._state.scheduler.resume()  # the step may hide the verdict bar and its resume button

    def _start_step(self, progress: LessonProgress) -> None:
        self.solution, self._is_free_text_submitted = None, False
        self._step_error = self._pending_answer = ""
        self._is_changing_answer = False
        is_first_or_last = progress.step in (1, len(progress.lesson.steps))
        self._asks_student = is_first_or_last and not progress.student.strip()
        self._asks_student |= progress.lesson.has_variants and not progress.is_student_id_locked
        self.job_runner.submit(create_call_job(solve_step, self._get_student_lesson(progress), progress.step))

    def _apply_layout(self, progress: LessonProgress) -> None:
        self.panel.show()
        apply_step_layout(self._context, progress)
        try:
            self._step_experiment = create_step_experiment(
                self._get_student_lesson(progress), progress.step, progress.is_predicting
            )
            # A lesson embedded in saved answers has bypassed the catalog's validation.
            validate_step_layouts(progress.lesson, self._context.plot_area.main_plots)
        except InputError as error:
            self._step_experiment, self._step_error = None, str(error)

    def _relink_table(self, progress: LessonProgress) -> LessonProgress:
        return relink_lesson_table(progress, self._state.experiment)

    def _get_student_lesson(self, progress: LessonProgress) -> Lesson:
        return select_variant(self._relink_table(progress).lesson, progress.student_id)

    def _update_data_warning(self) -> None:
        experiments = filter(None, (self._step_experiment, self._state.experiment))
        table_names = {data.table if (data := experiment.table_data) else None for experiment in experiments}
        actions: list[NotificationAction] = [
            ("Restore this step", self._restore_step),
            ("Leave the lesson", self.leave_requested.emit),
        ]
        text = _DATA_MISMATCH_TEXT if self._progress and len(table_names) > 1 else ""
        self._context.notifications.show_message(LESSON_TOPIC, text, actions)

    def _is_step_complete(self, progress: LessonProgress) -> bool:
        step = progress.current_step
        if progress.is_predicting or not step.question:
            return not progress.is_predicting
        if step.is_free_text:
            return self._is_free_text_submitted or not step.explanation
        return bool(progress.get_response(progress.step).answer) and not self._is_changing_answer

    def _update_panel(self) -> None:
        if progress := self._progress:
            self.panel.page.show_step(progress, self.solution, self._is_step_complete(progress))
            self.panel.show_progress(progress, self._asks_student)
            self.panel.show_error(self._step_error)
            self.panel.primary_button.setText(self._get_primary_label(progress))

    def _get_primary_label(self, progress: LessonProgress) -> str:
        if progress.is_predicting:
            return "Run it"
        if not self._is_step_complete(progress):
            if self._pending_answer:
                return "Checking…"
            return "Check" if progress.lesson.shows_mark(progress.step) else "Done"
        if progress.step < len(progress.lesson.steps):
            return "Next"
        return self._get_finish_label(progress)

    @Slot()
    def _run_primary_action(self) -> None:
        self.panel.student_fields.commit_id()  # on macOS, a click on a button does not end the editing
        if (progress := self._progress) is None:
            return
        if progress.needs_student_id:
            self.panel.show_error("Type your student ID first: your numbers are drawn from it.")
            self.panel.student_fields.id_edit.setFocus()
            return
        is_complete = self._is_step_complete(progress)
        if is_complete and progress.step < len(progress.lesson.steps):
            self._move_by_steps(1)
        elif is_complete:
            self.finished.emit()
        elif answer_box := self.panel.page.answer_box:
            try:
                text = answer_box.get_validated_text()
            except InputError as error:
                self.panel.show_error(str(error))
                self.panel.page.ensureWidgetVisible(answer_box)
            else:
                self._submit_response(progress, text)
        self.panel.focus_input()

    def _submit_response(self, progress: LessonProgress, text: str) -> None:
        step, response = progress.current_step, replace(progress.get_response(progress.step), answer=text)
        self._pending_answer, self._is_changing_answer = "", False
        if progress.is_predicting:
            self._request_step_project(progress.with_attempt(StepResponse(progress.step, prediction=text)))
        elif step.is_free_text:
            self._is_free_text_submitted = True
        elif not progress.lesson.shows_mark(progress.step):
            self._store_progress(progress.with_attempt(response))
        elif self.solution:
            self._store_progress(progress.with_attempt(grade_response(response, step, self.solution)))
        elif self.job_runner.is_busy:
            self._pending_answer = text
        self._update_panel()

    @Slot()
    def _reopen_question(self) -> None:
        self._is_changing_answer = True
        self._update_panel()
        self.panel.focus_input()

    def _move_by_steps(self, offset: int) -> None:
        if progress := self._progress:
            self._request_step_project(replace(progress, step=progress.step + offset))

    def _request_step_project(self, progress: LessonProgress) -> None:
        """Store `progress`, and reset the experiment and the pins to those of its current step."""
        try:
            project = create_step_project(self._relink_table(progress))
        except InputError as error:
            self._context.notifications.show_message(ERROR_TOPIC, str(error), is_error=True)
        else:
            self._state.request_change(ChangeRequest(replace(project, scenes=self._state.project.scenes)))

    def _store_progress(self, progress: LessonProgress, edited_field: _TextField | None = None) -> None:
        """Store `progress`. Consecutive keystrokes in one `edited_field` share an undo entry."""
        is_undoable = edited_field is None or edited_field != self._last_edited_field
        project = replace(self._state.project, notebook=progress)
        self._state.request_change(ChangeRequest(project, is_undoable=is_undoable))
        self._last_edited_field = edited_field

    @Slot(str)
    def set_student_name(self, name: str) -> None:
        if self._progress:
            self._store_progress(replace(self._progress, student=name), "name")

    @Slot(str)
    def set_student_id(self, student_id: str) -> None:
        if self._progress and not self._progress.is_student_id_locked:
            store = self._request_step_project if self._progress.lesson.has_variants else self._store_progress
            store(replace(self._progress, student_id=student_id))

    @Slot(str)
    def _on_free_text_changed(self, answer: str) -> None:
        """Store every keystroke, so that a save includes an answer that has not been submitted."""
        if (progress := self._progress) and not progress.is_predicting:
            try:
                response = replace(progress.get_response(progress.step), answer=answer)
            except InputError as error:
                self._update_panel()  # restores the last accepted answer
                self.panel.show_error(f"That text was not added: with it, the {error}")
                self.panel.focus_input()
            else:
                self._store_progress(progress.with_response(response), "answer")

    @Slot(object)
    def _on_solution_received(self, solution: StepSolution) -> None:
        self.solution = solution
        if self._progress and self._pending_answer and not self._progress.is_predicting:
            self._submit_response(self._progress, self._pending_answer)
        self._update_panel()

    @Slot(object)
    def _on_solution_failed(self, error: InputError) -> None:
        self._step_error, self._pending_answer = str(error), ""
        self._update_panel()
