"""Lists the built-in and site lessons, and opens and closes a lesson. A lab's lessons share one document."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction

from bvdesk.parallel.job import create_call_job
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project
from bvdesk.state.app_state import ChangeRequest
from bvdesk.state.document_state import DocumentState, get_table_paths
from bvdesk.teaching.handout import create_handout
from bvdesk.teaching.lesson_file import (
    get_built_in_numbers,
    list_built_in_lessons,
    load_lesson,
    load_validated_lesson,
    read_lesson_heading,
)
from bvdesk.teaching.lesson_list import (
    LessonEntry,
    list_site_paths,
    load_built_in_entries,
    load_site_entries,
    match_progress,
)
from bvdesk.teaching.steps import create_step_project
from bvdesk.ui.commands import LESSONS_MENU
from bvdesk.ui.context import FILE_TOPIC, AppContext
from bvdesk.ui.features.lessons.controller import LessonController
from bvdesk.ui.features.lessons.lessons_page import LessonsPage
from bvdesk.ui.features.lessons.preview import LessonPreview
from bvdesk.ui.features.lessons.step_layout import validate_step_layouts
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.widgets.labels import format_caption, format_tooltip
from bvdesk.utils.errors import InputError


class LessonCatalog(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state = context, context.state
        self._built_in_paths = list_built_in_lessons()
        self._menu_actions: list[QAction] = []
        self._site_entries: list[LessonEntry] = []
        self._loading_path = Path()
        self._student = {"student": "", "student_id": ""}  # for the next lesson, while none is open
        self._left_document: DocumentState | None = None  # the saved lab that the next lesson continues
        self.job_runner, self._site_job_runner = QtJobRunner(self), QtJobRunner(self)
        self.job_runner.item_received.connect(self._start_lesson)
        self.job_runner.failed.connect(self._show_load_error)
        self._site_job_runner.item_received.connect(self._on_site_entries_loaded)
        self._state.document_closing.connect(self._forget_lab)

    @cached_property
    def controller(self) -> LessonController:
        controller = LessonController(self._context, self._get_finish_label)
        controller.leave_requested.connect(self._leave_lesson)
        controller.finished.connect(self._finish_lesson)
        controller.panel.lessons_button.clicked.connect(self.show_page)
        self._state.project_changed.connect(controller.sync_with_project)
        return controller

    @cached_property
    def preview(self) -> LessonPreview:
        _ = self.controller  # it must reset the layout before the preview restores the teacher's
        return LessonPreview(self._context)

    @cached_property
    def page(self) -> LessonsPage:
        page = LessonsPage(self._context.dialog_parent)
        page.lesson_chosen.connect(self._open_entry)
        page.student_fields.name_changed.connect(self._set_student_name)
        page.student_fields.id_changed.connect(self._set_student_id)
        page.open_button.clicked.connect(partial(self._run_page_command, "open_lesson"))
        page.save_button.clicked.connect(partial(self._run_page_command, "save"))
        page.clear_button.clicked.connect(self._start_afresh)
        return page

    @cached_property
    def _built_in_entries(self) -> list[LessonEntry]:
        return load_built_in_entries()

    @cached_property
    def _headings(self) -> list[tuple[str, str]]:
        """(title, summary) of each built-in lesson."""
        return [read_lesson_heading(path) for path in self._built_in_paths]

    @property
    def _lab_progress(self) -> LessonProgress | None:
        """The progress that the next lesson joins."""
        left_project = self._left_document.saved_project if self._left_document else None
        if left_project and left_project.notebook:
            return self._apply_student(left_project.notebook)
        return self._state.project.notebook

    @Slot()
    def show_page(self) -> None:
        self.preview.end_preview()
        if site_paths := list_site_paths():  # read in a worker, because the drive may be slow
            self._site_job_runner.submit(create_call_job(load_site_entries, site_paths))
        self._update_page()
        self.page.open()

    def populate_menu(self) -> None:
        """List the lessons. Site files are listed by name, to avoid reading them from a slow drive."""
        commands = self._context.commands
        menu = commands.get_menu(LESSONS_MENU)
        for action in self._menu_actions:
            menu.removeAction(action)
            action.deleteLater()
        numbered = enumerate(zip(self._built_in_paths, self._headings, strict=True), 1)
        site_paths = list_site_paths()
        groups = (
            [(f"{number}. {title}", summary, path) for number, (path, (title, summary)) in numbered],
            [(path.stem, str(path), path) for path in site_paths],
        )
        next_separator = menu.actions()[menu.actions().index(commands.actions["open_lesson"]) - 1]
        self._menu_actions = []
        for group in filter(None, groups):
            self._menu_actions.append(menu.insertSeparator(next_separator))
            for text, tooltip, path in group:
                action = QAction(format_caption(text), self, toolTip=format_tooltip(tooltip))
                action.triggered.connect(partial(self.open_lesson, path))
                menu.insertAction(next_separator, action)
                self._menu_actions.append(action)

    def open_first_lesson(self) -> None:
        self.open_lesson(self._built_in_paths[0])

    def open_lesson(self, path: Path) -> None:
        self._loading_path = path
        if path not in self._built_in_paths:  # validation may read a table, so it runs in a worker
            self.job_runner.submit(create_call_job(load_validated_lesson, path))
            return
        self.job_runner.cancel()
        try:
            self._start_lesson(LessonProgress(load_lesson(path)))
        except InputError as error:
            self._show_load_error(error)

    def add_handout(self, path: Path) -> bool:
        """Start `path` within the open lab and return True, if it is a handout that needs no other file."""
        try:
            project = load_project(path)
        except InputError:
            return False
        if not (project.notebook and project.notebook.is_blank_exercise) or get_table_paths(project):
            return False
        self._loading_path = path
        self._start_lesson(project.notebook)
        return True

    @Slot(object)
    def _start_lesson(self, progress: LessonProgress) -> None:
        self.preview.end_preview()
        try:
            validate_step_layouts(progress.lesson, self._context.plot_area.main_plots)
            if not progress.is_blank_exercise:  # somebody's answers, which do not join the lab
                self._open_project(create_step_project(progress))
                return
            lesson, lab = create_handout(progress.lesson), self._lab_progress
            project = create_step_project(
                lab.with_lesson(lesson) if lab else self._apply_student(LessonProgress(lesson))
            )
        except InputError as error:
            self._show_load_error(error)
            return
        if self._state.project.notebook:
            self._state.request_change(ChangeRequest(replace(project, scenes=self._state.project.scenes)))
        else:
            self._open_project(project, self._left_document)

    @Slot(object)
    def _show_load_error(self, error: InputError) -> None:
        file_name = self._loading_path.name
        text = str(error) if file_name in str(error) else f"{file_name} cannot be opened. {error}"
        self._context.notifications.show_message(FILE_TOPIC, text, is_error=True)

    def _open_project(self, project: Project, document: DocumentState | None = None) -> None:
        if self._context.confirm_discard():
            self._state.open_project(project, (lambda _: document) if document else None)

    def _apply_student(self, progress: LessonProgress) -> LessonProgress:
        return replace(progress, student=self._student["student"], student_id=self._student["student_id"])

    def _forget_lab(self) -> None:
        self._left_document, self._student = None, dict.fromkeys(self._student, "")

    def _update_page(self) -> None:
        page, lab = self.page, self._lab_progress
        page.show_entries(match_progress([*self._site_entries, *self._built_in_entries], lab))
        name, student_id = (lab.student, lab.student_id) if lab else self._student.values()
        page.student_fields.show_student(name, student_id, bool(lab and lab.is_student_id_locked))
        document = self._left_document or self._state.document
        page.file_label.setText(
            f"Your answers go into {document.name}."
            if lab and document.path
            else "The answers to all your lessons go into one file."
        )
        page.clear_button.setEnabled(lab is not None)
        page.save_button.setEnabled(self._state.project.notebook is not None)

    @Slot(object)
    def _on_site_entries_loaded(self, entries: list[LessonEntry]) -> None:
        if entries != self._site_entries:
            self._site_entries = entries
            self._update_page()

    @Slot(str)
    def _set_student_name(self, name: str) -> None:
        self._student["student"] = name
        self.controller.set_student_name(name)

    @Slot(str)
    def _set_student_id(self, student_id: str) -> None:
        self._student["student_id"] = student_id
        self.controller.set_student_id(student_id)

    def _close_page(self) -> None:
        self.page.student_fields.commit_id()
        self.page.accept()

    @Slot(object)
    def _open_entry(self, entry: LessonEntry) -> None:
        self._close_page()
        if entry.path:
            self.open_lesson(entry.path)
        else:
            self._loading_path = Path(self._state.document.name)
            self._start_lesson(LessonProgress(entry.lesson))

    def _run_page_command(self, name: str) -> None:
        self._close_page()
        self._context.commands.run_command(name)

    @Slot()
    def _start_afresh(self) -> None:
        if self._state.project.notebook:
            self._open_project(Project())
        else:
            self._forget_lab()
        self._update_page()

    def _find_next_lesson(self, progress: LessonProgress) -> Path | None:
        number = get_built_in_numbers().get(progress.title, len(self._built_in_paths))
        is_edited_copy = progress.lesson.has_variants or progress.lesson.withhold_marks
        return None if is_edited_copy else next(iter(self._built_in_paths[number:]), None)

    def _get_finish_label(self, progress: LessonProgress) -> str:
        if self.preview.is_active:
            return "Back to the editor"
        return "Next lesson" if self._find_next_lesson(progress) else "Save my answers"

    @Slot()
    def _finish_lesson(self) -> None:
        progress = self._state.project.notebook
        if self.preview.is_active:
            self.preview.end_preview()
        elif progress and (next_path := self._find_next_lesson(progress)):
            self.open_lesson(next_path)
        else:
            self._context.commands.run_command("save")

    @Slot()
    def _leave_lesson(self) -> None:
        """Continue in an untitled project, so that the next save cannot overwrite the answers."""
        if self.preview.is_active:
            self.preview.end_preview()
            return
        project = self._state.project
        if project.notebook is None or not self._context.confirm_discard():
            return
        document = self._state.document
        student = {"student": project.notebook.student, "student_id": project.notebook.student_id}

        def create_document(accepted: Project) -> DocumentState:
            is_saved = document.path and document.saved_project == project
            self._left_document, self._student = document if is_saved else None, student
            return DocumentState(saved_project=accepted)

        self._state.open_project(Project(project.experiment, project.pins), create_document)
