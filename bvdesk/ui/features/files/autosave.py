"""Writing the recovery file after each change, and offering to restore those that a crash left."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Slot

from bvdesk.project.project import Project
from bvdesk.state.document_state import DocumentState
from bvdesk.ui import user_settings
from bvdesk.ui.context import AppContext
from bvdesk.ui.features.files.linked_tables import LinkedTables
from bvdesk.ui.features.files.opening import open_recovered_project
from bvdesk.ui.features.files.recovery import RecoveryFile, RecoveryStore

AUTOSAVE_DELAY_MILLISECONDS = 1000  # a crash loses at most the changes of this interval
_RECOVERY_TOPIC, _PROFILE_TOPIC = "recovery", "profile"
_NO_RECOVERY_WARNING = "Unsaved work cannot be brought back after a crash, so save often."


class AutosaveController(QObject):
    def __init__(self, context: AppContext, linked_tables: LinkedTables) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state, self._notifications = context, context.state, context.notifications
        self._linked_tables = linked_tables
        self._has_warned = self._has_unsaved_content = self._is_closed = False
        self._store = RecoveryStore(self)
        self._store.failed.connect(self._show_warning)
        self._write_timer = QTimer(self, singleShot=True, interval=AUTOSAVE_DELAY_MILLISECONDS)
        self._write_timer.timeout.connect(self._submit_write)
        self._startup_timer = QTimer(self, singleShot=True)
        self._startup_timer.timeout.connect(self._check_profile)
        self._startup_timer.start()
        self._state.project_changed.connect(self.update_recovery_file)
        context.closing.connect(self._on_closing)

    def update_recovery_file(self) -> None:
        """Schedule a write if there is unsaved content, and otherwise delete the recovery file."""
        if self._is_closed:
            return
        has_unsaved_content = self._state.is_modified or self._find_undo_project() is not None
        if has_unsaved_content and not self._write_timer.isActive():
            self._write_timer.start()
        elif self._has_unsaved_content and not has_unsaved_content:
            self._write_timer.stop()
            self._store.submit_deletion()
        self._has_unsaved_content = has_unsaved_content

    def flush_recovery_file(self) -> None:
        """Block until the recovery file is up to date on disk."""
        if self._write_timer.isActive():
            self._write_timer.stop()
            self._submit_write()
        self._store.wait_for_writes()

    def _find_undo_project(self) -> Project | None:
        return self._state.document.find_replaced_project(self._state.project, self._state.undo_stack.past)

    @Slot()
    def _submit_write(self) -> None:
        project = self._linked_tables.get_project_to_save()
        self._store.submit_write(project, self._state.document, self._find_undo_project())

    @Slot()
    def _check_profile(self) -> None:
        if user_settings.is_profile_writable():
            self._offer_next_file()
        else:
            directory = user_settings.get_profile_directory()
            self._show_warning(f"The folder {directory} cannot be written, and settings will not be kept.")

    @Slot(str)
    def _show_warning(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._notifications.show_message(
                _PROFILE_TOPIC, f"{cause} {_NO_RECOVERY_WARNING}", is_error=True, is_persistent=True
            )

    def _offer_next_file(self) -> None:
        if claim := self._store.claim_orphaned_file():
            self._offer_file(*claim)
        else:
            self._notifications.show_message(_RECOVERY_TOPIC, "")

    def _offer_file(self, file: RecoveryFile, modification_time: float) -> None:
        document = file.load_document()
        subject = f"Unsaved work on {document.name}" if document.path else "Unsaved work"
        timestamp = time.strftime("%Y-%m-%d at %H:%M", time.localtime(modification_time))
        actions = [
            ("Restore", partial(self._restore_file, file, modification_time)),
            ("Discard", partial(self._discard_file, file)),
        ]
        self._notifications.show_message(_RECOVERY_TOPIC, "")  # identical text would stay dismissed
        self._notifications.show_message(
            _RECOVERY_TOPIC, f"{subject} was left on {timestamp}, when bvdesk stopped.", actions
        )

    def _restore_file(self, file: RecoveryFile, modification_time: float) -> None:
        def create_document(project: Project, is_adjusted: bool) -> DocumentState:
            self._store.set_current_file(file)
            self._offer_next_file()
            return file.load_document()

        self._offer_file(file, modification_time)  # opening may fail or be cancelled
        open_recovered_project(self._context, file.path, create_document, file.load_undo_project())

    def _discard_file(self, file: RecoveryFile) -> None:
        file.delete_directory()
        self._offer_next_file()

    def _on_closing(self) -> None:
        self._is_closed = True
        self._startup_timer.stop()
        self._write_timer.stop()
        self._store.close()
