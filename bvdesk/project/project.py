"""The document that the window edits and saves."""

from dataclasses import dataclass

from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.scene import Scene


@dataclass(frozen=True)
class Project:
    experiment: Experiment = OPENING_EXAMPLE
    pins: tuple[PinnedModel, ...] = ()
    notebook: LessonProgress | None = None  # the open lesson or exercise
    table_digests: tuple[str, ...] = ()  # SHA-256 of each table file when the project was saved
    scenes: tuple[Scene, ...] = ()
