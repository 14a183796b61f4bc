"""Figures: panels with a title and a caption, laid out on one page."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QFontInfo, QPainter
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import delete

from bvdesk.state.export_request import ExportRequest
from bvdesk.state.figure_options import Arrangement, AxisLimits
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.application import get_application
from bvdesk.ui.export.captions import SEPARATOR, Phrase
from bvdesk.ui.export.layout import (
    arrange_panels,
    choose_theme_scale,
    get_layout_size,
    split_columns,
    split_rows,
)
from bvdesk.ui.export.painting import align_plot_areas, paint_plot
from bvdesk.ui.export.panels import (
    Panel,
    create_panel,
    format_settings_phrases,
    list_plot_titles,
    redraw_for_export,
)
from bvdesk.ui.export.plot_names import MAIN_PLOTS, expand_plot_names
from bvdesk.ui.export.text_blocks import Paragraph, PhraseList, SharedLegend, TextBlock
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.theme import Theme
from bvdesk.utils.errors import InputError

MARGINS = QMarginsF(20, 20, 20, 14)
TEXT_INDENT = 8  # of a plot's own title
TEXT_SPACING = 6
# Relative font sizes. Each gives an integer pixel size, which Qt's text layout assumes.
TITLE_SIZE, CAPTION_SIZE, SETTINGS_SIZE = 7 / 3, 3 / 2, 4 / 3


@dataclass
class Figure:
    layout_size: QSizeF
    pixel_size: QSize | None = None  # of the file; None for the default of its format
    title: str = ""  # these two are the file's metadata
    description: str = ""
    plots: list[tuple[Plot, QRectF]] = field(default_factory=list)
    texts: list[tuple[TextBlock, QRectF]] = field(default_factory=list)

    def add_plot(self, plot: Plot, rect: QRectF) -> None:
        if rect.width() < plot.minimumWidth() or rect.height() < plot.minimumHeight():
            raise InputError(
                "The panels do not fit. Choose fewer panels, less text, or another size or layout."
            )
        self.plots.append((plot, rect))

    def add_text_above(self, block: TextBlock, rect: QRectF) -> None:
        """Put `block` at the top of `rect`, and shrink `rect` to the space below it."""
        self.texts.append((block, _indent_rect(rect)))
        rect.setTop(round(rect.top() + block.height + TEXT_SPACING))

    def add_text_below(self, block: TextBlock, rect: QRectF) -> None:
        """Put `block` at the bottom of `rect`, and shrink `rect` to the space above it."""
        rect.setBottom(round(rect.bottom() - block.height - TEXT_SPACING))
        self.texts.append((block, _indent_rect(rect).translated(0, rect.height() + TEXT_SPACING)))

    def paint(self, painter: QPainter) -> None:
        """Paint the figure at `layout_size`, with its top left corner at the origin of `painter`."""
        painter.fillRect(QRectF(QPointF(), self.layout_size), Theme().get_color("background"))
        parts: list[tuple[Callable[[QPainter, QSizeF], None], QRectF]] = [
            *((partial(paint_plot, plot), rect) for plot, rect in self.plots),
            *((block.paint, rect) for block, rect in self.texts),
        ]
        for paint_part, rect in parts:
            painter.save()
            painter.translate(rect.topLeft())
            paint_part(painter, rect.size())
            painter.restore()


@dataclass(frozen=True)
class _Column:
    """The panels of one experiment."""

    title: str
    panels: list[Panel]
    settings: list[Phrase]

    @property
    def plots(self) -> list[Plot]:
        return [plot for panel in self.panels for plot in panel.plots]


def _start_headless_application() -> None:
    if QApplication.instance() is None:
        # Windows needs no display, and Qt's offscreen platform finds no fonts there.
        os.environ["QT_QPA_PLATFORM"] = "windows" if sys.platform == "win32" else "offscreen"
        os.environ.pop("QT_QPA_PLATFORMTHEME", None)  # the GTK theme requires a display
        font = get_application().font()
        font.setFamily(QFontInfo(font).family())  # an SVG viewer cannot resolve a font alias
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # hinted text does not scale
        QApplication.setFont(font)


class FigureRenderer:
    """A context manager that creates figures, and deletes their plot widgets on exit."""

    def __init__(self, request: ExportRequest) -> None:
        _start_headless_application()
        self.request = request
        self._widget_parent = QWidget()

    def __enter__(self) -> FigureRenderer:
        return self

    def __exit__(self, *_: object) -> None:
        delete(self._widget_parent)

    @cached_property
    def plot_data(self) -> PlotData:
        """The complete results of the request, computed on first access."""
        return self.request.create_plot_data()

    def create_panels(self, selection: str) -> list[Panel]:
        """Return a panel of the request's own experiment for each plot name in `selection`."""
        return self._create_column("", self.request, self.plot_data, selection).panels

    def create_slide(self, selection: str) -> Figure:
        """Return the figure of the comma-separated plot names `selection`, with the request's options."""
        options, theme = self.request.figure_options, Theme()
        columns = self._create_columns(selection)
        shared_settings = [
            phrase for phrase in columns[0].settings if all(phrase in other.settings for other in columns)
        ]
        figure = Figure(
            get_layout_size(options.size),
            QSize(*options.size) if options.size else None,
            options.title or ", ".join(plot.title for plot in columns[0].plots),
            SEPARATOR.join(phrase.text for phrase in shared_settings),
        )
        rect = QRectF(QPointF(), figure.layout_size).marginsRemoved(MARGINS)
        width, text_color = _indent_rect(rect).width(), theme.get_color("foreground")
        if options.title and len(columns) == len(columns[0].plots) == 1:
            columns[0].plots[0].custom_title = ""
        if options.title:
            font = theme.create_font(TITLE_SIZE, bold=True)
            figure.add_text_above(Paragraph(options.title, width, font, text_color), rect)
        if options.show_settings and shared_settings:
            figure.add_text_below(_create_settings_block(shared_settings, rect), rect)
        if options.caption:
            font = theme.create_font(CAPTION_SIZE)
            figure.add_text_below(Paragraph(options.caption, width, font, text_color), rect)
        if len(columns) == 1:
            default_arrangement = Arrangement.WINDOW if selection == MAIN_PLOTS else Arrangement.ROW
            rects = arrange_panels(rect, columns[0].panels, options.arrangement or default_arrangement)
            for plot, plot_rect in zip(columns[0].plots, rects, strict=True):
                redraw_for_export(plot, Theme(scale=choose_theme_scale(rects)))
                figure.add_plot(plot, plot_rect)
        else:
            if options.show_settings:
                _add_column_settings(figure, columns, shared_settings, rect)
            self._add_column_plots(figure, columns, rect)
        align_plot_areas(figure.plots)
        return figure

    def create_all_slides(self) -> dict[str, Figure]:
        """Return a slide, by plot name, for each plot that is available for the request's plan."""
        _ = self.plot_data  # outside `try`: a failed sweep is an error, but an unavailable view is not
        slides, errors = {}, []
        for name in list_plot_titles(self.request.plan):
            try:
                slides[name] = self.create_slide(name)
            except InputError as error:
                errors.append(error)
        if not slides:
            raise errors[0]
        return slides

    def _create_columns(self, selection: str) -> list[_Column]:
        if not self.request.scenes:
            return [self._create_column("", self.request, self.plot_data, selection)]
        requests = [(scene.title, self.request.create_scene_request(scene)) for scene in self.request.scenes]
        return [
            self._create_column(title, request, request.create_plot_data(), selection)
            for title, request in requests
        ]

    def _create_column(
        self, title: str, request: ExportRequest, plot_data: PlotData, selection: str
    ) -> _Column:
        panels = [
            create_panel(name, request, plot_data, self._widget_parent)
            for name in expand_plot_names(selection, plot_data.display_options)
        ]
        legend_keys = {
            entry.key
            for panel in panels
            for plot in panel.plots
            for entry in plot.layers.legend_entries
            if not entry.is_hidden
        }
        pins = [pin for pin in plot_data.pinned_results if f"pin{pin.index}" in legend_keys]
        return _Column(title, panels, format_settings_phrases(panels, plot_data, pins))

    def _add_column_plots(self, figure: Figure, columns: Sequence[_Column], rect: QRectF) -> None:
        """Add the plots of each column one above another. A row shares its legend and its y range."""
        if len({len(column.plots) for column in columns}) > 1:
            raise InputError("Scenes side by side must have equally many panels.")
        rows = list(zip(*(column.plots for column in columns), strict=True))
        plot_names = [panel.name for panel in columns[0].panels for _ in panel.plots]
        row_rects, weights = split_rows(rect, [1] * len(rows)), [1] * len(columns)
        theme = Theme(scale=choose_theme_scale(split_columns(row_rects[0], weights)))
        for column in columns:
            for index, plot in enumerate(column.plots):
                plot.custom_title = "" if index else column.title
        for plots, plot_name, row_rect in zip(rows, plot_names, row_rects, strict=True):
            _share_y_range(plots, self.request.figure_options.get_limits(plot_name)[0])
            for plot in plots:
                redraw_for_export(plot, theme)
            if _can_share_legend(plots):
                figure.add_text_above(SharedLegend(plots, _indent_rect(row_rect).width(), theme), row_rect)
                for plot in plots:
                    plot.layers.legend_entries = []
            for plot, plot_rect in zip(plots, split_columns(row_rect, weights), strict=True):
                figure.add_plot(plot, plot_rect)


