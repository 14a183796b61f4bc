"""Install the bundles in dist/ on a minimal system, and run `bvdesk check --thorough` there. Needs root.

Verify linux first: the results from Windows are compared with its report.
"""

import argparse

import verify_linux
import verify_windows

TARGETS = {"linux": verify_linux.verify_bundles, "windows": verify_windows.verify_bundles}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    TARGETS[parser.parse_args().target]()
