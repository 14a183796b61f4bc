"""The interface through which a feature attaches to the window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtWidgets import QWidget

from bvdesk.state.app_state import AppState
from bvdesk.state.gallery_state import GalleryState
from bvdesk.state.signals import Signal
from bvdesk.ui.commands import CommandRegistry
from bvdesk.ui.panels.plot_area import PlotArea
from bvdesk.ui.panels.side_column import SideColumn
from bvdesk.ui.panels.sidebar import Sidebar
from bvdesk.ui.widgets.notification_bar import NotificationBar

ANY_SUFFIX = "*"  # the key of the fallback in `file_openers`
ERROR_TOPIC = "problem"  # this notification is removed by the next accepted change
FILE_TOPIC = "file"  # the notification about the last file that was opened or saved


@dataclass(eq=False)
class AppContext:
    state: AppState
    commands: CommandRegistry
    notifications: NotificationBar
    plot_area: PlotArea
    sidebar: Sidebar
    panes: Sequence[QWidget]  # the window's regions, in keyboard order
    dialog_parent: QWidget  # the top-level widget, which also owns each feature's QObjects
    side_column: SideColumn
    file_openers: dict[str, Callable[[Path], None]] = field(default_factory=dict)  # by lower-case suffix
    close_guards: list[Callable[[], bool]] = field(default_factory=list)  # False keeps the project open
    closing: Signal[[]] = field(default_factory=Signal)
    session_ending: Signal[[]] = field(default_factory=Signal)  # the process may be killed without `closing`
    gallery: GalleryState = field(init=False)

    def __post_init__(self) -> None:
        self.gallery = GalleryState(self.state)

    def add_side_panel(self, panel: QWidget, footer: QWidget | None = None) -> None:
        """Put `panel` above the controls, and `footer` below them."""
        self.side_column.add_panel(panel, footer)

    def open_file(self, path: Path) -> None:
        self.file_openers.get(path.suffix.lower(), self.file_openers[ANY_SUFFIX])(path)

    def confirm_discard(self) -> bool:
        """Return whether the project may be closed or replaced. A guard may ask the user to save it."""
        return all(guard() for guard in self.close_guards)
