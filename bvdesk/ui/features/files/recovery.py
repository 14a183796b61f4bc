"""Recovery files in the profile. One that no running process has locked was left by a crash."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal

from bvdesk.experiment.experiment_file import SUFFIX
from bvdesk.project.project import Project
from bvdesk.state.document_state import DocumentState
from bvdesk.ui import user_settings
from bvdesk.utils.atomic_write import write_atomically
from bvdesk.utils.errors import InputError

# Earlier releases wrote these names, and their recovery files must still be found.
_PROJECT_FILE_NAME = f"work{SUFFIX}"
_METADATA_FILE_NAME = "origin.json"  # [document path or "", file signature]


class RecoveryFile:
    """A locked directory with an unsaved project, the path of its document, and at most one undo entry."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / _PROJECT_FILE_NAME
        self._metadata_path = directory / _METADATA_FILE_NAME
        self._undo_path = directory / f"replaced{SUFFIX}"
        self.lock = QLockFile(f"{directory}.lock")
        self.lock.setStaleLockTime(0)  # stale only when its process has exited, whatever its age

    def load_document(self) -> DocumentState:
        """Return the document that the project belongs to; an untitled one if the metadata is unreadable."""
        try:
            path, file_signature = json.loads(self._metadata_path.read_bytes())
            return DocumentState(Path(path) if path else None, file_signature)
        except OSError, ValueError, TypeError:
            return DocumentState()

    def load_undo_project(self) -> Project | None:
        """Return the project with an embedded table that only the undo stack held, or None."""
        from bvdesk.project.project_file import load_project  # deferred, for a faster launch

        try:
            return load_project(self._undo_path)
        except InputError:
            return None

    def write_project(self, project: Project, document: DocumentState, undo_project: Project | None) -> None:
        from bvdesk.project.project_file import save_project  # deferred, for a faster launch

        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not (self.lock.isLocked() or self.lock.tryLock(0)):
            raise InputError(f"Cannot write {self.lock.fileName()}.")
        metadata = json.dumps([str(document.path or ""), document.file_signature])
        write_atomically(self._metadata_path, metadata.encode(), (".json",))
        # In this order, a crash between two writes cannot lose the embedded table.
        if undo_project:
            save_project(undo_project, self._undo_path)
        save_project(project, self.path)
        if not undo_project:
            self._undo_path.unlink(missing_ok=True)

    def acquire_lock(self) -> bool:
        """Return whether the lock was acquired, without waiting.

        Qt never considers another host's lock stale, so it is removed here; that fails if a process holds it.
        """
        return self.lock.tryLock(0) or (self.lock.removeStaleLockFile() and self.lock.tryLock(0))

    def delete_directory(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)
        self.lock.unlock()


class RecoveryStore(QObject):
    """Writes and deletes in request order on one background thread, so a slow disk never blocks the GUI."""

    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._directory = user_settings.get_profile_directory() / "recovery"
        self._current_file = RecoveryFile(self._directory / os.urandom(8).hex())
        self._claimed_files: list[RecoveryFile] = []
        self._executor = ThreadPoolExecutor(max_workers=1)

    def submit_write(self, project: Project, document: DocumentState, undo_project: Project | None) -> None:
        self._executor.submit(self._write_file, self._current_file, project, document, undo_project)

    def submit_deletion(self) -> None:
        self._executor.submit(self._current_file.delete_directory)

    def wait_for_writes(self) -> None:
        self._executor.submit(lambda: None).result()

    def claim_orphaned_file(self) -> tuple[RecoveryFile, float] | None:
        """Lock the newest recovery file that a crash left, and return it with its modification time."""
        modification_times = {}
        for path in self._directory.glob(f"*/{_PROJECT_FILE_NAME}"):
            try:
                modification_times[path] = path.stat().st_mtime
            except OSError:  # its window has just deleted it
                continue
        for path in sorted(modification_times, key=modification_times.__getitem__, reverse=True):
            if (file := RecoveryFile(path.parent)).acquire_lock() and path.exists():
                self._claimed_files.append(file)
                return file, modification_times[path]
        return None

    def set_current_file(self, file: RecoveryFile) -> None:
        """Write to the claimed `file` from now on, so that a restored project always has a recovery file."""
        self.submit_deletion()
        self._current_file = file

    def close(self) -> None:
        """Delete the current file. Unlock the other claimed ones, which the next launch offers again."""
        self._executor.shutdown()
        self._current_file.delete_directory()
        for file in self._claimed_files:
            file.lock.unlock()

    def _write_file(
        self, file: RecoveryFile, project: Project, document: DocumentState, undo_project: Project | None
    ) -> None:
        try:
            file.write_project(project, document, undo_project)
        except InputError as error:
            self.failed.emit(str(error))
        except OSError as error:
            self.failed.emit(f"Cannot write {self._directory}: {error.strerror}.")
