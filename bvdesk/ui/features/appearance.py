"""The color theme, which by default follows the system, and presenter mode."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Slot
from PySide6.QtWidgets import QApplication

from bvdesk.state.app_state import AppState
from bvdesk.ui import user_settings
from bvdesk.ui.application import apply_theme
from bvdesk.ui.commands import PRESENT_MENU, VIEW_MENU, Command, Menu
from bvdesk.ui.context import AppContext
from bvdesk.ui.theme import Theme, get_theme
from bvdesk.ui.user_settings import DEFAULT_WINDOW_SIZE

THEME_MENU = Menu("Theme", VIEW_MENU, is_exclusive=True)
_COLOR_SCHEMES = {  # by the value of `theme` in the settings file
    "system": ("As the &system", Qt.ColorScheme.Unknown),
    "light": ("&Light", Qt.ColorScheme.Light),
    "dark": ("&Dark", Qt.ColorScheme.Dark),
}
PRESENTER_SCALE = 1.3  # at DEFAULT_WINDOW_SIZE; the largest at which four plots are legible
MIN_PRESENTER_SCALE, MAX_PRESENTER_SCALE = 1.2, 4.0
RESIZE_DEBOUNCE_MILLISECONDS = 150


def install_feature(context: AppContext) -> None:
    ThemeController(context)


class ThemeController(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context = context
        stored_name = str(user_settings.open_settings().value("theme"))
        self._theme_name = stored_name if stored_name in _COLOR_SCHEMES else "system"
        self._is_presenting = False
        self._resize_timer = QTimer(self, singleShot=True, interval=RESIZE_DEBOUNCE_MILLISECONDS)
        self._resize_timer.timeout.connect(self._apply_theme)
        theme_commands = [
            Command(
                f"theme_{theme_name}",
                THEME_MENU,
                text,
                partial(self._select_theme, theme_name),
                is_checked=partial(self._is_theme_selected, theme_name),
            )
            for theme_name, (text, _) in _COLOR_SCHEMES.items()
        ]
        presenter_command = Command(
            "presenter",
            PRESENT_MENU,
            "&Presenter mode",
            self._set_presenter_mode,
            "Large type and thick lines, for a projector.",
            "F9",
            is_checked=lambda _: self._is_presenting,
        )
        context.commands.add_group([*theme_commands, presenter_command])
        style_hints = QApplication.styleHints()
        self._system_scheme = style_hints.colorScheme()
        style_hints.colorSchemeChanged.connect(self._on_system_scheme_changed)
        self._apply_color_scheme()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._resize_timer.start()
        return False

    def _is_theme_selected(self, theme_name: str, _: AppState) -> bool:
        return theme_name == self._theme_name

    def _select_theme(self, theme_name: str, _checked: bool) -> None:
        self._theme_name = theme_name
        user_settings.open_settings().setValue("theme", theme_name)
        self._apply_color_scheme()

    def _apply_color_scheme(self) -> None:
        QApplication.styleHints().setColorScheme(_COLOR_SCHEMES[self._theme_name][1])  # for the title bar
        self._apply_theme()

    @Slot(Qt.ColorScheme)
    def _on_system_scheme_changed(self, scheme: Qt.ColorScheme) -> None:
        self._system_scheme = scheme
        self._apply_theme()

    def _set_presenter_mode(self, is_presenting: bool) -> None:
        self._is_presenting = is_presenting
        if is_presenting:
            self._context.dialog_parent.installEventFilter(self)
        else:
            self._context.dialog_parent.removeEventFilter(self)
        self._apply_theme()

    def _compute_presenter_scale(self) -> float:
        """Scale with the window, so that projected text has the same size at any resolution."""
        window = self._context.dialog_parent
        size_ratio = min(
            window.width() / DEFAULT_WINDOW_SIZE.width(), window.height() / DEFAULT_WINDOW_SIZE.height()
        )
        scale = int(10 * PRESENTER_SCALE * size_ratio) / 10  # rounded down, so that titles fit
        return min(max(scale, MIN_PRESENTER_SCALE), MAX_PRESENTER_SCALE)

    @Slot()
    def _apply_theme(self) -> None:
        scheme = self._system_scheme if self._theme_name == "system" else _COLOR_SCHEMES[self._theme_name][1]
        theme = Theme(
            scheme == Qt.ColorScheme.Dark, self._compute_presenter_scale() if self._is_presenting else 1.0
        )
        if theme != get_theme(self._context.state.display_options):
            apply_theme(theme)
            self._context.state.update_display_options(dark=theme.dark, scale=theme.scale)
