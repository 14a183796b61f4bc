from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog

from bvdesk.project.project import Project
from bvdesk.ui.file_dialogs import prompt_save_path
from tests.ui.features.files.helpers import BLANK_PROGRESS, Button, save_document


@pytest.fixture
def default_paths(monkeypatch):
    """The initial path of each save dialog. Every dialog is cancelled."""
    paths = []
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: paths.append(Path(dialog.selectedFiles()[0])))
    return paths


def test_the_default_file_name_has_the_lesson_and_the_student(window, default_paths):
    for student in ("", "Zoë O/B"):
        window.state.open_project(Project(notebook=replace(BLANK_PROGRESS, student=student)))
        save_document(window)
    assert [path.name for path in default_paths] == ["A lesson - answers.bvdesk", "A lesson - Zoë OB.bvdesk"]


def test_the_suffix_is_appended_before_overwriting_is_confirmed(dialog_responses, tmp_path):
    for name in ("Lab 1.2", "Lab 1.3.bvdesk"):
        (tmp_path / name).touch()
    dialog_responses.extend([tmp_path / "Lab 1.3", Button.No, tmp_path / "Lab 1.2"])
    assert prompt_save_path(None, "Save", "a.bvdesk", "Exercises (*.bvdesk)") == tmp_path / "Lab 1.2.bvdesk"


def test_dialogs_start_in_the_last_directory_or_else_in_documents(window, save_as, tmp_path, monkeypatch):
    (documents_directory := tmp_path / "Documents").mkdir()
    (last_directory := tmp_path / "last").mkdir()
    start_directories = []

    def record_directory(parent, title, directory, name_filter):
        start_directories.append(Path(directory))
        return "", ""

    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(documents_directory))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", record_directory)
    window.commands.run_command("open")
    path = save_as("last/a")
    window.commands.run_command("open")
    path.unlink()
    last_directory.rmdir()
    window.commands.run_command("open")
    assert start_directories == [documents_directory, last_directory, documents_directory]


def test_an_export_defaults_to_documents_not_the_working_directory(
    window, default_paths, tmp_path, monkeypatch
):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))
    window.commands.run_command("save_numbers")
    assert default_paths == [tmp_path / "numbers.csv"]
