"""Listing, loading and validation of lesson files."""

import functools
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment_file import read_toml
from bvdesk.experiment.serialization import validate_keys
from bvdesk.experiment.table_data import TableData
from bvdesk.project.lesson import SUFFIX, Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.lesson_toml import lesson_from_toml, prefix_errors_with_step
from bvdesk.project.project_file import load_project
from bvdesk.teaching.expression import parse_expression
from bvdesk.teaching.findings import LIVE_EXPRESSION, find_live_expressions
from bvdesk.teaching.step_settings import SETTING_TYPES
from bvdesk.teaching.steps import create_step_experiment
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import validate_formulas
from bvdesk.utils.paths import RESOURCES

MAX_BYTES = 1_000_000
MAX_TABLE_BYTES = 10_000_000
CONTROL_NAMES = [name for name in SETTING_TYPES if name not in ("sample", "excluded")]


def list_built_in_lessons() -> list[Path]:
    return sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))


def load_lesson(path: str | Path) -> Lesson:
    """Return the lesson at `path`, with its table embedded. `validate_lesson` checks its steps' settings."""
    path = Path(path)
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB, the limit for a lesson.")
    lesson = lesson_from_toml(keys := read_toml(path), path.parent)
    data = lesson.experiment.table_data
    if data and (data.test_table or data.content is None):
        name = keys["data"]["table"]
        if data.test_table or set(name) & set("/\\:"):
            raise InputError("A lesson can use one table, in its own folder: give just the file's name.")
        experiment = lesson.experiment.changed(data=embed_table(data))
        return replace(lesson, experiment=experiment)
    return lesson


def read_lesson_heading(path: Path) -> tuple[str, str]:
    """Return a built-in lesson's title and summary, without parsing its steps."""
    keys = tomllib.loads(path.read_text(encoding="utf-8").partition("[[step]]")[0])
    return keys["title"], keys["summary"]


@functools.cache
def get_built_in_numbers() -> Mapping[str, int]:
    """Return each built-in lesson's 1-based number by title. Saved answers hold no other identifier."""
    return {read_lesson_heading(path)[0]: number for number, path in enumerate(list_built_in_lessons(), 1)}


def load_progress(path: Path) -> LessonProgress:
    """Load the lesson in a lesson file or a project file, with any saved responses."""
    progress = (
        LessonProgress(load_lesson(path)) if path.suffix.lower() == SUFFIX else load_project(path).notebook
    )
    if progress is None:
        raise InputError(f"{path.name} holds no lesson or exercise. Open it with File ▸ Open.")
    return progress


def load_validated_lesson(path: Path) -> LessonProgress:
    """Return `load_progress(path)` once every step of its current lesson is validated."""
    validate_lesson((progress := load_progress(path)).lesson)
    return progress


def embed_table(data: TableData) -> TableData:
    """Return `data` with the table file's bytes in `content`, and with no test table."""
    path, content = Path(data.table), data.content
    try:
        if content is None and path.stat().st_size <= MAX_TABLE_BYTES:
            content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if content is None:
        raise InputError(f"{path.name} is larger than {MAX_TABLE_BYTES // 10**6} MB, too large to embed.")
    return replace(data, table=path.name, content=content, test_table=None)


def validate_lesson(lesson: Lesson) -> None:
    """Raise an `InputError` that names the first step that cannot be run."""
    for index, step in enumerate(lesson.steps):
        experiments = {
            create_step_experiment(lesson, index + 1, is_predicting) for is_predicting in (False, True)
        }
        with prefix_errors_with_step(index, step.title):
            for experiment in experiments:
                create_plan(experiment)
            validate_step_text(step)


def validate_step_text(step: LessonStep) -> None:
    """Raise InputError for an unknown control, or an invalid expression or formula, in `step`."""
    validate_keys(step.controls, CONTROL_NAMES, "controls")
    if LIVE_EXPRESSION.search(step.question):
        raise InputError("question cannot hold a {{computed value}}, since it is copied into reports.")
    answer_expressions = (step.number, *(choice.right_if for choice in step.choices))
    for text in (*step.claims, *find_live_expressions(step), *filter(None, answer_expressions)):
        parse_expression(text)
    choice_texts = (choice.text for choice in step.choices)
    for text in (step.text, step.question, step.observe, step.explanation, *choice_texts):
        validate_formulas(LIVE_EXPRESSION.sub("0", text))
