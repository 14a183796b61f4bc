"""The commands that import a table, and the dialogs that resolve a rejected or ambiguous one."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Sweep
from bvdesk.experiment.generator import SIZE
from bvdesk.experiment.reading import Reading
from bvdesk.experiment.table_data import TableData
from bvdesk.state.app_state import ChangeRequest
from bvdesk.state.table_loader import get_table_cache_key
from bvdesk.tables.samples import SAMPLES, SampleDataset
from bvdesk.tables.table import SUFFIXES
from bvdesk.ui.commands import EDIT_MENU, FILE_MENU, Command, Menu, ToolbarGroup
from bvdesk.ui.context import ANY_SUFFIX, ERROR_TOPIC, AppContext
from bvdesk.ui.features.table_import.notifications import PREVIEW_LABEL, update_table_notifications
from bvdesk.ui.file_dialogs import TABLE_FILE_FILTER, prompt_open_path
from bvdesk.ui.widgets.labels import format_caption
from bvdesk.ui.widgets.notification_bar import NotificationAction
from bvdesk.utils.errors import InputError
from bvdesk.utils.paths import list_site_files

if TYPE_CHECKING:
    from bvdesk.ui.features.table_import.preview import TablePreview

SAMPLE_MENU = Menu("Sample data", FILE_MENU)


class TableImportController(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context, self._state, self._window = context, context.state, context.dialog_parent
        self.preview: TablePreview | None = None
        self._previewed_request = ChangeRequest(self._state.project)  # amended by an edit in the preview
        self._displayed_tables: tuple[TableData | None, LoadedTables | None] = (None, None)
        self._state.project_changed.connect(self._on_project_changed)
        self._state.table_rejected.connect(self._on_table_rejected)
        context.sidebar.data_panel.table_controls.preview_requested.connect(self.show_preview)
        context.sidebar.data_panel.table_controls.test_table_requested.connect(self._prompt_test_table)
        context.commands.add_group(self._create_commands())
        context.commands.get_menu(SAMPLE_MENU).aboutToShow.connect(self._add_site_tables)
        context.file_openers[ANY_SUFFIX] = self._open_table

    def open_sample(self, sample: SampleDataset) -> None:
        self._import_table(
            TableData(
                str(sample.path), sample.target, sample.features, rows=sample.rows, rows_by=sample.rows_by
            )
        )

    @Slot()
    def show_preview(self) -> None:
        self._preview_request(ChangeRequest(self._state.project), self._state.tables)

    def _create_commands(self) -> list[Command]:
        sample_commands = (
            Command(
                f"sample_{sample.path.stem}",
                SAMPLE_MENU,
                sample.title,
                partial(self.open_sample, sample),
                sample.credit,
            )
            for sample in SAMPLES
        )
        return [
            Command(
                "open_data",
                FILE_MENU,
                "Open &data…",
                self._prompt_and_open_table,
                "Open a CSV file or a spreadsheet.",
                "Ctrl+D",
                toolbar_position=ToolbarGroup.DATA + 10,
                icon="open",
            ),
            *sample_commands,
            Command(
                "paste",
                EDIT_MENU,
                "&Paste table",
                self._paste_table,
                "Use cells copied from a spreadsheet.",
                QKeySequence.StandardKey.Paste,
            ),
            Command(
                "reload",
                FILE_MENU,
                "Re&load table",
                self._state.reload_tables,
                "Read the file again, keeping your choices.",
                "Ctrl+R",
                is_enabled=lambda state: state.tables is not None,
            ),
            Command(
                "generate",
                FILE_MENU,
                "Use &generated data",
                self._use_generated_data,
                "Go back to a known true function.",
                is_enabled=lambda state: state.tables is not None,
            ),
        ]

    @Slot()
    def _add_site_tables(self) -> None:
        menu = self._context.commands.get_menu(SAMPLE_MENU)
        menu.aboutToShow.disconnect(self._add_site_tables)
        menu.addSeparator()
        for path in list_site_files(SUFFIXES):
            menu.addAction(format_caption(path.name), partial(self._context.open_file, path))

    def _prompt_and_open_table(self) -> None:
        self._state.table_loader.start_process()
        if path := prompt_open_path(self._window, "Open data", TABLE_FILE_FILTER):
            self._context.open_file(path)

    @Slot()
    def _prompt_test_table(self) -> None:
        if path := prompt_open_path(self._window, "Choose the test file", TABLE_FILE_FILTER):
            self._state.update_settings(test_table=str(path))

    def _open_table(self, path: Path) -> None:
        """Import the table at `path`. If it is the current table, reload it and keep its settings."""
        data, absolute_path = self._state.experiment.table_data, str(path.absolute())
        if data and data.table == absolute_path:
            self._state.reload_tables()
        else:
            self._import_table(TableData(absolute_path))

    def _paste_table(self) -> None:
        clipboard = QApplication.clipboard()
        urls = mime_data.urls() if (mime_data := clipboard.mimeData()) else []
        if paths := [url.toLocalFile() for url in urls if url.isLocalFile()]:
            self._context.open_file(Path(paths[0]))
        elif (text := clipboard.text()).strip():
            self._import_table(
                TableData("Pasted table", reading=Reading(encoding="utf-8"), content=text.encode())
            )
        else:
            message = "The clipboard holds no text. Copy cells from a spreadsheet, and paste again."
            self._context.notifications.show_message(ERROR_TOPIC, message, is_error=True)

    def _import_table(self, data: TableData) -> None:
        experiment = self._state.experiment
        # Training set sizes chosen for other data may exceed this table's row count.
        sweep = Sweep(SIZE.name) if experiment.sweep.parameter == SIZE.name else experiment.sweep
        experiment = experiment.changed(data=data, sweep=sweep, visible_features=None, leave_one_out=False)
        request = ChangeRequest(
            replace(self._state.project, experiment=experiment), ("data",), is_new_table=True
        )
        self._state.request_change(request, reread=True)

    def _use_generated_data(self) -> None:
        self._state.update_settings(data=OPENING_EXAMPLE.data)

    def _preview_request(
        self, request: ChangeRequest, tables: LoadedTables | None, error_text: str = ""
    ) -> None:
        from bvdesk.ui.features.table_import.preview import TablePreview  # deferred, for a faster launch

        if self.preview is None:
            self.preview = TablePreview(self._window)
            self.preview.reading_changed.connect(self._on_reading_changed)
        self._previewed_request, reading = request, _get_table_data(request).reading
        if tables is None:
            self.preview.show_error(error_text, reading)
        else:
            self.preview.show_table(tables.main, reading)
        self.preview.show()
        self.preview.raise_()

    @Slot(object)
    def _on_reading_changed(self, reading: Reading) -> None:
        self._resubmit_request(self._previewed_request, reading=reading)

    def _resubmit_request(self, request: ChangeRequest, **changes: object) -> None:
        project = replace(request.project, experiment=request.project.experiment.changed(**changes))
        self._state.request_change(
            replace(request, project=project, changed_settings=(*request.changed_settings, *changes))
        )

    def _on_table_rejected(
        self, request: ChangeRequest, tables: LoadedTables | None, error: InputError
    ) -> None:
        has_invalid_columns = _get_table_data(request).target and error.field in ("target", "features")
        if tables and has_invalid_columns and "reading" in request.changed_settings:
            # The new reading has renamed or retyped the selected columns, so select them automatically.
            self._resubmit_request(
                request,
                target=None,
                features=(),
                rows_by=None,
                along=None,
                across=None,
                task=None,
                excluded=(),
            )
            return
        show_preview = partial(self._preview_request, request, tables, str(error))
        actions: list[NotificationAction] = [(PREVIEW_LABEL, show_preview)]
        if offset := self._find_offset_past_table(request):
            actions.append(("Skip this table", partial(self._state.restore_undo_entry, offset)))
        self._context.notifications.show_message(ERROR_TOPIC, str(error), actions, is_error=True)
        if error.field == "reading" or (self.preview and self.preview.isVisible()):
            show_preview()

    def _find_offset_past_table(self, request: ChangeRequest) -> int:
        """Return the offset of the nearest entry beyond a rejected undo or redo that has other data, or 0."""
        offset, rejected_key = request.undo_offset, get_table_cache_key(_get_table_data(request))
        while entry := self._state.undo_stack.get_entry(offset):
            data = entry.project.experiment.table_data
            if data is None or get_table_cache_key(data) != rejected_key:
                return offset
            offset += 1 if offset > 0 else -1
        return 0

    def _on_project_changed(self) -> None:
        data, tables = self._state.experiment.table_data, self._state.tables
        self._previewed_request = ChangeRequest(self._state.project)
        if self._displayed_tables == (data, tables):
            return
        self._displayed_tables = data, tables
        if self.preview and self.preview.isVisible():
            if tables and data:
                self.preview.show_table(tables.main, data.reading)
            else:
                self.preview.hide()
        update_table_notifications(self._context, self.show_preview)


def _get_table_data(request: ChangeRequest) -> TableData:
    data = request.project.experiment.table_data
    assert data is not None
    return data
