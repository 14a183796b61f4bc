import pytest

from bvdesk.ui.plots.scale import AxisScale
from tests.ui.plots.tick_labels import parse_label


@pytest.mark.parametrize(
    "scale",
    [
        AxisScale(0, 0.85),
        AxisScale(1e9, 1e9 + 1),
        AxisScale(-3e-12, 4e-12),
        AxisScale(100, 1e-8, kind="log"),
        AxisScale(0, 4e5),
    ],
)
def test_each_tick_label_is_the_value_at_its_position(scale):
    ticks = scale.compute_ticks(8)
    assert len({label for _, label in ticks}) == len(ticks) >= 3
    for position, label in ticks:
        assert scale.normalize(parse_label(label)) == pytest.approx(position, abs=1e-6)


@pytest.mark.parametrize("value", [0, -3, 1e30])
def test_a_zero_width_range_is_widened(value):
    assert AxisScale(value, value).normalize(value) == 0 and AxisScale(value, value).compute_ticks(5)


def test_a_linear_axis_has_one_notation():
    assert [label for _, label in AxisScale(0, 1.8e8).compute_ticks(4)] == [
        "0",
        "50,000,000",
        "100,000,000",
        "150,000,000",
    ]


def test_year_ticks_fall_on_january_1():
    ticks = {label: position for position, label in AxisScale(0, 3653, kind="date").compute_ticks(8)}
    assert ticks["1972"] == pytest.approx(730 / 3653)


def test_a_truncated_category_label_ends_with_an_ellipsis():
    scale = AxisScale(0, 1, kind="category", labels=("Ridge()", "DecisionTreeRegressor()"))
    assert [label for _, label in scale.compute_ticks(5)] == ["Ridge()", "DecisionTreeR…"]
