import csv
import math

import numpy as np
import openpyxl
import pytest

from bvdesk import InputError
from bvdesk.utils.table_writer import format_csv_cell, write_table


def test_text_cannot_become_a_formula_and_numbers_keep_every_digit(tmp_path):
    path = tmp_path / "a.csv"
    cells = ["+A1", " =A1", "\t@x", 'ü,"\n', -2.0, np.float64(1 / 3), None, float("nan")]
    write_table(path, ["=cmd()", "-"], [cells])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert header == ["'=cmd()", "'-"]
    assert row == ["'+A1", "' =A1", "'\t@x", 'ü,"\n', "-2", repr(1 / 3), "", ""]


@pytest.mark.parametrize("name", ["work.bvdesk", "out.xls", "out", "Lab 1.2"])
def test_a_table_is_written_only_under_a_csv_or_xlsx_name(tmp_path, name):
    (path := tmp_path / name).write_bytes(b"old")
    with pytest.raises(InputError, match=r"must end in \.csv"):
        write_table(path, ["a"], [[1]])
    assert path.read_bytes() == b"old"


def test_an_input_is_not_overwritten_under_any_of_its_names(tmp_path):
    (table := tmp_path / "table.CSV").write_bytes(b"old")
    (link := tmp_path / "link.csv").hardlink_to(table)
    for path in (table, link):
        with pytest.raises(InputError, match="being read"):
            write_table(path, ["a"], [[1]], [None, tmp_path / "absent.csv", str(table)])
    assert table.read_bytes() == link.read_bytes() == b"old"


@pytest.mark.parametrize("text", ["-1.50", "+1", "-007", "-0,5", "-.5", "-1,234.50", "+1.0E-05"])
def test_a_signed_number_in_text_form_is_written_unchanged(text):
    assert format_csv_cell(text) == text


@pytest.mark.parametrize(
    "text", ["-1+2", "-1-A1", "=1", "@1", "--1", "-e5", "-1e", "-inf", "-1\n+A1", "-1 kg"]
)
def test_other_text_with_a_formula_prefix_gets_an_apostrophe(text):
    assert format_csv_cell(text) == f"'{text}"


def test_xlsx_stores_numbers_as_numbers_and_formulas_as_text(tmp_path):
    rows = [[1.5, "-2.25", "007", "=1+1", None, math.nan, "a\x01b", "#N/A"]]
    write_table(tmp_path / "out.xlsx", "abcdefgh", rows)
    header, cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == list("abcdefgh")
    assert [cell.value for cell in cells] == [1.5, -2.25, "007", "=1+1", None, None, "a\ufffdb", "#N/A"]
    assert [cell.data_type for cell in cells if cell.value] == ["n", "n", "s", "s", "s", "s"]


def test_xlsx_with_too_many_rows_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("bvdesk.utils.table_writer.MAX_XLSX_ROWS", 3)
    with pytest.raises(InputError, match="at most 3 rows"):
        write_table(tmp_path / "out.xlsx", ["x"], [[1], [2], [3]])
    assert not (tmp_path / "out.xlsx").exists()
