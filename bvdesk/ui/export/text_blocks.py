"""The text of a figure: paragraphs, shared legends, and captions whose formulas are painted as vectors."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter
from PySide6.QtSvg import QSvgRenderer

from bvdesk.ui.export.captions import SEPARATOR, Phrase
from bvdesk.ui.plots.header import PlotHeader
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.theme import Theme
from bvdesk.ui.typesetting import FORMULA_SCALE
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import Formula, TypesetFormula, typeset_formula

MAX_FORMULA_HEIGHT = 3  # in em


class TextBlock(Protocol):
    height: float

    def paint(self, painter: QPainter, size: QSizeF) -> None:
        """Paint the text with its top left corner at the origin of `painter`."""


class Paragraph:
    """Plain `text`, wrapped to `width` pixels."""

    _FLAGS = Qt.TextFlag.TextWordWrap

    def __init__(self, text: str, width: float, font: QFont, color: QColor) -> None:
        self._text, self._font, self._color = " ".join(text.split()), font, color
        self.height = (
            QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), self._FLAGS, self._text).height()
        )

    def paint(self, painter: QPainter, size: QSizeF) -> None:
        painter.setFont(self._font)
        painter.setPen(self._color)
        painter.drawText(QRectF(QPointF(), size), self._FLAGS | Qt.TextFlag.TextDontClip, self._text)


class SharedLegend:
    """The legend entries of all `plots`, in rows of `width` pixels."""

    def __init__(self, plots: Sequence[Plot], width: float, theme: Theme) -> None:
        entries = {entry.label: entry for plot in plots for entry in plot.layers.legend_entries}
        self._header = PlotHeader()
        self._header.set_content("", list(entries.values()), theme, width, button_width=0)
        self.height: float = self._header.maximumHeight()

    def paint(self, painter: QPainter, size: QSizeF) -> None:
        self._header.paint(painter)


@dataclass(frozen=True)
class _Run:
    """A piece of a line. Its measures are in pixels."""

    content: str | TypesetFormula
    width: float
    ascent: float
    descent: float


class PhraseList:
    """`phrases` between separators, in lines of `width` pixels. A phrase is never split between lines."""

    def __init__(
        self, phrases: Iterable[Phrase], width: float, font: QFont, color: QColor, is_centered: bool = False
    ) -> None:
        self._font, self._color, self._metrics = font, color, QFontMetricsF(font)
        self._width, self._is_centered = width, is_centered
        self._lines: list[list[_Run]] = []
        separator = self._measure_text(SEPARATOR)
        for run in map(self._measure_phrase, phrases):
            if self._lines and _get_width([*self._lines[-1], separator, run]) <= width:
                self._lines[-1] += [separator, run]
            else:
                self._lines.append([run])
        self.height = sum(sum(_get_extents(line)) for line in self._lines)

    def paint(self, painter: QPainter, size: QSizeF) -> None:
        painter.setFont(self._font)
        painter.setPen(self._color)
        top = 0.0
        for line in self._lines:
            ascent, descent = _get_extents(line)
            left = (self._width - _get_width(line)) / 2 if self._is_centered else 0
            for run in line:
                self._paint_run(painter, run, QPointF(left, top + ascent))
                left += run.width
            top += ascent + descent

    def _measure_phrase(self, phrase: Phrase) -> _Run:
        if phrase.latex:
            with suppress(InputError):  # too long or too deeply nested to typeset
                formula = typeset_formula(Formula(phrase.latex, is_displayed=True))
                em = FORMULA_SCALE * QFontInfo(self._font).pixelSize()
                if (
                    formula.width * em <= self._width
                    and formula.ascent + formula.descent <= MAX_FORMULA_HEIGHT
                ):
                    return _Run(formula, formula.width * em, formula.ascent * em, formula.descent * em)
        return self._measure_text(
            self._metrics.elidedText(phrase.text, Qt.TextElideMode.ElideRight, self._width)
        )

    def _measure_text(self, text: str) -> _Run:
        metrics = self._metrics
        return _Run(text, metrics.horizontalAdvance(text), metrics.ascent(), metrics.descent() + 2)

    def _paint_run(self, painter: QPainter, run: _Run, baseline_start: QPointF) -> None:
        if isinstance(run.content, str):
            # SVG viewers drop leading spaces.
            text = run.content.lstrip()
            indent = run.width - self._metrics.horizontalAdvance(text)
            painter.drawText(baseline_start + QPointF(indent, 0), text)
        else:
            rect = QRectF(0, -run.ascent, run.width, run.ascent + run.descent).translated(baseline_start)
            svg = run.content.format_svg(lambda _: self._color.name())
            # For "no stroke", Qt's renderer sets a pen that SVG and PDF output draws as an outline.
            svg = svg.replace("<svg ", '<svg stroke="white" stroke-opacity="0" ', 1)
            QSvgRenderer(svg.encode()).render(painter, rect)


def _get_width(line: Sequence[_Run]) -> float:
    return sum(run.width for run in line)


def _get_extents(line: Sequence[_Run]) -> tuple[float, float]:
    return max(run.ascent for run in line), max(run.descent for run in line)
