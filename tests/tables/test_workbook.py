import datetime
import io
import signal
import struct
import subprocess
import sys

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from bvdesk.utils.errors import InputError
from tests.tables.builders import (
    build_merged_workbook,
    build_ods,
    build_shared_string_xlsx,
    build_workbook,
    build_zip,
    format_columns,
    parse_table,
    read_error_message,
)


def test_the_sheet_with_the_most_data_is_selected_unless_overridden():
    day = datetime.date(2024, 2, 1)
    content = build_workbook(
        About=[["key", "n"], ["a", 1], ["b", 5]],
        Data=[
            ["Title"],
            [],
            ["when", 2019, "typed"],
            [day, 1.234, "1,5"],
            [day, "#DIV/0!", 2.125],
            [day, 3.456, "3,25"],
        ],
    )
    table = parse_table(content)
    assert format_columns(table) == {
        "when": " ".join(["2024-02-01"] * 3),
        "2019": "1.234 _ 3.456",
        "typed": "1.5 2.125 3.25",
    }
    assert (table.sheets, table.reading.sheet, table.questions) == (("About", "Data"), "Data", ())
    assert format_columns(parse_table(content, sheet="About"))["n"] == "1 5"
    with pytest.raises(InputError, match=r"no sheet 'Nope'.*About"):
        parse_table(content, sheet="Nope")


def test_ods_cells_are_read_by_value_not_by_display_text():
    sheet = Table(name="Data")
    for values in (["x", "y"], [1.234, 7.0], [2.345, 3.0], [4.0, 9.5]):
        sheet.addElement(row := TableRow())
        for value in values:
            cell = (
                TableCell(valuetype="string")
                if isinstance(value, str)
                else TableCell(valuetype="float", value=value)
            )
            cell.addElement(P(text=str(value).replace(".", ",")))
            row.addElement(cell)
    document = OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.write(content := io.BytesIO())
    assert format_columns(parse_table(content.getvalue())) == {"x": "1.234 2.345 4", "y": "7 3 9.5"}


@pytest.mark.parametrize("method", ["get_sheet_by_name", "iter_rows"])
def test_a_panic_in_calamine_is_an_input_error(monkeypatch, method):
    import python_calamine

    def raise_panic(*arguments, **keywords):
        raise type("PanicException", (BaseException,), {"__module__": "pyo3_runtime"})("index out of bounds")

    owner = python_calamine.CalamineSheet if method == "iter_rows" else python_calamine.CalamineWorkbook
    monkeypatch.setattr(owner, method, raise_panic)
    assert "index out of bounds" in read_error_message(build_shared_string_xlsx("a", row_count=30))


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [(1e10, "[h]:mm:ss", "duration is out of range"), (-1e300, "yyyy-mm-dd", "reader failed on this file")],
)
def test_a_time_that_calamine_cannot_convert_is_an_input_error(value, number_format, expected):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A2"] = "x", value
    workbook.active["A2"].number_format = number_format
    workbook.save(content := io.BytesIO())
    assert expected in read_error_message(content.getvalue())


MERGED_COLUMNS = {"site": "a a b b _", "dose": "5 5 5 7 9", "y": "1.5 2 4 3 8"}


@pytest.mark.parametrize("margin", [0, 2])
def test_a_merged_xlsx_cell_has_its_value_in_each_of_its_rows(margin):
    rows = [["site", "dose", "y"], ["a", 5, 1.5], [None, None, 2], ["b", None, 4], [None, 7, 3], [None, 9, 8]]
    site, dose = "ABCD"[margin : margin + 2]
    ranges = f"{site}2:{site}3", f"{site}4:{site}5", f"{dose}2:{dose}4"
    table = parse_table(build_merged_workbook([[None] * margin + row for row in rows], *ranges))
    assert format_columns(table) == MERGED_COLUMNS and "merged cells" in table.notes[0]


def test_a_merged_ods_cell_has_its_value_in_each_of_its_rows():
    a, b = ({"valuetype": "string", "stringvalue": text, "numberrowsspanned": 2} for text in "ab")
    dose = {"valuetype": "float", "value": 5, "numberrowsspanned": 3}
    rows = [["site", "dose", "y"], [a, dose, 1.5], [None, None, 2], [b, None, 4], [None, 7, 3], [{}, 9, 8]]
    assert format_columns(parse_table(build_ods(rows))) == MERGED_COLUMNS


def test_a_row_that_is_merged_in_every_column_is_not_duplicated():
    content = build_merged_workbook(
        [["Title"], [], ["x", "y"], [1, 5], [], [2, 3], [4, 9]], "A1:B2", "A4:A5", "B4:B5"
    )
    assert format_columns(parse_table(content)) == {"x": "1 2 4", "y": "5 3 9"}


