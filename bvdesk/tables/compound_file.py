"""The Workbook stream of an OLE compound file ([MS-CFB]), the container of xls."""

import struct
from collections.abc import Iterable

from bvdesk.utils.errors import InputError

PASSWORD_MESSAGE = "The workbook is protected by a password. Save a copy without one."
_ENTRY_BYTES = 128


def read_workbook_stream(content: bytes) -> bytes:
    """Return the stream; empty if it is absent, or small enough (under 4 KiB) for the mini stream."""
    shift, directory_start, mini_cutoff, difat_index = struct.unpack_from("<30xH16xI4xI8xI", content)
    if shift not in (9, 12):
        raise ValueError(f"sector shift {shift} is invalid")
    sector_size = 1 << shift
    sector_count = len(content) // sector_size  # bounds every chain, which may be cyclic

    def read_sectors(indices: Iterable[int]) -> bytes:
        return b"".join(content[(index + 1) << shift : (index + 2) << shift] for index in indices)

    fat_indices = _unpack_indices(content[76:512])
    while difat_index < sector_count and len(fat_indices) < sector_count:
        *indices, difat_index = _unpack_indices(read_sectors([difat_index]))
        fat_indices += indices
    fat = _unpack_indices(read_sectors(fat_indices[: 4 * sector_count // sector_size + 1]))

    def read_chain(index: int) -> bytes:
        indices: list[int] = []
        while index < len(fat) and len(indices) < sector_count:
            indices.append(index)
            index = fat[index]
        return read_sectors(indices)

    directory = read_chain(directory_start)
    for offset in range(0, len(directory) - _ENTRY_BYTES + 1, _ENTRY_BYTES):
        name, start, size = struct.unpack_from("<64s52xII", directory, offset)
        name = name.decode("utf-16-le", "replace").partition("\0")[0].lower()
        if name == "encryptedpackage":  # an xlsx file with a password
            raise InputError(PASSWORD_MESSAGE, "table")
        if name in ("workbook", "book"):
            return read_chain(start)[:size] if size >= mini_cutoff else b""
    return b""


def _unpack_indices(content: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(content) // 4}I", content))
