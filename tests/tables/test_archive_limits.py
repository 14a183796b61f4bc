import struct

import pytest

from bvdesk.tables import shared_strings
from tests.tables.builders import (
    build_shared_string_xlsx,
    build_zip,
    read_error_message,
)

TEXT_LENGTH, ROW_COUNT = 20_000, 30
TEXT = "a" * TEXT_LENGTH


def build_ods(cell):
    row = f'<table:table-row table:number-rows-repeated="{ROW_COUNT // 2}">{cell}</table:table-row>'
    return build_zip({"content.xml": f"<table:table>{row}</table:table>"})


def build_ods_cell(attributes="", body=""):
    return f'<table:table-cell table:number-columns-repeated="2" {attributes}>{body}</table:table-cell>'


def build_xlsb():
    size = 5 + 2 * TEXT_LENGTH
    header = bytes([19, size & 127 | 128, size >> 7 & 127 | 128, size >> 14])
    return build_zip(
        {
            "xl/sharedStrings.bin": header + struct.pack("<BI", 0, TEXT_LENGTH) + TEXT.encode("utf-16-le"),
            "xl/worksheets/sheet1.bin": struct.pack("<BBIII", 7, 12, 0, 0, 0) * ROW_COUNT,
        }
    )


def build_xls():
    """Return a rich-text string that continues in UTF-16, then TEXT across three records."""
    first_string = struct.pack("<IIHBH", ROW_COUNT, 2, 4, 8, 1) + b"ab"
    second_string = struct.pack("<HB", TEXT_LENGTH, 0) + b"a" * 8000
    records = [
        (0xFC, first_string),
        (0x3C, b"\1c\0d\0" + bytes(4) + second_string),
        *[(0x3C, b"\0" + b"a" * 6000)] * 2,
        *[(0xFD, struct.pack("<HHHI", row, 0, 0, 1)) for row in range(ROW_COUNT)],
    ]
    stream = b"".join(struct.pack("<HH", record_type, len(body)) + body for record_type, body in records)
    end, sector_count = 0xFFFFFFFE, -(-len(stream) // 512)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<22xH16xI4xI8xI4xI", 9, 1, 4096, end, 0)
    fat = struct.pack(f"<{sector_count + 2}I", end, end, *range(3, sector_count + 2), end)
    directory = struct.pack("<64s52xII", "Workbook".encode("utf-16-le"), 2, len(stream))
    return header.ljust(512, b"\xff") + fat.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream


WORKBOOKS = {
    "xlsx": build_shared_string_xlsx(TEXT, ROW_COUNT),
    "xlsb": build_xlsb(),
    "xls": build_xls(),
    "ods text": build_ods(build_ods_cell('office:value-type="string"', f"<text:p>{TEXT}</text:p>")),
    "ods attribute": build_ods(build_ods_cell(f'office:string-value="{TEXT}"')),
    "ods spaces": build_ods(build_ods_cell(body=f'<text:p><text:s text:c="{TEXT_LENGTH}"/></text:p>')),
}


@pytest.mark.parametrize("file_format", WORKBOOKS)
def test_a_shared_string_counts_once_for_each_cell(monkeypatch, file_format):
    monkeypatch.setattr(shared_strings, "MAX_CHARACTERS", TEXT_LENGTH * ROW_COUNT)
    assert "characters of text" not in read_error_message(WORKBOOKS[file_format])
    monkeypatch.setattr(shared_strings, "MAX_CHARACTERS", TEXT_LENGTH * ROW_COUNT - 1)
    assert "more than 599,999 characters of text" in read_error_message(WORKBOOKS[file_format])


def test_a_small_workbook_that_expands_past_the_text_limit_is_rejected():
    content = build_shared_string_xlsx(TEXT, row_count=30_000)  # the sheet spans two chunks
    assert len(content) < 2**18
    assert "more than 250,000,000 characters" in read_error_message(content)
