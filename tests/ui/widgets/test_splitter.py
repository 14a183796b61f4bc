import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bvdesk.ui.widgets.splitter import Splitter


@pytest.mark.parametrize(("position", "expected_width"), [(20, 300), (450, 450), (990, 700)])
def test_a_dragged_divider_leaves_each_pane_a_legible_share(qtbot, position, expected_width):
    qtbot.addWidget(splitter := Splitter(Qt.Orientation.Horizontal))
    for _ in range(2):
        splitter.addWidget(QWidget())
    splitter.resize(1001, 100)
    splitter.show()
    splitter.moveSplitter(position, 1)
    assert splitter.sizes()[0] == pytest.approx(expected_width, abs=2)
