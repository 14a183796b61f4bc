"""Markdown and LaTeX formulas as Qt rich text, in a theme's colors."""

import base64
import html
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetrics,
    QImage,
    QPainter,
    QPalette,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextImageFormat,
    QTextTable,
)

from bvdesk.ui.theme import Theme
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import (
    MAX_LAYOUT_COST,
    Formula,
    estimate_layout_cost,
    format_formula,
    split_formulas,
    typeset_formula,
)

FORMULA_SCALE = 1.13  # the math font's letters are smaller than a sans-serif font's of the same size
PRINT_PIXEL_RATIO = 4.0
# PySide does not name md4c's table flag. The GitHub dialect includes it, but also turns URLs into links.
_MARKDOWN_FEATURES = QTextDocument.MarkdownFeature.MarkdownNoHTML | QTextDocument.MarkdownFeature(0x100)
_PLACEHOLDER = "\ufdef"  # a Unicode noncharacter, which stands for a formula while Qt parses the Markdown


@dataclass(frozen=True)
class FormulaImage:
    """A formula that is padded so that `vertical-align: middle` puts it on the baseline of the text."""

    image: QImage
    width: int  # in logical pixels
    height: int

    def encode_url(self) -> str:
        """Return a data URL of the image."""
        buffer = QBuffer()
        self.image.save(buffer, "PNG")  # type: ignore[call-overload]
        return f"data:image/png;base64,{base64.b64encode(buffer.data().data()).decode()}"


def get_palette_theme(palette: QPalette) -> Theme:
    """Return the theme whose colors suit `palette`, for a widget that has no `DisplayOptions`."""
    return Theme(dark=palette.color(QPalette.ColorRole.Window).lightnessF() < 0.5)


def render_formula(
    formula: Formula, theme: Theme, font: QFont, pixel_ratio: float, max_width: float = math.inf
) -> FormulaImage:
    """Draw `formula` to match `font`, scaled down to `max_width` pixels if needed, or raise InputError."""
    from PySide6.QtSvg import QSvgRenderer

    typeset = typeset_formula(formula)
    em = min(FORMULA_SCALE * QFontInfo(font).pixelSize(), max(max_width, 1) / typeset.width)
    # Qt centers an inline image this far above the baseline, provided that it is as tall as the text.
    metrics = QFontMetrics(font)
    center, ascent = metrics.xHeight() / 4, max(typeset.ascent * em, metrics.ascent())
    half_height = math.ceil(max(ascent - center, typeset.descent * em + center))
    width, height = math.ceil(typeset.width * em), 2 * half_height
    image = QImage(
        round(width * pixel_ratio), round(height * pixel_ratio), QImage.Format.Format_ARGB32_Premultiplied
    )
    image.fill(Qt.GlobalColor.transparent)
    image.setDevicePixelRatio(pixel_ratio)
    top = half_height + center - typeset.ascent * em
    with QPainter(image) as painter:
        renderer = QSvgRenderer(typeset.format_svg(partial(_resolve_color, theme)).encode())
        renderer.render(painter, QRectF(0, top, typeset.width * em, (typeset.ascent + typeset.descent) * em))
    return FormulaImage(image, width, height)


def set_markdown(
    document: QTextDocument,
    markdown: str,
    theme: Theme,
    pixel_ratio: float = PRINT_PIXEL_RATIO,
    max_width: float = math.inf,
) -> None:
    """Replace the content of `document`. An invalid formula is shown as its source."""
    parts = _split_text(markdown.replace(_PLACEHOLDER, ""))
    text = "".join(part if isinstance(part, str) else _PLACEHOLDER for part in parts)
    document.setMarkdown(text, _MARKDOWN_FEATURES)
    if "]" in text or "<" in text:  # every link and image has one, and the search is slow
        _remove_references(document)
    render = partial(render_formula, theme=theme, font=document.defaultFont(), pixel_ratio=pixel_ratio)
    cursor = QTextCursor(document)
    for formula in (part for part in parts if isinstance(part, Formula)):
        if (cursor := document.find(_PLACEHOLDER, cursor)).isNull():
            break
        block_format = cursor.blockFormat()
        indent = block_format.leftMargin() + document.indentWidth() * bool(cursor.currentList())
        _insert_formula(cursor, formula, partial(render, max_width=max_width - indent), theme)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _style_table(frame, theme)


def format_markdown_html(markdown: str, theme: Theme, font: QFont) -> str:
    """Return `markdown` as an HTML fragment, with its formulas embedded at the size of `font`."""
    document = QTextDocument()
    document.setDefaultFont(font)
    set_markdown(document, markdown, theme)
    return re.split(r"</?body[^>]*>", document.toHtml())[1]


