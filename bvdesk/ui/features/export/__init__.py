"""The Export menu and its queue."""

from bvdesk.ui.context import AppContext
from bvdesk.ui.features.export.controller import ExportController


def install_feature(context: AppContext) -> None:
    ExportController(context)
