import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.ui.views.shattering import ShatteringView
from tests.ui.input_events import click, drag_through
from tests.ui.views.view_rendering import create_plot_data, hide_layers


@pytest.fixture
def view(qtbot):
    qtbot.addWidget(view := ShatteringView())
    view.resize(800, 500)
    view.show()
    view.show_result(hide_layers(create_plot_data(), "fourth_point"))
    qtbot.waitExposed(view)
    return view


def test_four_drawn_lines_shatter_three_points_and_moving_a_point_starts_again(view):
    for line in (((-0.9, 0.2), (0.9, 0.2)), ((-0.3, -0.9), (-0.3, 0.9)), ((0.3, 0.9), (0.3, -0.9))):
        drag_through(view.plot, *line)
    assert "6 of 8" in view.status_label.text()
    drag_through(view.plot, (-0.9, 0.85), (0.9, 0.85))
    assert view.status_label.text().startswith("Shattered")
    drag_through(view.plot, (0, 0.6), (0, 0.3))
    assert "0 of 8" in view.status_label.text()


def test_the_arrow_keys_move_the_line(view):
    QTest.keyClick(view.plot, Qt.Key.Key_Up)
    assert "2 of 8" in view.status_label.text()


def test_no_line_separates_the_diagonals_of_four_points(view):
    view.show_result(hide_layers(view.plot.plot_data))
    click(next(button for button in view.thumbnails if button.accessibleName() == "ABAB: open"))
    click(view.solve_button)
    assert "No line" in view.status_label.text()
    for _ in range(7):
        click(view.next_button)
        click(view.solve_button)
    assert "only 14 of the 16" in view.status_label.text()
