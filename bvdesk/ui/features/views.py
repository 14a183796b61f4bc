"""The menu of views, in their groups."""

from functools import partial

from bvdesk.state.app_state import AppState
from bvdesk.ui.commands import VIEW_MENU, Command, Menu, ToolbarGroup
from bvdesk.ui.context import AppContext
from bvdesk.ui.views.view import View
from bvdesk.ui.views.view_stack import VIEW_GROUPS

VIEWS_MENU = Menu("Views", VIEW_MENU, toolbar_position=ToolbarGroup.OUTPUT + 5, icon="views")


def install_feature(context: AppContext) -> None:
    context.commands.add_group(
        _create_view_command(context.state, view, group_title)
        for group_title, views in VIEW_GROUPS.items()
        for view in views
    )
    context.plot_area.view_stack.view_selector.setMenu(context.commands.get_menu(VIEWS_MENU))


def _create_view_command(state: AppState, view: type[View], group_title: str) -> Command:
    return Command(
        view.name,
        VIEWS_MENU,
        view.title,
        partial(state.open_view, view.name),
        view.help,
        is_visible=lambda state: view.is_available(state.plan),
        reveals_result=True,
        section=group_title,
    )
