"""Encoding figures as PNG, SVG and PDF."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from bvdesk import __version__
from bvdesk.ui.export.figures import Figure

LAYOUT_DPI = 96
PNG_SCALE = 2


def encode_png(figure: Figure) -> bytes:
    """Return `figure` as a PNG file. By default it has `PNG_SCALE` pixels per layout pixel."""
    image = QImage(figure.pixel_size or (figure.layout_size * PNG_SCALE).toSize(), QImage.Format.Format_RGB32)
    with _open_painter(image) as painter:
        paint_scaled(figure, QSizeF(image.size()), painter)
    # This resolution makes a pasted image slide-sized. Set before painting, it would scale text twice.
    image.setDotsPerMeterX(round(LAYOUT_DPI * image.width() / figure.layout_size.width() / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def encode_svg(figure: Figure) -> bytes:
    """Return `figure` as an SVG 1.1 file."""
    buffer, device = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
    device.setOutputDevice(buffer)
    device.setResolution(_get_screen_dpi())
    device.setSize((size := _get_vector_size(figure)).toSize())
    device.setViewBox(QRectF(QPointF(), size))
    device.setTitle(figure.title)
    device.setDescription(figure.description)
    with _open_painter(device) as painter:
        paint_scaled(figure, size, painter)
    svg = re.sub(rb"[\x00-\x08\x0b-\x1f]", b" ", bytes(buffer.data().data()))  # XML forbids these characters
    # A viewer that lacks the font would otherwise fall back to a serif font.
    return re.sub(rb'font-family="[^"]*', rb"\g<0>, sans-serif", svg)


def encode_slides_pdf(slides: Sequence[Figure]) -> bytes:
    """Return a PDF file with one page for each of `slides`."""
    size = _get_vector_size(slides[0])
    return encode_pdf(slides[0].title, size, [partial(paint_scaled, slide, size) for slide in slides])


def encode_pdf(title: str, page_size: QSizeF, page_painters: Sequence[Callable[[QPainter], None]]) -> bytes:
    """Return a PDF file with one page for each of `page_painters`. `page_size` is in pixels at 96 dpi."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = QPdfWriter(buffer)
    device.setTitle(title)
    device.setCreator(f"bvdesk {__version__}")
    device.setResolution(_get_screen_dpi())
    device.setPageSize(
        QPageSize(page_size / LAYOUT_DPI, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    device.setPageMargins(QMarginsF())
    with _open_painter(device) as painter:
        painter.scale(_get_screen_dpi() / LAYOUT_DPI, _get_screen_dpi() / LAYOUT_DPI)
        for page_index, paint_page in enumerate(page_painters):
            if page_index:
                device.newPage()
            painter.save()
            paint_page(painter)
            painter.restore()
    return bytes(buffer.data().data())


def _get_vector_size(figure: Figure) -> QSizeF:
    return QSizeF(figure.pixel_size or figure.layout_size)


def paint_scaled(figure: Figure, size: QSizeF, painter: QPainter) -> None:
    scale = size.width() / figure.layout_size.width()
    painter.scale(scale, scale)
    figure.paint(painter)


def _get_screen_dpi() -> int:
    """Return the resolution at which text was measured during layout."""
    return round(QApplication.primaryScreen().logicalDotsPerInch())


@contextmanager
def _open_painter(device: QPaintDevice) -> Iterator[QPainter]:
    with QPainter(device) as painter:
        hints = QPainter.RenderHint
        painter.setRenderHints(hints.Antialiasing | hints.TextAntialiasing | hints.LosslessImageRendering)
        yield painter
