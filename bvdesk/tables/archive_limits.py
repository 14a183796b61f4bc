"""Size limits of a workbook, validated before calamine allocates every cell."""

import io
import re
import struct
import zipfile
import zlib
from collections import defaultdict
from typing import IO
from xml.parsers import expat

from bvdesk.tables import shared_strings
from bvdesk.tables.compound_file import PASSWORD_MESSAGE, read_workbook_stream
from bvdesk.tables.merged_cells import CellRange
from bvdesk.tables.shared_strings import TextCounter
from bvdesk.utils.errors import InputError

MAX_UNPACKED_BYTES = 500 * 2**20
MAX_CELLS = 20_000_000  # in all sheets, each from A1 to its last filled row and column
CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    expat.ExpatError,
    EOFError,
    RuntimeError,
    ValueError,
    LookupError,
    struct.error,
)

_CHUNK_BYTES = 2**20
_ODS_MANIFEST = "META-INF/manifest.xml"
_ODS_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>]{0,200}(?<!/)>')


def scan_archive(content: bytes) -> dict[str, list[CellRange]] | None:
    """Return the merged ranges of an ods file by sheet; None if calamine has to load them, which takes time.

    Raise `InputError` if `content` exceeds a limit, or one of `CORRUPTION_ERRORS` if it is unreadable.
    """
    if not content.startswith(b"PK"):
        shared_strings.validate_xls_text(read_workbook_stream(content))
        return None
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            limit_megabytes = MAX_UNPACKED_BYTES // 2**20
            raise InputError(
                f"The workbook unpacks to more than {limit_megabytes} MB, the limit. Save it as CSV.", "table"
            )
        if _ODS_MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_ODS_MANIFEST):
            raise InputError(PASSWORD_MESSAGE, "table")
        cell_counter, text_counter = _CellCounter(), TextCounter()
        merged_ranges: dict[str, list[CellRange]] = {}
        can_have_ranges = False
        for member in members:
            if member.filename.lower().endswith("sharedstrings.xml"):
                with archive.open(member) as stream:
                    text_counter.string_lengths = shared_strings.read_xlsx_lengths(stream)
            elif member.filename.lower().endswith("sharedstrings.bin"):
                text_counter.string_lengths = shared_strings.read_xlsb_lengths(archive.read(member))
        for member in members:
            if member.filename == "content.xml":
                with archive.open(member) as stream:
                    merged_ranges = _measure_ods(stream, cell_counter, text_counter)
            elif "worksheets/" in member.filename and member.filename.endswith(".bin"):
                text_counter.add_references(shared_strings.find_xlsb_references(archive.read(member)))
                can_have_ranges = True
            elif "worksheets/" in member.filename:
                with archive.open(member) as stream:
                    can_have_ranges |= _measure_xlsx(stream, cell_counter, text_counter)
    return None if can_have_ranges else merged_ranges


class _CellCounter:
    """Count the cells in the bounding boxes of all sheets, and enforce `MAX_CELLS`."""

    def __init__(self) -> None:
        self._previous_cell_count = self._row_count = self._column_count = 0

    def start_sheet(self) -> None:
        self._previous_cell_count += self._row_count * self._column_count
        self._row_count = self._column_count = 0

    def include_cell(self, row: int, column: int) -> None:
        self._row_count, self._column_count = max(self._row_count, row), max(self._column_count, column)
        if self._previous_cell_count + self._row_count * self._column_count > MAX_CELLS:
            raise InputError(
                f"A sheet reaches row {self._row_count:,} and column {self._column_count:,}, "
                f"and the limit for a workbook is {MAX_CELLS:,} cells. "
                "Delete stray cells far from the table, or save it as CSV.",
                "table",
            )


def _measure_xlsx(stream: IO[bytes], cell_counter: _CellCounter, text_counter: TextCounter) -> bool:
    """Return whether the sheet has merged cells."""
    cell_counter.start_sheet()
    has_merged_cells = False
    window = remainder = b""
    while chunk := stream.read(_CHUNK_BYTES):
        window = window[-300:] + chunk  # a tag may span two chunks
        has_merged_cells |= b"mergeCell " in window
        # No reference spans a closing tag, so splitting at one counts each reference once.
        complete_xml, _, remainder = (remainder[-1000:] + chunk).rpartition(b"</")
        text_counter.add_references(shared_strings.find_xlsx_references(complete_xml))
        if cells := _FILLED_CELL.findall(window):
            letters = max({cell[0] for cell in cells}, key=lambda name: (len(name), name))
            column = sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
            cell_counter.include_cell(int(cells[-1][1]), column)
    return has_merged_cells


def _measure_ods(
    stream: IO[bytes], cell_counter: _CellCounter, text_counter: TextCounter
) -> dict[str, list[CellRange]]:
    """Return the ranges that are merged across rows, by sheet."""
    merged_ranges: dict[str, list[CellRange]] = defaultdict(list)
    sheet_name = ""
    row = column = 0
    row_repeats = cell_repeats = 1

    def count_text(text: str) -> None:
        text_counter.add_characters(len(text) * cell_repeats)

    def end_element(tag: str) -> None:
        nonlocal cell_repeats
        if tag in _ODS_CELL_TAGS:
            cell_repeats = 1

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, row_repeats, cell_repeats, sheet_name
        if tag in _ODS_CELL_TAGS:
            column_repeats = int(attributes.get("table:number-columns-repeated", 1))
            if (row_span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                merged_ranges[sheet_name].append(((row - 1, column), (row + row_span - 2, column)))
            column, cell_repeats = column + column_repeats, row_repeats * column_repeats
            if "office:value-type" in attributes:
                cell_counter.include_cell(row, column)
            count_text(attributes.get("office:string-value", "") + attributes.get("table:formula", ""))
        elif tag == "text:s":  # a run of spaces
            text_counter.add_characters(int(attributes.get("text:c", 1)) * cell_repeats)
        elif tag == "table:table-row":
            row_repeats = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + row_repeats, 0
        elif tag == "table:table":
            row, sheet_name = 0, attributes.get("table:name", "")
            cell_counter.start_sheet()

    parser = expat.ParserCreate()
    parser.StartElementHandler = start_element
    parser.CharacterDataHandler, parser.EndElementHandler = count_text, end_element
    while chunk := stream.read(_CHUNK_BYTES):
        parser.Parse(chunk)
    return merged_ranges
