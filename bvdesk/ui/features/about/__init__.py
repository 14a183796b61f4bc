"""The Help menu's About dialog."""

from functools import partial

from PySide6.QtWidgets import QWidget

from bvdesk.ui.commands import HELP_MENU, Command
from bvdesk.ui.context import AppContext


def install_feature(context: AppContext) -> None:
    open_dialog = partial(_open_dialog, context.dialog_parent)
    help = "The version, and the licences of what bvdesk is built on."
    context.commands.add_group([Command("about", HELP_MENU, "&About bvdesk", open_dialog, help)])


def _open_dialog(parent: QWidget) -> None:
    from bvdesk.ui.features.about.dialog import AboutDialog  # deferred to shorten the launch

    AboutDialog(parent).open()
