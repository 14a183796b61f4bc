"""Build inputs for Windows and macOS. verify.py tests the installer's behaviour under Wine."""

import plistlib
import re
import sys

import pytest
from bundling import PACKAGING, get_sign_command
from document_types import create_document_types


@pytest.mark.parametrize(
    ("system", "command", "expected"),
    [
        ("win32", r'"C:\Windows Kits\signtool.exe" sign', [r"C:\Windows Kits\signtool.exe", "sign"]),
        ("win32", r"signtool /f \\host\O'Neil\#1.pfx", ["signtool", "/f", r"\\host\O'Neil\#1.pfx"]),
        ("linux", r"gpg -u 'Ada L' --homedir my\ keys", ["gpg", "-u", "Ada L", "--homedir", "my keys"]),
        ("linux", "", []),
    ],
)
def test_sign_command_is_split_by_the_rules_of_the_system(monkeypatch, system, command, expected):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setenv("BVDESK_SIGN", command)
    assert get_sign_command() == expected


def test_installer_script_uses_backslashes_in_build_paths():
    script = (PACKAGING / "windows" / "installer.nsi").read_text(encoding="utf-8")
    paths = re.findall(r'"\$\{BUILD_DIRECTORY\}[^"]*"', script)
    assert paths
    assert [path for path in paths if "/" in path] == []


def test_macos_app_owns_its_file_types_and_is_an_alternative_for_tables():
    ranks = {
        extension: document_type["LSHandlerRank"]
        for document_type in plistlib.loads(plistlib.dumps(create_document_types()))
        for extension in document_type["CFBundleTypeExtensions"]
    }
    assert ranks["bvdesk"] == ranks["bvlesson"] == "Owner"
    assert ranks["csv"] == ranks["xlsx"] == "Alternate"
