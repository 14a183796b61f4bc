"""Editing a small data set with the mouse and keyboard."""

from bvdesk.ui.context import AppContext
from bvdesk.ui.features.sketch.controller import SketchController


def install_feature(context: AppContext) -> None:
    SketchController(context)
