import pytest
from PySide6.QtCore import Qt

from bvdesk.experiment.generator import NOISE
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.ui.widgets.inputs import ParameterSlider


@pytest.mark.parametrize(("parameter", "expected"), [(NOISE, 2), (STRENGTH, 0.5)])
def test_a_slider_runs_in_the_direction_of_its_sweep_axis(qtbot, parameter, expected):
    qtbot.addWidget(control := ParameterSlider())
    control.show_value(parameter, (0.5, 1, 2), 1)
    with qtbot.waitSignal(control.edited) as signal:
        qtbot.keyClick(control.slider, Qt.Key.Key_Right)
    assert signal.args == [expected]
