"""The inputs for a student's name and ID."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from bvdesk.project.lesson import MAX_LINE_LENGTH

_ID_HELP = "Some exercises draw their numbers from your ID. It cannot be changed once you have begun one."


class StudentFields(QWidget):
    name_changed = Signal(str)  # at each keystroke
    id_changed = Signal(str)  # when editing ends, because each ID may select other numbers

    def __init__(self) -> None:
        super().__init__()
        self.name_edit = QLineEdit(placeholderText="Your name, to hand in", maxLength=MAX_LINE_LENGTH // 2)
        self.id_edit = QLineEdit(placeholderText="Student ID", maxLength=MAX_LINE_LENGTH // 2)
        self.id_edit.setToolTip(_ID_HELP)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for line_edit, name, stretch in ((self.name_edit, "Your name", 3), (self.id_edit, "Student ID", 2)):
            line_edit.setAccessibleName(name)
            line_edit.setAcceptDrops(False)
            layout.addWidget(line_edit, stretch)
        self.name_edit.textEdited.connect(self.name_changed)
        self.id_edit.editingFinished.connect(self.commit_id)

    def show_student(self, name: str, student_id: str, is_id_locked: bool) -> None:
        if self.name_edit.text() != name:
            self.name_edit.setText(name)
        if not self.id_edit.isModified():
            self.id_edit.setText(student_id)
        self.id_edit.setEnabled(not is_id_locked)

    @Slot()
    def commit_id(self) -> None:
        if self.id_edit.isModified():
            self.id_edit.setModified(False)
            self.id_changed.emit(self.id_edit.text().strip())
