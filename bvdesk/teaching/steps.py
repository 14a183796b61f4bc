"""The layout, experiment and project that a lesson step shows."""

from dataclasses import replace
from pathlib import Path

from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.pinned_model import MAX_PINS
from bvdesk.experiment.table_data import TableData
from bvdesk.project.lesson import Lesson, LessonStep, StepLayout
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.lesson_toml import prefix_errors_with_step
from bvdesk.project.project import Project
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.teaching.step_settings import apply_step_settings
from bvdesk.teaching.variants import apply_variant, select_variant

PIN_LAYERS = tuple(f"pin{index}" for index in range(MAX_PINS))
LAYER_NAMES = (  # what a step can hide
    *("truth", "points", "fit", "cloud", "mean", "spread"),
    *("regions", "wrong", *TERM_LABELS, "unsettled"),
    *("train", "test", "cv", "gap", "best", "zones", "picks", "cursor"),
    *("bias_arrow", "deviation_arrow", "noise_arrow", "model_error_arrow", "miss_arrow"),
    *("threshold", "penalty", "sum", "fourth_point"),
    *(f"line{number}" for number in range(1, 6)),  # of the derivation
    *PIN_LAYERS,
    "values",  # every computed number on a plot
    "readouts",  # the numbers under the mouse, and a plot as a table
    "verdict",  # the whole bar under the plots
    "diagnosis",  # only the first line of that bar
)
_DATA_ONLY_LAYOUT = StepLayout(
    plots=("fits",), hide=("fit", "regions", "wrong", "cloud", "mean", "spread", *PIN_LAYERS)
)


def get_step_layout(step: LessonStep, is_predicting: bool) -> StepLayout:
    """Return the layout of `step` during the prediction if `is_predicting`, and otherwise after it."""
    if not is_predicting:
        return step
    before = step.before or _DATA_ONLY_LAYOUT
    return replace(
        before, set=tuple({**dict(step.set), **dict(before.set)}.items()), plots=before.plots or ("fits",)
    )


def apply_step(base: Experiment, step: LessonStep, is_predicting: bool = False) -> Experiment:
    """Return the experiment of `step` in a lesson whose own experiment is `base`."""
    if step.standalone and (data := base.table_data):
        base = Experiment(
            data=TableData(data.table, test_table=data.test_table, reading=data.reading, content=data.content)
        )
    elif step.standalone:
        base = Experiment()
    return apply_step_settings(base, dict(get_step_layout(step, is_predicting).set))


def create_step_experiment(lesson: Lesson, step_number: int, is_predicting: bool = False) -> Experiment:
    """Return the lesson's experiment with the settings of the 1-based `step_number`, and its variant."""
    step = lesson.steps[step_number - 1]
    with prefix_errors_with_step(step_number - 1, step.title):
        return apply_variant(apply_step(lesson.experiment, step, is_predicting), lesson.variant)


def create_step_project(progress: LessonProgress) -> Project:
    """Return a project with `progress` and the unmodified settings of its current step."""
    lesson = select_variant(progress.lesson, progress.student_id)
    return Project(
        create_step_experiment(lesson, progress.step, progress.is_predicting), lesson.pins, progress
    )


def relink_lesson_table(progress: LessonProgress, experiment: Experiment) -> LessonProgress:
    """Return `progress` with the table paths of `experiment`, if the lesson's own table file is missing."""
    lesson = progress.lesson
    lesson_data, data = lesson.experiment.table_data, experiment.table_data
    if lesson_data is None or data is None:
        return progress
    if lesson_data.content is not None or data.content is not None or Path(lesson_data.table).exists():
        return progress
    relinked = lesson.experiment.changed(table=data.table, test_table=data.test_table)
    return replace(progress, lesson=replace(lesson, experiment=relinked))
