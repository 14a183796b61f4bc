import pytest

from bvdesk.tables.column_selection import list_usable_features, rank_features, suggest_target
from bvdesk.tables.diagnostics import detect_row_dependence
from bvdesk.tables.reader import read_table
from bvdesk.tables.samples import SAMPLES


@pytest.mark.parametrize(("sample", "row_count"), list(zip(SAMPLES, (344, 235, 2284, 100), strict=True)))
def test_each_sample_is_read_completely_and_matches_the_diagnostics(sample, row_count):
    table = read_table(sample.path)
    assert table.row_count == row_count
    assert suggest_target(table) == sample.target
    features = rank_features(table, sample.target, list_usable_features(table, sample.target))
    assert (features[0],) == sample.features
    dependences = [(dependence.rows, dependence.column) for dependence in detect_row_dependence(table)]
    assert dependences == ([] if sample.rows == "independent" else [(sample.rows, sample.rows_by)])
