"""The editor's form for one step. It writes each edit into the step's draft."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from bvdesk.project.lesson import MAX_LINE_LENGTH, LessonStep
from bvdesk.teaching.exercise import CHOICE, COMPUTED_CHOICE, FORMULA, FREE_TEXT, VERDICT, StepDraft
from bvdesk.teaching.quantities import QUANTITIES
from bvdesk.teaching.step_options import BEST_VALUE
from bvdesk.ui.features.lessons.choice_list import ChoiceList
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label, format_tooltip

_KIND_LABELS = {
    FREE_TEXT: "Written, not marked",
    CHOICE: "Multiple choice",
    COMPUTED_CHOICE: "Multiple choice, decided by the result",
    VERDICT: "The verdict",
}
_TEXT_FIELDS = {  # by attribute of StepDraft: (height in lines, placeholder)
    "text": (4, "Markdown works: **bold**, *italic*, lists, tables, and formulas such as $\\sigma^2$."),
    "question": (2, "Leave this empty for a step that only explains."),
    "explanation": (3, "Shown after the answer. {{variance}} is replaced by its value."),
    "observe": (2, "Shown between the prediction and the answer."),
    "claims": (3, "What your text asserts, one on each line, for Check to test: variance > 2 * bias2"),
}


class StepForm(QTabWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._step: StepDraft | None = None
        self.title_edit = QLineEdit(placeholderText="Optional", maxLength=MAX_LINE_LENGTH)
        self.text_edits = {name: self._create_text_edit(name) for name in _TEXT_FIELDS}
        self.kind_combo_box, self.control_list = QComboBox(), QListWidget()
        self.choice_list = ChoiceList(self.kind_combo_box)
        self.formula_edit = QLineEdit(placeholderText="Such as variance(degree=9) / variance")
        for widget in (self.formula_edit, self.text_edits["claims"], self.choice_list):
            widget.setToolTip(format_tooltip(f"Quantities: {', '.join(QUANTITIES)}."))
        self.within_spin_box = QDoubleSpinBox(maximum=100, decimals=1, suffix=" %")
        self.description_label = create_plain_label(role=MUTED_ROLE)
        self.capture_button = QPushButton("Capture again", autoDefault=False)
        self.capture_button.setToolTip("Give this step the settings and plots now in the window.")
        self.show_button = QPushButton("Show in the window", autoDefault=False)
        self.control_list.setFlow(QListWidget.Flow.TopToBottom)
        self.control_list.setWrapping(True)
        self.control_list.setFixedHeight(8 * self.fontMetrics().height())
        self.control_list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self._create_layout()
        self.title_edit.textEdited.connect(partial(self._store_value, "title"))
        self.formula_edit.textEdited.connect(partial(self._store_value, "formula"))
        self.within_spin_box.valueChanged.connect(lambda percent: self._store_value("within", percent / 100))
        self.choice_list.edited.connect(lambda: self._store_value("choices", self.choice_list.choices))
        self.kind_combo_box.activated.connect(self._on_kind_activated)
        self.control_list.itemChanged.connect(self._store_controls)

    def show_step(self, step: StepDraft | None) -> None:
        self.setEnabled(step is not None)
        self._step = None  # so that filling in the form is not an edit
        if step is None:
            return
        self.title_edit.setText(step.title)
        self.formula_edit.setText(step.formula)
        for name, text_edit in self.text_edits.items():
            text_edit.setPlainText(getattr(step, name))
        self.description_label.setText(step.options.description)
        self.kind_combo_box.clear()
        labels = {**_KIND_LABELS, **step.options.number_labels, FORMULA: "A number, by a formula"}
        for kind, label in {
            **labels,
            step.answer_kind: labels.get(step.answer_kind, step.answer_kind),
        }.items():
            self.kind_combo_box.addItem(label, kind)
        self.kind_combo_box.setCurrentIndex(self.kind_combo_box.findData(step.answer_kind))
        self.control_list.clear()
        for name, label in ({name: name for name in step.controls} | step.options.control_labels).items():
            item = QListWidgetItem(label, self.control_list)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setCheckState(Qt.CheckState.Checked if name in step.controls else Qt.CheckState.Unchecked)
        self._show_answer_fields(step)
        self._step = step

    def _create_text_edit(self, name: str) -> QPlainTextEdit:
        line_count, placeholder = _TEXT_FIELDS[name]
        text_edit = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
        text_edit.setFixedHeight((line_count + 1) * self.fontMetrics().height())
        text_edit.textChanged.connect(lambda: self._store_value(name, text_edit.toPlainText()))
        return text_edit

    def _create_layout(self) -> None:
        self._question_form = form = self._add_form("Text and &question")
        form.addRow("Heading", self.title_edit)
        form.addRow("Text", self.text_edits["text"])
        form.addRow("Question", self.text_edits["question"])
        form.addRow("Answer", self.kind_combo_box)
        form.addRow("Choices", self.choice_list)
        form.addRow("Formula", self.formula_edit)
        form.addRow("Right within", self.within_spin_box)
        form.addRow("Explanation", self.text_edits["explanation"])
        capture_row = QHBoxLayout()
        capture_row.addWidget(self.show_button)
        capture_row.addWidget(self.capture_button)
        capture_row.addStretch()
        form = self._add_form("&Window and claims")
        form.addRow("Settings", self.description_label)
        form.addRow("", capture_row)
        form.addRow("Open controls", self.control_list)
        form.addRow("Where to look", self.text_edits["observe"])
        form.addRow("Claims", self.text_edits["claims"])

    def _add_form(self, title: str) -> QFormLayout:
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setWidget(content := QWidget())
        self.addTab(scroll_area, title)
        layout = QVBoxLayout(content)
        layout.addLayout(form := QFormLayout())
        layout.addStretch()
        return form

    def _show_answer_fields(self, step: StepDraft) -> None:
        kind = step.answer_kind
        self.choice_list.show_choices(step.choices, is_computed=kind == COMPUTED_CHOICE)
        with QSignalBlocker(self.within_spin_box):
            self.within_spin_box.setValue(100 * step.within)
        self._question_form.setRowVisible(self.choice_list, kind in (CHOICE, COMPUTED_CHOICE))
        self._question_form.setRowVisible(self.formula_edit, kind == FORMULA)
        self._question_form.setRowVisible(self.within_spin_box, kind not in _KIND_LABELS)

    def _store_value(self, name: str, value: object) -> None:
        if self._step:
            setattr(self._step, name, value)
            self.edited.emit()

    @Slot()
    def _on_kind_activated(self) -> None:
        if (step := self._step) and (kind := self.kind_combo_box.currentData()) != step.answer_kind:
            if BEST_VALUE in (kind, step.answer_kind):
                step.within = 0 if kind == BEST_VALUE else LessonStep.within
            self._store_value("answer_kind", kind)
            self._show_answer_fields(step)

    @Slot()
    def _store_controls(self) -> None:
        items = map(self.control_list.item, range(self.control_list.count()))
        checked_items = (item for item in items if item.checkState() is Qt.CheckState.Checked)
        self._store_value("controls", tuple(item.data(Qt.ItemDataRole.UserRole) for item in checked_items))
