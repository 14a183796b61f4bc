import hashlib

import pytest

import bvdesk


def test_excluded_rows_of_a_changed_table_are_refused(tmp_path):
    table_path, path = tmp_path / "t.csv", tmp_path / "e.bvdesk"
    table_path.write_text("x,y\n1,2\n3,4\n")
    digest = hashlib.sha256(table_path.read_bytes()).hexdigest()
    path.write_text(f'table_digests = ["{digest}"]\n[data]\ntable = "t.csv"\nexcluded = [2]\n')
    assert bvdesk.load(path).data.excluded == (2,)
    table_path.write_text("x,y\n0,0\n1,2\n3,4\n")
    with pytest.raises(bvdesk.InputError, match="table has changed"):
        bvdesk.load(path)
