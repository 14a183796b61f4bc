"""An input that exceeds a limit is rejected within 1 GB of address space and 60 CPU-seconds."""

import io
import os
import subprocess
import sys
import zipfile

import pytest

from bvdesk import InputError, read_table
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.table_data import TableData
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.tables import archive_limits, grid
from bvdesk.teaching.expression import parse_expression
from tests.robustness.workbooks import create_ods, create_xlsx

RESOURCE_LIMITED_MAIN = """\
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from bvdesk.cli import main
sys.exit(main())
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")


def run_with_resource_limits(path):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", RESOURCE_LIMITED_MAIN, "run", str(path)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False)


def create_zip_bomb():
    with (
        zipfile.ZipFile(
            content := io.BytesIO(create_xlsx()), "a", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("xl/padding.xml", "w") as member,
    ):
        for _ in range(archive_limits.MAX_UNPACKED_BYTES // 2**20):
            member.write(bytes(2**20))
    return content.getvalue()


def create_sweep_toml(data_section, parameter, values):
    return f'[data]\n{data_section}\n[sweep]\nparameter = "{parameter}"\nvalues = {list(values)}\n'.encode()


OVERSIZED_FILES = {
    "far.xlsx": (lambda: create_xlsx("CA1048576"), "row 1,048,576 and column 79"),
    "inflating.xlsx": (create_zip_bomb, "unpacks to more than 500 MB"),
    "repeated.ods": (lambda: create_ods((10**6, 1, 50)), "20,000,000 cells"),
    "far.ods": (lambda: create_ods((1, 1, 1), (10**6, 1, 0), (1, 60, 1)), "20,000,000 cells"),
    "line.csv": (lambda: b"x,y\n" + b"1," * 40_000_000, "longer than 1,000,000 characters"),
    "wide.csv": (lambda: (b'"a b",1.5,' * 20_000 + b"\n") * 600, "40,001 columns"),
    "ragged.csv": (
        lambda: (b"1," * 2000 + b"1\n") * 1100 + b"1\n" * 50_000 + b"1," * 2000,
        "50,000,000 cells",
    ),
    "arrays.bvdesk": (lambda: b"seed = " + b"[" * 100_000, "nested more than 32"),
    "dotted.bvdesk": (lambda: b"a . 'b'.\"c\"." * 50_000 + b"d = 1", "nested more than 32"),
    "both.bvdesk": (
        lambda: b"seed = " + (b"{" + b"a." * 20 + b"a = ") * 99 + b"1" + b"}" * 99,
        "nested more",
    ),
    "list.bvdesk": (lambda: b"[sweep]\nvalues = [" + b"1," * 10_000_000 + b"]", "more than 500,000"),
    "digits.bvdesk": (lambda: b"seed = 0x" + b"f" * 100_000, "more than 1,000 digits"),
    "key.bvdesk": (lambda: b"a" * 1_000_000 + b" = 1", "Unknown key"),
    "formula.bvdesk": (lambda: b'[data]\nfunction = "' + b"-" * 900 + b'x"', "nested more than 150"),
    "sizes.bvdesk": (
        lambda: create_sweep_toml("irrelevant = 9", "size", range(99_501, 100_001)),
        "the limit is 1 GB",
    ),
}


@linux_only
@pytest.mark.parametrize("name", OVERSIZED_FILES)
def test_file_over_a_limit_is_rejected_with_a_short_message(name, tmp_path):
    create_content, expected_message = OVERSIZED_FILES[name]
    (tmp_path / name).write_bytes(create_content())
    process = run_with_resource_limits(tmp_path / name)
    assert process.returncode == 2, process.stderr
    assert expected_message in process.stderr and len(process.stderr) < 1000


@pytest.mark.parametrize(
    "content",
    [create_xlsx(styled_cells=["XFD1048576"]), create_ods((2, 1, 1), (1_048_000, 1024, 0))],
    ids=["xlsx", "ods"],
)
def test_empty_styled_cells_do_not_count_towards_the_limit(content, tmp_path):
    (tmp_path / "book").write_bytes(content)
    assert read_table(tmp_path / "book").row_count == 2


def test_empty_lines_count_as_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 1000)
    (tmp_path / "t.csv").write_text("x,y\n1,2\n" + "\n" * 1000)
    with pytest.raises(InputError, match="more than 1,000 rows"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("text", ["-" * 299 + "1", "always(rises(lowest(variance)))"])
def test_deeply_nested_lesson_expression_is_rejected(text):
    with pytest.raises(InputError, match="nested more than"):
        parse_expression(text)


def test_project_too_large_to_load_is_not_saved(tmp_path):
    project = Project(Experiment(data=TableData("t.csv", excluded=range(1, 300_000))))
    with pytest.raises(InputError, match="more than 500,000"):
        save_project(project, tmp_path / "project.bvdesk")
    assert not list(tmp_path.iterdir())
