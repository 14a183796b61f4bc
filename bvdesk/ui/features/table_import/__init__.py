"""Opening, pasting and previewing tables."""

from bvdesk.ui.context import AppContext
from bvdesk.ui.features.table_import.controller import TableImportController


def install_feature(context: AppContext) -> None:
    TableImportController(context)
