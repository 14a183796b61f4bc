import numpy as np
import pytest

from bvdesk.data.loading import read_tables
from bvdesk.state.sketch import Sketch


@pytest.mark.parametrize(
    "points",
    [
        [(1.234, 2.345), (3.456, 1.111), (5.678, 9.999), (2.222, 4.444), (7.125, 1.125)],
        [(1e-7, -999.0), (2e-7, 1.0), (3e-7, 2.0), (4e-7, 1.5), (5e-7, 1e20)],
        [(1.0, 1.0), (2.0, 2.0), (3.0, 1.0), (4.0, 2.0), (5.0, 1.0), (15.0, 7.0)],
        [(2001.0, 1.0)] * 6,
    ],
)
def test_points_round_trip_through_the_table_exactly(points):
    table = read_tables(Sketch(tuple(points)).to_table_data()).main
    assert np.array_equal(np.column_stack([column.values for column in table.columns]), points)
