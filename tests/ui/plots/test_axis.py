import itertools

import pytest
from PySide6.QtGui import QFontMetrics

from bvdesk.ui.plots.axis import Axis
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import Theme


@pytest.mark.parametrize("end", [8, 800_000, 8_000_000_000])
def test_horizontal_tick_labels_do_not_overlap(qapp, end):
    axis, theme, length = Axis(is_vertical=False), Theme(), 420
    axis.show_scale(AxisScale(0, end), theme, 10, length)
    metrics = QFontMetrics(theme.create_font())
    spans = [(position * length, metrics.horizontalAdvance(label) / 2) for position, label in axis._ticks]
    assert len(spans) >= 2
    for (left, left_half_width), (right, right_half_width) in itertools.pairwise(spans):
        assert left + left_half_width < right - right_half_width
