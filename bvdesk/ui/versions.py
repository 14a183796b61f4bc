"""The versions of the program, its libraries and the operating system, for error reports."""

import platform

import numpy as np
from PySide6.QtCore import QSysInfo, qVersion

from bvdesk import __version__


def format_versions() -> str:
    system = f"{QSysInfo.prettyProductName()}, {QSysInfo.currentCpuArchitecture()}"
    libraries = f"Python {platform.python_version()}, Qt {qVersion()}, NumPy {np.__version__}"
    return f"bvdesk {__version__} with {libraries}, on {system}"
