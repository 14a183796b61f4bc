"""The lessons page: each lesson's summary, length and progress, and the student's name."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.teaching.lesson_list import LessonEntry, measure_progress
from bvdesk.ui.features.lessons.step_page import create_bold_label
from bvdesk.ui.features.lessons.student_fields import StudentFields
from bvdesk.ui.theme import SPACING, SPACING_LARGE, SPACING_SMALL
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_heading, create_plain_label, truncate_text
from bvdesk.utils.latex import format_plain_text


class LessonRow(QFrame):
    def __init__(self, entry: LessonEntry, progress: LessonProgress | None, line_height: int) -> None:
        super().__init__()
        self.setProperty("variant", "card")
        self.entry, lesson = entry, entry.lesson
        title_label = create_bold_label()
        title_label.setText(truncate_text(entry.label, 120))
        self.summary_label = create_plain_label(format_plain_text(lesson.summary), MUTED_ROLE)
        step_count = len(lesson.steps)
        self.length_label = create_plain_label(
            f"{step_count} step{'s' * (step_count != 1)}, {lesson.duration_minutes} min", MUTED_ROLE
        )
        count, total, caption = measure_progress(progress) if progress else (0, 1, "Not started")
        self.is_complete = count == total
        self.progress_bar = QProgressBar(maximum=total, value=count, format=caption)
        self.progress_bar.setAccessibleName(f"Progress in {entry.label}")
        action = "Start" if progress is None else "Review" if self.is_complete else "Continue"
        self.button = QPushButton(action)
        self.button.setAccessibleName(f"{action} {entry.label}")
        self.button.setAccessibleDescription(
            f"{self.summary_label.text()} {self.length_label.text()}. {caption}"
        )
        text_column = QVBoxLayout()
        text_column.setSpacing(0)
        text_column.addWidget(title_label)
        if lesson.summary:
            text_column.addWidget(self.summary_label)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(SPACING_LARGE, SPACING_SMALL, SPACING, SPACING_SMALL)
        layout.setSpacing(SPACING_LARGE)
        layout.addLayout(text_column, 1)
        for widget, width in ((self.length_label, 7.5), (self.progress_bar, 9), (self.button, 6)):
            widget.setFixedWidth(round(width * line_height))
            layout.addWidget(widget)


class LessonsPage(QDialog):
    lesson_chosen = Signal(object)  # a LessonEntry

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons")
        self.rows: list[LessonRow] = []
        self.student_fields = StudentFields()
        self.file_label = create_plain_label(role=MUTED_ROLE)
        self.open_button = QPushButton("&Open a file…", autoDefault=False)
        self.open_button.setToolTip("Open your saved answers to carry on, or an exercise from your teacher.")
        self.clear_button = QPushButton("Start a&fresh", autoDefault=False)
        self.clear_button.setToolTip("Put these answers away, and begin with no name and no progress.")
        self.save_button = QPushButton("&Save my answers", autoDefault=False)
        close_button = QPushButton("Close", autoDefault=False)
        close_button.clicked.connect(self.reject)
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header, footer, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        header.addWidget(create_heading("Lessons", "title"), 1)
        header.addWidget(self.student_fields, 1)
        footer.addWidget(self.file_label, 1)
        for button in (self.open_button, self.clear_button, self.save_button, close_button):
            footer.addWidget(button)
        layout.addLayout(header)
        layout.addWidget(self._scroll_area, 1)
        layout.addLayout(footer)
        line_height = self.fontMetrics().height()
        self.resize(
            min(68 * line_height, parent.width()), min(46 * line_height, parent.height() - 2 * line_height)
        )

    def show_entries(self, pairs: Sequence[tuple[LessonEntry, LessonProgress | None]]) -> None:
        """List `pairs`, and focus the lesson that follows the last completed one, or else the first begun."""
        is_typing = self.student_fields.isAncestorOf(self.focusWidget()) and self.isVisible()
        content = QWidget()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, SPACING_SMALL, 0)
        layout.setSpacing(SPACING_SMALL)
        self.rows = [LessonRow(entry, progress, self.fontMetrics().height()) for entry, progress in pairs]
        for row in self.rows:
            row.button.clicked.connect(partial(self.lesson_chosen.emit, row.entry))
            layout.addWidget(row)
        layout.addStretch()
        self._scroll_area.setWidget(content)
        widgets: list[QWidget] = [
            self.student_fields.id_edit,
            *(row.button for row in self.rows),
            self.open_button,
        ]
        for first, second in pairwise(widgets):
            QWidget.setTabOrder(first, second)
        begun_rows = [
            row for row, (_, part) in zip(self.rows, pairs, strict=True) if part and not row.is_complete
        ]
        next_rows = [
            following
            for row, following in pairwise(self.rows)
            if row.is_complete and not following.is_complete
        ]
        suggested_row = (*begun_rows, *next_rows[-1:], self.rows[0])[0]
        suggested_row.button.setDefault(True)
        if not is_typing:
            suggested_row.button.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.student_fields.isAncestorOf(self.focusWidget()):
            self.focusNextChild()
        else:
            super().keyPressEvent(event)
