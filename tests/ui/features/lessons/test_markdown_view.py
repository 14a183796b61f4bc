import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextDocument
from PySide6.QtTest import QTest

from bvdesk.ui.features.lessons.markdown_view import MarkdownView
from bvdesk.ui.theme import Theme
from bvdesk.ui.typesetting import format_markdown_html
from tests.ui.input_events import get_pixels


def test_images_are_not_loaded_and_links_are_not_followed(qtbot, tmp_path):
    image = QImage(60, 60, QImage.Format.Format_RGB32)
    image.fill(QColor(255, 0, 0))
    image.save(image_path := (tmp_path / "red.png").as_posix())
    (tmp_path / "other.txt").write_text("Other text")
    qtbot.addWidget(view := MarkdownView("Text"))
    url = QUrl.fromLocalFile(str(tmp_path / "other.txt")).toString()
    view.show_markdown(f"[A long link]({url})\n\n![a]({image_path}) <img src='{image_path}'>")
    assert not (get_pixels(view.grab().toImage()) == (255, 0, 0)).all(axis=-1).any()
    link_position = view.cursorRect(view.document().find("long")).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=link_position)
    assert "Other text" not in view.toPlainText() and "<img" in view.toPlainText()


def test_glossary_terms_have_their_definitions_as_tooltips(qtbot):
    qtbot.addWidget(view := MarkdownView("Text"))
    view.show_markdown("The **noise floor** limits test error; the variance does not.")
    for word, term in {"noise": "Noise floor", "error": "Test error", "variance": "Variance"}.items():
        cursor = view.document().find(word, 0, QTextDocument.FindFlag.FindWholeWords)
        assert cursor.charFormat().toolTip().startswith(f"<p>{term}:")


@pytest.mark.parametrize("dark", [False, True])
def test_a_formula_is_drawn_in_the_theme_s_colors_and_fits_the_width(qtbot, dark):
    qtbot.addWidget(view := MarkdownView("Text"))
    view.setPalette(Theme(dark).create_palette())
    view.setFixedWidth(150)
    view.show_markdown("$$\\color{bias2}" + r"\blacksquare" * 25 + "$$")
    pixels = get_pixels(view.grab().toImage())
    assert (pixels == Theme(dark).get_color("bias2").getRgb()[:3]).all(axis=-1).sum() > 100
    assert view.document().idealWidth() <= 150


def test_tables_are_rendered_and_prices_and_invalid_formulas_stay_text(qtbot):
    qtbot.addWidget(view := MarkdownView("Text"))
    view.show_markdown("| a | b |\n|---|---|\n| $|x|^2$ | $5 or $10 |\n\n$\\oops$")
    (table,) = view.document().rootFrame().childFrames()
    assert (table.rows(), table.columns()) == (2, 2)
    assert view.toPlainText().split() == ["a", "b", "\ufffc", "$5", "or", "$10", "$\\oops$"]
    assert "|x|²" in view.accessibleDescription()


def test_html_for_a_report_refers_to_nothing_outside_itself(qapp):
    html = format_markdown_html("![a](secret.png) [link](https://example.org) $h_D$.", Theme(), qapp.font())
    assert re.findall(r'(?:src|href)="(\w+)', html) == ["data"]
    assert "link" in html
