"""The lesson panel: title and navigation, the step's page, the student's name and the buttons."""

from itertools import pairwise

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.ui.features.lessons.step_page import StepPage, create_bold_label
from bvdesk.ui.features.lessons.student_fields import StudentFields
from bvdesk.ui.widgets.icons import IconButton
from bvdesk.ui.widgets.labels import ERROR_ROLE, create_plain_label, truncate_text

PAGE_FONT_SCALE = 1.12  # relative to the controls' font


class LessonPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title_label, self.step_label, self.page = create_bold_label(), QLabel(), StepPage()
        self.lessons_button = IconButton("lessons", "All lessons")
        self.previous_button = IconButton("previous", "Previous step")
        self.next_button = IconButton("next", "Next step")
        self.leave_button = IconButton("close", "Leave the lesson")
        self.error_label = create_plain_label(role=ERROR_ROLE)
        self.student_fields = StudentFields()
        self.footer = QWidget()  # below the controls, so that its buttons do not move from step to step
        self.restore_button = QPushButton("Restore this step", autoDefault=True)
        self.restore_button.setToolTip(
            "Put the settings and plots back as the step had them. Your answers stay."
        )
        self.primary_button = QPushButton(default=True)
        self.primary_button.setProperty("variant", "primary")
        self._create_layout()
        self._update_page_font()

    def show_progress(self, progress: LessonProgress, asks_student: bool) -> None:
        """Show the position in the lesson, and the inputs for a name and an ID if `asks_student`."""
        step_count = len(progress.lesson.steps)
        self.title_label.setText(truncate_text(progress.title, 80))
        self.step_label.setText(f"{progress.step} of {step_count}")
        self.previous_button.setEnabled(progress.step > 1)
        self.next_button.setEnabled(progress.step < step_count)
        self.student_fields.setVisible(asks_student)
        self.student_fields.show_student(progress.student, progress.student_id, progress.is_student_id_locked)
        self._update_tab_order()

    def focus_input(self) -> None:
        """Focus the answer box, or the primary button if there is none."""
        (self.page.answer_box or self.primary_button).setFocus()

    def show_error(self, text: str) -> None:
        """Show `text` above the buttons, or hide the error if `text` is empty."""
        self.error_label.setText(truncate_text(text, 400))
        self.error_label.setVisible(bool(text))

    def setVisible(self, is_visible: bool) -> None:
        super().setVisible(is_visible)
        self.footer.setVisible(is_visible)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._update_page_font()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.student_fields.name_edit.hasFocus():
            self.focusNextChild()
        elif self.student_fields.id_edit.hasFocus():
            self.focus_input()
        else:
            self.primary_button.click()

    def _create_layout(self) -> None:
        header, button_row, messages = QHBoxLayout(), QHBoxLayout(self.footer), QVBoxLayout()
        header.setContentsMargins(10, 3, 4, 3)
        header.setSpacing(2)
        header.addWidget(self.title_label, 1)
        for widget in (
            self.previous_button,
            self.step_label,
            self.next_button,
            self.lessons_button,
            self.leave_button,
        ):
            header.addWidget(widget)
        button_row.setContentsMargins(10, 4, 10, 6)
        button_row.addWidget(self.restore_button)
        button_row.addWidget(self.primary_button, 1)
        messages.setContentsMargins(10, 5, 10, 3)
        messages.setSpacing(4)
        messages.addWidget(self.error_label)
        messages.addWidget(self.student_fields)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(header)
        layout.addWidget(self.page, 1)
        layout.addLayout(messages)

    def _update_tab_order(self) -> None:
        """Insert the answer box, which is recreated for each question, into the tab order."""
        fields = self.page.answer_box.fields if self.page.answer_box else []
        widgets: list[QWidget] = [
            self.page,
            *fields,
            self.page.change_button,
            self.primary_button,
            self.restore_button,
            self.student_fields.name_edit,
            self.student_fields.id_edit,
        ]
        for first, second in pairwise(widgets):
            QWidget.setTabOrder(first, second)

    def _update_page_font(self) -> None:
        font = QFont()
        font.setPointSizeF(PAGE_FONT_SCALE * self.font().pointSizeF())
        self.page.setFont(font)
