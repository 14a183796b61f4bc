"""Assertions on a built bundle, which print their result."""

import sys
from pathlib import Path

from bundling import measure_megabytes

MAX_DOWNLOAD_MB, MAX_INSTALLED_MB = 80, 230


def assert_true(condition: object, description: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {description}")
    print(f"Passed: {description}", flush=True)


def assert_size_limits(download: Path, install_directory: Path) -> None:
    for path, limit in ((download, MAX_DOWNLOAD_MB), (install_directory, MAX_INSTALLED_MB)):
        size = measure_megabytes(path)
        assert_true(size <= limit, f"{path.name} is {size:.1f} MB, within the limit of {limit} MB")
