"""The Figures menu, and the banner that says what the figure on display shows."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QPushButton

from bvdesk.state.app_state import AppState
from bvdesk.teaching.gallery import GalleryFigure
from bvdesk.teaching.gallery_figures import FIGURE_GROUPS, FIGURES
from bvdesk.ui.commands import VIEW_MENU, Command, Menu
from bvdesk.ui.context import AppContext
from bvdesk.ui.widgets.banner import Banner
from bvdesk.ui.widgets.labels import format_tooltip

FIGURES_MENU = Menu("Figures", VIEW_MENU, toolbar_position=85, icon="figures")


def install_feature(context: AppContext) -> None:
    gallery = context.gallery
    commands = [
        Command(
            f"figure_{figure.name}",
            FIGURES_MENU,
            figure.title,
            partial(gallery.show_figure, figure),
            _format_help(figure),
            is_enabled=_is_outside_lesson,
            reveals_result=True,
            section=section,
        )
        for section, figures in FIGURE_GROUPS.items()
        for figure in figures
    ]
    back_command = Command(
        "leave_figure",
        FIGURES_MENU,
        "&Back to my experiment",
        gallery.restore_previous_scene,
        "Return to what the window showed before the figure.",
        is_enabled=lambda state: gallery.previous_scene is not None and _is_outside_lesson(state),
    )
    context.commands.add_group([*commands, back_command])
    context.commands.get_menu(FIGURES_MENU).insertSeparator(context.commands.actions[back_command.name])
    context.notifications.add_banner(FigureBanner(context))


def _is_outside_lesson(state: AppState) -> bool:
    return state.project.notebook is None


def _format_help(figure: GalleryFigure) -> str:
    return format_tooltip(figure.caption + (f"\nIn the manner of {figure.origin}." if figure.origin else ""))


class FigureBanner(Banner):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._gallery = context.gallery
        self.scene_buttons = QButtonGroup(self)
        for index in range(max(len(figure.scenes) for figure in FIGURES.values())):
            self.scene_buttons.addButton(button := QPushButton(), index)
            button.setCheckable(True)
            self.button_layout.addWidget(button)
        self.scene_buttons.idClicked.connect(self._show_scene)
        self.export_button = QPushButton("Export…")
        self.export_button.setToolTip("Preview the whole figure as a slide.")
        self.export_button.clicked.connect(lambda: context.commands.run_command("save_plots"))
        self.back_button = QPushButton("Back")
        self.back_button.setToolTip("Return to what the window showed before the figure.")
        self.back_button.clicked.connect(self._gallery.restore_previous_scene)
        for button in (self.export_button, self.back_button):
            self.button_layout.addWidget(button)
        self.close_requested.connect(self._gallery.forget_figures)
        self._gallery.changed.connect(self._show_figure)

    def _show_figure(self) -> None:
        if (figure := self._gallery.figure) is None:
            self.hide()
            return
        self.show_text(figure.title, figure.caption)
        for index, button in enumerate(self.scene_buttons.buttons()):
            button.setVisible(len(figure.scenes) > max(index, 1))
            button.setChecked(index == self._gallery.scene_index)
        for button, scene in zip(self.scene_buttons.buttons(), figure.scenes, strict=False):
            button.setText(scene.title)

    def _show_scene(self, index: int) -> None:
        if figure := self._gallery.figure:
            self._gallery.show_figure(figure, index)
