"""Build of the portable .tar.xz and the .deb, on Debian or Ubuntu."""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import debian
from bundling import (
    PACKAGING,
    SUMMARY,
    VERSION,
    create_empty_directory,
    measure_megabytes,
    prepare_build_python,
    prepare_output_path,
    run_command,
    run_pyinstaller,
    sign_files,
    write_checksums,
)
from environment import ROOT

PROGRAMS = {"strip": "binutils", "xz": "xz-utils", "icupkg": "icu-devtools", "gcc": "gcc"}
TAR = f"bvdesk-{VERSION}-linux-{platform.machine()}.tar.xz"
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine())
DEB = f"bvdesk_{VERSION}_{ARCHITECTURE}.deb"
# Qt needs ICU only for collation and case mapping, not for the display names of regions and time zones.
UNUSED_ICU_DATA = re.compile(
    r"(brkitr|curr|lang|rbnf|region|translit|unit|zone)/.*|.*\.cnv|[a-z]{2,3}(_\w+)?\.res"
)


def build_bundles() -> None:
    if platform.system() != "Linux":
        sys.exit("The Linux bundles can be built only on Linux.")
    bundle = build_stripped_bundle("linux")
    shutil.copy(PACKAGING / "linux" / "Check this PC", bundle)
    run_command("chmod", "-R", "u=rwX,go=rX", bundle)
    tar, deb = prepare_output_path(TAR), prepare_output_path(DEB)
    run_command(
        "tar", "-c", "-I", "xz -7 -T0", "--owner=0", "--group=0", "-f", tar, "-C", bundle.parent, bundle.name
    )
    run_command("dpkg-deb", "--build", "--root-owner-group", "-Zxz", _create_debian_tree(bundle), deb)
    sign_files(write_checksums("linux", bundle, [tar, deb]))
    print(f"The bundle needs glibc {_find_min_glibc(bundle)} or later.")


def build_stripped_bundle(name: str, *spec_arguments: str) -> Path:
    debian.install_packages(debian.find_missing_packages(PROGRAMS))
    bundle = run_pyinstaller(name, [prepare_build_python()], *spec_arguments)
    _trim_icu_data(next(bundle.glob("_internal/PySide6/Qt/lib/libicudata.so.*")), bundle.parent.parent)
    for library in _find_libraries(bundle):
        _strip_library(library, bundle.parent.parent / "stripped")
    return bundle


def _find_libraries(bundle: Path) -> list[Path]:
    return [path for path in bundle.rglob("*.so*") if path.is_file() and not path.is_symlink()]


def _read_elf(option: str, *paths: Path) -> str:
    return subprocess.check_output(["readelf", option, "--wide", *paths], text=True)


def _strip_library(library: Path, temporary_path: Path) -> None:
    """Strip `library` unless that moves a LOAD segment: strip can corrupt a library with a patched RPATH."""
    subprocess.run(
        ["strip", "--strip-unneeded", "-o", temporary_path, library], check=True, capture_output=True
    )
    before, after = (
        re.findall(r" LOAD .*", _read_elf("--segments", path)) for path in (library, temporary_path)
    )
    if before == after:
        shutil.copyfile(temporary_path, library)


def _trim_icu_data(library: Path, build_directory: Path) -> None:
    """Relink `library`, which is one 32 MB data archive, with only the items that Qt reads."""
    name = f"icudt{library.suffix[1:]}"
    data, removal_list, source = (
        build_directory / filename for filename in (f"{name}l.dat", "unused.txt", "icudata.s")
    )
    run_command("objcopy", "-O", "binary", "-j", ".rodata", library, data)
    items = subprocess.check_output(["icupkg", "--list", data], text=True).split()
    removal_list.write_text(
        "\n".join(item for item in items if UNUSED_ICU_DATA.fullmatch(item) and item != "res_index.res")
    )
    run_command("icupkg", "--ignore-deps", "--remove", removal_list, data)
    source.write_text(f'.section .rodata\n.balign 16\n.globl {name}_dat\n{name}_dat: .incbin "{data.name}"\n')
    flags = ["-shared", "-nostdlib", f"-Wl,-z,noexecstack,-soname,{library.name}"]
    run_command("gcc", *flags, "-o", library, source, cwd=build_directory)


def _find_min_glibc(bundle: Path) -> str:
    version_info = _read_elf("--version-info", bundle / "bvdesk", *_find_libraries(bundle))
    minor = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", version_info)))
    return f"2.{minor}"


def _find_dependencies(bundle: Path) -> list[str]:
    """Return the Debian packages of the libraries that `bundle` links against and does not include."""
    libraries = _find_libraries(bundle)
    linked_libraries = set(
        re.findall(r"Shared library: \[(.+)\]", _read_elf("--dynamic", bundle / "bvdesk", *libraries))
    )
    packages = debian.find_owning_packages(linked_libraries - {library.name for library in libraries})
    versioned_packages = {"libc6": f"libc6 (>= {_find_min_glibc(bundle)})"}
    return [
        *(versioned_packages.get(package, package) for package in packages),
        "xkb-data",
        "fontconfig",
        "fonts-dejavu-core",
    ]


def _create_debian_tree(bundle: Path) -> Path:
    tree = create_empty_directory(bundle.parent.parent / "deb")
    shutil.copytree(bundle, tree / "opt" / "bvdesk", symlinks=True)
    for source, destination in {
        PACKAGING / "linux" / "bvdesk.desktop": "applications/bvdesk.desktop",
        PACKAGING / "linux" / "bvdesk-check.desktop": "applications/bvdesk-check.desktop",
        PACKAGING / "linux" / "file-type.xml": "mime/packages/bvdesk.xml",
        ROOT / "resources" / "icon.svg": "icons/hicolor/scalable/apps/bvdesk.svg",
        ROOT / "resources" / "notices.txt": "doc/bvdesk/copyright",
    }.items():
        (target := tree / "usr" / "share" / destination).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    (tree / "usr" / "bin").mkdir()
    (tree / "usr" / "bin" / "bvdesk").symlink_to("/opt/bvdesk/bvdesk")
    fields = {
        "Package": "bvdesk",
        "Version": VERSION,
        "Architecture": ARCHITECTURE,
        "Maintainer": "The bvdesk project",
        "Installed-Size": round(measure_megabytes(tree) * 1e6 / 1024),
        "Depends": ", ".join(_find_dependencies(bundle)),
        "Section": "education",
        "Priority": "optional",
        "Description": f"{SUMMARY}\n For teaching and exploring the bias-variance tradeoff.",
    }
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN" / "control").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    run_command("chmod", "-R", "u=rwX,go=rX", tree)
    return tree
