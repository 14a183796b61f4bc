"""Creation and update of a virtual environment with the pinned versions."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "packaging" / "pins.txt"
# The newest Python for which every dependency has a wheel.
PYTHON_VERSION = (ROOT / ".python-version").read_text(encoding="utf-8").strip()

type Command = Sequence[str | Path]


def prepare_environment(directory: Path, extra: str = "") -> Path:
    """Install the checkout and its optional `extra` into `directory`, and return that environment's Python.

    An environment that cannot be reused is replaced, and restored if the installation fails.
    """
    python = _get_python_path(directory)
    if _get_stamp_path(directory, extra).exists() and python.exists():
        return python
    print(f"Setting up {directory}. This needs the network, once.", flush=True)
    if _is_reusable(directory):
        _install_project(directory, extra)
        return python
    interpreter = find_interpreter()
    try:
        with _replace_directory(directory.resolve()):
            subprocess.run(
                [*(interpreter or [sys.executable]), "-m", "venv", directory.resolve()], check=True
            )
            _install_project(directory, extra)
    except subprocess.CalledProcessError:
        if interpreter:
            raise
        sys.exit(
            f"Set-up failed with Python {sys.version_info.major}.{sys.version_info.minor}, and Python "
            f"{PYTHON_VERSION} was not found. On later versions, some dependencies have no wheels and need "
            f"a C compiler.\nInstall Python {PYTHON_VERSION} and run this command again. "
            f"{directory} was not changed."
        )
    return python


def find_interpreter() -> Command | None:
    """Return the command that runs Python `PYTHON_VERSION`, or None if it is not installed."""
    candidates = [sys.executable], ["py", f"-{PYTHON_VERSION}"], [f"python{PYTHON_VERSION}"]
    return next((command for command in candidates if _get_version(command) == PYTHON_VERSION), None)


def find_missing_venv_packages(directory: Path) -> list[str]:
    """Return the Debian package with `ensurepip`, if creating an environment in `directory` needs it."""
    if _get_python_path(directory).exists() and any(directory.glob("ready-*")):
        return []
    interpreter = find_interpreter() or [sys.executable]
    return [] if _get_version(interpreter, "ensurepip") else [f"python{_get_version(interpreter)}-venv"]


def compute_fingerprint(*inputs: object) -> str:
    """Return a hash of the declared dependencies, their pins and `inputs`."""
    declarations = PINS.read_bytes(), (ROOT / "pyproject.toml").read_bytes()
    return hashlib.sha256(repr((declarations, inputs)).encode()).hexdigest()[:16]


def _get_python_path(directory: Path) -> Path:
    return directory / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _get_stamp_path(directory: Path, extra: str) -> Path:
    return directory / f"ready-{compute_fingerprint(ROOT, extra)}"


def _get_version(interpreter: Command, required_module: str = "sys") -> str | None:
    """Return the interpreter's "major.minor", or None if it does not run or lacks `required_module`."""
    script = f"import sys, {required_module}; print(*sys.version_info[:2], sep='.')"
    try:
        return subprocess.check_output(
            [*interpreter, "-c", script], text=True, stderr=subprocess.DEVNULL
        ).strip()
    except OSError, subprocess.CalledProcessError:
        return None


def _is_reusable(directory: Path) -> bool:
    """Test for pip, and for `PYTHON_VERSION` or a later version in which an installation has succeeded."""
    version = _get_version([_get_python_path(directory)], "pip")
    if version is None or version == PYTHON_VERSION:
        return version is not None
    is_later = [*map(int, version.split("."))] > [*map(int, PYTHON_VERSION.split("."))]
    return is_later and any(directory.glob("ready-*"))


def _install_project(directory: Path, extra: str) -> None:
    # An extra includes the base dependencies, so a plain start needs no network after it.
    stamps = {_get_stamp_path(directory, extra), _get_stamp_path(directory, "")}
    requirement = f".[{extra}]" if extra else "."
    pip: Command = [_get_python_path(directory), "-m", "pip"]
    subprocess.run([*pip, "install", "-c", PINS, "-e", requirement], cwd=ROOT, check=True)
    for stale_stamp in set(directory.glob("ready-*")) - stamps:
        stale_stamp.unlink()
    for stamp in stamps:
        stamp.touch()


@contextlib.contextmanager
def _replace_directory(directory: Path) -> Iterator[None]:
    """Move `directory` to a backup while the block recreates it, and restore it if the block raises.

    A virtual environment holds its own absolute path, so the new one cannot be built elsewhere and moved.
    """
    backup = directory.with_name(f"{directory.name}.backup")
    if backup.exists():  # a killed set-up left it, so `directory` is incomplete
        shutil.rmtree(directory, ignore_errors=True)
    elif directory.exists():
        directory.rename(backup)
    try:
        yield
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        if backup.exists():
            backup.rename(directory)
        raise
    shutil.rmtree(backup, ignore_errors=True)
