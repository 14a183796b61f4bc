import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel, QPushButton

from bvdesk.experiment.reading import Reading
from bvdesk.tables.reader import read_bytes
from bvdesk.tables.table import Column, ReadNote, Table
from bvdesk.ui.features.table_import.preview import TablePreview
from bvdesk.utils.errors import InputError


@pytest.fixture
def preview(qtbot):
    preview = TablePreview()
    qtbot.addWidget(preview)
    preview.show()
    return preview


def connect_reader(preview, text):
    """Act as the controller: read `text` again on each edit. Return the list of requested readings."""
    readings = []

    def read_table(reading):
        readings.append(reading)
        try:
            preview.show_table(read_bytes(text.encode(), "t.csv", reading), reading)
        except InputError as error:
            preview.show_error(str(error), reading)

    preview.reading_changed.connect(read_table)
    read_table(Reading())
    return readings


def get_cell_text(preview, row, column):
    return preview.table_view.model().index(row, column).data()


def get_header_data(preview, column, role=Qt.ItemDataRole.DisplayRole):
    return preview.table_view.model().headerData(column, Qt.Orientation.Horizontal, role)


def get_notes_text(preview):
    return "\n".join(label.text() for label in preview.notes_area.findChildren(QLabel))


def click_answer_button(qtbot, preview, prefix):
    (button,) = (
        button for button in preview.notes_area.findChildren(QPushButton) if button.text().startswith(prefix)
    )
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def test_the_preview_shows_cells_kinds_notes_and_detected_settings(preview):
    connect_reader(preview, "Run 4\n\nx;y\n1,5;2\n2,5;\n3,5;7\n")
    assert [get_cell_text(preview, 0, 0), get_cell_text(preview, 1, 1), get_header_data(preview, 0)] == [
        "1.5",
        "(missing)",
        "x\nnumber",
    ]
    assert preview.status_label.text() == "3 rows, 2 columns"
    assert "Run 4" in get_notes_text(preview)
    assert preview.override_boxes["separator"].currentText() == "Automatic (semicolon)"
    assert preview.header_row_box.currentText() == "Automatic (3)"
    assert not preview.override_boxes["sheet"].isVisible()
    assert not preview.isModal()


def test_one_click_resolves_an_ambiguity(qtbot, preview):
    connect_reader(preview, "day,y\n01/02/2024,1\n03/04/2024,5\n05/06/2024,2\n")
    assert get_notes_text(preview).count("day or the month") == 1
    click_answer_button(qtbot, preview, "Month first")
    assert get_cell_text(preview, 0, 0) == "2024-01-02"
    assert "day or the month" not in get_notes_text(preview)
    assert preview.override_boxes["day_first"].currentText() == "month first"


def test_overrides_accumulate_and_reset(qtbot, preview):
    readings = connect_reader(preview, "x;y\n1;1,234\n5;2,345\n2;3,456\n")
    qtbot.keyClick(preview.override_boxes["decimal"], Qt.Key.Key_Down)
    assert get_cell_text(preview, 0, 1) == "1234"
    header = preview.table_view.horizontalHeader()
    position = QPoint(header.sectionViewportPosition(1) + 30, 5)
    qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=position)
    qtbot.keyClicks(preview.kind_box, "c")
    assert readings[-1] == Reading(decimal=".", kinds=(("y", "category"),))
    assert (get_header_data(preview, 1), preview.column_box.currentText()) == ("y\ncategory", "y")
    qtbot.mouseClick(preview.reset_button, Qt.MouseButton.LeftButton)
    assert readings[-1] == Reading()


def test_an_invalid_header_row_shows_an_error_and_can_be_reset(qtbot, preview):
    readings = connect_reader(preview, "x,y\n1,2\n3,5\n4,1\n")
    preview.header_row_box.clearEditText()
    qtbot.keyClicks(preview.header_row_box, "250")
    qtbot.keyClick(preview.header_row_box, Qt.Key.Key_Return)
    assert readings[-1] == Reading(header_row=250)
    assert "Row 250 is empty" in get_notes_text(preview)
    assert preview.isVisible() and preview.table_view.model().rowCount() == 0
    qtbot.mouseClick(preview.reset_button, Qt.MouseButton.LeftButton)
    assert get_cell_text(preview, 2, 0) == "4"


def test_selecting_another_sheet_clears_the_header_row_override(qtbot, preview):
    table = Table((Column("x", "number", np.ones(3)),), sheets=("A", "B"))
    preview.show_table(table, Reading(sheet="A", header_row=4))
    assert not preview.override_boxes["separator"].isVisible()
    with qtbot.waitSignal(preview.reading_changed) as signal:
        qtbot.keyClick(preview.override_boxes["sheet"], Qt.Key.Key_Down)
    assert signal.args == [Reading(sheet="B")]


def test_markup_in_a_file_is_displayed_as_plain_text(preview):
    connect_reader(preview, "<b>age<30</b>,y\n1,2\n3,5\n<i>x</i>,1\n7,7\n")
    tooltip = QTextDocument()
    tooltip.setHtml(get_header_data(preview, 0, Qt.ItemDataRole.ToolTipRole))
    assert tooltip.toPlainText().startswith("<b>age<30</b>")
    assert "<i>x</i>" in get_notes_text(preview)
    assert {label.textFormat() for label in preview.notes_area.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }


def test_a_huge_table_with_long_names_fits_a_small_screen(qtbot, preview):
    values = np.arange(1e6)
    columns = tuple(Column(f"{'long ' * 40}{index}", "number", values) for index in range(2000))
    preview.show_table(Table(columns, log=(ReadNote("A note. " * 30),) * 2000), Reading())
    preview.table_view.scrollToBottom()
    preview.grab()
    assert get_cell_text(preview, 999_999, 1999) == "999999"
    assert preview.width() <= 900 and preview.height() <= 520
    assert "1,900 more" in get_notes_text(preview)


def test_each_encoding_is_listed_with_the_header_that_it_gives(preview, monkeypatch):
    monkeypatch.setattr("bvdesk.tables.encodings.get_system_code_page", lambda: "cp1252")
    preview.show_table(read_bytes("Рост,Масса\n1,2\n3,5\n".encode("cp1251"), "t.csv"), Reading())
    box = preview.override_boxes["encoding"]
    assert box.itemText(box.findData("cp1251")) == "cp1251: Рост,Масса"
    assert box.itemText(box.findData("cp1252")) == "cp1252: Ðîñò,Ìàññà"
    assert box.itemText(box.findData("utf-8")) == "utf-8"


def test_merged_labels_can_be_kept_apart(qtbot, preview):
    connect_reader(preview, "x,grade\n1,b\n2,B\n4,B\n7,c\n9,c\n")
    assert get_cell_text(preview, 0, 1) == "B"
    click_answer_button(qtbot, preview, "Keep them apart")
    assert get_cell_text(preview, 0, 1) == "b"
