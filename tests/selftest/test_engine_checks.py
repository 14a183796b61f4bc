from bvdesk.models.registry import FAMILIES
from bvdesk.selftest import engine_checks
from bvdesk.selftest.check import run_check


def run_engine_check(name, output_directory):
    checks = engine_checks.create_engine_checks(output_directory, thorough=False)
    return run_check(next(check for check in checks if check.name == name))


def test_missing_library_fails_the_check_of_its_family(tmp_path, monkeypatch):
    monkeypatch.setattr(FAMILIES["tree"], "libraries", ("missing_library",))
    result = run_engine_check("Model tree", tmp_path)
    assert not result.passed and "missing_library" in result.details


def test_table_check_fails_on_one_wrong_value(tmp_path, monkeypatch):
    assert run_engine_check("Table .csv", tmp_path).passed
    content = (engine_checks.FIXTURE_DIRECTORY / "table.csv").read_bytes()
    (tmp_path / "table.csv").write_bytes(content.replace(b"121,25", b"121,26"))
    monkeypatch.setattr(engine_checks, "FIXTURE_DIRECTORY", tmp_path)
    result = run_engine_check("Table .csv", tmp_path)
    assert not result.passed and "121.26" in result.details
