"""Menus and the toolbar, built from declared commands."""

import bisect
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from bvdesk.state.app_state import AppState
from bvdesk.ui.widgets.menus import add_menu_heading
from bvdesk.ui.widgets.toolbar import Toolbar

Predicate = Callable[[AppState], bool]


class ToolbarGroup(IntEnum):
    """The first `toolbar_position` of each group of buttons. Add an offset for the others in the group."""

    DATA = 0
    EXPERIMENT = 50
    OUTPUT = 75
    LEARNING = 200  # at the right end


@dataclass(frozen=True, eq=False)
class Menu:
    """A submenu is appended to its parent when it is first used."""

    title: str
    parent: Menu | None = None
    toolbar_position: int | None = None  # the sort key of its drop-down button; None for no button
    is_exclusive: bool = False  # its checkable commands are radio items
    icon: str = ""  # the stem of a file in resources/icons
    is_player: bool = False  # a click on its button starts or pauses one of its checkable commands


FILE_MENU, EDIT_MENU, VIEW_MENU = Menu("&File"), Menu("&Edit"), Menu("&View")
PRESENT_MENU = Menu("&Present", toolbar_position=ToolbarGroup.LEARNING, icon="present")
LESSONS_MENU, HELP_MENU = Menu("&Lessons"), Menu("&Help")


@dataclass(frozen=True)
class Command:
    name: str
    menu: Menu
    text: str
    run: Callable[..., object]  # a checkable command receives the requested checked state
    help: str = ""
    shortcut: str | QKeySequence.StandardKey = ""
    _: KW_ONLY
    is_checked: Predicate | None = None  # None unless the command is checkable
    is_enabled: Predicate = lambda _: True
    is_visible: Predicate = lambda _: True
    reveals_result: bool = False  # if so, it is disabled while a student predicts or answers
    is_exploratory: bool = False  # if so, it is enabled again once the student has predicted
    toolbar_position: int | None = None  # the sort key of its button; None for no button
    is_icon_only: bool = False  # its button has no label
    icon: str = ""  # the stem of a file in resources/icons
    section: str = ""  # the heading above it in its menu


class CommandRegistry:
    """The only code that enables, checks or hides a command's action."""

    def __init__(self, window: QMainWindow, state: AppState) -> None:
        self.actions: dict[str, QAction] = {}
        self.toolbar = Toolbar(window)
        window.addToolBar(self.toolbar)
        self._window, self._state = window, state
        self._commands: list[Command] = []
        self._menus: dict[Menu, QMenu] = {}
        self._is_updating = False
        for menu in (FILE_MENU, EDIT_MENU, VIEW_MENU, PRESENT_MENU, LESSONS_MENU, HELP_MENU):
            self.get_menu(menu)
        signals = (state.project_changed, state.display_options_changed, state.restrictions_changed)
        for signal in (*signals, state.layout_changed):
            signal.connect(self.update_actions)

    def get_menu(self, menu: Menu) -> QMenu:
        if menu not in self._menus:
            parent = self.get_menu(menu.parent) if menu.parent else self._window.menuBar()
            self._menus[menu] = parent.addMenu(menu.title)
            self._menus[menu].setToolTipsVisible(True)
        return self._menus[menu]

    def add_group(self, commands: Iterable[Command]) -> None:
        """Append `commands` to their menus, after a separator in each top-level menu."""
        separated_menus = set()
        for command in commands:
            if (top_menu := command.menu.parent or command.menu) not in separated_menus:
                separated_menus.add(top_menu)
                self.get_menu(top_menu).addSeparator()
            if command.section and not (self._commands and self._commands[-1].section == command.section):
                add_menu_heading(self.get_menu(command.menu), command.section)
            self._commands.append(command)
            self.actions[command.name] = self._create_action(command)

    def run_command(self, name: str) -> None:
        """Run the named command if it is enabled. This is how one feature invokes another."""
        self.actions[name].trigger()

    def update_actions(self) -> None:
        """Evaluate every command's predicates. Call this when one depends on a feature's own state."""
        state, restrictions, self._is_updating = self._state, self._state.restrictions, True
        try:
            for command in self._commands:
                action = self.actions[command.name]
                is_restricted = command.reveals_result and (
                    restrictions.is_predicting or (restrictions.hides_answers and not command.is_exploratory)
                )
                action.setVisible(command.is_visible(state))
                action.setEnabled(command.is_enabled(state) and not is_restricted)
                if command.is_checked:
                    action.setChecked(command.is_checked(state))
        finally:
            self._is_updating = False

    def build_toolbar(self) -> None:
        """Call this once, after every command has been added."""
        items: list[Command | Menu] = [*self._commands, *self._menus]
        positions = {item: item.toolbar_position for item in items if item.toolbar_position is not None}
        groups = sorted(ToolbarGroup)
        previous_group = groups[0]
        for item in sorted(positions, key=positions.__getitem__):
            group = groups[bisect.bisect_right(groups, positions[item]) - 1]
            if group is not previous_group and group is ToolbarGroup.LEARNING:
                self.toolbar.add_stretch()
            elif group is not previous_group:
                self.toolbar.addSeparator()
            previous_group = group
            if isinstance(item, Command):
                self.toolbar.add_action_button(self.actions[item.name], item.icon, not item.is_icon_only)
            elif item.is_player:
                self.toolbar.add_player_button(self._menus[item], item.icon)
            else:
                self.toolbar.add_menu_button(self._menus[item], item.icon)

    def _create_action(self, command: Command) -> QAction:
        menu = self.get_menu(command.menu)
        action = menu.addAction(command.text)
        action.setToolTip(command.help)
        if isinstance(command.shortcut, str):
            action.setShortcut(command.shortcut)
        else:
            action.setShortcuts(command.shortcut)
        if command.is_checked is None:
            action.triggered.connect(lambda: command.run())
        else:
            action.setCheckable(True)
            action.toggled.connect(partial(self._on_toggled, command))
            if command.menu.is_exclusive:
                action.setActionGroup(menu.findChild(QActionGroup) or QActionGroup(menu))
        return action

    def _on_toggled(self, command: Command, checked: bool) -> None:
        # A radio item is unchecked only as a side effect of checking another.
        if not self._is_updating and (checked or not command.menu.is_exclusive):
            command.run(checked)
            self.update_actions()
