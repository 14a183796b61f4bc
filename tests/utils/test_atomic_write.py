import errno
import os
import time
from pathlib import Path

import pytest

from bvdesk import InputError
from bvdesk.utils.atomic_write import RETRY_DELAYS, write_atomically


def test_a_file_is_replaced_and_no_temporary_file_remains(tmp_path):
    path = tmp_path / "a"
    write_atomically(path, b"old", [path.suffix])
    write_atomically(path, b"new", [path.suffix])
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"new", [path])


def test_a_full_disk_leaves_the_old_file_intact(tmp_path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "a"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, b"new", [path.suffix])
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@pytest.mark.parametrize("name", ["absent/a", "."])
def test_a_path_that_cannot_be_a_file_is_rejected(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write_atomically(tmp_path / name, b"", [(tmp_path / name).suffix])


def deny_renames(monkeypatch, failure_count):
    """Make the first `failure_count` renames fail, as on Windows while another program has the file open."""
    errors = [PermissionError(errno.EACCES, "Access is denied")] * failure_count

    def replace(source, target):
        if errors:
            raise errors.pop()
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(time, "sleep", lambda _: None)


def test_a_briefly_locked_file_is_written(tmp_path, monkeypatch):
    deny_renames(monkeypatch, len(RETRY_DELAYS))
    write_atomically(path := tmp_path / "a.txt", b"new", [".txt"])
    assert path.read_bytes() == b"new"


def test_the_error_for_a_locked_file_says_what_to_close(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_bytes(b"old")
    deny_renames(monkeypatch, len(RETRY_DELAYS) + 1)
    with pytest.raises(InputError, match="Close it in Excel"):
        write_atomically(path, b"new", [".txt"])
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])