def build_formatted_column(values, number_format, epoch=openpyxl.utils.datetime.WINDOWS_EPOCH):
    workbook = openpyxl.Workbook()
    workbook.epoch = epoch
    workbook.active.append(["x", "y"])
    for index, value in enumerate(values):
        workbook.active.append([3 * index, value])
        workbook.active.cell(index + 2, 2).number_format = number_format
    workbook.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("epoch", [openpyxl.utils.datetime.WINDOWS_EPOCH, openpyxl.utils.datetime.MAC_EPOCH])
@pytest.mark.parametrize(
    ("hours", "number_format"),
    [
        ([0, 12, 24, 30, 1800], "hh:mm"),
        ([0, 24, 48], "hh:mm"),
        ([30, 36, 60], "h:mm:ss"),
        ([-3, 1.5, 30], "[h]:mm"),
    ],
)
def test_xlsx_durations_are_hours(hours, number_format, epoch):
    column = parse_table(build_formatted_column([hour / 24 for hour in hours], number_format, epoch)).columns[
        1
    ]
    assert (column.values.tolist(), column.unit) == (pytest.approx(hours), "h")


def test_ods_durations_are_hours():
    durations = ["PT01H30M00S", "PT30H15M00S", "-PT02H45M00S", "PT100H00M00.0S"]
    rows = [["y"], *([{"valuetype": "time", "timevalue": duration}] for duration in durations)]
    assert parse_table(build_ods(rows)).columns[0].values.tolist() == pytest.approx([1.5, 30.25, -2.75, 100])


@pytest.mark.parametrize(
    ("serials", "expected"), [([-900, -500, -100, 367], "_ _ _ 1901-01-01"), ([-900, -500, -100], "_ _ _")]
)
def test_dates_before_1900_are_missing_with_a_note(serials, expected):
    table = parse_table(build_formatted_column(serials, "yyyy-mm-dd"))
    assert format_columns(table)["y"] == expected and "before 1900" in table.notes[0]


@pytest.mark.parametrize("typed_date", ["13/03/2024", "3/13/2024"])
def test_stored_dates_among_typed_dates_may_be_swapped(typed_date):
    content = build_workbook(
        Data=[["y"], [datetime.date(2024, 11, 3)], [datetime.date(2024, 12, 3)], [typed_date]]
    )
    (question,) = parse_table(content).questions
    tables = [parse_table(content, swapped_dates=answer.swapped_dates) for _, answer in question.answers]
    assert question.is_blocking and not any(table.questions for table in tables)
    assert [format_columns(table)["y"] for table in tables] == [
        "2024-03-11 2024-03-12 2024-03-13",
        "2024-11-03 2024-12-03 2024-03-13",
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.25, "30%", "12.5%", "40%"], "0.25 0.3 0.125 0.4"),
        ([1.25, 1.5, "130%"], "1.25 1.5 1.3"),
        ([0.002, 0.004, "0.5%"], "0.002 0.004 0.005"),
        ([25, 40, "30%"], "25 40 30"),
        ([0.5, 0.9, "1.2%"], "0.5 0.9 1.2"),
    ],
)
def test_typed_and_stored_percentages_have_one_scale(values, expected):
    assert format_columns(parse_table(build_formatted_column(values, "General")))["y"] == expected


def build_compound_file(stream_name):
    """Return an OLE file whose sector 0 is the allocation table and whose sector 1 is the directory."""
    header = struct.pack(
        "<8s22xH16xI4xI8xI4xI", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 9, 1, 4096, 2**32 - 2, 0
    )
    sectors = (header, b"", stream_name.encode("utf-16-le") + b"\0\0")
    return b"".join(sector.ljust(512, b"\xff") for sector in sectors)


@pytest.mark.parametrize(
    "content",
    [
        build_compound_file("EncryptedPackage"),
        build_zip({"META-INF/manifest.xml": "<manifest:encryption-data/>"}),
    ],
    ids=["xlsx", "ods"],
)
def test_an_encrypted_workbook_is_refused_by_name(content):
    assert "protected by a password" in read_error_message(content)


# Like calamine, the key derivation releases the GIL and never checks for signals.
SLOW_READER_SCRIPT = """
import hashlib, signal, sys, python_calamine
from bvdesk.cli import main

def load_slowly(*arguments, **keywords):
    print("loading", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

signal.signal(signal.SIGINT, signal.default_int_handler)
python_calamine.CalamineWorkbook.get_sheet_by_name = load_slowly
sys.exit(main(["inspect", sys.argv[1]]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to a single process")
def test_sigint_ends_the_command_while_a_sheet_loads(tmp_path):
    (path := tmp_path / "slow.xlsx").write_bytes(build_shared_string_xlsx("a", row_count=30))
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_READER_SCRIPT, path], stdout=subprocess.PIPE
    ) as process:
        try:
            assert process.stdout.readline() == b"loading\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) == 130
        finally:
            process.kill()
