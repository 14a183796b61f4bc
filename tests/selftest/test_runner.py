import os
import subprocess
import sys

from bvdesk.models.registry import FAMILIES
from bvdesk.tables.table import SUFFIXES
from bvdesk.teaching.lesson_file import list_built_in_lessons


def run_check_command(*options, **environment):
    return subprocess.run(
        [sys.executable, "-m", "bvdesk", "check", *options],
        env={**os.environ, "PYTHONUTF8": "1", **environment},
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )


def test_thorough_check_passes_and_covers_every_registry(tmp_path, profile_directory):
    process = run_check_command("--thorough", "--report", tmp_path / "report.txt")
    assert process.returncode == 0, process.stderr
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    assert report == process.stdout
    expected = [f"Model {name}" for name in FAMILIES] + [f"Table {suffix}" for suffix in SUFFIXES]
    expected += [f"Lesson {path.stem}" for path in list_built_in_lessons()]
    expected += [f"Export {suffix}" for suffix in (".png", ".svg", ".pdf", ".csv", ".py")]
    assert [name for name in expected if f"ok      {name}" not in report] == []
    assert not list(profile_directory.iterdir())


def test_invalid_site_lesson_fails_the_check_and_is_named(tmp_path):
    (tmp_path / "week 3.bvlesson").write_text("steps = [")
    process = run_check_command(BVDESK_SITE=str(tmp_path))
    assert process.returncode == 2
    assert "not ready: 1 of" in process.stderr and "week 3.bvlesson" in process.stderr
    assert [name for name in FAMILIES if f"ok      Model {name}" not in process.stderr] == []
