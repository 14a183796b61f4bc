"""Lessons and exercises in the window."""

from bvdesk.ui.context import AppContext
from bvdesk.ui.features.lessons.commands import LessonCommands


def install_feature(context: AppContext) -> None:
    LessonCommands(context)
