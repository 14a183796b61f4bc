"""Verification of the Linux bundles on a minimal Debian with no Python, no network and a read-only home."""

import platform
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from assertions import assert_size_limits, assert_true
from build_linux import DEB, TAR
from bundling import DIST, run_command
from debian_chroot import create_chroot_command, prepare_chroot, run_apt_get
from environment import ROOT, Command
from virtual_display import start_virtual_display

REPORT = ROOT / "build" / "check-linux.txt"
MOUNT_POINT = "/media/Clé USB de l'école"


def verify_bundles() -> None:
    run_command("sha256sum", "--check", "SHA256SUMS-linux.txt", cwd=DIST)
    with tempfile.TemporaryDirectory() as temporary_directory, start_virtual_display() as display:
        root, drive = Path(temporary_directory, "root"), Path(temporary_directory, "drive")
        run_command("cp", "-a", prepare_chroot(platform.freedesktop_os_release()["VERSION_CODENAME"]), root)
        shutil.copy(DIST / DEB, root / "tmp")
        run_apt_get(root, "install", f"/tmp/{DEB}")
        assert_true(not list(root.glob("usr/bin/python*")), "the system has no Python")
        _create_portable_drive(drive)
        assert_size_limits(DIST / TAR, drive / "bvdesk")
        chroot = create_chroot_command(
            root, "nobody:nogroup", {MOUNT_POINT: ("ro", drive)}, f"DISPLAY={display.name}", "HOME=/home"
        )

        report = _run_check([*chroot, f"{MOUNT_POINT}/bvdesk/bvdesk", "check", "--thorough"])
        REPORT.write_text(report, encoding="utf-8")
        assert_true("/home/.local/share/bvdesk cannot be written" in report, "the home is read-only")
        assert_true(
            f"lessons 1, tables 1, in {MOUNT_POINT}/bvdesk/site" in report, "the site directory is found"
        )

        _run_check([*chroot, "bvdesk", "check"])
        with display.run_until_plotted([*chroot, "bvdesk"]):
            time.sleep(2)
            display.save_screenshot(REPORT.with_suffix(".png"))
        run_apt_get(root, "purge", "bvdesk")
        assert_true(not [*root.glob("opt/*"), *root.glob("usr/**/*bvdesk*")], "removal leaves no files")


def _create_portable_drive(drive: Path) -> None:
    (site := drive / "bvdesk" / "site").mkdir(parents=True)
    run_command("tar", "-xf", DIST / TAR, "-C", drive)
    for pattern in ("lessons/*.bvlesson", "data/*.csv"):
        shutil.copy(min((ROOT / "resources").glob(pattern)), site)


def _run_check(command: Command) -> str:
    process = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    print(process.stdout, end="")
    assert_true(process.returncode == 0, "the check passes")
    return process.stdout
