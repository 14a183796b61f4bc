"""The lesson editor: the list of steps, the form of the selected one, and the options of the handout."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Slot
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from bvdesk.project.lesson import MAX_LINE_LENGTH, MAX_STEPS, MAX_VARIANTS
from bvdesk.teaching.exercise import LessonDraft, StepDraft
from bvdesk.teaching.variants import DEFAULT_VARIANT_COUNT
from bvdesk.ui.features.lessons.step_form import StepForm
from bvdesk.ui.widgets.labels import ERROR_ROLE, truncate_text

MAX_STATUS_LINES = 5


def _create_button(text: str, tooltip: str = "") -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.setToolTip(tooltip)
    return button


class LessonEditor(QDialog):
    """Not modal, so that the teacher can set up the window for each step. Closing it keeps the draft."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lesson editor[*]")
        self.draft = LessonDraft()
        self.title_edit = QLineEdit(placeholderText="Such as: Week 3", maxLength=MAX_LINE_LENGTH)
        self.summary_edit = QLineEdit(placeholderText="For the lessons page", maxLength=MAX_LINE_LENGTH)
        self.step_list, self.form = QListWidget(), StepForm()
        self.step_list.setAccessibleName("Steps")
        self.step_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add_button = _create_button(
            "&Add a step from the window", "Set up the window first: the step gets its settings and plots."
        )
        self.up_button, self.down_button = _create_button("&Up"), _create_button("&Down")
        self.remove_button = _create_button("&Remove")
        self.variants_check_box = QCheckBox("Vary the numbers by student &ID:")
        self.variants_check_box.setToolTip(
            "Each ID gets its own seed. A generated function and its noise are also scaled, "
            "so write {{noise}} in your text in place of a fixed number."
        )
        self.variants_spin_box = QSpinBox(minimum=2, maximum=MAX_VARIANTS, suffix=" sets")
        self.variants_spin_box.setAccessibleName("Sets of numbers")
        self.variants_spin_box.setToolTip("Merging computes each set once, so more sets take longer.")
        self.withhold_check_box = QCheckBox("Withhold &marks until merging")
        self.withhold_check_box.setToolTip(
            "Save then writes a master for you, and a handout with no answers or explanations."
        )
        self.embed_check_box = QCheckBox("&Embed the table")
        self.embed_check_box.setToolTip("Students then need only this file, and get the whole table.")
        self.status_view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.status_view.setAccessibleName("Result")
        self.new_button, self.open_button = _create_button("&New"), _create_button("&Open")
        self.preview_button = _create_button(
            "&Preview as a student", "Take it yourself, from the selected step."
        )
        self.check_button = _create_button(
            "&Check", "Compute the answers, and test the claims on several samples."
        )
        self.save_button = _create_button("&Save…")
        self.save_button.setProperty("variant", "primary")
        self._create_layout()
        for line_edit in (self.title_edit, self.summary_edit):
            line_edit.textEdited.connect(self._store_options)
        for check_box in (self.variants_check_box, self.withhold_check_box, self.embed_check_box):
            check_box.clicked.connect(self._store_options)
        self.variants_spin_box.valueChanged.connect(self._store_options)
        self.step_list.currentRowChanged.connect(self._show_current_step)
        self.form.edited.connect(self._on_step_edited)
        self.up_button.clicked.connect(partial(self._move_step, -1))
        self.down_button.clicked.connect(partial(self._move_step, 1))
        line_height = self.fontMetrics().height()
        self.resize(
            min(58 * line_height, parent.width()), min(40 * line_height, parent.height() - 2 * line_height)
        )

    @property
    def current_step(self) -> StepDraft | None:
        return self.draft.steps[index] if (index := self.step_list.currentRow()) >= 0 else None

    def show_draft(self, draft: LessonDraft) -> None:
        self.draft = draft
        self.title_edit.setText(draft.title)
        self.summary_edit.setText(draft.summary)
        self.summary_edit.setCursorPosition(0)
        with QSignalBlocker(self.variants_spin_box):
            self.variants_spin_box.setValue(draft.variants if draft.variants > 1 else DEFAULT_VARIANT_COUNT)
        self.variants_spin_box.setEnabled(draft.variants > 1)
        self.variants_check_box.setChecked(draft.variants > 1)
        self.withhold_check_box.setChecked(draft.withhold_marks)
        self.embed_check_box.setChecked(draft.embeds_table)
        self.show_steps(0)
        self.show_status("")
        self.setWindowModified(False)

    def show_steps(self, selected_index: int) -> None:
        """List the steps after one has been added, removed, moved or captured."""
        steps = self.draft.steps
        with QSignalBlocker(self.step_list):
            self.step_list.clear()
            self.step_list.addItems([self._format_item(index) for index in range(len(steps))])
            self.step_list.setCurrentRow(min(selected_index, len(steps) - 1))
        self._show_current_step()
        self.add_button.setEnabled(len(steps) < MAX_STEPS)
        self.embed_check_box.setVisible(self.draft.has_linked_table)
        self.setWindowModified(True)

    def show_status(self, text: str, is_error: bool = False) -> None:
        """Show `text` above the buttons, or nothing if it is empty."""
        self.status_view.setPlainText(text)
        palette = QPalette()
        if is_error:
            palette.setColor(QPalette.ColorRole.Text, self.palette().color(ERROR_ROLE))
        self.status_view.setPalette(palette)
        line_count = min(text.count("\n") + 2, MAX_STATUS_LINES)
        self.status_view.setFixedHeight((line_count + 1) * self.fontMetrics().height())
        self.status_view.setVisible(bool(text))

    def _create_layout(self) -> None:
        heading_row, body, option_row, button_row = QHBoxLayout(), QGridLayout(), QHBoxLayout(), QHBoxLayout()
        for text, line_edit, stretch in (("&Title", self.title_edit, 2), ("Summar&y", self.summary_edit, 3)):
            heading_row.addWidget(label := QLabel(text))
            label.setBuddy(line_edit)
            heading_row.addWidget(line_edit, stretch)
        self.step_list.setMinimumWidth(1)
        self.step_list.setSizePolicy(
            self.step_list.sizePolicy().Policy.Ignored, self.step_list.sizePolicy().verticalPolicy()
        )
        body.addWidget(self.step_list, 0, 0, 1, 3)
        body.addWidget(self.add_button, 1, 0, 1, 3)
        for column, button in enumerate((self.up_button, self.down_button, self.remove_button)):
            body.addWidget(button, 2, column)
        body.addWidget(self.form, 0, 3, 3, 1)
        body.setColumnStretch(3, 1)
        for widget in (
            self.variants_check_box,
            self.variants_spin_box,
            self.withhold_check_box,
            self.embed_check_box,
        ):
            option_row.addWidget(widget)
        option_row.insertSpacing(2, self.fontMetrics().height())
        option_row.addStretch()
        close_button = _create_button("Close", "The draft stays until you quit.")
        close_button.clicked.connect(self.reject)
        for button in (
            self.new_button,
            self.open_button,
            self.preview_button,
            self.check_button,
            self.save_button,
            close_button,
        ):
            button_row.addWidget(button)
        button_row.insertStretch(2)
        layout = QVBoxLayout(self)
        layout.addLayout(heading_row)
        layout.addLayout(body, 1)
        layout.addLayout(option_row)
        layout.addWidget(self.status_view)
        layout.addLayout(button_row)

    def _format_item(self, index: int) -> str:
        step = self.draft.steps[index]
        return (
            f"{index + 1}. {truncate_text(' '.join((step.question or step.title or step.text).split()), 80)}"
        )

    @Slot()
    def _show_current_step(self) -> None:
        index, step = self.step_list.currentRow(), self.current_step
        self.form.show_step(step)
        self.up_button.setEnabled(index > 0)
        self.down_button.setEnabled(0 <= index < self.step_list.count() - 1)
        self.remove_button.setEnabled(self.step_list.count() > 1)

    @Slot()
    def _on_step_edited(self) -> None:
        self.step_list.currentItem().setText(self._format_item(self.step_list.currentRow()))
        self.setWindowModified(True)

    @Slot()
    def _store_options(self) -> None:
        draft, has_variants = self.draft, self.variants_check_box.isChecked()
        draft.title, draft.summary = self.title_edit.text(), self.summary_edit.text()
        draft.variants = self.variants_spin_box.value() if has_variants else 0
        draft.withhold_marks = self.withhold_check_box.isChecked()
        draft.embeds_table = self.embed_check_box.isChecked()
        self.variants_spin_box.setEnabled(has_variants)
        self.setWindowModified(True)

    def _move_step(self, offset: int) -> None:
        index, steps = self.step_list.currentRow(), self.draft.steps
        steps.insert(index + offset, steps.pop(index))
        self.show_steps(index + offset)
