"""The items whose geometry depends on the plot's size in pixels: labels, arrows and vertical lines.

Positions are given in normalized coordinates. `Annotations.arrange` converts them after each draw or resize.
"""

from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem, QGraphicsSimpleTextItem

from bvdesk.ui.plots.label_placement import (
    ARROW_COST,
    LABEL_COST,
    NO_OBSTACLES,
    compute_overlap_costs,
    create_box_obstacles,
    create_line_obstacles,
    subtract_intervals,
)
from bvdesk.ui.theme import Theme
from bvdesk.utils.array_types import Floats

# From an anchor to its label, in order of preference. y is up, and 1 puts the label's edge at the anchor.
Directions = tuple[tuple[float, float], ...]
CENTERED: Directions = ((0, 0),)
AROUND: Directions = ((0, 1), (1, 1), (-1, 1), (0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0))
LEFT_OR_RIGHT: Directions = ((1, 0), (-1, 0))
BESIDE: Directions = (*LEFT_OR_RIGHT, (1, 1), (-1, 1), (1, -1), (-1, -1), (1, 3), (-1, 3), (1, -3), (-1, -3))
DISTANCE_FACTORS = (1, 1.6, 2.2)  # a label with one anchor may move this much farther from it
LINE_PADDING = 1.5  # pixels at scale 1, as are the next two
ARROW_WIDTH, ARROW_HEAD_LENGTH = 2.6, 9


class TextItem(QGraphicsSimpleTextItem):
    """Text with a translucent background, which is shown only where it cannot avoid a line."""

    def __init__(self) -> None:
        super().__init__()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
        self.background = QGraphicsRectItem(self)
        self.background.setFlag(QGraphicsItem.GraphicsItemFlag.ItemStacksBehindParent)
        self.background.setPen(QPen(Qt.PenStyle.NoPen))
        self._state: object = None

    def show_text(self, text: str, theme: Theme, role: str, relative_size: float) -> None:
        if self._state != (state := (text, theme, role, relative_size)):
            self._state = state
            self.setFont(theme.create_font(relative_size))
            self.setText(text)
            self.setBrush(theme.get_text_color(role))
            self.background.setRect(self.boundingRect().adjusted(-1, 1, 1, 0))
            self.background.setBrush(theme.get_color("background", 0.85))


@dataclass(frozen=True, eq=False)
class Label:
    item: TextItem
    anchors: Floats  # (anchor_count, 2), in order of preference
    directions: Directions
    distance: float = 0.0  # from the anchor, in pixels
    is_optional: bool = False  # it is hidden if every position covers something
    is_fixed: bool = False  # it may extend beyond the plot area


@dataclass(frozen=True, eq=False)
class VerticalLine:
    """Drawn as filled rectangles, which update and paint several times faster than a pyqtgraph curve."""

    item: QGraphicsPathItem
    ends: Floats  # (2, 2)
    width: float  # in pixels
    dash_pattern: tuple[float, float] | None  # the lengths of a dash and a gap, in line widths


@dataclass
class AnnotationStage:
    """What one stage of a frame has drawn. Its labels avoid this stage and the earlier ones."""

    lines: list[tuple[Floats, Floats]] = field(default_factory=list)
    markers: list[tuple[Floats, Floats, float]] = field(default_factory=list)  # with the radius in pixels
    arrows: list[tuple[QGraphicsPathItem, Floats]] = field(default_factory=list)  # with its tail and tip
    vertical_lines: list[VerticalLine] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    arranged_state: object = None
    obstacles: Floats = field(default_factory=lambda: NO_OBSTACLES)  # set by `Annotations.arrange`


class Annotations:
    """The first stage holds the curves, and the second the cursor, so that moving it displaces no label."""

    def __init__(self) -> None:
        self.stages = [AnnotationStage()]

    @property
    def stage(self) -> AnnotationStage:
        return self.stages[-1]

    def begin_cursor_stage(self) -> None:
        self.stages[1:] = [AnnotationStage()]

    def arrange(self, size: Floats, scale: float) -> None:
        """Lay out the items in a plot area of `size` (width, height), with line widths times `scale`."""
        if size.min() < 1:
            return
        obstacles, has_labels = NO_OBSTACLES, any(stage.labels for stage in self.stages)
        for stage in self.stages:
            state = (*size, has_labels, len(stage.lines), len(stage.labels))  # a stage only ever grows
            if stage.arranged_state != state:
                stage.arranged_state = state
                for item, ends in stage.arrows:
                    item.setPath(pg.arrayToQPath(*(_create_arrow_outline(ends * size, scale) / size).T))
                if has_labels:
                    stage.obstacles = np.vstack([obstacles, *_collect_obstacles(stage, size, scale)])
                for label in stage.labels:
                    stage.obstacles = np.vstack([stage.obstacles, _place_label(label, size, stage.obstacles)])
            obstacles = stage.obstacles
        label_boxes = obstacles[obstacles[:, -1] == LABEL_COST]
        for stage in self.stages:
            for line in stage.vertical_lines:
                line.item.setPath(_create_line_path(line, size, label_boxes))


