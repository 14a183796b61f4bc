"""Locations of the bundled resources and of the site directory."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent.parent
_SYSTEM_DATA_DIRECTORIES = {
    "win32": os.environ.get("PROGRAMDATA", r"C:\ProgramData"),
    "darwin": "/Library/Application Support",
}

# The resources are inside the package in a wheel or a bundle, and next to it in a checkout.
RESOURCES = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "resources").is_dir() else _PACKAGE_DIRECTORY.parent
) / "resources"


def get_site_directory() -> Path:
    """Return the directory of the lessons and tables installed for a whole class. It may not exist."""
    if override := os.environ.get("BVDESK_SITE"):
        return Path(override)
    if getattr(sys, "frozen", False) and (bundle_site := Path(sys.executable).with_name("site")).is_dir():
        return bundle_site
    return Path(_SYSTEM_DATA_DIRECTORIES.get(sys.platform, "/usr/local/share"), "bvdesk")


def list_site_files(suffixes: Collection[str]) -> list[Path]:
    """Return the sorted paths, at any depth in the site directory, that have one of `suffixes`."""
    paths = (Path(parent, name) for parent, _, names in os.walk(get_site_directory()) for name in names)
    # A leading dot or tilde marks a hidden file or an editor's lock file.
    return sorted(path for path in paths if path.suffix.lower() in suffixes and path.name[0] not in ".~")
