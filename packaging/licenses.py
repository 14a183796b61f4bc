"""Collection of the licence of every bundled component, from the package that provided it."""

import json
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from contents import TocEntry, is_system_library
from debian import find_owning_packages
from environment import ROOT

STORED_LICENSES = ROOT / "packaging" / "license_texts"
QT_NOTICES = ROOT / "resources" / "licences" / "Code within Qt.txt"
# Qt's wheels have no licence text, so resources/licences provides it.
EXCLUDED_DISTRIBUTIONS = {"bvdesk", "pyside6_essentials", "shiboken6"}

type License = tuple[str, list[str]]  # title, texts


def write_licenses(entries: Iterable[TocEntry], output_directory: Path) -> list[TocEntry]:
    """Write one file for each component in `entries`, and return the entries that bundle those files."""
    entries = list(entries)
    validate_qt_notices(metadata.version("PySide6-Essentials"))
    output_directory.mkdir(parents=True, exist_ok=True)
    license_entries = []
    for title, texts in (
        _get_python_license(),
        *collect_wheel_licenses([*entries, ("PyInstaller", "", "")]),  # its bootloader is the executable
        *collect_icu_licenses(entries),
        *_collect_system_licenses(entries),
    ):
        if not texts:
            sys.exit(f"No licence was found for {title}.")
        path = output_directory / f"{title}.txt"
        path.write_text("\n\n".join(texts), encoding="utf-8")
        license_entries.append((f"bvdesk/resources/licences/{path.name}", str(path), "DATA"))
    return license_entries


def validate_qt_notices(qt_version: str) -> None:
    """Exit unless the stored notices of Qt's third-party code are for the feature release of `qt_version`."""
    release = ".".join(qt_version.split(".")[:2])
    if not QT_NOTICES.read_text(encoding="utf-8").startswith(f"Third-party code in Qt {release}\n"):
        sys.exit(f"{QT_NOTICES.name} is not for Qt {release}. Regenerate it with packaging/qt_notices.py.")


def collect_wheel_licenses(entries: list[TocEntry]) -> Iterator[License]:
    top_level_names = {re.split(r"[\\/.]", destination)[0] for destination, _, _ in entries}
    owners = metadata.packages_distributions()
    for name in {name for module in top_level_names for name in owners.get(module, ())}:
        if name.lower().replace("-", "_") in EXCLUDED_DISTRIBUTIONS:
            continue
        wheel = metadata.distribution(name)
        files = [Path(str(file.locate())) for file in wheel.files or ()]
        texts = _read_texts(
            file for file in files if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
        )
        texts += _read_texts((STORED_LICENSES / "wheels").glob(f"{wheel.name}.txt"))  # what a wheel omits
        texts += [format_crate_licenses(file) for file in files if file.name.endswith(".cyclonedx.json")]
        yield f"{wheel.name} {wheel.version}", texts


def format_crate_licenses(sbom_path: Path) -> str:
    """Return the notices of the crates in a Rust wheel's CycloneDX SBOM, which has no licence texts.

    A crate that offers Apache 2.0 is used under it. Any other needs its text in license_texts/crates.
    """
    lines = [
        "These Rust crates are compiled in, with Rust's standard library (MIT OR Apache-2.0).",
        'Each that offers Apache-2.0 is used under it: see "Apache 2.0". Other licences follow the list.\n',
    ]
    texts = []
    for crate in json.loads(sbom_path.read_bytes())["components"]:
        if crate.get("scope") == "excluded":  # a build dependency
            continue
        expression = " AND ".join(license.get("expression", "") for license in crate.get("licenses", ()))
        lines.append(f"{crate['name']} {crate['version']} ({expression}) {crate.get('author', '')}".strip())
        if "Apache-2.0" not in re.split(r"\s+OR\s+", expression) or " AND " in expression:
            path = STORED_LICENSES / "crates" / f"{crate['name']}.txt"
            if not path.is_file():
                sys.exit(f"Add the licence of the crate {crate['name']} ({expression}) as {path}.")
            texts.append(f"\n==== {crate['name']} ====\n\n{path.read_text(encoding='utf-8')}")
    return "\n".join(lines + texts)


def collect_icu_licenses(entries: list[TocEntry]) -> Iterator[License]:
    """Yield the licence of the ICU version in `entries`. Only Qt's Linux wheel has ICU, without a licence."""
    destinations = "\n".join(destination for destination, _, _ in entries)
    for version in set(re.findall(r"libicuuc\.so\.(\d+)", destinations)):
        yield f"ICU {version}", _read_texts([STORED_LICENSES / f"ICU {version}.txt"])


def _get_python_license() -> License:
    directories = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    paths = [path for directory in directories for path in sorted(directory.glob("LICENSE*.txt"))]
    return "Python {}.{}.{}".format(*sys.version_info), _read_texts(paths)


def _collect_system_licenses(entries: list[TocEntry]) -> Iterator[License]:
    libraries = [name for name, _, kind in entries if is_system_library(name, kind) and "python" not in name]
    for package in find_owning_packages(libraries):
        yield package, _read_texts([Path("/usr/share/doc", package, "copyright")])


def _read_texts(paths: Iterable[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8", errors="replace") for path in paths if path.is_file()]
