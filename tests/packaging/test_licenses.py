import json
import sys
from importlib import metadata

import licenses
import pytest


def write_sbom(directory, name, expression, scope="required"):
    crate = {"name": name, "version": "1.0", "scope": scope, "licenses": [{"expression": expression}]}
    (path := directory / "wheel.cyclonedx.json").write_text(json.dumps({"components": [crate]}))
    return path


def collect_texts(*destinations):
    entries = [(destination, "", "PYMODULE") for destination in destinations]
    return {title.split()[0]: "\n".join(texts) for title, texts in licenses.collect_wheel_licenses(entries)}


def test_qt_notices_are_for_the_installed_qt():
    licenses.validate_qt_notices(metadata.version("PySide6-Essentials"))
    with pytest.raises(SystemExit, match=r"not for Qt 6\.1\."):
        licenses.validate_qt_notices("6.1.3")


@pytest.mark.skipif(sys.platform != "linux", reason="only Qt's Linux wheel includes ICU")
def test_icu_license_is_for_the_version_in_the_qt_wheel():
    entries = [(str(file), "", "BINARY") for file in metadata.files("PySide6-Essentials")]
    ((_, (text,)),) = licenses.collect_icu_licenses(entries)
    assert "Unicode, Inc." in text
    assert list(licenses.collect_icu_licenses([("libicuuc.so.999", "", "BINARY")])) == [("ICU 999", [])]


def test_license_of_a_bundled_package_comes_from_its_wheel():
    texts = collect_texts("tomli_w._writer", r"numpy\_core\_multiarray_umath.pyd")
    assert "Taneli Hukkinen" in texts["tomli_w"]
    assert "NumPy Developers" in texts["numpy"]


def test_crates_of_calamine_have_their_copyright_notices():
    text = collect_texts("python_calamine")["python-calamine"]
    for notice in ("Copyright (c) 2016 Johann Tuffe", "WHATWG", "Trifecta Tech Foundation"):
        assert notice in text


@pytest.mark.parametrize(
    "expression", ["MIT", "(Apache-2.0 OR MIT) AND Zlib", "Apache-2.0 OR MIT AND Zlib", ""]
)
def test_crate_without_a_stored_license_fails_the_build(tmp_path, expression):
    with pytest.raises(SystemExit, match="licence of the crate new-crate"):
        licenses.format_crate_licenses(write_sbom(tmp_path, "new-crate", expression))


def test_crate_that_offers_apache_needs_no_stored_license(tmp_path):
    text = licenses.format_crate_licenses(write_sbom(tmp_path, "new-crate", "MIT OR Apache-2.0"))
    assert "new-crate 1.0 (MIT OR Apache-2.0)" in text


def test_build_dependency_is_not_listed(tmp_path):
    assert "new-crate" not in licenses.format_crate_licenses(
        write_sbom(tmp_path, "new-crate", "MIT", "excluded")
    )


@pytest.mark.parametrize(
    ("package", "expected"), [("latex2mathml", "Ronie Martinez"), ("ziamath", "SIL OPEN FONT LICENSE")]
)
def test_a_licence_that_a_wheel_omits_is_added(package, expected):
    texts = dict(licenses.collect_wheel_licenses([(f"{package}/__init__.py", "", "DATA")]))
    assert expected in "".join(texts[f"{package} {metadata.version(package)}"])