def _collect_obstacles(stage: AnnotationStage, size: Floats, scale: float) -> list[Floats]:
    separator = np.full((1, 2), np.nan)
    vertices = [part for x, y in stage.lines for part in (np.column_stack([x, y]), separator)]
    return [
        create_line_obstacles(np.vstack([separator, *vertices]) * size, LINE_PADDING * scale),
        *(create_line_obstacles(ends * size, ARROW_WIDTH * scale, ARROW_COST) for _, ends in stage.arrows),
        *(
            create_box_obstacles(np.column_stack([x, y]) * size, np.full(2, radius))
            for x, y, radius in stage.markers
        ),
    ]


def _place_label(label: Label, size: Floats, obstacles: Floats) -> Floats:
    """Move `label` to the first of its least covered positions, and return it as an obstacle."""
    anchors = label.anchors[(np.abs(label.anchors - 0.5) <= 0.501).all(axis=1)]
    if not len(anchors):
        label.item.hide()
        return NO_OBSTACLES
    rect = label.item.boundingRect()
    half_size = np.array([rect.width(), rect.height()]) / 2
    distances = label.distance * np.array(DISTANCE_FACTORS if len(anchors) == 1 else [1])
    offsets = np.array(label.directions) * (half_size + distances[:, None, None])
    centers = (anchors[:, None] * size + offsets.reshape(-1, 2)).reshape(-1, 2)
    if not label.is_fixed:
        margins = half_size + np.array([3, 0])
        centers = np.minimum(np.maximum(centers, margins), size - margins)
    line_count = label.item.text().count("\n") + 1
    ink_half_size = half_size * (1, 1 - 0.2 / line_count)  # a line of text is taller than its letters
    costs = compute_overlap_costs(centers, ink_half_size, obstacles)
    # Crossing any number of lines is no worse than being detached from the anchor.
    is_detached = np.resize(np.abs(label.directions).max(axis=1) > 1, len(costs))
    index = (costs - costs % ARROW_COST + ((costs > 0) | is_detached)).argmin()
    center, cost = centers[index], costs[index]
    if label.is_optional and (cost or (2 * half_size > size).any()):
        label.item.hide()
        return NO_OBSTACLES
    label.item.show()
    label.item.background.setVisible(bool(cost))
    label.item.setPos(*(center + half_size * (-1, 1)) / size)
    return create_box_obstacles(center[None], ink_half_size + np.array([3, 1]), LABEL_COST)


def _create_line_path(line: VerticalLine, size: Floats, label_boxes: Floats) -> QPainterPath:
    """Return the parts of `line` within the plot area, without its gaps and the labels that it crosses."""
    (width, height), x = size.tolist(), float(line.ends[0, 0] * size[0])
    low, high = sorted(min(max(y, 0), 1) * height for y in line.ends[:, 1].tolist())
    gaps = [
        (y - half_height - 1, y + half_height + 1)
        for center_x, y, _, _, half_width, half_height, _ in label_boxes.tolist()
        if abs(center_x - x) < half_width
    ]
    if line.dash_pattern:
        dash, gap = (length * line.width for length in line.dash_pattern)
        gaps += [(y, y + gap) for y in np.arange(low + dash, high, dash + gap).tolist()]
    path = QPainterPath()
    for start, end in subtract_intervals(low, high, gaps):
        path.addRect((x - line.width / 2) / width, start / height, line.width / width, (end - start) / height)
    return path


def _create_arrow_outline(ends: Floats, scale: float) -> Floats:
    """Return the vertices of an arrow from `ends[0]` to `ends[1]`. A short arrow has a smaller head."""
    tail, tip = ends
    length = float(np.linalg.norm(tip - tail))
    along = (tip - tail) / (length or 1)
    head_length = min(ARROW_HEAD_LENGTH * scale, 0.8 * length)
    shaft, wing = ARROW_WIDTH * scale / 2, max(head_length / 2, ARROW_WIDTH * scale)
    side = np.array([(0, shaft), (length - head_length, shaft), (length - head_length, wing), (length, 0)])
    outline = np.vstack([side, side[::-1] * (1, -1)])
    return np.asarray(tail + outline @ np.array([along, (-along[1], along[0])]))
