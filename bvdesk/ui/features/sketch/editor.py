"""Translates mouse and key events on a plot into edits of a sketch."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QMouseEvent

from bvdesk.state.sketch import Sketch
from bvdesk.ui.plots.plot import ARROW_DIRECTIONS, Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import get_theme
from bvdesk.utils.errors import InputError

HIT_RADIUS_PIXELS = 10
KEY_STEP_FRACTION = 0.01  # of the axis length
_SELECTION_OFFSETS: dict[int, int] = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class SketchEditor(QObject):
    """Active until `detach_from_plot`. Every edit belongs to a gesture: a click, a drag or a held key."""

    gesture_started = Signal()
    changed = Signal()  # `sketch` or `selected_index`
    gesture_finished = Signal()
    edit_rejected = Signal(object)  # an InputError

    def __init__(self, plot: Plot, sketch: Sketch) -> None:
        super().__init__(plot)
        self.sketch = sketch
        self.selected_index: int | None = None
        self.is_gesture_active = False
        self._class_index = 0.0  # for the next added point
        self._plot = plot
        self._press_position: tuple[float, float] | None = None  # None unless a point is being dragged
        self._point_at_press = (0.0, 0.0)  # the dragged point's initial coordinates
        plot.pressed.connect(self._on_pressed)
        plot.dragged.connect(self._on_dragged)
        plot.released.connect(self._finish_gesture)
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)
        plot.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def detach_from_plot(self) -> None:
        """Finish any gesture, and delete the editor."""
        self._finish_gesture()
        plot = self._plot
        plot.pressed.disconnect(self._on_pressed)
        plot.dragged.disconnect(self._on_dragged)
        plot.released.disconnect(self._finish_gesture)
        plot.removeEventFilter(self)
        plot.viewport().removeEventFilter(self)
        plot.viewport().unsetCursor()
        self.deleteLater()

    def set_sketch(self, sketch: Sketch) -> None:
        """Replace the points after an external change, such as an undo."""
        if len(sketch.points) != len(self.sketch.points):
            self.selected_index = self._press_position = None
        self.sketch = sketch

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        event_type = event.type()
        if isinstance(event, QKeyEvent) and event_type == QEvent.Type.ShortcutOverride:
            if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):  # otherwise they step through scenes
                event.accept()
                return True
        elif isinstance(event, QKeyEvent) and event_type == QEvent.Type.KeyPress:
            return self._handle_key(event.key())
        if isinstance(event, QKeyEvent) and event_type == QEvent.Type.KeyRelease:
            if not event.isAutoRepeat() and self._press_position is None:
                self._finish_gesture()
        elif isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.RightButton:
            if event_type != QEvent.Type.MouseButtonRelease and not self.is_gesture_active:
                self._delete_point(self._find_point_index(*self._plot.map_to_data(event)))
                self._finish_gesture()
            return True
        elif event_type == QEvent.Type.FocusOut:  # the release event may go to another widget
            self._finish_gesture()
        return False

    @Slot(float, float)
    def _on_pressed(self, x: float, y: float) -> None:
        self.selected_index = self._find_point_index(x, y)
        if self.selected_index is None:
            self._add_point(x, y)
        if self.selected_index is not None:
            point = self.sketch.points[self.selected_index]
            self._class_index = point[-1] if self.sketch.has_classes else 0.0
            self._press_position, self._point_at_press = (x, y), (point[0], point[1])
        self.changed.emit()

    @Slot(float, float)
    def _on_dragged(self, x: float, y: float) -> None:
        if self._press_position is not None and (self.is_gesture_active or self._press_position != (x, y)):
            (press_x, press_y), (point_x, point_y) = self._press_position, self._point_at_press
            self._move_selected_point(point_x + x - press_x, point_y + y - press_y)

    @Slot()
    def _finish_gesture(self) -> None:
        self._press_position = None
        if self.is_gesture_active:
            self.is_gesture_active = False
            self.gesture_finished.emit()

    def _handle_key(self, key: int) -> bool:
        """Apply `key`, and return whether it was consumed."""
        x_scale, y_scale, index = self._plot.layers.x_scale, self._plot.layers.y_scale, self.selected_index
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Insert):
            self._add_point(x_scale.denormalize(0.5), y_scale.denormalize(0.5))
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._delete_point(index)
        elif Qt.Key.Key_1 <= key <= Qt.Key.Key_9 and self.sketch.has_classes:
            self._class_index = float(key - Qt.Key.Key_1)
            if index is not None:
                self._apply_edit(partial(self.sketch.with_class, index, self._class_index), index)
        elif key in ARROW_DIRECTIONS and index is not None:
            (x, y), (x_sign, y_sign) = self.sketch.points[index][:2], ARROW_DIRECTIONS[key]
            self._move_selected_point(
                x + x_sign * KEY_STEP_FRACTION * (x_scale.end - x_scale.start),
                y + y_sign * KEY_STEP_FRACTION * (y_scale.end - y_scale.start),
            )
        elif key in _SELECTION_OFFSETS or key in ARROW_DIRECTIONS:
            indices_by_x = np.argsort(self.sketch.coordinates[0], kind="stable").tolist()
            rank = 0 if index is None else indices_by_x.index(index) + _SELECTION_OFFSETS[key]
            self.selected_index = indices_by_x[rank % len(indices_by_x)]
            self.changed.emit()
        else:
            return False
        return True

    def _add_point(self, x: float, y: float) -> None:
        point = (*self._clamp_point(x, y), *([self._class_index] if self.sketch.has_classes else []))
        self._apply_edit(partial(self.sketch.with_point, point), len(self.sketch.points))

    def _move_selected_point(self, x: float, y: float) -> None:
        index = self.selected_index
        assert index is not None
        self._apply_edit(partial(self.sketch.with_moved_point, index, *self._clamp_point(x, y)), index)

    def _delete_point(self, index: int | None) -> None:
        if index is not None:
            self._press_position = None
            self._apply_edit(partial(self.sketch.without_point, index), None)

    def _apply_edit(self, create_sketch: Callable[[], Sketch], selected_index: int | None) -> None:
        try:
            self.sketch = create_sketch()
        except InputError as error:
            self.edit_rejected.emit(error)
            return
        self.selected_index = selected_index
        if not self.is_gesture_active:
            self.is_gesture_active = True
            self.gesture_started.emit()
        self.changed.emit()

    def _find_point_index(self, x: float, y: float) -> int | None:
        """Return the index of the point nearest to (x, y), or None if it is outside the hit radius."""
        plot, (x_values, y_values) = self._plot, self.sketch.coordinates
        assert plot.plot_data is not None
        x_scale, y_scale = plot.layers.x_scale, plot.layers.y_scale
        pixel_distances = np.hypot(
            (x_scale.normalize(x_values) - x_scale.normalize(x)) * plot.view_box.width(),
            (y_scale.normalize(y_values) - y_scale.normalize(y)) * plot.view_box.height(),
        )
        hit_radius = HIT_RADIUS_PIXELS * get_theme(plot.plot_data.display_options).scale
        return int(pixel_distances.argmin()) if pixel_distances.min() <= hit_radius else None

    def _clamp_point(self, x: float, y: float) -> tuple[float, float]:
        return _clamp_and_round(self._plot.layers.x_scale, x), _clamp_and_round(self._plot.layers.y_scale, y)


def _clamp_and_round(scale: AxisScale, value: float) -> float:
    """Return `value` at least one key step inside `scale`, rounded to the resolution of a mouse."""
    clamped = min(max(value, scale.denormalize(KEY_STEP_FRACTION)), scale.denormalize(1 - KEY_STEP_FRACTION))
    return round(float(clamped), 4 - math.floor(math.log10(scale.end - scale.start)))
