"""Opening, saving and recovering projects."""

from bvdesk.ui.context import AppContext
from bvdesk.ui.features.files.controller import FileController


def install_feature(context: AppContext) -> None:
    FileController(context)
