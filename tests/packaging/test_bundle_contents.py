import sys

import pytest
from build_windows import format_removal_script
from contents import filter_entries, find_used_modules, get_family_libraries
from verify_windows import parse_model_results

from bvdesk.models.registry import FAMILIES


def is_included(destination):
    return bool(filter_entries([(destination, destination, "BINARY")]))


@pytest.mark.parametrize(
    "destination",
    [
        "PySide6/Qt/lib/libQt6{}.so.6",
        "PySide6/Qt6{}.dll",
        "PySide6/Qt{}.pyd",
        "PySide6/Qt{}.abi3.so",
        "PySide6/Qt/lib/Qt{0}.framework/Versions/A/Qt{0}",
    ],
)
def test_gpl_only_qt_modules_are_excluded(destination):
    gpl_only = ("Charts", "DataVisualization", "Graphs", "VirtualKeyboard", "Quick3D", "WaylandCompositor")
    assert not any(is_included(destination.format(module)) for module in gpl_only)
    assert is_included(destination.format("Widgets"))


def test_only_listed_plugins_are_included():
    assert is_included("PySide6/plugins/platforms/qwindows.dll")
    assert not is_included("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so")


def test_library_of_python_is_preferred_to_the_system_copy(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    (python_copy := tmp_path / "lib" / "libexpat.so.1").parent.mkdir()
    python_copy.touch()
    entries = filter_entries((name, f"/lib/{name}", "BINARY") for name in ("libexpat.so.1", "libffi.so.8"))
    assert [source for _, source, _ in entries] == [str(python_copy), "/lib/libffi.so.8"]


def test_library_declared_by_a_family_is_bundled(monkeypatch):
    monkeypatch.setattr(FAMILIES["tree"], "libraries", ("sklearn.manifold",))
    assert "sklearn.manifold" in get_family_libraries()


def test_uninstaller_deletes_each_file_before_its_directory(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "a$b.dll").touch()
    assert format_removal_script(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\lib\a$$b.dll"',
        r'RMDir "$INSTDIR\lib"',
    ]


def test_results_are_parsed_only_from_model_checks_that_passed():
    report = (
        "ok      Model kernel, ridge: bias2 1e-05, noise 0.25\nFAILED  Model tree: no\nok      Text: Arial\n"
    )
    assert parse_model_results(report) == {("kernel, ridge", "bias2"): 1e-5, ("kernel, ridge", "noise"): 0.25}


def test_a_module_that_only_cython_code_imports_is_bundled():
    assert "sklearn.neighbors._quad_tree" in find_used_modules()  # sklearn.tree._criterion imports it
