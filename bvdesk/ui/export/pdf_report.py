"""The report as A4 pages. Placeholder images reserve space in the text for plots painted as vectors."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QImage,
    QPainter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from bvdesk import __version__
from bvdesk.ui.export.figures import Figure, FigureRenderer
from bvdesk.ui.export.formats import LAYOUT_DPI, encode_pdf, paint_scaled
from bvdesk.ui.export.html_report import format_report_html, get_report_title
from bvdesk.ui.export.layout import split_columns
from bvdesk.ui.export.panels import Panel, redraw_for_export
from bvdesk.ui.export.plot_names import MAIN_PLOTS
from bvdesk.ui.theme import Theme
from bvdesk.utils.errors import InputError

PAGE_SIZE = QSizeF(210, 297) * (LAYOUT_DPI / 25.4)
MARGIN = 64
MIN_SECTION_HEIGHT = 80  # a heading and two lines
BODY_SIZE = PAGE_SIZE - QSizeF(2 * MARGIN, 2 * MARGIN)
FIGURE_RECT = QRectF(0, 0, int(BODY_SIZE.width()), 296)  # three per page
MAX_UNSCALED_COLUMNS = 3
_PLACEHOLDER_URL = "plot"
_PLACEHOLDER_HTML = (
    f"<p><img src={_PLACEHOLDER_URL} width={FIGURE_RECT.width():.0f} height={FIGURE_RECT.height():.0f}></p>"
)


def render_report_pdf(renderer: FigureRenderer) -> bytes:
    """Return the report on `renderer.request` as a PDF file."""
    request, theme = renderer.request, Theme()
    panels = renderer.create_panels(MAIN_PLOTS)
    if request.view_name:
        with suppress(InputError):  # the open view may have no plot for this model
            panels += renderer.create_panels(request.view_name)
    figures = [figure for panel in panels for figure in _create_row_figures(panel)]
    document = QTextDocument(documentMargin=0, useDesignMetrics=True)
    document.setDefaultFont(theme.create_font())
    placeholder = QImage(1, 1, QImage.Format.Format_RGB32)
    placeholder.fill(theme.get_color("background"))
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(_PLACEHOLDER_URL), placeholder)
    document.setHtml(format_report_html(request, renderer.plot_data, _PLACEHOLDER_HTML * len(figures)))
    document.setPageSize(BODY_SIZE)
    _move_orphaned_headings(document)
    page_count = document.pageCount()  # also lays the document out
    positioned_figures = list(zip(_find_placeholder_offsets(document), figures, strict=True))
    page_painters = [partial(_paint_page, document, positioned_figures, index) for index in range(page_count)]
    return encode_pdf(get_report_title(request), PAGE_SIZE, page_painters)


def _create_row_figures(panel: Panel) -> Iterator[Figure]:
    """Yield a figure for each row of `panel`, scaled down if its plots would be too narrow."""
    for plots in itertools.batched(panel.plots, panel.column_count, strict=False):
        figure = Figure(FIGURE_RECT.size() * max(len(plots) / MAX_UNSCALED_COLUMNS, 1))
        rects = split_columns(QRectF(QPointF(), figure.layout_size), [1] * len(plots))
        for plot, rect in zip(plots, rects, strict=True):
            redraw_for_export(plot, Theme())
            figure.add_plot(plot, rect)
        yield figure


def _move_orphaned_headings(document: QTextDocument) -> None:
    """Start a new page at each heading that has less than `MIN_SECTION_HEIGHT` below it."""
    for index in range(document.blockCount()):
        block = document.findBlockByNumber(index)
        if (block_format := block.blockFormat()).headingLevel():
            top = document.documentLayout().blockBoundingRect(block).top()
            if top % BODY_SIZE.height() > BODY_SIZE.height() - MIN_SECTION_HEIGHT:
                block_format.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(block_format)
                # Forces a full layout: the incremental one leaves later blocks without lines.
                document.setPageSize(BODY_SIZE)


def _find_placeholder_offsets(document: QTextDocument) -> Iterator[float]:
    """Yield the y coordinate of each placeholder, measured from the top of the first page."""
    for index in range(document.blockCount()):
        block = document.findBlockByNumber(index)
        if (
            block.length() > 1
            and block.begin().fragment().charFormat().toImageFormat().name() == _PLACEHOLDER_URL
        ):
            yield document.documentLayout().blockBoundingRect(block).top() + block.layout().lineAt(0).y()


def _paint_page(
    document: QTextDocument, figures: list[tuple[float, Figure]], page_index: int, painter: QPainter
) -> None:
    painter.setFont(Theme().create_font(0.9))
    painter.setPen(Theme().get_color("muted"))
    footer_rect = QRectF(MARGIN, PAGE_SIZE.height() - MARGIN, BODY_SIZE.width(), MARGIN)
    footer = f"bvdesk {__version__} · page {page_index + 1} of {document.pageCount()}"
    painter.drawText(footer_rect, Qt.AlignmentFlag.AlignCenter, footer)
    body_rect = QRectF(QPointF(0, page_index * BODY_SIZE.height()), BODY_SIZE)
    painter.translate(MARGIN, MARGIN - body_rect.top())
    painter.save()
    painter.setClipRect(body_rect)
    context = QAbstractTextDocumentLayout.PaintContext()
    context.clip = body_rect
    document.documentLayout().draw(painter, context)
    painter.restore()
    for top, figure in figures:
        if body_rect.contains(0, top + FIGURE_RECT.height() / 2):
            painter.save()
            painter.translate(0, top)
            paint_scaled(figure, FIGURE_RECT.size(), painter)
            painter.restore()
