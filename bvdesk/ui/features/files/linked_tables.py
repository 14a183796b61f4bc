"""The table files that a project links to: locating moved ones, and detecting changed ones."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtWidgets import QApplication

from bvdesk.data.loading import with_detected_encoding
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.experiment_file import has_stale_exclusions
from bvdesk.project.project import Project
from bvdesk.state.document_state import TABLE_SETTINGS, get_file_signature, get_table_paths
from bvdesk.tables.samples import SAMPLES
from bvdesk.ui.context import FILE_TOPIC, AppContext
from bvdesk.ui.file_dialogs import TABLE_FILE_FILTER, prompt_open_path
from bvdesk.utils.errors import InputError

_TABLE_EDITED_TOPIC = "table edited"


class LinkedTables(QObject):
    """Records the version of the current project's tables, and offers to reload a file that has changed."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._state, self._notifications = context.state, context.notifications
        self._tables = self._state.tables  # during `document_closing`, the state's are the next project's
        self._file_signatures: dict[Path, str | None] = {}
        self._state.project_changed.connect(self._on_project_changed)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.applicationStateChanged.connect(self._check_file_signatures)

    def get_project_to_save(self) -> Project:
        """Return the current project, with the digests and the code page that its tables were read with."""
        project = self._state.project
        if not (self._tables and (data := project.experiment.table_data)):
            return project
        return replace(
            project,
            experiment=replace(project.experiment, data=with_detected_encoding(data, self._tables.main)),
            table_digests=_get_digests(self._tables) if get_table_paths(project) else (),
        )

    def _on_project_changed(self) -> None:
        if self._state.tables is not self._tables:
            self._tables = self._state.tables
            paths = get_table_paths(self._state.project).values()
            self._file_signatures = {path: get_file_signature(path) for path in paths}
            self._notifications.show_message(_TABLE_EDITED_TOPIC, "")

    @Slot(Qt.ApplicationState)
    def _check_file_signatures(self, application_state: Qt.ApplicationState) -> None:
        # Checked on activation, because a file watcher would prevent ejecting a USB drive.
        if application_state != Qt.ApplicationState.ApplicationActive:
            return
        for path, signature in self._file_signatures.items():
            if get_file_signature(path) not in (signature, None):
                self._notifications.show_message(
                    _TABLE_EDITED_TOPIC,
                    f"{path.name} has changed since it was read.",
                    [("Reload", self._state.reload_tables)],
                )


def locate_tables(
    context: AppContext, project: Project, display_name: str, on_located: Callable[[Project], None]
) -> None:
    """Call `on_located` with `project` once all its table files exist, prompting for each missing one."""
    missing_tables = [path for path in get_table_paths(project).values() if not get_file_signature(path)]
    if not missing_tables:
        on_located(_relink_scene_samples(project))
        return
    missing_path = missing_tables[0]

    def retry_with_path(path: Path) -> None:
        locate_tables(context, _relink_table(project, missing_path, path), display_name, on_located)

    def prompt_for_path() -> None:
        path = prompt_open_path(context.dialog_parent, f"Locate {missing_path.name}", TABLE_FILE_FILTER)
        retry_with_path(path or missing_path)

    if sample_path := _find_sample_path(missing_path.name, project.table_digests):
        retry_with_path(sample_path)
        return
    text = f"{display_name} needs the table {missing_path.name}, which is no longer in {missing_path.parent}."
    context.notifications.show_message(FILE_TOPIC, text, [("Locate…", prompt_for_path)], is_error=True)


def clear_stale_exclusions(project: Project) -> tuple[Project, tuple[int, ...]]:
    """Return `project` without `excluded` if its table file has changed, and the row numbers removed.

    The saved version of the table is not available, so the rows cannot be matched by content.
    """
    data = project.experiment.table_data
    if not (data and has_stale_exclusions(project.experiment, project.table_digests)):
        return project, ()
    return replace(project, experiment=project.experiment.changed(excluded=())), data.excluded


def format_table_changes(saved_project: Project, tables: LoadedTables | None) -> str:
    """Return a warning that names each of `tables` whose digest is not that in `saved_project`, or ""."""
    paths = get_table_paths(saved_project)
    digests = zip(TABLE_SETTINGS, saved_project.table_digests, _get_digests(tables), strict=False)
    names = " and ".join(
        paths[setting].name for setting, saved, current in digests if setting in paths and saved != current
    )
    if not names:
        return ""
    return f"The content of {names} has changed since this work was saved, so its numbers may differ."


def _relink_table(project: Project, old_path: Path, new_path: Path) -> Project:
    """Return `project` with `new_path` in place of `old_path`, in its experiment and in every scene."""

    def relink(experiment: Experiment) -> Experiment:
        paths = get_table_paths(Project(experiment))
        return experiment.changed(
            **{setting: str(new_path) for setting in paths if paths[setting] == old_path}
        )

    scenes = tuple(replace(scene, experiment=relink(scene.experiment)) for scene in project.scenes)
    return replace(project, experiment=relink(project.experiment), scenes=scenes)


def _relink_scene_samples(project: Project) -> Project:
    """Link scenes to this installation's samples. A scene reports any other missing table when shown."""
    for scene in project.scenes:
        for path in get_table_paths(Project(scene.experiment)).values():
            if not get_file_signature(path) and (sample := _find_sample_path(path.name, scene.table_digests)):
                project = _relink_table(project, path, sample)
    return project


def _get_digests(tables: LoadedTables | None) -> tuple[str, ...]:
    return tuple(table.digest for table in (tables.main, tables.test) if table) if tables else ()


def _compute_digest(path: Path) -> str | None:
    """Return the `Table.digest` of the file at `path`, or None if it cannot be read."""
    from bvdesk.tables.reader import read_content  # deferred, for a faster launch

    try:
        return hashlib.sha256(read_content(path)).hexdigest()
    except InputError:
        return None


def _find_sample_path(file_name: str, digests: tuple[str, ...]) -> Path | None:
    """Return this installation's copy of a sample table, whose path differs between computers."""
    paths = (sample.path for sample in SAMPLES if sample.path.name == file_name)
    return next((path for path in paths if _compute_digest(path) in digests), None)
