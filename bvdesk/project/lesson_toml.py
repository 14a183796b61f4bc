"""Serialization of lessons and of progress in them. A lesson file and a project file use the same keys."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.experiment_file import experiment_from_toml, experiment_to_toml
from bvdesk.experiment.pinned_model import pins_from_toml, pins_to_toml
from bvdesk.experiment.serialization import from_toml, require_section, to_toml, validate_keys
from bvdesk.project.lesson import Lesson, LessonStep, Setting, StepLayout
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.utils.errors import InputError

_EXPERIMENT_KEYS = [field.name for field in fields(Experiment)]
_OPTION_KEYS = ("minutes", "variants", "withhold_marks")  # written only if set
_HEADING_KEYS = ("title", "summary", *_OPTION_KEYS)


@contextlib.contextmanager
def prefix_errors_with_step(index: int, title: object) -> Iterator[None]:
    """Prefix any InputError raised in the block with the step at the 0-based `index` and its `title`."""
    try:
        yield
    except InputError as error:
        name = f" (“{title[:60]}”)" if isinstance(title, str) and title.strip() else ""
        raise InputError(f"Step {index + 1}{name}: {error}") from error


def lesson_from_toml(keys: Mapping[str, Any], directory: Path) -> Lesson:
    """Deserialize a lesson whose table path is relative to `directory`."""
    validate_keys(keys, [*_HEADING_KEYS, "step", "pins", *_EXPERIMENT_KEYS], "the lesson")
    if not isinstance(sections := keys.get("step", []), list):
        raise InputError("Head each step [[step]], with double brackets.", "step")
    steps = []
    for index, section in enumerate(sections):
        with prefix_errors_with_step(index, isinstance(section, dict) and section.get("title")):
            steps.append(_step_from_toml(require_section(section, "A step")))
    experiment = experiment_from_toml({key: keys[key] for key in _EXPERIMENT_KEYS if key in keys}, directory)
    heading = {key: keys[key] for key in _HEADING_KEYS if key in keys}
    pins = pins_from_toml(keys.get("pins", []))
    return from_toml(Lesson, heading, "The lesson", steps=tuple(steps), experiment=experiment, pins=pins)


def lesson_to_toml(lesson: Lesson, directory: Path) -> dict[str, Any]:
    """Serialize `lesson`, with its table path relative to `directory`."""
    return {
        "title": lesson.title,
        "summary": lesson.summary,
        **{key: value for key in _OPTION_KEYS if (value := getattr(lesson, key))},
        **experiment_to_toml(lesson.experiment, directory),
        **pins_to_toml(lesson.pins),
        "step": [_layout_to_toml(step) for step in lesson.steps],
    }


def progress_from_toml(section: object, directory: Path) -> LessonProgress:
    """Deserialize the section [notebook] of a project file in `directory`."""
    keys = require_section(section, "[notebook]")
    lesson = lesson_from_toml(require_section(keys.get("lesson", {}), "[notebook.lesson]"), directory)
    if not isinstance(sections := keys.get("other_lessons", []), list):
        raise InputError("other_lessons must be a list of sections.", "other_lessons")
    others = tuple(progress_from_toml(other, directory) for other in sections)
    return from_toml(LessonProgress, keys, "[notebook]", lesson=lesson, other_lessons=others)


def progress_to_toml(progress: LessonProgress, directory: Path) -> dict[str, Any]:
    """Serialize `progress`, with table paths relative to `directory`."""
    keys = {
        "student": progress.student,
        "student_id": progress.student_id or None,
        "step": progress.step,
        "responses": progress.responses,
        "first_attempts": progress.first_attempts,
    }
    others = [progress_to_toml(other, directory) for other in progress.other_lessons]
    return {
        **to_toml(keys),
        "lesson": lesson_to_toml(progress.lesson, directory),
        **({"other_lessons": others} if others else {}),
    }


def _step_from_toml(keys: Mapping[str, Any]) -> LessonStep:
    before = None
    if "before" in keys:
        section = require_section(keys["before"], "before")
        before = from_toml(StepLayout, section, "before", set=_settings_from_toml(section))
    return from_toml(LessonStep, keys, "the step", set=_settings_from_toml(keys), before=before)


def _settings_from_toml(keys: Mapping[str, Any]) -> tuple[tuple[str, Setting], ...]:
    settings = require_section(keys.get("set", {}), "set")
    for name, value in settings.items():
        items = value if type(value) is list else [value]
        if not all(isinstance(item, str | int | float) for item in items):
            raise InputError(f"{name} must be a number, text in quotes or a list of these.", name)
    return tuple((name, tuple(value) if type(value) is list else value) for name, value in settings.items())


def _layout_to_toml(layout: StepLayout) -> dict[str, Any]:
    keys = {key: item for key, item in to_toml(replace(layout, set=())).items() if item not in ("", None)}
    if not keys.get("standalone"):
        keys.pop("standalone", None)
    if layout.set:
        keys["set"] = dict(layout.set)
    if isinstance(layout, LessonStep) and layout.before:
        keys["before"] = _layout_to_toml(layout.before)
    return keys
