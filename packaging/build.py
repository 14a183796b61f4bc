"""Build the bundles for one system into dist/, installing the required tools."""

import argparse
import subprocess
import sys

import build_linux
import build_macos
import build_windows

TARGETS = {
    "linux": build_linux.build_bundles,
    "windows": build_windows.build_bundles,
    "macos": build_macos.build_bundles,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    try:
        TARGETS[parser.parse_args().target]()
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped, because this command failed: {' '.join(map(str, error.cmd))}")
