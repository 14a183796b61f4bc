"""The geometry of a figure: its size in layout pixels, and the rectangle of each plot."""

import itertools
import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSizeF

from bvdesk.state.figure_options import Arrangement
from bvdesk.ui.export.panels import Panel

SLIDE_SIZE = QSizeF(1280, 720)  # 13⅓ × 7½ inches at 96 dpi, the standard 16:9 slide
MAX_SCALE, MAX_MULTI_PLOT_SCALE = 2.0, 1.5
_SIZE_PER_SCALE = QSizeF(245, 200)  # what a plot needs for each unit of its theme's scale
_SINGLE_PLOT_SIZE_PER_SCALE = QSizeF(400, 310)  # its legend and its labels have more room


def get_layout_size(pixel_size: tuple[int, int] | None) -> QSizeF:
    """Return `pixel_size` scaled to a slide's area, so that text keeps its proportion at any resolution."""
    if pixel_size is None:
        return SLIDE_SIZE
    return QSizeF(*pixel_size) * math.sqrt(SLIDE_SIZE.width() * SLIDE_SIZE.height() / math.prod(pixel_size))


def split_columns(rect: QRectF, weights: Sequence[int]) -> list[QRectF]:
    """Return adjacent columns of `rect`, with integer widths in proportion to `weights`."""
    unit = rect.width() // sum(weights)
    offsets = itertools.pairwise(itertools.accumulate(weights, initial=0))
    return [
        QRectF(rect.left() + start * unit, rect.top(), (end - start) * unit, rect.height())
        for start, end in offsets
    ]


def split_rows(rect: QRectF, weights: Sequence[int]) -> list[QRectF]:
    """Return adjacent rows of `rect`, with integer heights in proportion to `weights`."""
    return list(map(_transpose_rect, split_columns(_transpose_rect(rect), weights)))


def arrange_panels(rect: QRectF, panels: Sequence[Panel], arrangement: Arrangement) -> list[QRectF]:
    """Return a part of `rect` for each plot of each of `panels`, in order."""
    if arrangement is Arrangement.WINDOW and len(panels) > 1:
        left, right = split_columns(rect, [1, 1])
        return [*_arrange_plots(left, panels[0]), *arrange_panels(right, panels[1:], Arrangement.COLUMN)]
    if arrangement is Arrangement.COLUMN:
        cells = split_rows(rect, [panel.row_count for panel in panels])
    else:
        cells = split_columns(rect, [panel.column_count for panel in panels])
    return [part for cell, panel in zip(cells, panels, strict=True) for part in _arrange_plots(cell, panel)]


def choose_theme_scale(rects: Sequence[QRectF]) -> float:
    """Return the largest scale that suits all `rects`. Quarter steps give fonts an integer pixel size."""
    unit, limit = (
        (_SINGLE_PLOT_SIZE_PER_SCALE, MAX_SCALE)
        if len(rects) == 1
        else (_SIZE_PER_SCALE, MAX_MULTI_PLOT_SCALE)
    )
    scale = min(limit, *(min(rect.width() / unit.width(), rect.height() / unit.height()) for rect in rects))
    return max(math.floor(4 * scale) / 4, 1)


def _arrange_plots(rect: QRectF, panel: Panel) -> list[QRectF]:
    rows = split_rows(rect, [1] * panel.row_count)
    return [cell for row in rows for cell in split_columns(row, [1] * panel.column_count)][: len(panel.plots)]


def _transpose_rect(rect: QRectF) -> QRectF:
    return QRectF(rect.topLeft().transposed(), rect.size().transposed())
