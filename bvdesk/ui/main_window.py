"""The main window: it lays out the panels and installs the features."""

from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QSessionManager
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from bvdesk.state.app_state import AppState
from bvdesk.ui.application import Application
from bvdesk.ui.commands import FILE_MENU, Command, CommandRegistry
from bvdesk.ui.context import ERROR_TOPIC, AppContext
from bvdesk.ui.features import (
    about,
    accessibility,
    appearance,
    display,
    editing,
    export,
    files,
    gallery,
    lessons,
    playback,
    presenting,
    sketch,
    table_import,
    views,
    window_layout,
)
from bvdesk.ui.file_job_runner import wait_for_pending_writes
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.panels.plot_area import PlotArea
from bvdesk.ui.panels.side_column import SideColumn
from bvdesk.ui.panels.sidebar import Sidebar
from bvdesk.ui.panels.verdict_bar import VerdictBar
from bvdesk.ui.qt_runtime import QtRuntime
from bvdesk.ui.theme import get_theme
from bvdesk.ui.user_settings import DEFAULT_WINDOW_SIZE
from bvdesk.ui.widgets.notification_bar import NotificationBar
from bvdesk.utils.errors import InputError

# In the order of their commands in the menus.
FEATURES = (
    editing,
    files,
    table_import,
    sketch,
    playback,
    export,
    views,
    gallery,
    display,
    accessibility,
    appearance,
    window_layout,
    presenting,
    lessons,
    about,
)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.resize(DEFAULT_WINDOW_SIZE)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.state = state = AppState(QtRuntime(self))
        self.sidebar, self.plot_area, self.verdict_bar = Sidebar(state), PlotArea(state), VerdictBar(state)
        self.notifications = NotificationBar()
        self.commands = CommandRegistry(self, state)
        side_column = SideColumn(self.sidebar)
        self._create_layout(side_column)
        state.project_changed.connect(lambda: self.notifications.show_message(ERROR_TOPIC, ""))
        state.data_closing.connect(self.notifications.remove_transient_messages)
        state.change_rejected.connect(self._show_error)

        plot_panes: tuple[QWidget, ...] = (*self.plot_area.main_plots.values(), self.plot_area.view_stack)
        self.context = AppContext(
            state,
            self.commands,
            self.notifications,
            self.plot_area,
            self.sidebar,
            panes=(side_column, self.notifications, *plot_panes, self.verdict_bar),
            dialog_parent=self,
            side_column=side_column,
        )
        for feature in FEATURES:
            feature.install_feature(self.context)
        self.commands.add_group([Command("quit", FILE_MENU, "&Quit", self.close, shortcut="Ctrl+Q")])
        self.commands.build_toolbar()
        self.commands.update_actions()
        self.plot_area.decomposition.setFocus()

        application = QApplication.instance()
        assert isinstance(application, QApplication)
        # Last, because with a style sheet every reparenting restyles the widget, which slows the launch.
        application.setStyleSheet(get_theme(state.display_options).create_style_sheet())
        application.commitDataRequest.connect(self.commit_data, Qt.ConnectionType.DirectConnection)
        if isinstance(application, Application):
            application.file_open_requested.connect(self.open_file)

    @Slot(object)
    def open_file(self, path: Path) -> None:
        self.context.open_file(path)

    def commit_data(self, manager: QSessionManager) -> None:
        """Offer to save. Signing out of Windows sends no close event, and kills the process afterwards."""
        if not self.isVisible():
            return
        self.context.session_ending.emit()  # the user may force the sign-out instead of answering
        if manager.allowsInteraction():
            if self._confirm_close():
                self.context.session_ending.emit()  # a save has made the recovery file obsolete
                manager.release()
            else:
                manager.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            self.state.table_loader.start_process()
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the file manager delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_file(Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._confirm_close():
            event.ignore()
            return
        self.context.closing.emit()
        for runner in self.findChildren(QtJobRunner):
            runner.close()

    def _confirm_close(self) -> bool:
        return wait_for_pending_writes(self) and self.context.confirm_discard()

    def _show_error(self, error: InputError) -> None:
        if not self.sidebar.show_error(error):
            self.notifications.show_message(ERROR_TOPIC, str(error), is_error=True)

    def _create_layout(self, side_column: QWidget) -> None:
        main_column = QVBoxLayout()
        main_column.setSpacing(0)
        main_column.addWidget(self.notifications)
        main_column.addWidget(self.plot_area, 1)
        main_column.addWidget(self.verdict_bar)
        self.setCentralWidget(central_widget := QWidget())
        columns = QHBoxLayout(central_widget)
        columns.setContentsMargins(0, 0, 0, 0)
        columns.setSpacing(0)
        columns.addWidget(side_column)
        columns.addLayout(main_column, 1)
