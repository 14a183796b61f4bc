"""Reading a directory of returned files. A file that cannot be used gets a reason instead of an exception."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bvdesk.experiment.experiment_file import SUFFIX
from bvdesk.project.lesson import Lesson
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.project_file import load_project
from bvdesk.utils.errors import InputError


@dataclass(frozen=True)
class ReturnedFile:
    name: str  # the path relative to the directory
    lessons: tuple[LessonProgress, ...] = ()  # empty if the file cannot be used
    error: str = ""


def read_returned_files(directory: Path, ignored_paths: Iterable[Path] = ()) -> list[ReturnedFile]:
    """Return every file at any depth in `directory` except `ignored_paths`, sorted by path."""
    if not directory.is_dir():
        raise InputError(f"{directory} is not a folder.")
    ignored = set(map(os.path.realpath, ignored_paths))
    shared_lessons: dict[Lesson, Lesson] = {}  # so that an embedded table is held in memory once
    files = []
    for path, error in sorted(_walk_directory(directory)):
        if os.path.realpath(path) in ignored:
            continue
        name = path.relative_to(directory).as_posix()
        try:
            lessons = tuple(
                replace(part, lesson=shared_lessons.setdefault(part.lesson, part.lesson))
                for part in (() if error else _load_lessons(path))
            )
        except InputError as load_error:
            lessons, error = (), str(load_error)
        files.append(ReturnedFile(name, lessons, error))
    if not files:
        raise InputError(f"{directory} holds no files.")
    return files


def _walk_directory(directory: Path) -> Iterator[tuple[Path, str]]:
    """Yield (path, "") for each file, and (path, error message) for each unreadable directory."""
    walk_errors: list[OSError] = []
    for parent, subdirectories, names in os.walk(directory, onerror=walk_errors.append):
        # os.walk does not follow symlinks to directories, so they are reported as unusable files.
        links = [name for name in subdirectories if Path(parent, name).is_symlink()]
        yield from ((Path(parent, name), "") for name in (*names, *links))
    for error in walk_errors:
        yield Path(error.filename), f"Cannot read this folder: {error.strerror}."


def _load_lessons(path: Path) -> list[LessonProgress]:
    """Return the lessons that were answered in the file at `path`, or the current one if none was."""
    if not (path.name.lower().endswith((SUFFIX, f"{SUFFIX}.txt")) and path.is_file()):
        raise InputError(f"Not a {SUFFIX} file.")
    if (progress := load_project(path).notebook) is None:
        raise InputError("An experiment with no lesson or exercise in it.")
    return [part for part in progress.lessons if part.has_responses] or progress.lessons[-1:]
