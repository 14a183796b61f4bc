"""The lesson commands. Their implementations are imported on first use, to shorten the launch."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot

from bvdesk.experiment import experiment_file
from bvdesk.project import lesson
from bvdesk.ui.commands import HELP_MENU, LESSONS_MENU, Command, ToolbarGroup
from bvdesk.ui.context import AppContext
from bvdesk.ui.file_dialogs import LESSON_FILE_FILTER, prompt_open_path

if TYPE_CHECKING:
    from bvdesk.ui.features.lessons.authoring import AuthoringController
    from bvdesk.ui.features.lessons.catalog import LessonCatalog
    from bvdesk.ui.features.lessons.glossary import GlossaryDialog
    from bvdesk.ui.features.lessons.merge_dialog import MergeDialog


class LessonCommands(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context = context
        commands = context.commands
        commands.add_group(
            [
                Command(
                    "lessons",
                    LESSONS_MENU,
                    "&Lessons",
                    lambda: self.catalog.show_page(),
                    "Choose a lesson, and see how far you have come.",
                    toolbar_position=ToolbarGroup.LEARNING + 10,
                    icon="lessons",
                ),
                Command(
                    "start_here",
                    LESSONS_MENU,
                    "Start here",
                    lambda: self.catalog.open_first_lesson(),
                    "Take the first lesson: a few minutes, with nothing to know before.",
                ),
            ]
        )
        commands.add_group(
            [
                Command("open_lesson", LESSONS_MENU, "&Open a lesson or exercise…", self._prompt_for_lesson),
                Command(
                    "lesson_editor",
                    LESSONS_MENU,
                    "Write an &exercise or lesson…",
                    lambda: self.authoring.show_editor(),
                    "Make a file to hand out, from steps that you set up in the window.",
                    reveals_result=True,
                ),
                Command(
                    "merge",
                    LESSONS_MENU,
                    "&Merge returned files…",
                    self._show_merge_dialog,
                    "Mark a folder of students' files, for a gradebook and a class summary.",
                ),
                Command("glossary", HELP_MENU, "&Glossary", self._show_glossary, shortcut="Ctrl+G"),
            ]
        )
        commands.get_menu(LESSONS_MENU).aboutToShow.connect(self._populate_menu)
        context.file_openers[lesson.SUFFIX] = self.open_lesson
        self._open_document = context.file_openers[experiment_file.SUFFIX]
        context.file_openers[experiment_file.SUFFIX] = self._open_project_file
        context.state.project_changed.connect(self._on_project_changed)

    @cached_property
    def catalog(self) -> LessonCatalog:
        from bvdesk.ui.features.lessons.catalog import LessonCatalog

        return LessonCatalog(self._context)

    @cached_property
    def authoring(self) -> AuthoringController:
        from bvdesk.ui.features.lessons.authoring import AuthoringController

        return AuthoringController(self._context, self.catalog.preview)

    @cached_property
    def merge_dialog(self) -> MergeDialog:
        from bvdesk.ui.features.lessons.merge_dialog import MergeDialog

        return MergeDialog(self._context)

    @cached_property
    def glossary(self) -> GlossaryDialog:
        from bvdesk.ui.features.lessons.glossary import GlossaryDialog

        return GlossaryDialog(self._context.dialog_parent)

    def open_lesson(self, path: Path) -> None:
        """Open a lesson or an exercise as a copy, so that a save cannot overwrite `path`."""
        self.catalog.open_lesson(path)

    def _open_project_file(self, path: Path) -> None:
        """Open `path` as a document, unless it is a handout that can join the lab in progress."""
        has_lab = "catalog" in vars(self)  # created by the first lesson or the lessons page
        if not (has_lab and self.catalog.add_handout(path)):
            self._open_document(path)

    def _prompt_for_lesson(self) -> None:
        if path := prompt_open_path(
            self._context.dialog_parent, "Open a lesson or exercise", LESSON_FILE_FILTER
        ):
            self._context.open_file(path)

    def _show_merge_dialog(self) -> None:
        self.merge_dialog.show()
        self.merge_dialog.activateWindow()

    def _show_glossary(self) -> None:
        self.glossary.show()
        self.glossary.activateWindow()
        self.glossary.search_edit.setFocus()
        self.glossary.search_edit.selectAll()

    def _on_project_changed(self) -> None:
        """Create the controller for the first project with a lesson. It then has its own connection."""
        if self._context.state.project.notebook:
            self._context.state.project_changed.disconnect(self._on_project_changed)
            self.catalog.controller.sync_with_project()

    @Slot()
    def _populate_menu(self) -> None:
        self.catalog.populate_menu()
