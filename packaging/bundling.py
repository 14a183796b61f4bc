"""Build steps shared by all systems: directories, build tools, PyInstaller, signing and checksums."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import debian
from environment import ROOT, Command, find_missing_venv_packages, prepare_environment

PACKAGING = ROOT / "packaging"
DIST = ROOT / "dist"
CACHE = Path(os.environ.get("BVDESK_BUILD_CACHE") or Path.home() / ".cache" / "bvdesk-build")
# Parsed, not imported: the Python that runs the build scripts lacks bvdesk's dependencies.
(VERSION,) = re.findall(
    r'__version__ = "(.+)"', (ROOT / "bvdesk" / "__init__.py").read_text(encoding="utf-8")
)
SUMMARY = "See how a model's error splits into bias, variance and noise"


def run_command(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, check=True, cwd=cwd)


def prepare_build_python() -> Path:
    """Return the Python of an environment that has PyInstaller and bvdesk's dependencies."""
    directory = CACHE / "tools"
    if sys.platform == "linux":
        debian.install_packages(find_missing_venv_packages(directory) + debian.find_missing_qt_packages())
    return prepare_environment(directory, "bundle")


def create_empty_directory(directory: Path) -> Path:
    if directory.exists():
        shutil.rmtree(directory)
    directory.mkdir(parents=True)
    return directory


def run_pyinstaller(name: str, python: Command, *spec_arguments: str) -> Path:
    """Build a bundle with `python`, and return its directory, build/`name`/frozen/bvdesk."""
    build_directory = create_empty_directory(ROOT / "build" / name)
    run_command(prepare_build_python(), PACKAGING / "icons.py", build_directory / "icons")
    # Relative paths are also valid under Wine.
    options = ["--log-level=WARN", "--distpath=frozen", "--workpath=scratch", "../../packaging/bvdesk.spec"]
    run_command(*python, "-m", "PyInstaller", *options, "--", *spec_arguments, cwd=build_directory)
    bundle = build_directory / "frozen" / "bvdesk"
    _write_notices(bundle)
    return bundle


def _write_notices(bundle: Path) -> None:
    """Write resources/notices.txt beside the executable, followed by the names of the bundled licences."""
    resources = bundle / "_internal" / "bvdesk" / "resources"
    titles = sorted((path.stem for path in resources.glob("licences/*.txt")), key=str.lower)
    notices = (resources / "notices.txt").read_text(encoding="utf-8")
    index = "".join(f"  {title}\n" for title in titles)
    (bundle / "Third-party notices.txt").write_text(f"{notices}\nLicences in this bundle:\n{index}", "utf-8")


def get_sign_command() -> list[str]:
    """Return the arguments in BVDESK_SIGN, split by the rules of this system's shell."""
    lexer = shlex.shlex(os.environ.get("BVDESK_SIGN", ""), posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape, lexer.quotes = "", '"'  # backslashes and apostrophes are path characters
    return list(lexer)


def sign_files(*paths: Path) -> None:
    if command := get_sign_command():
        for path in paths:
            run_command(*command, path)


def prepare_output_path(name: str) -> Path:
    """Return dist/`name`, after deleting any previous build of it."""
    DIST.mkdir(exist_ok=True)
    (DIST / name).unlink(missing_ok=True)
    return DIST / name


def measure_megabytes(path: Path) -> float:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.lstat().st_size for file in files if not file.is_dir()) / 1e6


def write_checksums(system: str, bundle: Path, artifacts: Sequence[Path]) -> Path:
    """Print the sizes of `artifacts` and `bundle`, and return a new checksum file for `sha256sum -c`."""
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in artifacts]
    checksum_path = prepare_output_path(f"SHA256SUMS-{system}.txt")
    checksum_path.write_bytes("".join(lines).encode())
    for path in artifacts:
        print(f"{measure_megabytes(path):6.1f} MB  {path}")
    print(f"{measure_megabytes(bundle):6.1f} MB  installed")
    return checksum_path
