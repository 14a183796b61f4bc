"""Atomic writes to validated paths: a failed write leaves the existing file unchanged."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from bvdesk.utils.errors import InputError

InputPaths = Iterable[str | Path | None]

# In seconds. On Windows a rename fails while a virus scanner or a sync client has either file open.
RETRY_DELAYS = (0.05, 0.1, 0.2, 0.4)


def validate_output_path(path: Path, suffixes: Sequence[str], input_paths: InputPaths = ()) -> None:
    """Raise InputError if `path` is the same file as one of `input_paths`, or has none of `suffixes`."""
    for input_path in filter(None, input_paths):
        with contextlib.suppress(OSError):  # one of the two does not exist, so they differ
            if path.samefile(input_path):
                raise InputError(f"{path.name} is one of the files being read. Choose another name.")
    if path.suffix.lower() not in suffixes:
        suffix_list = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
        raise InputError(f"Cannot write {path.name}: the name must end in {suffix_list}.")


def write_atomically(
    path: Path, content: bytes, suffixes: Sequence[str], input_paths: InputPaths = ()
) -> None:
    """Replace the file at `path` with `content`, or raise InputError.

    `suffixes` are valid for the format of `content`. `input_paths` are the files it was derived from.
    """
    validate_output_path(path, suffixes, input_paths)
    try:
        _write_through_temporary_file(path, content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _write_through_temporary_file(path: Path, content: bytes) -> None:
    target = Path(os.path.realpath(path))  # replace a symlink's target, not the symlink
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        cause = "it is read-only" if target.is_file() else "it is not a file"
        raise InputError(f"Cannot write {path}: {cause}.")
    # tempfile would create the file with mode 0600, so that only its owner could read it.
    temporary_path = target.parent / f".bvdesk-{os.urandom(6).hex()}.tmp"
    try:
        with temporary_path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # a new file, or a drive without permissions
            shutil.copymode(target, temporary_path)
        _replace_with_retries(temporary_path, target)
    finally:
        with contextlib.suppress(OSError):
            temporary_path.unlink()


def _replace_with_retries(source: Path, target: Path) -> None:
    for delay in (0, *RETRY_DELAYS):
        time.sleep(delay)
        with contextlib.suppress(PermissionError):
            source.replace(target)
            return
    raise InputError(
        f"Cannot write {target}: another program may have it open. "
        "Close it in Excel or any other program, let OneDrive finish syncing, and try again."
    )
