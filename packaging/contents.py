"""Filters on the modules and files that PyInstaller collects."""

import importlib
import pkgutil
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath

import bvdesk
from bvdesk.models.registry import FAMILIES

type TocEntry = tuple[str, str, str]  # destination in the bundle, source path, PyInstaller's type code

# All of these are under the LGPL. Qt's GPL-only modules are excluded because they are not listed.
QT_MODULES = {"Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "DBus", "XcbQpa"}
QT_PLUGINS = {
    "qxcb",
    "qwindows",
    "qcocoa",
    "qoffscreen",
    "qsvg",
    "qsvgicon",
    "qxdgdesktopportal",
    "composeplatforminputcontextplugin",
    "ibusplatforminputcontextplugin",
}
# Libraries that a desktop may lack, or have too old for this Python.
# All others must match the machine's drivers and fonts.
BUNDLED_SYSTEM_LIBRARIES = re.compile(
    r"lib(python|ffi|bz2|expat|xkbcommon|xcb-(cursor|icccm|image|keysyms|.*util|shape|xkb))"
)
# Windows 10 has its own C runtime and ICU, and bvdesk does not render through OpenGL.
EXCLUDED_FILES = re.compile(
    r"(^|/)(api-ms-win-|ucrtbase|opengl32sw|d3dcompiler)|^icu\w+\.dll$|/translations/|/tests/"
    r"|^sklearn/datasets/|^pyqtgraph/icons/peegee/|\.(pyx|pxd|pxi|pyi|tp|h|c|cpp|lib|a|build)$"
)
EXCLUDED_MODULES = [
    *("ssl", "_ssl", "_hashlib", "_lzma", "_zstd", "_uuid", "_decimal"),
    *("sqlite3", "tkinter", "readline", "curses", "pydoc_data"),
    *("setuptools", "pkg_resources", "distutils", "_distutils_hack", "pip", "numpy.distutils"),
    *(
        "PIL",
        "pandas",
        "polars",
        "IPython",
        "matplotlib",
        "pytest",
        "pyqtgraph.opengl",
        "pyqtgraph.examples",
        "pyqtgraph.jupyter",
    ),
    *(f"narwhals._{backend}" for backend in ("dask", "duckdb", "ibis", "spark_like")),
    *("PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools", "PySide6.QtDBus"),
]
_FILTERED_PACKAGES = ("scipy", "sklearn")


def get_family_libraries() -> list[str]:
    """Return the modules that families import by name."""
    return sorted({library for family in FAMILIES.values() for library in family.libraries})


def find_used_modules() -> list[str]:
    """Return the modules of SciPy and scikit-learn that the families' libraries load.

    PyInstaller's analysis finds neither a library that is imported by name nor an import in Cython code.
    """
    for library in get_family_libraries():
        importlib.import_module(library)
    return sorted(
        name
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in _FILTERED_PACKAGES
        and getattr(module, "__file__", None)
        and module.__spec__
    )


def find_own_modules() -> list[str]:
    """Return every module of bvdesk, because PyInstaller's analysis misses those that are imported lazily."""
    return [module.name for module in pkgutil.walk_packages(bvdesk.__path__, "bvdesk.")]


def find_unused_subpackages() -> list[str]:
    """Return the subpackages of SciPy and scikit-learn that no family's libraries import."""
    used_modules = find_used_modules()
    return [
        name
        for package in _FILTERED_PACKAGES
        if package in used_modules
        for init_file in Path(sys.modules[package].__path__[0]).glob("[a-z]*/__init__.py")
        if (name := f"{package}.{init_file.parent.name}") not in used_modules
    ]


def find_typesetting_data() -> list[tuple[str, str]]:
    """Return (source, destination) of the files that the libraries for formulas read when imported."""
    from PyInstaller.utils.hooks import collect_data_files, copy_metadata

    fonts = collect_data_files("ziamath", include_py_files=True, subdir="fonts")
    return [*fonts, *collect_data_files("latex2mathml"), *copy_metadata("latex2mathml")]


def filter_entries(entries: Iterable[TocEntry]) -> list[TocEntry]:
    return [_prefer_python_library(*entry) for entry in entries if _is_included(*entry)]


def _prefer_python_library(destination: str, source: str, kind: str) -> TocEntry:
    """Select Python's copy of a library, if any: PyInstaller may take the system's, which can be too old."""
    python_copy = Path(sys.base_prefix, "lib", destination)
    return (
        destination,
        str(python_copy) if is_system_library(destination, kind) and python_copy.is_file() else source,
        kind,
    )


def is_system_library(destination: str, kind: str) -> bool:
    """Test for a Linux library that comes from no wheel. PyInstaller puts those in the bundle's root."""
    return sys.platform == "linux" and kind == "BINARY" and "/" not in destination


def _is_included(destination: str, source: str, kind: str) -> bool:
    path = PurePath(source if kind == "SYMLINK" else destination)
    if EXCLUDED_FILES.search(path.as_posix()):
        return False
    if "PySide6" in path.parts and "plugins" in path.parts:
        return path.stem.removeprefix("lib") in QT_PLUGINS
    if qt_match := re.search(
        r"(?:^|/)(?:lib)?Qt6?([A-Z]\w+)\.(?:so|dll|abi3|pyd|framework)", path.as_posix()
    ):
        return qt_match[1] in QT_MODULES
    return not is_system_library(destination, kind) or bool(BUNDLED_SYSTEM_LIBRARIES.match(destination))