def _can_share_legend(plots: Sequence[Plot]) -> bool:
    """Return whether no layer has different labels in `plots`, as it does if its label holds a value."""
    entries = {(entry.key, entry.label) for plot in plots for entry in plot.layers.legend_entries}
    return len(entries) == len({key for key, _ in entries})


def _create_settings_block(phrases: Sequence[Phrase], rect: QRectF, is_centered: bool = False) -> PhraseList:
    font, color = Theme().create_font(SETTINGS_SIZE), Theme().get_color("muted")
    return PhraseList(phrases, _indent_rect(rect).width(), font, color, is_centered)


def _add_column_settings(
    figure: Figure, columns: Sequence[_Column], shared_settings: Sequence[Phrase], rect: QRectF
) -> None:
    """Put each column's own settings at the bottom of `rect`, and shrink `rect` to the space above them."""
    column_rects = split_columns(rect, [1] * len(columns))
    blocks = [
        _create_settings_block(
            [phrase for phrase in column.settings if phrase not in shared_settings], column_rect, True
        )
        for column, column_rect in zip(columns, column_rects, strict=True)
    ]
    rect.setBottom(round(rect.bottom() - max(block.height for block in blocks) - TEXT_SPACING))
    for block, column_rect in zip(blocks, column_rects, strict=True):
        column_rect.moveTop(rect.bottom())
        figure.add_text_above(block, column_rect)


def _share_y_range(plots: Sequence[Plot], x_limits: AxisLimits) -> None:
    """Give `plots` the union of their y ranges, if all measure the same quantity."""
    scales = [plot.layers.y_scale for plot in plots]
    if scales[0].quantity and len({(scale.quantity, scale.kind) for scale in scales}) == 1:
        low, high = min(scale.start for scale in scales), max(scale.end for scale in scales)
        for plot in plots:
            plot.set_limits(x=(x_limits.low, x_limits.high), y=(low, high))


def _indent_rect(rect: QRectF) -> QRectF:
    return rect.adjusted(TEXT_INDENT, 0, -TEXT_INDENT, 0)
