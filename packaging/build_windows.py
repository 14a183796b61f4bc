"""Build of the portable .zip and the installer, on Windows or on Linux under Wine."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import debian
from bundling import (
    PACKAGING,
    VERSION,
    get_sign_command,
    measure_megabytes,
    prepare_build_python,
    prepare_output_path,
    run_command,
    run_pyinstaller,
    sign_files,
    write_checksums,
)
from wine import prepare_windows_python

ZIP = f"bvdesk-{VERSION}-windows-x64.zip"
INSTALLER = f"bvdesk-{VERSION}-windows-x64-setup.exe"


def build_bundles() -> None:
    is_windows = os.name == "nt"
    if not is_windows:
        debian.install_packages(debian.find_missing_packages({"makensis": "nsis"}))
    elif not shutil.which("makensis"):
        sys.exit("Install NSIS 3.08 or later first, and put its directory on the PATH.")
    bundle = run_pyinstaller("windows", [prepare_build_python()] if is_windows else prepare_windows_python())
    sign_files(*bundle.glob("*.exe"))
    # A command prompt prefers .com to .exe: typing "bvdesk" runs the console executable.
    (bundle / "bvdesk-console.exe").rename(bundle / "bvdesk.com")
    shutil.copy(PACKAGING / "windows" / "Check this PC.cmd", bundle)
    archive, installer = prepare_output_path(ZIP), prepare_output_path(INSTALLER)
    shutil.make_archive(str(archive.with_suffix("")), "zip", bundle.parent, bundle.name)
    _build_installer(bundle, installer, "x86-unicode" if is_windows else "amd64-unicode")
    sign_files(installer)
    write_checksums("windows", bundle, [archive, installer])


def _build_installer(bundle: Path, installer: Path, target: str) -> None:
    """Compile installer.nsi for `target`. NSIS for Windows has only 32-bit stubs, which wine64 cannot run."""
    build_directory = bundle.parent.parent
    (build_directory / "removals.nsh").write_text(format_removal_script(bundle), encoding="utf-8-sig")
    definitions = {
        "VERSION": VERSION,
        "BUILD_DIRECTORY": build_directory,
        "OUTPUT": installer,
        "TARGET": target,
    }
    definitions["KILOBYTES"] = round(measure_megabytes(bundle) * 1e6 / 1024)
    if sign_command := get_sign_command():
        definitions["SIGN"] = (subprocess.list2cmdline if os.name == "nt" else shlex.join)(sign_command)
    options = [f"-D{name}={value}" for name, value in definitions.items()]
    run_command("makensis", "-V2", *options, PACKAGING / "windows" / "installer.nsi")


def format_removal_script(bundle: Path) -> str:
    """Return NSIS commands that delete each file of `bundle` by name, then each empty directory."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(bundle))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)
