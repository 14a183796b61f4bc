"""The editor's commands: capturing steps from the window, previewing, checking, opening and saving."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Slot
from PySide6.QtWidgets import QMenu

from bvdesk.experiment.experiment_file import SUFFIX
from bvdesk.parallel.job import create_call_job
from bvdesk.project.lesson import Lesson, StepLayout
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.project_file import save_project
from bvdesk.state.app_state import ChangeRequest
from bvdesk.teaching.exercise import LessonDraft, StepDraft, create_exercise, load_draft
from bvdesk.teaching.handout import create_handout
from bvdesk.teaching.lesson_check import LessonCheck, check_lesson
from bvdesk.teaching.lesson_file import get_built_in_numbers, list_built_in_lessons
from bvdesk.teaching.step_options import get_step_options
from bvdesk.teaching.steps import LAYER_NAMES, create_step_project
from bvdesk.ui.context import AppContext
from bvdesk.ui.features.lessons.editor import LessonEditor
from bvdesk.ui.features.lessons.preview import LessonPreview
from bvdesk.ui.file_dialogs import (
    LESSON_FILE_FILTER,
    Button,
    prompt_button,
    prompt_open_path,
    prompt_save_path,
    sanitize_file_stem,
)
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.ui.widgets.labels import format_caption
from bvdesk.utils.errors import InputError

PREVIEW_STUDENT = "Preview"


class AuthoringController(QObject):
    def __init__(self, context: AppContext, preview: LessonPreview) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state, self._preview = context, context.state, preview
        self.editor = editor = LessonEditor(context.dialog_parent)
        self._saved_text = ""  # precedes the result of the check that follows a save
        self._is_window_closing = False
        self.job_runner = QtJobRunner(self)
        self.job_runner.item_received.connect(self._on_job_result)
        self.job_runner.failed.connect(self._show_error)
        editor.add_button.clicked.connect(self._add_step)
        editor.remove_button.clicked.connect(self._remove_step)
        editor.form.capture_button.clicked.connect(self._recapture_step)
        editor.form.show_button.clicked.connect(self._show_step_in_window)
        editor.new_button.clicked.connect(self._start_new_draft)
        editor.open_button.setMenu(self._create_open_menu())
        editor.preview_button.clicked.connect(self._start_preview)
        editor.check_button.clicked.connect(self._check_draft)
        editor.save_button.clicked.connect(self.save_draft)
        context.dialog_parent.installEventFilter(self)
        context.close_guards.append(self._confirm_quit)
        self._start_new_draft()

    def show_editor(self) -> None:
        self._preview.end_preview()
        if not self.editor.draft.steps:
            self._start_new_draft()
        self.editor.show()
        self.editor.activateWindow()

    def open_draft(self, path: Path) -> None:
        if self._confirm_discard():
            self._saved_text = ""
            self.editor.show_status(f"Opening {path.name}…")
            self.job_runner.submit(create_call_job(load_draft, path))

    @Slot()
    def save_draft(self) -> bool:
        """Prompt for the paths, and write the master and the handout. Return whether the master was saved."""
        self._saved_text = ""
        try:
            master = self.editor.draft.create_lesson()
            if master.withhold_marks:
                path = self._save_lesson(master, "Save your master, which holds the answers", " - master")
            else:
                path = self._save_lesson(master, "Save the exercise")
            if path is None:
                return False
            self.editor.setWindowModified(False)
            self._saved_text = f"Saved {path.name}."
            if master.withhold_marks:
                self._saved_text = f"Saved {path.name}: keep it for merging."
                if handout_path := self._save_lesson(create_handout(master), "Save the handout", "", path):
                    self._saved_text += f" Give students only {handout_path.name}."
        except InputError as error:
            self._show_error(error)
            return False
        if (data := master.experiment.table_data) and data.content is None:
            self._saved_text += f" Hand out {Path(data.table).name} with it."
        elif any(
            (data := step.experiment.table_data) and data.test_table for step in self.editor.draft.steps
        ):
            self._saved_text += " The test file is not part of it."
        self._submit_check(master)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._is_window_closing = True
        return False

    def _confirm_quit(self) -> bool:
        """The guards also run before another project is opened, which leaves the draft as it is."""
        is_closing, self._is_window_closing = self._is_window_closing, False
        if is_closing and self.editor.isWindowModified():
            self.editor.show()
        return not is_closing or self._confirm_discard()

    def _confirm_discard(self) -> bool:
        if not self.editor.isWindowModified():
            return True
        button = prompt_button(
            self.editor, "Save the lesson in the editor?", Button.Save, Button.Discard, Button.Cancel
        )
        return self.save_draft() if button == Button.Save else button == Button.Discard

    def _create_open_menu(self) -> QMenu:
        menu = QMenu(self.editor)
        menu.addAction("A file…", self._prompt_for_draft)
        menu.addSeparator()
        for (title, number), path in zip(
            get_built_in_numbers().items(), list_built_in_lessons(), strict=True
        ):
            menu.addAction(format_caption(f"{number}. {title}"), partial(self.open_draft, path))
        return menu

    def _prompt_for_draft(self) -> None:
        if path := prompt_open_path(self.editor, "Open in the editor", LESSON_FILE_FILTER):
            self.open_draft(path)

    @Slot()
    def _start_new_draft(self) -> None:
        if self._confirm_discard():
            self.job_runner.cancel()
            self.editor.show_draft(LessonDraft())
            self._add_step()
            self.editor.setWindowModified(False)
            self.editor.title_edit.setFocus()

    @Slot()
    def _add_step(self) -> None:
        editor, steps = self.editor, self.editor.draft.steps
        controls = editor.current_step.controls if editor.current_step else (self._state.plan.parameter.name,)
        step = StepDraft(self._state.experiment, controls=controls)
        if self._capture_window(step):
            steps.insert(index := editor.step_list.currentRow() + 1, step)
            editor.show_steps(index)
            editor.form.setCurrentIndex(0)
            editor.form.text_edits["question"].setFocus()

    @Slot()
    def _recapture_step(self) -> None:
        if (step := self.editor.current_step) and self._capture_window(step):
            self.editor.show_steps(self.editor.step_list.currentRow())

    def _capture_window(self, step: StepDraft) -> bool:
        """Give `step` what the window shows. Return False, with a message, if it shows no result yet."""
        state, plot_area = self._state, self._context.plot_area
        if state.result is None:
            self.editor.show_status("Wait for the plots: a step is made from what they show.", is_error=True)
            return False
        plot_names = [name for name, plot in plot_area.main_plots.items() if not plot.isHidden()]
        layout = StepLayout(
            plots=(*plot_names, *filter(None, [state.view_name])),
            hide=tuple(name for name in LAYER_NAMES if name in state.display_options.hidden_layers),
            log_errors=state.display_options.log_errors,
        )
        point = state.result.get_point(state.plan.get_value(state.plan.parameter.name))
        step.capture(state.project, layout, get_step_options(state.plan, point))
        self.editor.show_status("")
        return True

    @Slot()
    def _remove_step(self) -> None:
        editor, index = self.editor, self.editor.step_list.currentRow()
        step, question = editor.draft.steps[index], f"Remove step {index + 1} and what you wrote in it?"
        has_writing = step.question or step.explanation or step.text != step.options.description
        if not has_writing or prompt_button(editor, question, Button.Yes, Button.Cancel) == Button.Yes:
            del editor.draft.steps[index]
            editor.show_steps(index)

    @Slot()
    def _show_step_in_window(self) -> None:
        if step := self.editor.current_step:
            state, layout = self._state, step.template
            state.request_change(
                ChangeRequest(replace(state.project, experiment=step.experiment, pins=step.pins))
            )
            state.update_display_options(hidden_layers=frozenset(layout.hide), log_errors=layout.log_errors)
            plot_names = tuple(name for name in layout.plots if name not in VIEWS)
            state.set_layout(plot_names or None, next((name for name in layout.plots if name in VIEWS), None))

    @Slot()
    def _start_preview(self) -> None:
        try:
            handout = create_handout(self.editor.draft.create_lesson())
            student_id = PREVIEW_STUDENT if handout.has_variants else ""
            step_number = self.editor.step_list.currentRow() + 1
            project = create_step_project(LessonProgress(handout, step_number, student_id=student_id))
        except InputError as error:
            self._show_error(error)
            return
        self.editor.show_status("")
        self.editor.hide()
        self._preview.start_preview(project, self.editor.show)

    @Slot()
    def _check_draft(self) -> None:
        self._saved_text = ""
        try:
            self._submit_check(self.editor.draft.create_lesson())
        except InputError as error:
            self._show_error(error)

    def _submit_check(self, lesson: Lesson) -> None:
        self._show_lines("Checking the answers and the claims…")
        self.job_runner.submit(create_call_job(check_lesson, lesson))

    def _save_lesson(
        self, lesson: Lesson, title: str, suffix: str = "", master_path: Path | None = None
    ) -> Path | None:
        name = f"{sanitize_file_stem(lesson.title) or 'Exercise'}{suffix}{SUFFIX}"
        if path := prompt_save_path(self.editor, title, name, f"Exercises (*{SUFFIX})"):
            tables = filter(None, (step.experiment.table_data for step in self.editor.draft.steps))
            table_paths = (name for data in tables for name in (data.table, data.test_table))
            save_project(
                create_exercise(lesson), path, [self._state.document.path, master_path, *table_paths]
            )
        return path

    @Slot(object)
    def _on_job_result(self, result: LessonDraft | LessonCheck) -> None:
        if isinstance(result, LessonDraft):
            self.editor.show_draft(result)
            return
        lines = [f"✗ {problem}" for problem in result.problems]
        self._show_lines(
            *lines or [f"✓ No problem was found in {result.run_count} samples."], *result.answers
        )

    @Slot(object)
    def _show_error(self, error: InputError) -> None:
        self._show_lines(str(error), is_error=True)

    def _show_lines(self, *lines: str, is_error: bool = False) -> None:
        self.editor.show_status("\n".join(filter(None, (self._saved_text, *lines))), is_error)
