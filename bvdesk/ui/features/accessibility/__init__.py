"""Keyboard navigation, and plots as tables."""

from functools import partial

from bvdesk.ui.commands import VIEW_MENU, Command
from bvdesk.ui.context import AppContext
from bvdesk.ui.features.accessibility.keyboard import KeyboardNavigation


def install_feature(context: AppContext) -> None:
    context.commands.add_group(
        [
            Command(
                "plot_numbers",
                VIEW_MENU,
                "Plot as a &table…",
                partial(_show_plot_table, context),
                "Read the numbers behind any plot on show.",
                "Ctrl+T",
                is_enabled=lambda state: state.display_options.shows_readouts,
            )
        ]
    )
    KeyboardNavigation(context)


def _show_plot_table(context: AppContext) -> None:
    from bvdesk.ui.features.accessibility.plot_table import PlotTableDialog  # deferred to shorten the launch

    parent = context.dialog_parent
    (parent.findChild(PlotTableDialog) or PlotTableDialog(context)).show_plot(parent.focusWidget())
