"""The View menu's commands that switch display options."""

from bvdesk.ui.commands import VIEW_MENU, Command, ToolbarGroup
from bvdesk.ui.context import AppContext
from bvdesk.ui.plots.predicted_vs_actual import is_multi_feature_table


def install_feature(context: AppContext) -> None:
    state = context.state
    context.commands.add_group(
        [
            Command(
                "curves",
                VIEW_MENU,
                "Fitted c&urves",
                lambda checked: state.update_display_options(show_predictions=not checked),
                "Show fitted curves or decision regions instead of the held-out predictions.",
                is_checked=lambda state: not state.display_options.show_predictions,
                is_visible=lambda state: is_multi_feature_table(state.plan),
                reveals_result=True,
                is_exploratory=True,
                toolbar_position=ToolbarGroup.OUTPUT,
                icon="curves",
            ),
            Command(
                "log_errors",
                VIEW_MENU,
                "&Logarithmic errors",
                lambda checked: state.update_display_options(log_errors=checked),
                "Draw errors on a logarithmic axis, to see small and huge ones together.",
                "Ctrl+L",
                is_checked=lambda state: state.display_options.log_errors,
            ),
            Command(
                "residuals",
                VIEW_MENU,
                "&Residual bars",
                lambda checked: state.update_display_options(show_residuals=checked),
                "Draw a bar from each point to the fit: training error is the mean of their squares.",
                "Ctrl+B",
                is_checked=lambda state: state.display_options.show_residuals,
            ),
        ]
    )
