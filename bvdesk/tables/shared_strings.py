"""The expanded length of a workbook's text: calamine copies a shared string into each cell that uses it."""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from typing import IO
from xml.parsers import expat

from bvdesk.tables.compound_file import PASSWORD_MESSAGE
from bvdesk.utils.errors import InputError

MAX_CHARACTERS = 250_000_000

_CHUNK_BYTES = 2**20
_XLSX_REFERENCE = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v\b[^<>]{0,200}>\s*(\d{1,10})""")
_XLSB_STRING, _XLSB_REFERENCE = 19, 7  # [MS-XLSB] BrtSSTItem, BrtCellIsst
_XLS_STRINGS, _XLS_REFERENCE, _XLS_CONTINUE, _XLS_PASSWORD = 0xFC, 0xFD, 0x3C, 0x2F  # [MS-XLS] record types


class TextCounter:
    """Count the characters of all cells, and enforce `MAX_CHARACTERS`."""

    def __init__(self) -> None:
        self.string_lengths: Sequence[int] = ()
        self._character_count = 0

    def add_characters(self, character_count: int) -> None:
        self._character_count += character_count
        if self._character_count > MAX_CHARACTERS:
            raise InputError(
                f"The workbook's cells hold more than {MAX_CHARACTERS:,} characters of text, the limit. "
                "Delete the columns with long texts.",
                "table",
            )

    def add_references(self, indices: Iterable[int]) -> None:
        lengths = self.string_lengths
        self.add_characters(sum(lengths[index] for index in indices if index < len(lengths)))


def read_xlsx_lengths(stream: IO[bytes]) -> list[int]:
    """Return the length of each string in sharedStrings.xml."""
    lengths = [0]

    def add_text(text: str) -> None:
        lengths[-1] += len(text)

    def end_element(tag: str) -> None:
        if tag == "si" or tag.endswith(":si"):
            lengths.append(0)

    parser = expat.ParserCreate()
    parser.CharacterDataHandler, parser.EndElementHandler = add_text, end_element
    while chunk := stream.read(_CHUNK_BYTES):
        parser.Parse(chunk)
    return lengths


def find_xlsx_references(xml: bytes) -> Iterable[int]:
    """Return the shared string index of each text cell in a worksheet's `xml`."""
    return map(int, _XLSX_REFERENCE.findall(xml))


def read_xlsb_lengths(content: bytes) -> list[int]:
    """Return the length of each string in sharedStrings.bin."""
    return list(_read_xlsb_fields(content, _XLSB_STRING, 1))


def find_xlsb_references(content: bytes) -> Iterable[int]:
    """Return the shared string index of each text cell in a binary worksheet."""
    return _read_xlsb_fields(content, _XLSB_REFERENCE, 8)


def _read_xlsb_fields(content: bytes, record_type: int, field_offset: int) -> Iterator[int]:
    """Yield the uint32 at `field_offset` in each record of `record_type`."""
    offset = 0
    while offset < len(content):
        current_type, offset = _read_varint(content, offset)
        size, offset = _read_varint(content, offset)
        if current_type == record_type:
            yield struct.unpack_from("<I", content, offset + field_offset)[0]
        offset += size


def _read_varint(content: bytes, offset: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(content[offset : offset + 4]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    return value, offset + 4


def validate_xls_text(stream: bytes) -> None:
    """Raise `InputError` if the text in `stream`, the Workbook stream of an xls file, exceeds the limit."""
    fragments, indices = [], []
    offset, previous_type = 0, 0
    while offset + 4 <= len(stream):
        record_type, size = struct.unpack_from("<HH", stream, offset)
        body = stream[offset + 4 : offset + 4 + size]
        offset += 4 + size
        if record_type == _XLS_PASSWORD:
            raise InputError(PASSWORD_MESSAGE, "table")
        if record_type != _XLS_CONTINUE:
            previous_type = record_type
        if previous_type == _XLS_STRINGS:
            fragments.append(body)
        elif record_type == _XLS_REFERENCE:
            indices.append(int.from_bytes(body[6:10], "little"))
    counter = TextCounter()
    counter.string_lengths = list(_read_xls_lengths(fragments))
    counter.add_references(indices)


def _read_xls_lengths(fragments: Sequence[bytes]) -> Iterator[int]:
    """Yield the string lengths in `fragments`, the bodies of the SST record and its CONTINUE records."""
    offset, remaining_characters, trailing_bytes = 8, 0, 0
    for fragment in fragments:
        while offset < len(fragment):
            if remaining_characters:  # a continued string repeats its flags
                flags, offset = fragment[offset], offset + 1
            elif trailing_bytes:  # formatting runs and phonetic data
                skipped_bytes = min(trailing_bytes, len(fragment) - offset)
                offset, trailing_bytes = offset + skipped_bytes, trailing_bytes - skipped_bytes
                continue
            elif offset + 3 > len(fragment):
                break
            else:
                remaining_characters, flags = struct.unpack_from("<HB", fragment, offset)
                yield remaining_characters
                offset += 3
                for flag, field_size, item_size in ((8, 2, 4), (4, 4, 1)):
                    if flags & flag:
                        field = fragment[offset : offset + field_size]
                        trailing_bytes += item_size * int.from_bytes(field, "little")
                        offset += field_size
            character_size = 1 + (flags & 1)
            consumed_characters = min(remaining_characters, (len(fragment) - offset) // character_size)
            offset, remaining_characters = (
                offset + consumed_characters * character_size,
                remaining_characters - consumed_characters,
            )
        offset = 0
