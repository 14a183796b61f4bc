"""The New, Open, Save and Save As commands, the window title, and the prompt to save before closing."""

from pathlib import Path

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QKeySequence

from bvdesk.experiment.experiment_file import SUFFIX
from bvdesk.project.project import Project
from bvdesk.state.document_state import DocumentState, get_file_signature, get_table_paths
from bvdesk.ui.commands import FILE_MENU, Command, Menu
from bvdesk.ui.context import FILE_TOPIC, AppContext
from bvdesk.ui.features.files.autosave import AutosaveController
from bvdesk.ui.features.files.dialogs import (
    PROJECT_FILE_FILTER,
    confirm_external_overwrite,
    prompt_project_path,
)
from bvdesk.ui.features.files.linked_tables import LinkedTables, format_table_changes
from bvdesk.ui.features.files.opening import EXCLUSIONS_TOPIC, open_project_file, open_recovered_project
from bvdesk.ui.features.files.recent_files import RecentFilesMenu, add_recent_path, save_last_unsaved
from bvdesk.ui.file_dialogs import TABLE_FILE_FILTER, Button, prompt_button, prompt_open_path
from bvdesk.utils.errors import InputError

RECENT_MENU = Menu("Open recent", FILE_MENU)
_UNDO_HINT = "Edit ▸ Undo brings back the sketched or pasted data that this replaced."


class FileController(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state, self._window = context, context.state, context.dialog_parent
        self._linked_tables = LinkedTables(context)
        self._autosave = AutosaveController(context, self._linked_tables)
        keys = QKeySequence.StandardKey
        context.commands.add_group(
            [
                Command("new", FILE_MENU, "&New", self._open_new_project, shortcut=keys.New),
                Command("open", FILE_MENU, "&Open…", self._prompt_and_open_file, shortcut=keys.Open),
            ]
        )
        self.recent_files = RecentFilesMenu(context.commands.get_menu(RECENT_MENU))
        self.recent_files.file_selected.connect(self._open_document)
        self.recent_files.last_unsaved_selected.connect(self._open_last_unsaved)
        context.commands.add_group(
            [
                Command("save", FILE_MENU, "&Save", self.save_document, shortcut=keys.Save),
                Command("save_as", FILE_MENU, "Save &as…", self.save_document_as, shortcut="Ctrl+Shift+S"),
            ]
        )
        self._state.project_changed.connect(self._update_title)
        self._state.document_closing.connect(self._on_document_closing)
        self._state.document_opened.connect(self._on_document_opened)
        context.closing.connect(self._on_document_closing)
        context.session_ending.connect(self._on_session_ending)
        context.close_guards.append(self._confirm_discard)
        context.file_openers[SUFFIX] = self._open_document
        self._update_title()

    def save_document(self) -> bool:
        """Save to the document's file, prompting for a path if it has none. Return whether it was saved."""
        document = self._state.document
        if document.path is None:
            return self.save_document_as()
        if document.is_changed_on_disk and not confirm_external_overwrite(self._window, document.name):
            return False
        return self._write_document(document.path)

    def save_document_as(self) -> bool:
        """Prompt for a path and save to it. Return whether the project was saved."""
        path = prompt_project_path(self._window, self._state.project, self._state.document.path)
        return path is not None and self._write_document(path)

    def _open_new_project(self) -> None:
        if self._context.confirm_discard():
            self._state.open_project(Project())

    def _prompt_and_open_file(self) -> None:
        if path := prompt_open_path(self._window, "Open", f"{PROJECT_FILE_FILTER};;{TABLE_FILE_FILTER}"):
            self._context.open_file(path)

    @Slot(object)
    def _open_document(self, path: Path) -> None:
        path = path.absolute()
        file_signature = get_file_signature(path)

        def create_document(project: Project, is_adjusted: bool) -> DocumentState:
            add_recent_path(path)
            if project.notebook and project.notebook.is_blank_exercise:
                return DocumentState(saved_project=project)  # untitled, so Save cannot overwrite the exercise
            return DocumentState(path, file_signature, None if is_adjusted else project)

        open_project_file(self._context, path, path.name, create_document)

    @Slot(object)
    def _open_last_unsaved(self, path: Path) -> None:
        open_recovered_project(self._context, path, lambda *_: DocumentState())

    def _write_document(self, path: Path) -> bool:
        from bvdesk.project.project_file import (
            is_blank_exercise_file,
            save_project,  # deferred, for a faster launch
        )

        self._commit_pending_edit()
        project = self._linked_tables.get_project_to_save()
        try:
            if project.notebook and path != self._state.document.path and is_blank_exercise_file(path):
                raise InputError(f"{path.name} is a handout. Save your answers under another name.")
            save_project(project, path, get_table_paths(project).values())
        except InputError as error:
            self._context.notifications.show_message(
                FILE_TOPIC, f"Not saved. {error}", [("Save as…", self._retry_save)], is_error=True
            )
            return False
        self._state.document = DocumentState(path, get_file_signature(path), self._state.project)
        add_recent_path(path)
        self._context.notifications.show_message(FILE_TOPIC, "")
        self._update_title()
        self._autosave.update_recovery_file()
        return True

    def _retry_save(self) -> None:
        self.save_document_as()

    def _confirm_discard(self) -> bool:
        """Return whether the project may be discarded, prompting to save it if it has unsaved content."""
        self._commit_pending_edit()
        if not (description := self._state.document.describe_unsaved_content(self._state.project)):
            return True
        button = prompt_button(
            self._window, f"Save {description}?", Button.Save, Button.Discard, Button.Cancel
        )
        return self.save_document() if button == Button.Save else button == Button.Discard

    def _commit_pending_edit(self) -> None:
        # An input commits its text when it loses the focus, and a shortcut does not move the focus.
        if focus_widget := self._window.focusWidget():
            focus_widget.clearFocus()
            focus_widget.setFocus()

    def _on_session_ending(self) -> None:
        self._commit_pending_edit()
        self._autosave.flush_recovery_file()

    def _on_document_opened(self, saved_project: Project) -> None:
        warning = format_table_changes(saved_project, self._state.tables)
        text = f"{warning} {_UNDO_HINT}".strip() if self._state.undo_stack.can_undo else warning
        self._context.notifications.show_message(FILE_TOPIC, text, is_error=bool(warning))

    def _on_document_closing(self) -> None:
        """Save an untitled project that is discarded without a prompt, or an undo entry with user content."""
        self._context.notifications.show_message(EXCLUSIONS_TOPIC, "")
        document, project = self._state.document, self._state.project
        if document.path is not None or document.describe_unsaved_content(project):
            return
        history = reversed(self._state.undo_stack.past)
        if earlier_project := next(filter(document.describe_unsaved_content, history), None):
            save_last_unsaved(earlier_project)
        elif project != document.saved_project:
            save_last_unsaved(self._linked_tables.get_project_to_save())

    def _update_title(self) -> None:
        escaped_name = self._state.document.name.replace("[*]", "[*][*]")  # Qt's placeholder for the asterisk
        self._window.setWindowTitle(f"{escaped_name}[*] – bvdesk")
        if self._window.isWindowModified() != self._state.is_modified:  # each call resets the native title
            self._window.setWindowModified(self._state.is_modified)
