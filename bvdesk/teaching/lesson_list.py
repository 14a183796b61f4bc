"""The entries of the lessons page: each available lesson, and the student's progress in it."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bvdesk.experiment import experiment_file
from bvdesk.project import lesson as lesson_module
from bvdesk.project.lesson import Lesson
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.teaching.handout import create_handout
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson, load_progress
from bvdesk.utils.errors import InputError
from bvdesk.utils.paths import list_site_files


@dataclass(frozen=True)
class LessonEntry:
    label: str
    lesson: Lesson
    path: Path | None = None  # None if the lesson is only in the student's file


def list_site_paths() -> list[Path]:
    return list_site_files((lesson_module.SUFFIX, experiment_file.SUFFIX))


def load_built_in_entries() -> list[LessonEntry]:
    return [
        LessonEntry(f"{number}. {lesson.title}", lesson, path)
        for number, path in enumerate(list_built_in_lessons(), 1)
        if (lesson := load_lesson(path))
    ]


def load_site_entries(paths: Iterable[Path]) -> list[LessonEntry]:
    """Return an entry for each of `paths` that holds a lesson. Opening another from the menu reports why."""
    entries = []
    for path in paths:
        with contextlib.suppress(InputError):
            lesson = create_handout(load_progress(path).lesson)
            entries.append(LessonEntry(lesson.title, lesson, path))
    return entries


def match_progress(
    entries: Iterable[LessonEntry], progress: LessonProgress | None
) -> list[tuple[LessonEntry, LessonProgress | None]]:
    """Pair each of `entries` with its part of `progress`. Parts with no entry get one, at the start."""
    parts = {part.lesson.key: part for part in progress.lessons} if progress else {}
    pairs = [(entry, parts.get(entry.lesson.key)) for entry in entries]
    listed_keys = {entry.lesson.key for entry, _ in pairs}
    unlisted = [
        (LessonEntry(part.title, part.lesson), part) for key, part in parts.items() if key not in listed_keys
    ]
    return [*unlisted, *pairs]


def measure_progress(progress: LessonProgress) -> tuple[int, int, str]:
    """Return (completed count, total count, caption) for the questions, or else for the steps."""
    lesson = progress.lesson
    if not (question_count := len(lesson.question_steps)):
        return progress.step, len(lesson.steps), f"Step {progress.step} of {len(lesson.steps)}"
    if (answered_count := progress.answered_count) < question_count:
        return answered_count, question_count, f"{answered_count} of {question_count} answered"
    right_count, graded_count = progress.score
    shows_score = graded_count and not lesson.withhold_marks
    return (
        answered_count,
        question_count,
        f"✓ {right_count} of {graded_count} right" if shows_score else "✓ Done",
    )
