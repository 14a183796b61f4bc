"""File dialogs. Each starts in the directory last used, never in the working directory."""

import re
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bvdesk.experiment import experiment_file
from bvdesk.project import lesson
from bvdesk.tables.table import SUFFIXES
from bvdesk.ui import user_settings

TABLE_FILE_FILTER = f"Tables ({' '.join('*' + suffix for suffix in SUFFIXES)});;All files (*)"
LESSON_FILE_FILTER = f"Lessons and exercises (*{lesson.SUFFIX} *{experiment_file.SUFFIX})"
_DIRECTORY_KEY = "last_directory"
Button = QMessageBox.StandardButton


def prompt_button(parent: QWidget, text: str, *buttons: Button) -> Button:
    """Return which of `buttons` the user clicked. The first is the default."""
    dialog = QMessageBox(QMessageBox.Icon.Question, "bvdesk", text, parent=parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    push_buttons = [dialog.addButton(button) for button in buttons]
    dialog.setDefaultButton(push_buttons[0])
    dialog.exec()
    clicked_button = dialog.standardButton(dialog.clickedButton())
    dialog.deleteLater()
    return clicked_button


def prompt_open_path(parent: QWidget, title: str, name_filter: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_get_start_directory()), name_filter)
    return _remember_directory(Path(name)) if name else None


def prompt_open_paths(parent: QWidget, title: str, name_filter: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_get_start_directory()), name_filter)
    return [_remember_directory(Path(name)) for name in names]


def prompt_directory(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_get_start_directory()))
    return _remember_directory(Path(name)) if name else None


def prompt_save_path(parent: QWidget, title: str, default_path: str, name_filter: str) -> Path | None:
    """Return the path to write, or None if cancelled. `default_path` may be relative to the start directory.

    A name without a suffix from `name_filter` gets the selected filter's, before overwriting is is_confirmed.
    """
    dialog = QFileDialog(parent, title, str(_get_start_directory() / default_path), name_filter)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # Qt adds no default suffix to "Lab 1.2", so its confirmation could refer to the wrong file.
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    try:
        while dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            if path.suffix.lower() not in _parse_suffixes(name_filter):
                path = path.with_name(
                    path.name + _parse_suffixes(dialog.selectedNameFilter() or name_filter)[0]
                )
            if not path.exists() or _confirm_overwrite(parent, path):
                return _remember_directory(path)
        return None
    finally:
        dialog.deleteLater()


def sanitize_file_stem(text: str) -> str:
    """Return `text` without the characters that some file systems reject."""
    return " ".join(re.sub(r"[^\w\s.-]", "", text).split())[:60].strip(" .")


def _parse_suffixes(name_filter: str) -> list[str]:
    return re.findall(r"\*(\.\w+)", name_filter)


def _confirm_overwrite(parent: QWidget, path: Path) -> bool:
    buttons, text = QMessageBox.StandardButton, f"{path.name} already exists. Replace it?"
    dialog = QMessageBox(QMessageBox.Icon.Warning, "bvdesk", text, buttons.Yes | buttons.No, parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    dialog.setDefaultButton(buttons.No)
    is_confirmed = dialog.exec() == buttons.Yes
    dialog.deleteLater()
    return is_confirmed


def _get_start_directory() -> Path:
    last_directory = str(user_settings.open_settings().value(_DIRECTORY_KEY, ""))
    documents_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    candidates = (Path(name) for name in (last_directory, documents_directory) if name)
    return next(filter(Path.is_dir, candidates), Path.home())


def _remember_directory(path: Path) -> Path:
    user_settings.open_settings().setValue(_DIRECTORY_KEY, str(path.parent))
    return path
