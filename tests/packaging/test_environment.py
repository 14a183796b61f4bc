"""Set-up of .venv, with shell scripts in place of the interpreters."""

import subprocess
import sys

import environment
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake interpreters are shell scripts")

# Handles the three commands that set-up runs. pip succeeds only on the versions in $INSTALLABLE.
FAKE_PYTHON = """#!/bin/sh
case "$1 $2" in
  -c*) echo {version} ;;
  "-m venv") /bin/mkdir -p "$3/bin" && /bin/cp "$0" "$3/bin/python" ;;
  "-m pip") echo "{version} $7" >> "$PIP_LOG"; case "$INSTALLABLE" in *{version}*) ;; *) exit 1 ;; esac ;;
esac
"""


def create_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(FAKE_PYTHON.format(version=version))
    path.chmod(0o755)
    return path


def read_tree(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_installs(venv):
    return (venv.parent / "pip.log").read_text().splitlines()


@pytest.fixture
def venv(tmp_path, monkeypatch):
    """Return the path of .venv on a machine whose only Python is 3.15, with no compiler."""
    monkeypatch.setattr(environment, "PYTHON_VERSION", "3.14")
    monkeypatch.setattr(sys, "executable", str(create_python(tmp_path / "python3", "3.15")))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PIP_LOG", str(tmp_path / "pip.log"))
    monkeypatch.setenv("INSTALLABLE", "3.14")
    return tmp_path / ".venv"


@pytest.mark.parametrize("launcher", ["python3.14", "py"])
def test_installed_python_3_14_is_used_when_the_default_is_3_15(venv, launcher):
    script = create_python(venv.parent / launcher, "3.14")
    script.write_text(script.read_text().replace("case", '[ "$1" = -3.14 ] && shift\ncase', 1))
    assert environment.prepare_environment(venv).exists()
    assert read_installs(venv) == ["3.14 ."]


def test_working_environment_is_updated_in_place(venv):
    create_python(venv / "bin" / "python", "3.14")
    (venv / "user-package").touch()
    environment.prepare_environment(venv, "dev")
    assert read_installs(venv) == ["3.14 .[dev]"]
    assert (venv / "user-package").exists()


def test_environment_of_a_failed_set_up_on_3_15_is_replaced(venv):
    create_python(venv / "bin" / "python", "3.15")
    create_python(venv.parent / "python3.14", "3.14")
    environment.prepare_environment(venv)
    assert read_installs(venv) == ["3.14 ."]
    assert list(venv.parent.glob(".venv*")) == [venv]


def test_failure_without_3_14_names_the_cause_and_restores_the_environment(venv):
    create_python(venv / "bin" / "python", "3.13")
    expected = read_tree(venv)
    with pytest.raises(SystemExit, match=r"Python 3\.14 was not found.*C compiler"):
        environment.prepare_environment(venv)
    assert read_tree(venv) == expected
    assert list(venv.parent.glob(".venv*")) == [venv]


def test_backup_left_by_a_killed_set_up_is_restored(venv):
    create_python(venv / "bin" / "python", "3.13")
    expected = read_tree(venv)
    venv.rename(venv.with_name(".venv.backup"))
    create_python(venv / "bin" / "python", "3.15")
    with pytest.raises(SystemExit):
        environment.prepare_environment(venv)
    assert read_tree(venv) == expected


def test_3_15_with_a_compiler_is_set_up_and_then_reused(venv, monkeypatch):
    monkeypatch.setenv("INSTALLABLE", "3.14 3.15")
    environment.prepare_environment(venv)
    create_python(venv.parent / "python3.14", "3.14")
    environment.prepare_environment(venv, "dev")
    assert read_installs(venv) == ["3.15 .", "3.15 .[dev]"]


def test_plain_start_needs_no_network_after_an_extra_fails_to_install(venv, monkeypatch):
    create_python(venv / "bin" / "python", "3.14")
    environment.prepare_environment(venv)
    monkeypatch.setenv("INSTALLABLE", "")
    with pytest.raises(subprocess.CalledProcessError):
        environment.prepare_environment(venv, "dev")
    environment.prepare_environment(venv)
    assert read_installs(venv) == ["3.14 .", "3.14 .[dev]"]


def test_pip_runs_only_when_the_requirements_change(venv, monkeypatch):
    python = create_python(venv / "bin" / "python", "3.14")
    for extra in ("", "", "dev", "", "dev"):
        assert environment.prepare_environment(venv, extra) == python
    assert read_installs(venv) == ["3.14 .", "3.14 .[dev]"]
    (pins := venv.parent / "pins.txt").write_text("numpy==2.0.0")
    monkeypatch.setattr(environment, "PINS", pins)
    environment.prepare_environment(venv)
    assert read_installs(venv) == ["3.14 .", "3.14 .[dev]", "3.14 ."]
