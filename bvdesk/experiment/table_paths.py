"""A table's path as an experiment file stores it: relative to that file, and valid UTF-8."""

import contextlib
import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

_ENCODED_PREFIX = "percent-encoded:"


def encode_table_path(table: str, directory: Path) -> str:
    """Return `table` relative to `directory`, valid whether or not `directory` is reached by a symlink."""
    name, real_directory = table, os.path.realpath(directory)
    real_table = Path(os.path.realpath(Path(table).parent), Path(table).name)
    with contextlib.suppress(ValueError):  # on another drive
        name = os.path.relpath(table, directory)
        if os.path.realpath(Path(real_directory, name)) != os.path.realpath(table):
            name = table  # in case the real paths are on different drives
            name = os.path.relpath(real_table, real_directory)
    name = Path(name).as_posix()
    if name.startswith(_ENCODED_PREFIX) or any("\ud800" <= character <= "\udfff" for character in name):
        return _ENCODED_PREFIX + quote(os.fsencode(name))
    return name


def decode_table_path(name: str, directory: Path) -> str:
    """Return the absolute path of `name`, which is relative to `directory`.

    If `directory` is a symlink, `..` is its target's parent, or the symlink's parent if no table is there.
    """
    if name.startswith(_ENCODED_PREFIX):
        with contextlib.suppress(UnicodeDecodeError):  # Windows has no such name: the table is not found
            name = os.fsdecode(unquote_to_bytes(name.removeprefix(_ENCODED_PREFIX)))
    lexical_path = os.path.normpath(directory.absolute() / name)
    physical_path = os.path.normpath(Path(os.path.realpath(directory), name))
    if Path(physical_path).exists() and os.path.realpath(physical_path) != os.path.realpath(lexical_path):
        return physical_path
    return lexical_path
