"""Scenes and the tour, which share a banner and the keys of a clicker."""

from bvdesk.ui.context import AppContext
from bvdesk.ui.features.presenting.controller import PresentationController


def install_feature(context: AppContext) -> None:
    PresentationController(context)
