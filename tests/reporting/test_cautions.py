import numpy as np

from bvdesk.data.table_source import LoadedTables
from bvdesk.reporting.notes import format_cautions
from tests.analysis.builders import create_synthetic_plan, create_table, create_table_plan


def test_target_leakage_and_undeclared_row_dependence_are_reported():
    x, y = np.random.default_rng(0).random((2, 60))
    table = create_table(x=x, y=y, fahrenheit=32 + 1.8 * y, year=1950 + np.arange(60))
    leakage, dependence = format_cautions(create_table_plan(table, ("x", "fahrenheit")), LoadedTables(table))
    assert leakage.startswith("fahrenheit is nearly a copy of y")
    assert 'rows = "ordered" and rows_by = "year"' in dependence
    assert format_cautions(create_table_plan(table, rows="independent"), LoadedTables(table)) == ()
    assert format_cautions(create_synthetic_plan(), None) == ()
