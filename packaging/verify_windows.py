"""Verification of the Windows bundle under Wine: installation, self-test, agreement with Linux, removal."""

import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import debian
import verify_linux
from assertions import assert_size_limits, assert_true
from build_windows import INSTALLER
from bundling import DIST, run_command
from debian_chroot import create_chroot_command, prepare_chroot
from environment import ROOT, Command
from virtual_display import VirtualDisplay, start_virtual_display
from wine import PYTHON, WINE, WINE_VARIABLES
from wine_icu import install_icu

REPORT = ROOT / "build" / "check-windows.txt"
# One digit more than the window shows. An unpenalized kernel fit magnifies rounding into the sixth digit.
RELATIVE_TOLERANCE = 1e-4
MIN_DENOMINATOR = 1e-6


def verify_bundles() -> None:
    run_command("sha256sum", "--check", "SHA256SUMS-windows.txt", cwd=DIST)
    # Debian 13 has Wine 10. Under Wine 8, Qt cannot open a window.
    root = prepare_chroot("trixie", "wine", "wine64", "fonts-wine", "fonts-dejavu-core")
    with tempfile.TemporaryDirectory() as temporary_directory, start_virtual_display() as display:
        prefix, installer = Path(temporary_directory), f"/dist/{INSTALLER}"
        drive = prefix / "drive_c"
        mounts = {"/wine": ("rw", prefix), "/dist": ("ro", DIST)}
        variables = [f"DISPLAY={display.name}", "HOME=/root", "WINEPREFIX=/wine", *WINE_VARIABLES]
        wine = [*create_chroot_command(root, "root", mounts, *variables), *WINE]
        run_command(*wine, "winecfg", "-v", "win10")
        shutil.copy(PYTHON / "ucrtbase.dll", drive / "windows" / "system32")
        install_icu(PYTHON, drive / "windows" / "system32")
        # Given a monitor's colour profile, Qt calls a function that Wine lacks.
        for profile in drive.glob("windows/system32/spool/drivers/color/*"):
            profile.unlink()

        run_command(*wine, installer, "/S", "/CurrentUser")
        install_path = "users/root/AppData/Local/Programs/bvdesk"
        assert_size_limits(DIST / INSTALLER, drive / install_path)
        _assert_registered(prefix, "users", "user.reg")
        run_command(
            *wine, f"C:/{install_path}/bvdesk.com", "check", "--thorough", "--report", "C:/report.txt"
        )
        shutil.copy(drive / "report.txt", REPORT)
        _compare_with_linux()
        _verify_uninstall(wine, prefix, install_path)

        install_path = "Salle d'été/bvdesk"
        for _ in ("install", "upgrade"):
            # Separate arguments, since /D= takes the rest of the line and no quotes.
            run_command(*wine, installer, "/S", "/AllUsers", "/D=C:\\Salle", "d'été\\bvdesk")
        _assert_registered(prefix, "ProgramData", "system.reg")
        run_command(*wine, f"C:/{install_path}/bvdesk.exe", "check")
        (drive / "week 1.bvdesk").write_text("[model]\ndegree = 9\n")
        with display.run_until_plotted([*wine, "start", "/wait", "C:\\week 1.bvdesk"]):
            time.sleep(3)
            display.save_screenshot(REPORT.with_suffix(".png"))
        _verify_uninstall(wine, prefix, install_path)

        _verify_interactive_install(wine, drive, display)
        _verify_min_windows_build(wine, drive)


def _verify_interactive_install(wine: Command, drive: Path, display: VirtualDisplay) -> None:
    """Run the installer without /S, and accept the default of each page."""
    debian.install_packages(debian.find_missing_packages({"xdotool": "xdotool"}))
    with subprocess.Popen([*wine, f"/dist/{INSTALLER}", "/D=C:\\interactive"]) as process:
        while process.poll() is None:  # `wine` has its own timeout
            display.press_key("Return")
            time.sleep(0.5)
    assert_true((drive / "interactive" / "bvdesk.exe").exists(), "/D= applies without /S")


def _verify_min_windows_build(wine: Command, drive: Path) -> None:
    key = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion"
    for build, expected_status in ((17762, 2), (17763, 0)):
        run_command(*wine, "reg", "add", key, "/v", "CurrentBuildNumber", "/d", str(build), "/f")
        status = subprocess.call([*wine, f"/dist/{INSTALLER}", "/S", f"/D=C:\\{build}"])
        assert_true(
            status == expected_status and (drive / str(build)).exists() == (status == 0),
            f"the installer exits with status {expected_status} on Windows build {build}",
        )


def _assert_registered(prefix: Path, menu_root: str, hive: str) -> None:
    shortcuts = {path.stem for path in (prefix / "drive_c" / menu_root).rglob("bvdesk/*.lnk")}
    assert_true(
        shortcuts == {"bvdesk", "Check this PC", "bvdesk command line"},
        f"the Start menu is under {menu_root}",
    )
    keys = (prefix / hive).read_text(encoding="utf-8")
    assert_true(r"Classes\\.bvdesk]" in keys and r"Uninstall\\bvdesk]" in keys, f"the file type is in {hive}")


def _verify_uninstall(wine: Command, prefix: Path, install_path: str) -> None:
    install_directory = prefix / "drive_c" / install_path
    (user_file := install_directory / "site" / "marks.csv").parent.mkdir()
    user_file.touch()
    run_command(*wine, f"C:/{install_path}/uninstall.exe", "/S")
    assert_true(
        sorted(install_directory.rglob("*")) == [user_file.parent, user_file],
        "uninstalling leaves the user's file, and no other",
    )
    keys = "".join(path.read_text(encoding="utf-8") for path in prefix.glob("*.reg"))
    leftovers = re.search(r"\\\.?bvdesk(\.experiment)?\]", keys) or list(
        prefix.glob("drive_c/**/bvdesk/*.lnk")
    )
    assert_true(not leftovers, "uninstalling clears the registry and the Start menu")


def _compare_with_linux() -> None:
    actual, expected = (
        parse_model_results(path.read_text(encoding="utf-8")) for path in (REPORT, verify_linux.REPORT)
    )
    assert_true(actual and actual.keys() == expected.keys(), "both systems fitted the same models")
    differences = {
        key: abs(actual[key] - expected[key]) / max(abs(expected[key]), MIN_DENOMINATOR) for key in actual
    }
    worst_key = max(differences, key=differences.__getitem__)
    assert_true(
        differences[worst_key] <= RELATIVE_TOLERANCE,
        f"all {len(actual)} numbers agree with Linux's; the largest relative difference is "
        f"{differences[worst_key]:.0e}, for {worst_key}",
    )


def parse_model_results(report: str) -> dict[tuple[str, str], float]:
    """Return the values in a self-test `report`, keyed by model and term."""
    return {
        (model, term): float(value)
        for model, terms in re.findall(r"^ok +Model (.+?): (.+)$", report, re.MULTILINE)
        for term, value in map(str.split, terms.split(", "))
    }
