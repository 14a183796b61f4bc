"""Regenerate "Code within Qt.txt" from the qt_attribution.json files in Qt's source.

Qt's wheels have no notices for this code. Run this script for each new feature release of Qt.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from contents import QT_MODULES
from licenses import QT_NOTICES

DOC_MODULES = {f"qt{module.lower()}" for module in QT_MODULES}
# Code for Android, for WebAssembly, and for the JPEG plugin, none of which is bundled.
UNBUNDLED_IDS = re.compile(r"android-.*|dejayvu|libjpeg")


def format_notices(release: str, source_directories: list[Path]) -> str:
    """Return a notice for each third-party component of the bundled modules, then each distinct licence."""
    sections = [
        f"Third-party code in Qt {release}",
        "This covers the bundled Qt modules, on all systems. FreeType is used under the FreeType\n"
        "licence (FTL): portions of this software are copyright The FreeType Project (www.freetype.org).",
    ]
    license_numbers: dict[str, int] = {}
    for source in source_directories:
        for directory, component in _read_attributions(source):
            texts = [
                path.read_text(encoding="utf-8").strip()
                for path in _find_licenses(source, directory, component)
            ]
            numbers = [license_numbers.setdefault(text, len(license_numbers) + 1) for text in texts]
            references = ", ".join(f"[{number}]" for number in numbers)
            copyrights = "\n".join(_wrap_in_list(component["Copyright"]))
            sections.append(
                f"{component['Name']}\n{copyrights}\nLicence: {component['License']} {references}"
            )
    sections += [f"==== [{number}] ====\n\n{text}" for text, number in license_numbers.items()]
    return "\n\n".join(sections) + "\n"


def _read_attributions(source: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in sorted(source.glob("src/**/qt_attribution.json")):
        for component in _wrap_in_list(json.loads(path.read_bytes(), strict=False)):
            if component.get("QDocModule") in DOC_MODULES and not UNBUNDLED_IDS.fullmatch(component["Id"]):
                yield path.parent, component


def _find_licenses(source: Path, directory: Path, component: dict[str, Any]) -> list[Path]:
    """Return the component's own licence files, or else the standard text of each of its SPDX identifiers."""
    if names := component.get("LicenseFile") or component.get("LicenseFiles"):
        return [directory / name for name in _wrap_in_list(names)]
    return [source / "LICENSES" / f"{name}.txt" for name in re.split(" AND | OR ", component["LicenseId"])]


def _wrap_in_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="such as 6.12")
    parser.add_argument("source_directories", nargs="+", type=Path, help="the source of qtbase and qtsvg")
    arguments = parser.parse_args()
    QT_NOTICES.write_text(format_notices(arguments.release, arguments.source_directories), encoding="utf-8")
