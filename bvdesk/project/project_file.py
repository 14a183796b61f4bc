"""The project file: an experiment file that also holds pinned models, scenes and lesson progress."""

from pathlib import Path

import tomli_w

from bvdesk.experiment.experiment_file import (
    FORMAT,
    MAX_BYTES,
    PROJECT_KEYS,
    SUFFIX,
    experiment_from_toml,
    experiment_to_toml,
    read_toml,
)
from bvdesk.experiment.pinned_model import pins_from_toml, pins_to_toml
from bvdesk.experiment.serialization import convert_value
from bvdesk.experiment.toml_limits import validate_toml_text
from bvdesk.project.lesson_toml import progress_from_toml, progress_to_toml
from bvdesk.project.project import Project
from bvdesk.project.scene import scene_to_toml, scenes_from_toml
from bvdesk.utils.atomic_write import InputPaths, write_atomically
from bvdesk.utils.errors import InputError


def load_project(path: Path) -> Project:
    """Return the project in the file at `path`, or raise InputError. No table is read."""
    keys, directory = read_toml(path), path.parent
    pins, progress, digests, scenes = (keys.pop(key, None) for key in PROJECT_KEYS)
    return Project(
        experiment_from_toml(keys, directory),
        () if pins is None else pins_from_toml(pins),
        None if progress is None else progress_from_toml(progress, directory),
        () if digests is None else convert_value(digests, tuple[str, ...], "table_digests"),
        () if scenes is None else scenes_from_toml(scenes, directory),
    )


def is_blank_exercise_file(path: Path) -> bool:
    """Return whether `path` is a valid exercise file with no student's responses."""
    try:
        progress = load_project(path).notebook if path.is_file() else None
    except InputError:
        return False
    return progress is not None and progress.is_blank_exercise


def save_project(project: Project, path: Path, input_paths: InputPaths = ()) -> None:
    """Write `project` to `path` atomically, unless `load_project` would reject the file as too large."""
    directory = path.absolute().parent
    keys = {
        "format": FORMAT,
        **experiment_to_toml(project.experiment, directory),
        **pins_to_toml(project.pins),
    }
    if project.table_digests:
        keys["table_digests"] = project.table_digests
    if project.scenes:
        keys["scenes"] = [scene_to_toml(scene, directory) for scene in project.scenes]
    if progress := project.notebook:
        keys["notebook"] = progress_to_toml(progress, directory)
    # multiline_strings=True would drop carriage returns.
    text = tomli_w.dumps(keys)
    validate_toml_text(text, path.name)
    content = text.encode(errors="replace")
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{path.name} would be larger than {MAX_BYTES // 10**6} MB and could not be opened again. "
            "Keep the table in a file of its own."
        )
    write_atomically(path, content, (SUFFIX,), input_paths)
