"""The class summary as a bar chart in HTML tables, which both a browser and Qt's rich text can draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from bvdesk.teaching.class_summary import QuestionSummary

MAX_WRITTEN_LENGTH = 600  # characters shown of each written answer
MAX_BAR_PERCENT = 88  # of the row, which leaves space for the count
_PAGE_STYLE = (
    "body { font: 20px sans-serif; max-width: 55em; margin: auto; padding: 1em; overflow-wrap: anywhere }"
    "section { margin-bottom: 3em; break-inside: avoid } td { print-color-adjust: exact }"
)


@dataclass(frozen=True)
class ChartColors:
    prediction: str
    answer: str
    right: str


LIGHT_COLORS = ChartColors("#b9a2d8", "#6a3d9a", "#00795a")
DARK_COLORS = ChartColors("#76609a", "#d3b8fa", "#2fc99e")


def format_chart_html(summary: QuestionSummary, colors: ChartColors, shows_answer: bool = True) -> str:
    """Return the heading and the chart of `summary`. The right answer is marked if `shows_answer`."""
    heading = f"<h3>{escape(summary.label)}</h3>"
    if not summary.categories:
        items = "".join(
            f"<li>{escape(answer[:MAX_WRITTEN_LENGTH])}{'…' * (len(answer) > MAX_WRITTEN_LENGTH)}</li>"
            for answer in summary.written_answers
        )
        return f"{heading}<p>Answers: {summary.answer_count}</p><ul>{items}</ul>"
    max_count = max(
        1, *(max(category.prediction_count, category.answer_count) for category in summary.categories)
    )
    rows = []
    for category in summary.categories:
        label = escape(category.label)
        if category.is_right and shows_answer:
            label = f"<b style='color: {colors.right}'>✓ {label}</b>"
        bars = _format_bar(category.prediction_count, max_count, colors.prediction)
        bars += _format_bar(category.answer_count, max_count, colors.answer)
        label_cell = f"<td width='44%' align='right' valign='middle'>{label}</td>"
        rows.append(f"<tr>{label_cell}<td valign='middle'>{bars}</td></tr>")
    legend = (
        f"<span style='color: {colors.prediction}'>■</span> Predicted ({summary.prediction_count}) &nbsp; "
        f"<span style='color: {colors.answer}'>■</span> Answered ({summary.answer_count})"
    )
    caption = f"<p>{_format_caption(summary)}</p>" if shows_answer else ""
    table = f"<table width='100%' cellpadding='8' cellspacing='0'>{''.join(rows)}</table>"
    return f"{heading}<p>{legend}</p>{table}{caption}"


def format_summary_page(summaries: Sequence[QuestionSummary]) -> str:
    """Return a self-contained page with the chart of every question. It names no student."""
    sections = "\n".join(
        f"<section>{format_chart_html(summary, LIGHT_COLORS)}</section>" for summary in summaries
    )
    return (
        "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'><title>Class summary</title>"
        f"<style>{_PAGE_STYLE}</style></head><body><h1>Class summary</h1>\n{sections}\n</body></html>\n"
    )


def _format_bar(count: int, max_count: int, color: str) -> str:
    percent = max(1, round(MAX_BAR_PERCENT * count / max_count)) if count else 0
    bar = f"<td width='{percent}%' bgcolor='{color}'></td>" if count else ""
    return (
        "<table width='100%' cellpadding='0' cellspacing='1'>"
        f"<tr>{bar}<td width='{100 - percent}%'><small>&nbsp;{count}</small></td></tr></table>"
    )


def _format_caption(summary: QuestionSummary) -> str:
    if summary.right_counts is None:
        return "This question is not marked."
    right_prediction_count, right_answer_count = summary.right_counts
    return (
        f"The result is {escape(summary.right_answer)}. "
        * bool(summary.right_answer)
        + f"{right_prediction_count} of {summary.prediction_count} predicted rightly, "
        f"and {right_answer_count} of {summary.answer_count} answered rightly."
    )
