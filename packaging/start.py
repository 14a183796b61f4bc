"""Create or update .venv, and start bvdesk from this checkout.

python packaging/start.py [ARGUMENTS FOR BVDESK]
python packaging/start.py --test [ARGUMENTS FOR PYTEST]
"""

import subprocess
import sys

if sys.version_info < (3, 14):  # noqa: UP036
    sys.exit("bvdesk needs Python 3.14 or later.")

import debian
from environment import ROOT, find_missing_venv_packages, prepare_environment

TEST_PROGRAMS = {"Xvfb": "xvfb", "xauth": "xauth", "xdotool": "xdotool"}
# Each test worker starts processes of its own, and some tests need 1 GB.
PARALLEL_OPTIONS = ("--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal")


def main(arguments: list[str]) -> int:
    is_testing = arguments[:1] == ["--test"]
    if sys.platform == "linux":
        packages = find_missing_venv_packages(ROOT / ".venv") + debian.find_missing_qt_packages()
        if is_testing and (test_packages := debian.find_missing_packages(TEST_PROGRAMS)):
            packages += [*test_packages, "fonts-dejavu-core"]
        debian.install_packages(packages)
    python = prepare_environment(ROOT / ".venv", "dev" if is_testing else "")
    if is_testing:
        return subprocess.call([python, "-m", "pytest", *PARALLEL_OPTIONS, *arguments[1:]], cwd=ROOT)
    return subprocess.call([python, "-m", "bvdesk", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up stopped, because this command failed: {' '.join(map(str, error.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)
