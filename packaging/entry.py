"""Entry point of a bundle's executables."""

import os
import sys

from bvdesk.parallel.job_server import is_worker_process, serve_jobs

if is_worker_process():
    serve_jobs()  # never returns, so a worker does not import the command line

from bvdesk.cli import main

if sys.platform != "darwin":
    # Replaces PyInstaller's run-time hook for Qt, which would also load Qt in the worker processes.
    plugin_directory = "PySide6/plugins" if os.name == "nt" else "PySide6/Qt/plugins"
    os.environ["QT_PLUGIN_PATH"] = f"{sys.prefix}/{plugin_directory}"

sys.exit(main())
