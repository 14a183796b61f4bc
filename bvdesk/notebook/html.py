"""The HTML that a notebook shows for a report. All text is escaped."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

FIGURE_WIDTH = 960  # in CSS pixels
NO_LATEX_CLASSES = "tex2jax_ignore mathjax_ignore"  # Jupyter typesets the text between two dollar signs


def format_table(rows: Sequence[Sequence[str]], highlighted_index: int | None = None) -> str:
    """Return a table whose header is `rows[0]`. `highlighted_index` counts the rows below it."""
    header, *body = rows
    lines = [
        _format_row(row, "td", ' style="font-weight: bold"' if index == highlighted_index else "")
        for index, row in enumerate(body)
    ]
    head = f"<thead>{_format_row(header, 'th')}</thead>"
    return f'<table class="{NO_LATEX_CLASSES}">{head}<tbody>{"".join(lines)}</tbody></table>'


def format_paragraphs(lines: Iterable[str]) -> str:
    text = escape("\n".join(lines).strip())
    return f'<pre style="white-space: pre-wrap">{text}</pre>'


def format_image(png: bytes, description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img src="{source}" alt="{escape(description)}" width="{FIGURE_WIDTH}" style="max-width: 100%">'


def _format_row(cells: Iterable[str], tag: str, attributes: str = "") -> str:
    return f"<tr{attributes}>{''.join(f'<{tag}>{escape(cell.strip())}</{tag}>' for cell in cells)}</tr>"
