import os
import sys

import pytest

from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.experiment_file import load
from bvdesk.experiment.table_data import TableData
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs symlinks and arbitrary file names")


@pytest.fixture
def link(tmp_path):
    (target := tmp_path / "parent" / "target").mkdir(parents=True)
    (tmp_path / "link").symlink_to(target)
    return tmp_path / "link"


def save_with_table(table, path):
    table.touch()
    save_project(Project(Experiment(data=TableData(str(table), test_table=str(table)))), path)


@pytest.mark.parametrize("table_name", ["t.csv", "link/t.csv", "parent/target/t.csv"])
@pytest.mark.parametrize("directory", ["link", "parent/target"])
def test_the_table_is_found_through_a_symlink_and_without_it(tmp_path, link, table_name, directory):
    save_with_table(table := tmp_path / table_name, tmp_path / directory / "a.bvdesk")
    for path in (link / "a.bvdesk", link.resolve() / "a.bvdesk"):
        assert table.samefile(load(path).data.table)


def test_a_symlinked_data_directory_keeps_its_name(tmp_path, link):
    save_with_table(link / "t.csv", tmp_path / "a.bvdesk")
    assert 'table = "link/t.csv"' in (tmp_path / "a.bvdesk").read_text()


def test_a_path_relative_to_the_symlink_itself_still_opens(tmp_path, link):
    (tmp_path / "t.csv").touch()
    (link / "a.bvdesk").write_text("[data]\ntable = '../t.csv'")
    assert load(link / "a.bvdesk").data.table == str(tmp_path / "t.csv")


@pytest.mark.parametrize("name", [os.fsdecode(b"gr\xf6\xdfe 5%41.csv"), "percent-encoded:%41.csv", "%41.csv"])
def test_any_file_name_survives_a_save(tmp_path, name):
    save_with_table(tmp_path / name, tmp_path / "a.bvdesk")
    data = load(tmp_path / "a.bvdesk").data
    assert data.table == data.test_table == str(tmp_path / name)
