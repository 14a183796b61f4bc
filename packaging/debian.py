"""Debian and Ubuntu packages for the system libraries and programs that pip cannot install."""

import ctypes
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable

# The libraries that Qt's wheels link against, and the package that provides each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def find_missing_qt_packages() -> list[str]:
    return [package for library, package in QT_LIBRARIES.items() if not _is_loadable(library)]


def find_missing_packages(package_by_program: dict[str, str]) -> list[str]:
    """Return the package of each program in `package_by_program` that is not on the PATH."""
    return [package for program, package in package_by_program.items() if not shutil.which(program)]


def install_packages(packages: Iterable[str]) -> None:
    """Install `packages` when run as root. Otherwise exit with the command that installs them."""
    names = sorted(set(packages))
    if not names:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Install your system's equivalents of these Debian packages first:\n  {' '.join(names)}")
    command = ["apt-get", "install", "-y", "--no-install-recommends", *names]
    if os.geteuid() != 0:
        sys.exit(
            "Some system packages are missing. Install them with this command, then try again:\n"
            f"  sudo apt-get update && sudo {' '.join(command)}"
        )
    subprocess.run(["apt-get", "update"], check=False)  # one unreachable source need not stop the rest
    subprocess.run(command, check=True, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def find_owning_packages(libraries: Iterable[str]) -> list[str]:
    patterns = [f"*/{sysconfig.get_config_var('MULTIARCH')}/{name}" for name in libraries]
    lines = (
        subprocess.check_output(["dpkg-query", "-S", *patterns], text=True).splitlines() if patterns else []
    )
    return sorted({line.partition(":")[0] for line in lines if not line.startswith("diversion")})


def _is_loadable(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
