"""The export preview. A worker process draws it with the code that writes the file."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, Signal, Slot
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from bvdesk.parallel.job import create_call_job
from bvdesk.state.export_request import ExportRequest
from bvdesk.ui.export.panels import list_plot_titles
from bvdesk.ui.export.plot_names import NAME_SEPARATOR
from bvdesk.ui.export.writers import RENDERING_MODULES, Preview, render_preview
from bvdesk.ui.features.export.figure_form import FigureForm
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.widgets.labels import ERROR_ROLE, MUTED_ROLE, create_plain_label
from bvdesk.utils.errors import InputError

FORM_WIDTH_IN_LINES = 22
STALE_OPACITY = 0.35


class _ImageView(QWidget):
    """Shows `image` as large as fits, and faded while the widget is disabled."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview of the figure")
        self.setMinimumSize(320, 240)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        ratio = self.devicePixelRatioF()
        scaled = self.image.scaled(
            (self.size() - QSize(2, 2)) * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        size = QSizeF(scaled.size()) / ratio
        left, top = (self.width() - size.width()) // 2, (self.height() - size.height()) // 2
        rect = QRectF(left, top, size.width(), size.height())
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else STALE_OPACITY)
            painter.drawImage(rect, scaled)
            painter.setPen(self.palette().mid().color())
            painter.drawRect(rect.adjusted(-1, -1, 0, 0))


class PreviewDialog(QDialog):
    # Both carry the `ExportRequest` and the comma-separated plot names.
    copy_requested = Signal(object, str)
    save_requested = Signal(object, str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Save a figure")
        self.resize(window.size() * 0.92)
        self._request: ExportRequest  # the window's, with the results that previews have computed
        self._has_pending_edit = False
        self.form, self.image_view, self.status_label = FigureForm(), _ImageView(), create_plain_label()
        self.form.setFixedWidth(FORM_WIDTH_IN_LINES * self.fontMetrics().height())
        self.form.edited.connect(self._update_preview)
        self.job_runner = QtJobRunner(self)
        self.job_runner.item_received.connect(self._show_preview)
        self.job_runner.failed.connect(self._show_error)
        for signal in (self.job_runner.completed, self.job_runner.failed):
            signal.connect(self._apply_pending_edit)
        self.finished.connect(self.job_runner.cancel)
        buttons = QDialogButtonBox()
        buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.copy_button = buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button = buttons.addButton("&Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save_button.setDefault(True)
        self.copy_button.clicked.connect(self._copy_figure)
        self.save_button.clicked.connect(self._save_figure)
        buttons.rejected.connect(self.reject)
        layout = QGridLayout(self)
        layout.addWidget(self.form, 0, 0)
        layout.addWidget(self.image_view, 0, 1, 1, 2)
        layout.addWidget(self.status_label, 1, 0, 1, 2)
        layout.addWidget(buttons, 1, 2)
        layout.setColumnStretch(1, 1)
        layout.setRowStretch(0, 1)

    def open_request(self, request: ExportRequest, plot_names: Sequence[str]) -> None:
        """Open the dialog on `plot_names` of `request`. It offers the request's and the project's scenes."""
        self._request, self.image_view.image = request, QImage()
        self.form.show_options(replace(request.figure_options, log_errors=request.display_options.log_errors))
        scenes = [*request.scenes, *request.project.scenes]
        self.form.show_panels(list_plot_titles(request.plan), plot_names, scenes, len(request.scenes))
        self.form.title_edit.setFocus()
        self.open()
        self._update_preview()

    def _get_figure(self) -> tuple[ExportRequest, str]:
        """Return the request and the plot names that the form holds, or raise `InputError`."""
        if not self.form.plot_names:
            raise InputError("Tick at least one panel.")
        request = replace(self._request, figure_options=self.form.get_options(), scenes=self.form.scenes)
        return request, NAME_SEPARATOR.join(self.form.plot_names)

    @Slot()
    def _update_preview(self) -> None:
        try:
            request, selection = self._get_figure()
        except InputError as error:
            self._has_pending_edit = self.job_runner.is_busy
            self._show_error(error)
            return
        self._show_status("Drawing…")
        # Superseding a job could kill its process, which would have to import Qt again.
        self._has_pending_edit = self.job_runner.is_busy
        if not self._has_pending_edit:
            self.job_runner.submit(
                create_call_job(render_preview, request, selection, libraries=RENDERING_MODULES)
            )

    @Slot()
    def _apply_pending_edit(self) -> None:
        if self._has_pending_edit:
            self._update_preview()

    @Slot(object)
    def _show_preview(self, preview: Preview) -> None:
        self._request = replace(self._request, evaluator=preview.evaluator, job_results=preview.job_results)
        self.image_view.image = QImage.fromData(preview.png)
        self.image_view.update()
        if not self._has_pending_edit:
            self.image_view.setEnabled(True)
            self._show_status("")

    @Slot(object)
    def _show_error(self, error: InputError) -> None:
        self.image_view.setEnabled(False)
        self._show_status(str(error), is_error=True)

    def _show_status(self, text: str, is_error: bool = False) -> None:
        self.status_label.setText(text)
        self.status_label.setForegroundRole(ERROR_ROLE if is_error else MUTED_ROLE)
        for button in (self.copy_button, self.save_button):
            button.setEnabled(not is_error)

    @Slot()
    def _copy_figure(self) -> None:
        self.copy_requested.emit(*self._get_figure())
        self.accept()

    @Slot()
    def _save_figure(self) -> None:
        self.save_requested.emit(*self._get_figure())
