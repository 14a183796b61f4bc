import os
import sys
import tomllib

import debian
import environment
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PINS = [Requirement(line) for line in environment.PINS.read_text().splitlines() if not line.startswith("#")]


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_every_declared_dependency_has_one_pin_that_it_allows(system):
    project = tomllib.loads((environment.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = [project["dependencies"], *project["optional-dependencies"].values()]
    marker_environment = {"sys_platform": system}
    pins = [pin for pin in PINS if not pin.marker or pin.marker.evaluate(marker_environment)]
    for requirement in (Requirement(line) for group in declared for line in group):
        (pin,) = [pin for pin in pins if pin.name == canonicalize_name(requirement.name)]
        (specifier,) = pin.specifier
        assert specifier.operator == "==" and specifier.version in requirement.specifier


def test_pins_contain_no_url():
    assert "://" not in environment.PINS.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="system libraries are installed only on Linux")
def test_non_root_user_is_given_the_install_command(monkeypatch):
    monkeypatch.setattr(debian, "QT_LIBRARIES", {"libc.so.6": "libc6", "libabsent.so.9": "libabsent9"})
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(debian.shutil, "which", lambda program: program)
    with pytest.raises(SystemExit, match=r"sudo apt-get install -y --no-install-recommends libabsent9$"):
        debian.install_packages(debian.find_missing_qt_packages())
