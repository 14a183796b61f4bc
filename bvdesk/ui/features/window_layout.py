"""Full screen, the sidebar and maximized panes. The geometry and the expanded panels are saved."""

from PySide6.QtCore import QByteArray, QObject, Qt

from bvdesk.ui import user_settings
from bvdesk.ui.commands import PRESENT_MENU, VIEW_MENU, Command, ToolbarGroup
from bvdesk.ui.context import AppContext
from bvdesk.ui.user_settings import DEFAULT_WINDOW_SIZE


def install_feature(context: AppContext) -> None:
    WindowLayout(context)


class WindowLayout(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context = context
        plot_area = context.plot_area
        self._splitters = {"columns": plot_area, "left": plot_area.columns[0], "right": plot_area.columns[1]}
        self._restore_layout()
        context.closing.connect(self._save_layout)
        context.state.project_changed.connect(self._show_lesson_column)
        help_text = "Put the window and its panes back as they were at first."
        context.commands.add_group(
            [
                Command(
                    "full_screen", PRESENT_MENU, "&Full screen", self._toggle_full_screen, shortcut="F11"
                ),
                Command(
                    "fold_sidebar",
                    PRESENT_MENU,
                    "&Hide the sidebar",
                    context.side_column.setHidden,
                    "Hide or show the controls.",
                    "F4",
                    is_checked=lambda _: context.side_column.isHidden(),
                    is_enabled=lambda state: state.project.notebook is None,  # a lesson is in the sidebar
                    toolbar_position=ToolbarGroup.DATA,
                    icon="sidebar",
                    is_icon_only=True,
                ),
                Command(
                    "maximize",
                    PRESENT_MENU,
                    "&Maximize the plot",
                    lambda checked: context.state.maximize_pane(plot_area.active_pane if checked else None),
                    "Show only the plot or view that has the focus.",
                    "Ctrl+M",
                    is_checked=lambda state: state.maximized_pane is not None,
                ),
                Command("reset_layout", VIEW_MENU, "Reset la&yout", self._reset_layout, help_text),
            ]
        )

    def _show_lesson_column(self) -> None:
        if self._context.state.project.notebook and self._context.side_column.isHidden():
            self._context.side_column.show()
            self._context.commands.update_actions()

    def _toggle_full_screen(self) -> None:
        top_level = self._context.dialog_parent
        top_level.setWindowState(top_level.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _reset_layout(self) -> None:
        context = self._context
        context.dialog_parent.showNormal()
        context.dialog_parent.resize(DEFAULT_WINDOW_SIZE)
        context.side_column.show()
        state = context.state
        state.set_layout(state.visible_plots if state.project.notebook else None, state.view_name)
        context.plot_area.equalize_splitters()
        for panel in context.sidebar.panels:
            panel.advanced_button.setChecked(False)

    def _restore_layout(self) -> None:
        settings = user_settings.open_settings()
        settings.beginGroup("layout")
        restorers = {name: splitter.restore_sizes for name, splitter in self._splitters.items()}
        for name, restore in {"window": self._context.dialog_parent.restoreGeometry, **restorers}.items():
            if isinstance(saved_state := settings.value(name), QByteArray):
                restore(saved_state)
        expanded_names = str(settings.value("unfolded")).split("|")
        for panel in self._context.sidebar.panels:
            panel.advanced_button.setChecked(panel.name in expanded_names)

    def _save_layout(self) -> None:
        settings, panels = user_settings.open_settings(), self._context.sidebar.panels
        settings.beginGroup("layout")
        settings.setValue("window", self._context.dialog_parent.saveGeometry())
        for name, splitter in self._splitters.items():
            settings.setValue(name, splitter.saveState())
        settings.setValue(
            "unfolded", "|".join(panel.name for panel in panels if panel.advanced_button.isChecked())
        )
