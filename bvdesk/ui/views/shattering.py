"""The exercise of shattering three or four points with a line."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import (
    QButtonGroup,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QRadioButton,
    QToolButton,
    QVBoxLayout,
)

from bvdesk.state.plot_data import PlotData
from bvdesk.teaching.shattering import Labeling, Line, ShatteringExercise, list_labelings
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import Theme, get_theme
from bvdesk.ui.views.view import View
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label

FOURTH_POINT_LAYER = "fourth_point"
PICK_RADIUS = 0.09  # in data units; the plot spans -1 to 1
THUMBNAIL_SIZE = 44
_LINE_LENGTH = 3  # more than the plot's diagonal
_CLASSES = {False: ("A", "class0", "o"), True: ("B", "class1", "s")}  # name, color role and symbol
_KEY_STEPS = {  # changes to the line's angle and offset
    Qt.Key.Key_Left: (math.pi / 12, 0),
    Qt.Key.Key_Right: (-math.pi / 12, 0),
    Qt.Key.Key_Up: (0, 0.1),
    Qt.Key.Key_Down: (0, -0.1),
}
_INSTRUCTIONS = (
    "Drag across the plot to draw a line between the circles and the squares. Drag a point to move it. "
    "The arrow keys turn and shift the line."
)


def _format_labeling(labeling: Labeling) -> str:
    return "".join(_CLASSES[label][0] for label in labeling)


def _format_status(exercise: ShatteringExercise) -> str:
    count, total = exercise.separated_count, len(exercise.labelings)
    if count == total:
        return f"Shattered: a line gives all {total} labellings."
    if exercise.is_complete:
        return f"Not shattered: a line gives only {count} of the {total} labellings."
    outcome = ""
    if exercise.target in exercise.outcomes:
        outcome = "✓ Separated. " if exercise.outcomes[exercise.target] else "✗ No line can do this one. "
    return f"{outcome}Found so far: {count} of {total}."


def _create_thumbnail(exercise: ShatteringExercise, labeling: Labeling, theme: Theme, ratio: float) -> QIcon:
    pixmap = QPixmap(QSize(THUMBNAIL_SIZE, THUMBNAIL_SIZE) * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(theme.get_color("background"))
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(THUMBNAIL_SIZE / 2, THUMBNAIL_SIZE / 2)
        painter.scale(THUMBNAIL_SIZE / 2, -THUMBNAIL_SIZE / 2)
        if line := exercise.outcomes.get(labeling):
            painter.fillRect(-1, -1, 2, 2, theme.get_color("helpful", 0.15))
            painter.setPen(QPen(theme.get_color("foreground"), 0.07))
            painter.drawLine(*(QPointF(*end) for end in line.get_segment(_LINE_LENGTH)))
        elif labeling in exercise.outcomes:
            painter.setPen(QPen(theme.get_color("problem"), 0.1))
            for slope in (1, -1):
                painter.drawLine(QPointF(-1, -slope), QPointF(1, slope))
        for position, label in zip(exercise.points, labeling, strict=True):
            cap = Qt.PenCapStyle.SquareCap if label else Qt.PenCapStyle.RoundCap
            painter.setPen(QPen(theme.get_color(_CLASSES[label][1]), 0.36, Qt.PenStyle.SolidLine, cap))
            painter.drawPoint(QPointF(*position))
        is_target = labeling == exercise.target
        painter.setPen(QPen(theme.get_color("accent" if is_target else "border"), 0.2 if is_target else 0.09))
        painter.drawRect(-1, -1, 2, 2)
    return QIcon(pixmap)


class ShatteringPlot(Plot):
    exercise_changed = Signal()
    title = "Separate the two classes with a line"

    def __init__(self) -> None:
        super().__init__()
        self.exercise = ShatteringExercise(3)
        self._drag_start = np.zeros(2)
        self._dragged_index: int | None = None  # of a point; None while a line is drawn
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(_INSTRUCTIONS)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.pressed.connect(self._begin_drag)
        self.dragged.connect(self._continue_drag)
        self.released.connect(self._end_drag)

    def draw(self, plot_data: PlotData) -> None:
        point_count = 3 if FOURTH_POINT_LAYER in plot_data.display_options.hidden_layers else 4
        if len(self.exercise.points) != point_count:
            self.exercise = ShatteringExercise(point_count)
        exercise, layers = self.exercise, self.layers
        self.set_scales(AxisScale(-1, 1, "x₁"), AxisScale(-1, 1, "x₂"))
        if line := exercise.line:
            ends = line.get_segment(_LINE_LENGTH)
            for label, (name, role, _) in _CLASSES.items():
                far_ends = ends[::-1] + (_LINE_LENGTH if label else -_LINE_LENGTH) * line.normal
                layers.draw_area(f"side/{name}", [np.vstack([ends, far_ends])], role, opacity=0.15)
            layers.draw_line("line", ends[:, 0], ends[:, 1], "foreground")
        for label, (name, role, symbol) in _CLASSES.items():
            x, y = exercise.points[np.equal(exercise.target, label)].T
            layers.draw_scatter(f"class/{name}", x, y, role, size=22, symbol=symbol, on_top=True)
            layers.record_series(f"x₂ of class {name}", x, y, is_in_readout=False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (steps := _KEY_STEPS.get(Qt.Key(event.key()))) is None:
            event.ignore()
            return
        line = self.exercise.line or Line(math.pi / 2, 0)
        self.exercise.line = replace(
            line, angle=line.angle + steps[0], offset=min(max(line.offset + steps[1], -1), 1)
        )
        self._end_drag()

    def _begin_drag(self, x: float, y: float) -> None:
        self._drag_start = np.array([x, y])
        distances = np.linalg.norm(self.exercise.points - self._drag_start, axis=1)
        self._dragged_index = int(distances.argmin()) if distances.min() < PICK_RADIUS else None

    def _continue_drag(self, x: float, y: float) -> None:
        position = np.array([x, y])
        if (
            np.linalg.norm(position - self._drag_start) < PICK_RADIUS / 2
        ):  # a click must not reset the outcomes
            return
        if self._dragged_index is None:
            self.exercise.move_line(Line.from_points(self._drag_start, position))
        else:
            self.exercise.move_point(self._dragged_index, position.clip(-0.9, 0.9))
        self.exercise_changed.emit()

    def _end_drag(self) -> None:
        self.exercise.submit_line()
        self.exercise_changed.emit()


class ShatteringView(View):
    name, title = "shattering", "Shattering"
    help = "Try to give three or four points every possible labelling with a straight line."
    fills_plot_area = True

    def create_widgets(self) -> None:
        self.plot = ShatteringPlot()
        self.plot.exercise_changed.connect(self._redraw)
        self.count_buttons = QButtonGroup(self)
        self.count_buttons.idClicked.connect(self._request_point_count)
        self.thumbnails = [QToolButton() for _ in list_labelings(4)]
        self.status_label = create_plain_label()
        self.next_button, self.solve_button = QPushButton("Next labelling"), QPushButton("Show me")
        self.next_button.clicked.connect(self._select_next_target)
        self.solve_button.clicked.connect(self._solve_target)
        self.solve_button.setToolTip("Find a line for this labelling, or show that there is none.")
        self.main_layout.addLayout(columns := QHBoxLayout())
        columns.addWidget(self.plot, 1)
        columns.addLayout(side := QVBoxLayout())
        side.setContentsMargins(4, 4, 8, 8)
        side.setSpacing(8)
        side.addLayout(count_row := QHBoxLayout())
        for count in (3, 4):
            self.count_buttons.addButton(button := QRadioButton(f"{count} points"), count)
            count_row.addWidget(button)
        side.addLayout(grid := QGridLayout())
        grid.setSpacing(2)
        for index, thumbnail in enumerate(self.thumbnails):
            thumbnail.setCheckable(True)
            thumbnail.setIconSize(QSize(THUMBNAIL_SIZE, THUMBNAIL_SIZE))
            thumbnail.clicked.connect(partial(self._select_target, index))
            grid.addWidget(thumbnail, *divmod(index, 4))
        side.addLayout(button_row := QHBoxLayout())
        button_row.addWidget(self.next_button)
        button_row.addWidget(self.solve_button)
        side.addWidget(self.status_label)
        side.addStretch()
        side.addWidget(create_plain_label(_INSTRUCTIONS, MUTED_ROLE))

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        exercise, theme = self.plot.exercise, get_theme(plot_data.display_options)
        self.count_buttons.button(len(exercise.points)).setChecked(True)
        self.status_label.setText(_format_status(exercise))
        for index, thumbnail in enumerate(self.thumbnails):
            thumbnail.setVisible(index < len(exercise.labelings))
        for thumbnail, labeling in zip(self.thumbnails, exercise.labelings, strict=False):
            outcome = "separated" if exercise.outcomes.get(labeling) else "impossible"
            name = f"{_format_labeling(labeling)}: {outcome if labeling in exercise.outcomes else 'open'}"
            thumbnail.setAccessibleName(name)
            thumbnail.setChecked(labeling == exercise.target)
            thumbnail.setIcon(_create_thumbnail(exercise, labeling, theme, self.devicePixelRatioF()))

    def _redraw(self) -> None:
        if self.plot.plot_data:
            self.show_result(self.plot.plot_data)

    def _request_point_count(self, count: int) -> None:
        if plot_data := self.plot.plot_data:
            layers = plot_data.display_options.hidden_layers - {FOURTH_POINT_LAYER}
            self.display_options_requested.emit(
                {"hidden_layers": layers if count == 4 else layers | {FOURTH_POINT_LAYER}}
            )

    def _select_target(self, index: int) -> None:
        self.plot.exercise.select_target(self.plot.exercise.labelings[index])
        self._redraw()

    def _select_next_target(self) -> None:
        self.plot.exercise.select_next_target()
        self._redraw()

    def _solve_target(self) -> None:
        self.plot.exercise.solve_target()
        self._redraw()