def format_text_html(text: str, theme: Theme, font: QFont, pixel_ratio: float = PRINT_PIXEL_RATIO) -> str:
    """Return the plain `text` as escaped HTML, with its formulas embedded at the size of `font`.

    For a widget, pass its `pixel_ratio`: Qt scales an image in rich text without smoothing.
    """
    return "".join(
        _escape_text(part.replace("\\$", "$"))
        if isinstance(part, str)
        else _format_image(part, theme, font, pixel_ratio)
        for part in _split_text(text)
    )


def _split_text(text: str) -> list[str | Formula]:
    """Return `split_formulas(text)`, or only `text` if it has more formulas than can be typeset quickly."""
    return split_formulas(text) if estimate_layout_cost(text) <= MAX_LAYOUT_COST else [text]


def _escape_text(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")


def _format_image(formula: Formula, theme: Theme, font: QFont, pixel_ratio: float) -> str:
    try:
        image = render_formula(formula, theme, font, pixel_ratio)
    except InputError:
        return _escape_text(formula.source)
    return (
        f'<img src="{image.encode_url()}" width="{image.width}" height="{image.height}" '
        f'alt="{html.escape(format_formula(formula))}" style="vertical-align: middle">'
    )


def _resolve_color(theme: Theme, name: str) -> str:
    """Return the color of the theme's role `name`, or else the SVG color `name`, or else the text color."""
    try:
        return theme.get_text_color(name).name()
    except KeyError:
        return (QColor(name) if QColor.isValidColorName(name) else theme.get_color("foreground")).name()


def _remove_references(document: QTextDocument) -> None:
    """Turn links into plain text and remove images, which a report would otherwise load."""
    cursor = QTextCursor(document)
    for position in reversed(range(document.characterCount() - 1)):
        cursor.setPosition(position)
        cursor.setPosition(position + 1, QTextCursor.MoveMode.KeepAnchor)
        if cursor.charFormat().isImageFormat():
            cursor.removeSelectedText()
        elif cursor.charFormat().isAnchor():
            cursor.setCharFormat(QTextCharFormat())


def _insert_formula(
    cursor: QTextCursor, formula: Formula, render: Callable[[Formula], FormulaImage], theme: Theme
) -> None:
    """Replace the selection of `cursor` with `formula`."""
    char_format = cursor.charFormat()
    if char_format.fontFixedPitch() or cursor.blockFormat().nonBreakableLines():  # an indented code block
        cursor.insertText(formula.source)
        return
    # Qt may break the line after any image, so punctuation that follows the formula becomes part of it.
    mark = cursor.document().characterAt(cursor.selectionEnd())
    has_mark = mark in tuple(",.:;?!)")
    marked_formula = replace(formula, latex=rf"{{{formula.latex}}}\text{{{mark}}}") if has_mark else formula
    try:
        image = render(marked_formula)
    except InputError as error:
        char_format.setForeground(theme.get_color("problem"))
        char_format.setToolTip(f"<p>{html.escape(str(error))}</p>")
        cursor.insertText(formula.source, char_format)
        return
    image_format = QTextImageFormat()
    image_format.setName(url := image.encode_url())
    image_format.setWidth(image.width)
    image_format.setHeight(image.height)
    image_format.setVerticalAlignment(QTextImageFormat.VerticalAlignment.AlignMiddle)
    image_format.setProperty(QTextFormat.Property.ImageAltText, format_formula(marked_formula))
    cursor.document().addResource(QTextDocument.ResourceType.ImageResource, url, image.image)
    cursor.removeSelectedText()
    if has_mark:
        cursor.deleteChar()
    if formula.is_displayed and not cursor.currentTable() and not cursor.currentList():
        _isolate_block(cursor)
    cursor.insertImage(image_format)


def _isolate_block(cursor: QTextCursor) -> None:
    """Split the paragraph at `cursor`, and leave `cursor` in an empty, centered block between the parts."""
    if not cursor.atBlockStart():
        cursor.insertBlock()
    if not cursor.atBlockEnd():
        if cursor.document().characterAt(cursor.position()) == " ":
            cursor.deleteChar()
        cursor.insertBlock()
        cursor.movePosition(QTextCursor.MoveOperation.PreviousBlock)
    block_format = cursor.blockFormat()
    block_format.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    cursor.setBlockFormat(block_format)


def _style_table(table: QTextTable, theme: Theme) -> None:
    table_format = table.format()
    table_format.setBorderCollapse(True)
    table_format.setBorder(1)
    table_format.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    table_format.setBorderBrush(theme.get_color("border"))
    table_format.setCellSpacing(0)
    table_format.setCellPadding(4)
    table_format.setTopMargin(4)
    table_format.setBottomMargin(4)
    table.setFormat(table_format)
