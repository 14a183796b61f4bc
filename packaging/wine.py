"""A Windows Python under Wine, so that Linux can build the Windows bundle."""

import json
import shutil
import sys
from pathlib import Path

import debian
import wine_icu
from bundling import CACHE, prepare_build_python, run_command
from environment import PINS, ROOT, Command, compute_fingerprint

PYTHON = CACHE / "windows-python"
WINDOWS_PYTHON_VERSION = "3.14.6"
PROGRAMS = {"wine": "wine", "wineserver": "wine64", "Xvfb": "xvfb", "xauth": "xauth"}
WINE_VARIABLES = [
    "WINEDEBUG=-all",
    "LC_ALL=C.UTF-8",
    # Wine's own C runtime lacks functions that NumPy calls.
    "WINEDLLOVERRIDES=mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase=n,b",
]
# Python under Wine can write only to a pipe, and Wine's services must end before their display does.
_WINE_SCRIPT = '{ : | wine "$@" 2>&1; status=$?; wineserver -w; exit $status; } | cat'
WINE = ["bash", "-o", "pipefail", "-c", _WINE_SCRIPT, "wine"]


def prepare_windows_python() -> Command:
    """Return the command that runs a Windows Python with PyInstaller and bvdesk's dependencies."""
    debian.install_packages(debian.find_missing_packages(PROGRAMS))
    prefix, path = CACHE / "wine", f"Z:{PYTHON};Z:{PYTHON}/Library/bin".replace("/", "\\")
    wine = ["env", *WINE_VARIABLES, f"WINEPREFIX={prefix}", f"WINEPATH={path}", "xvfb-run", "-a", *WINE]
    stamp = PYTHON / f"ready-{compute_fingerprint(WINDOWS_PYTHON_VERSION, wine_icu.VERSION)}"
    if not stamp.exists():
        _create_python()
        _install_wheels()
        run_command(*wine, "winecfg", "-v", "win10")
        wine_icu.install_icu(PYTHON, prefix / "drive_c" / "windows" / "system32")
        stamp.touch()
    return [*wine, PYTHON / "python.exe"]


def _create_python() -> None:
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba first: it fetches Python for Windows from conda-forge.")
    shutil.rmtree(PYTHON, ignore_errors=True)
    source = ["--platform", "win-64", "--override-channels", "-c", "conda-forge"]
    packages = f"python={WINDOWS_PYTHON_VERSION}", f"icu={wine_icu.VERSION}"
    run_command("micromamba", "create", "--yes", "--prefix", PYTHON, *source, *packages)
    (PYTHON / "DLLs" / "_wmi.pyd").unlink()  # it aborts under Wine 8, and `platform` does without it
    # Created for the Linux layout, and on Windows the same directory as Lib.
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)
    # Beside Python's own licence, where licenses.py reads them.
    for name in ("bzip2", "libexpat", "libffi", "libzlib", "vc14_runtime"):
        record = json.loads(next(PYTHON.glob(f"conda-meta/{name}-*.json")).read_bytes())
        for license in Path(record["extracted_package_dir"], "info", "licenses").iterdir():
            if license.suffix.lower() in ("", ".txt"):
                shutil.copyfile(license, PYTHON / f"LICENSE_{name}.txt")


def _install_wheels() -> None:
    """Install the Windows wheels with uv, because pip evaluates environment markers for its own system."""
    run_command(
        *(
            prepare_build_python(),
            "-m",
            "uv",
            "pip",
            "install",
            "--quiet",
            "--only-binary=:all:",
            "--link-mode=copy",
        ),
        *("--python-platform=windows", f"--python-version={WINDOWS_PYTHON_VERSION}"),
        *("--target", PYTHON / "Lib" / "site-packages", "-c", PINS),
        *("-r", ROOT / "pyproject.toml", "pyinstaller"),
    )
