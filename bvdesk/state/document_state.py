"""The file that the project belongs to, and what would be lost without saving."""

from collections.abc import Reversible
from dataclasses import dataclass, replace
from pathlib import Path

from bvdesk.experiment.table_data import TableData
from bvdesk.project.project import Project

TABLE_SETTINGS = ("table", "test_table")  # in the order of `Project.table_digests`
_USER_CONTENT_LABELS = ("your answers", "your sketched or pasted data", "your pinned models", "your scenes")


def get_file_signature(path: Path) -> str | None:
    """Return a value that changes whenever the file does, or None if the file does not exist."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_mtime_ns} {status.st_size}"


def get_table_paths(project: Project) -> dict[str, Path]:
    """Return the table files that `project` links to, keyed by the setting that names each."""
    if (data := project.experiment.table_data) is None:
        return {}
    names = (data.table if data.content is None else None, data.test_table)
    return {setting: Path(name) for setting, name in zip(TABLE_SETTINGS, names, strict=True) if name}


@dataclass(frozen=True)
class DocumentState:
    path: Path | None = None  # None until the project is saved
    file_signature: str | None = None  # when the file was last read or written
    saved_project: Project | None = None  # as opened, saved or created; None for a recovered project

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Untitled"

    @property
    def is_changed_on_disk(self) -> bool:
        return self.path is not None and get_file_signature(self.path) not in (None, self.file_signature)

    def describe_unsaved_content(self, project: Project) -> str | None:
        """Return what discarding `project` would lose, or None. Untitled settings alone do not count."""
        if self.path and get_file_signature(self.path) is None:
            return f"{self.name}, which is no longer in {self.path.parent}"
        if project == self.saved_project:
            return None
        if self.saved_project and _is_saved_scene(project, self.saved_project):
            return None
        if self.path:
            return f"your changes to {self.name}"
        initial_content = _get_user_content(self.saved_project or Project())
        parts = zip(_USER_CONTENT_LABELS, _get_user_content(project), initial_content, strict=True)
        return next((label for label, current, initial in parts if current and current != initial), None)

    def find_replaced_project(self, project: Project, history: Reversible[Project]) -> Project | None:
        """Return the newest entry of `history` with an unsaved embedded table that `project` has replaced."""
        current_data = _get_embedded_table(project)
        for earlier_project in reversed(history):
            data = _get_embedded_table(earlier_project)
            if data and not (current_data and current_data.table == data.table):
                saved_data = _get_embedded_table(self.saved_project or Project())
                return None if saved_data and saved_data.content == data.content else earlier_project
        return None


def _is_saved_scene(project: Project, saved_project: Project) -> bool:
    """Return whether `project` differs from `saved_project` only by showing one of its scenes."""
    return any(
        project == replace(saved_project, experiment=scene.experiment, pins=scene.pins)
        for scene in saved_project.scenes
    )


def _get_embedded_table(project: Project) -> TableData | None:
    data = project.experiment.table_data
    return data if data and data.content else None


def _get_user_content(project: Project) -> tuple[object, ...]:
    """Return the parts named in `_USER_CONTENT_LABELS`; an absent one is falsy."""
    data, progress = project.experiment.table_data, project.notebook
    return (
        progress and progress.student_input,
        data and data.content,
        progress is None and project.pins,  # a lesson may define its own pins
        project.scenes,
    )
