"""The menu of recent files, and of the last project that was discarded without a prompt."""

import contextlib
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QMenu

from bvdesk.experiment.experiment_file import SUFFIX
from bvdesk.project.project import Project
from bvdesk.ui import user_settings
from bvdesk.ui.widgets.labels import format_caption, format_tooltip
from bvdesk.utils.errors import InputError

MAX_RECENT_FILE_COUNT = 8
_SETTINGS_KEY = "recent"


class RecentFilesMenu(QObject):
    file_selected = Signal(object)  # a Path
    last_unsaved_selected = Signal(object)  # a Path

    def __init__(self, menu: QMenu) -> None:
        super().__init__(menu)
        self.menu = menu
        menu.aboutToShow.connect(self._populate_menu)

    @Slot()
    def _populate_menu(self) -> None:
        self.menu.clear()
        for number, path in enumerate(map(Path, _load_recent_paths()), 1):
            action = self.menu.addAction(
                f"&{number}  {format_caption(path.name)}  ({format_caption(path.parent.name, 30)})"
            )
            action.setToolTip(format_tooltip(str(path)))
            action.triggered.connect(partial(self._select_file, path))
        self.menu.addSeparator()
        action = self.menu.addAction("&Last unsaved work")
        action.setEnabled(_get_last_unsaved_path().is_file())
        action.triggered.connect(self._select_last_unsaved)

    def _select_file(self, path: Path) -> None:
        self.file_selected.emit(path)

    @Slot()
    def _select_last_unsaved(self) -> None:
        self.last_unsaved_selected.emit(_get_last_unsaved_path())


def add_recent_path(path: Path) -> None:
    paths = list(dict.fromkeys([str(path), *_load_recent_paths()]))
    user_settings.open_settings().setValue(_SETTINGS_KEY, "\n".join(paths[:MAX_RECENT_FILE_COUNT]))


def save_last_unsaved(project: Project) -> None:
    from bvdesk.project.project_file import save_project  # deferred, for a faster launch

    with contextlib.suppress(InputError):  # an unwritable profile was reported at launch
        save_project(project, _get_last_unsaved_path())


def _get_last_unsaved_path() -> Path:
    return user_settings.get_profile_directory() / f"last-unsaved{SUFFIX}"


def _load_recent_paths() -> list[str]:
    # Not cached, because another window may add paths.
    return [path for path in str(user_settings.open_settings().value(_SETTINGS_KEY, "")).split("\n") if path]
