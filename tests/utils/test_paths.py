import sys

from bvdesk.utils.paths import get_site_directory, list_site_files


def test_the_site_directory_is_chosen_from_the_environment_then_the_bundle_then_the_system(
    tmp_path, monkeypatch
):
    monkeypatch.delenv("BVDESK_SITE", raising=False)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bvdesk.exe"))
    assert get_site_directory().name == "bvdesk"
    (tmp_path / "site").mkdir()
    assert get_site_directory() == tmp_path / "site"
    monkeypatch.setenv("BVDESK_SITE", str(tmp_path / "course"))
    assert list_site_files([".csv"]) == []
    (tmp_path / "course" / "data").mkdir(parents=True)
    for name in ("data/B.CSV", "a.csv", "~$a.csv", "notes.pdf"):
        (tmp_path / "course" / name).touch()
    assert [path.name for path in list_site_files([".csv"])] == ["a.csv", "B.CSV"]
