"""The prompts that precede discarding a project or writing its file."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bvdesk.experiment.experiment_file import SUFFIX
from bvdesk.project.project import Project
from bvdesk.state.document_state import get_table_paths
from bvdesk.ui.file_dialogs import Button, prompt_button, prompt_save_path, sanitize_file_stem

PROJECT_FILE_FILTER = f"Experiments (*{SUFFIX})"


def confirm_external_overwrite(parent: QWidget, file_name: str) -> bool:
    text = f"{file_name} has been changed by another window or program. Replace it?"
    return prompt_button(parent, text, Button.Cancel, Button.Yes) == Button.Yes


def prompt_project_path(parent: QWidget, project: Project, current_path: Path | None) -> Path | None:
    default_path = str(current_path or _suggest_stem(project) + SUFFIX)
    return prompt_save_path(parent, "Save as", default_path, PROJECT_FILE_FILTER)


def _suggest_stem(project: Project) -> str:
    if progress := project.notebook:
        title = "Lab" if progress.other_lessons else sanitize_file_stem(progress.title)
        student = sanitize_file_stem(f"{progress.student} {progress.student_id}")
        return f"{title or 'Lesson'} - {student or 'answers'}"
    table_path = get_table_paths(project).get("table")
    return table_path.stem if table_path else "Experiment"
