"""The user's profile directory, which holds settings, recovery files and the log."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, QStandardPaths

DEFAULT_WINDOW_SIZE = QSize(1280, 640)
PROFILE_VARIABLE = "BVDESK_PROFILE"


def get_profile_directory() -> Path:
    """Return an absolute path, which may not exist until `is_profile_writable` creates it."""
    data_directory = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get(PROFILE_VARIABLE) or Path(data_directory, "bvdesk")).absolute()


def open_settings() -> QSettings:
    return QSettings(str(get_profile_directory() / "settings.ini"), QSettings.Format.IniFormat)


def is_profile_writable() -> bool:
    """Create the directory and write a file, because permissions reveal no full disk or read-only share."""
    probe_path = get_profile_directory() / f".probe-{os.getpid()}"
    try:
        get_profile_directory().mkdir(parents=True, exist_ok=True)
        try:
            probe_path.write_bytes(b"probe")
        finally:
            probe_path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
