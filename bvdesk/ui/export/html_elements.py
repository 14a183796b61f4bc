"""HTML elements for `QTextDocument`. Each function escapes the text that it is given."""

import html
from collections.abc import Iterable, Sequence

from bvdesk.ui.theme import Theme
from bvdesk.ui.typesetting import format_text_html


class Html(str):
    """Markup, which `escape_text` returns unchanged."""


def escape_text(text: str) -> str:
    return text if isinstance(text, Html) else html.escape(text).replace("\n", "<br>")


def typeset_text(text: str) -> Html:
    """Return the plain `text` escaped, with the LaTeX between its dollar signs typeset."""
    return Html(format_text_html(text, Theme(), Theme().create_font()))


def format_paragraphs(texts: Iterable[str], css_class: str = "") -> str:
    return "".join(f"<p class='{css_class}'>{escape_text(text)}</p>" for text in texts)


def format_key_value_table(rows: Iterable[tuple[str, str]]) -> str:
    lines = (
        f"<tr><td width='150' class='muted'>{escape_text(label)}</td><td>{escape_text(value)}</td></tr>"
        for label, value in rows
    )
    return f"<table width='100%' cellspacing='0'>{''.join(lines)}</table>"


def format_number_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], marked_index: int | None
) -> str:
    """Return a table with labels in its first column. The row `marked_index` is highlighted."""

    def format_cells(tag: str, cells: Sequence[str]) -> str:
        label, *values = map(escape_text, cells)
        return f"<{tag} align='left'>{label}</{tag}>" + "".join(
            f"<{tag} align='right'><nobr>{value}</nobr></{tag}>" for value in values
        )

    body = "".join(
        f"<tr class='{'current' if index == marked_index else ''}'>{format_cells('td', row)}</tr>"
        for index, row in enumerate(rows)
    )
    head = f"<thead><tr>{format_cells('th', header)}</tr></thead>"
    return f"<table width='100%' style='border-collapse: collapse'>{head}{body}</table>"
