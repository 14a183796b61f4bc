# A one-directory bundle for Linux and Windows, and an .app for macOS. build.py runs it.
# With the argument "baseline" it bundles the baseline window of launch_benchmark.py.
import sys
from pathlib import Path

PACKAGING = Path(SPECPATH)
sys.path[:0] = [str(PACKAGING), str(PACKAGING.parent)]

import contents
from bvdesk import __version__
from document_types import create_document_types
from licenses import write_licenses

IS_BASELINE = sys.argv[1:] == ["baseline"]
ICONS = Path(DISTPATH).parent / "icons"

analysis = Analysis(
    [str(PACKAGING / ("baseline_window.py" if IS_BASELINE else "entry.py"))],
    pathex=[str(PACKAGING.parent)],
    datas=[(str(PACKAGING.parent / "resources"), "bvdesk/resources"), *([] if IS_BASELINE else contents.find_typesetting_data())],
    hiddenimports=["PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", *([] if IS_BASELINE else contents.find_used_modules() + contents.find_own_modules())],
    excludes=contents.EXCLUDED_MODULES + contents.find_unused_subpackages() + ["scipy"] * IS_BASELINE,
)
scripts = analysis.scripts
if not IS_BASELINE and sys.platform != "darwin":
    scripts = [script for script in scripts if script[0] != "pyi_rth_pyside6"]  # entry.py replaces it
files = contents.filter_entries(analysis.binaries + analysis.datas)
files += write_licenses(analysis.pure + files, Path(workpath) / "licences")
modules = PYZ(analysis.pure)


def create_executable(name, **options):
    return EXE(modules, scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as vi

    version_tuple = (*map(int, __version__.split(".")[:3]), 0)
    fields = {"ProductName": "bvdesk", "FileDescription": "bvdesk", "ProductVersion": __version__}
    strings = vi.StringTable("040904B0", [vi.StringStruct(*field) for field in fields.items()])
    version = vi.VSVersionInfo(
        vi.FixedFileInfo(version_tuple, version_tuple),
        [vi.StringFileInfo([strings]), vi.VarFileInfo([vi.VarStruct("Translation", [0x409, 1200])])],
    )
    # Worker processes start from their parent's executable, so they never open a console.
    executables = [
        create_executable(name, console=console, icon=str(ICONS / "bvdesk.ico"), version=version)
        for name, console in (("bvdesk", False), ("bvdesk-console", True))
    ]
else:
    executables = [create_executable("bvdesk", console=sys.platform != "darwin")]

collection = COLLECT(*executables, files, name="bvdesk", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        collection,
        name="bvdesk.app",
        icon=str(ICONS / "bvdesk.icns"),
        bundle_identifier="bvdesk",
        version=__version__,
        info_plist={"CFBundleDocumentTypes": create_document_types()},
    )
