"""ICU for Wine. Qt links against the ICU of Windows 10, which Wine lacks and no bundle includes."""

import re
import shutil
import subprocess
from pathlib import Path

import debian
from bundling import run_command

VERSION = "78"
_MINGW_TOOL = "x86_64-w64-mingw32-{}"


def install_icu(environment: Path, system32: Path) -> None:
    """Copy conda's ICU to `system32`, with a DLL that forwards Windows' unversioned symbols to it."""
    debian.install_packages(
        debian.find_missing_packages({_MINGW_TOOL.format("ld"): "binutils-mingw-w64-x86-64"})
    )
    for part in ("uc", "dt"):
        shutil.copy(environment / "Library" / "bin" / f"icu{part}{VERSION}.dll", system32)
    headers = subprocess.check_output(
        [_MINGW_TOOL.format("objdump"), "-p", system32 / f"icuuc{VERSION}.dll"], text=True
    )
    names = sorted(set(re.findall(rf"\b((?:ucnv|UCNV)_\w+)_{VERSION}$", headers, re.MULTILINE)))
    forwards = "".join(f"{name} = icuuc{VERSION}.{name}_{VERSION}\n" for name in names)
    (exports := environment / "icuuc.def").write_text(f"LIBRARY icuuc.dll\nEXPORTS\n{forwards}")
    run_command(_MINGW_TOOL.format("ld"), "--shared", "--entry=0", "-o", system32 / "icuuc.dll", exports)
