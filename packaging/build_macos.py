"""Build of bvdesk.app, as a .zip."""

import platform
import sys

from bundling import (
    VERSION,
    prepare_build_python,
    prepare_output_path,
    run_command,
    run_pyinstaller,
    sign_files,
    write_checksums,
)


def build_bundles() -> None:
    if platform.system() != "Darwin":
        sys.exit("The macOS app can be built only on a Mac.")
    app = run_pyinstaller("macos", [prepare_build_python()]).with_name("bvdesk.app")
    sign_files(app)
    archive = prepare_output_path(f"bvdesk-{VERSION}-macos-{platform.machine()}.zip")
    run_command(
        "ditto", "-c", "-k", "--keepParent", app, archive
    )  # unlike zipfile, it keeps links and signatures
    write_checksums("macos", app, [archive])
