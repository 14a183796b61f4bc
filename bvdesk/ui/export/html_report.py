"""The report's content, as HTML for `QTextDocument`. All user text passes through `escape_text`."""

from collections.abc import Sequence
from contextlib import suppress

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.remedies import evaluate_remedies
from bvdesk.analysis.result import SweepPoint
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.reporting.decomposition import ERROR_GETTERS, collect_distinct_error_series, format_equation_terms
from bvdesk.reporting.labels import ERROR_LABELS, TERM_LABELS, format_model_name
from bvdesk.reporting.metrics import create_metrics_report
from bvdesk.reporting.ranking import format_recommendation
from bvdesk.reporting.verdict import format_verdict_headline, format_verdict_reason
from bvdesk.state.export_request import ExportRequest
from bvdesk.state.plot_data import PlotData
from bvdesk.tables.read_log import format_count
from bvdesk.ui.export.captions import SEPARATOR, create_displayed_plan, describe_data, format_settings
from bvdesk.ui.export.html_answers import format_answers_html
from bvdesk.ui.export.html_elements import (
    escape_text,
    format_key_value_table,
    format_number_table,
    format_paragraphs,
    typeset_text,
)
from bvdesk.ui.export.html_table_sections import (
    format_accuracy_html,
    format_importance_html,
    format_ranking_html,
    format_remedies_html,
)
from bvdesk.ui.theme import Theme
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import Formula, typeset_formula
from bvdesk.utils.number_formatting import format_number

MAX_EQUATION_WIDTH = 45  # in em
_STYLE = f"""<style>
h2 {{ margin-top: 18px; margin-bottom: 4px; font-size: large; }}
p {{ margin-top: 4px; margin-bottom: 4px; }}
td, th {{ padding: 2px 6px; }}
th {{ border-bottom: 1px solid {Theme().get_color("noise").name()}; }}
.muted {{ color: {Theme().get_color("muted").name()}; }}
.current {{ background-color: {Theme().get_color("notice").name()}; }}
</style>"""
_UNRESOLVED_NOTE = "<p class='muted'>? Unresolved: within its own standard error of zero, or not settled.</p>"


def get_report_title(request: ExportRequest) -> str:
    """Return the title of the project's lesson, or a default title if it has none."""
    progress = request.project.notebook
    return progress.title if progress else "Bias and variance"


def format_report_html(request: ExportRequest, plot_data: PlotData, plots_html: str) -> str:
    """Return the report as HTML. `plots_html` is the body of its last section, which starts a new page."""
    progress = request.project.notebook
    return "".join(
        [
            _STYLE,
            f"<h1>{escape_text(get_report_title(request))}</h1>",
            _format_student(progress) if progress else "",
            *_format_leading_sections(request, plot_data),
            _format_section("Notes", format_paragraphs(request.get_notes())),
            _format_section("Settings", _format_settings(request.plan)),
            _format_section("Pinned models", _format_pinned_models(request, plot_data)),
            _format_section("Answers", format_answers_html(progress) if progress else ""),
            _format_section("Numbers", _format_sweep(plot_data)),
            _format_section("Plots", plots_html, style="page-break-before: always"),
        ]
    )


def _format_section(title: str, body: str, style: str = "") -> str:
    return f"<h2 style='{style}'>{title}</h2>{body}" if body else ""


def _format_leading_sections(request: ExportRequest, plot_data: PlotData) -> list[str]:
    verdict = _format_verdict(request, plot_data)
    if request.plan.source.has_ground_truth:
        return [_format_section("Verdict", verdict)]
    plan, ranking = create_displayed_plan(plot_data), request.get_ranking()
    *_, remedy_ranking = evaluate_remedies(plan, request.tables, ranking)
    metrics = create_metrics_report(plan)
    answer = f"<p><big>{escape_text(format_recommendation(ranking))}</big></p>" if ranking else ""
    subject = (
        f"Predicting {plan.source.target.name} from {format_count(len(plan.source.features), 'feature')}."
    )
    return [
        _format_section("Answer", format_paragraphs([subject], "muted") + answer),
        _format_section("Verdict on the current model", verdict),
        _format_section("Ranking", format_ranking_html(ranking) if ranking else ""),
        _format_section(
            "What would help the current model?",
            format_remedies_html(remedy_ranking, plot_data.current_point),
        ),
        _format_section(
            "Accuracy of the current model", format_accuracy_html(plot_data.current_point, metrics)
        ),
        _format_section("Feature importance", format_importance_html(metrics) if metrics else ""),
    ]


def _format_verdict(request: ExportRequest, plot_data: PlotData) -> str:
    verdict, point = request.get_verdict(), plot_data.current_point
    model_name = format_model_name(create_displayed_plan(plot_data))
    total, *terms = (
        f"<b style='color:{Theme().get_text_color(role).name()}'>{escape_text(text)}</b>"
        for role, text in format_equation_terms(point)
    )
    return (
        f"<p><b>{format_verdict_headline(verdict)}.</b> {escape_text(format_verdict_reason(verdict))}</p>"
        f"<p>{escape_text(model_name)}:<br>{total} = {' + '.join(terms)}</p>"
    )


def _format_pinned_models(request: ExportRequest, plot_data: PlotData) -> str:
    if not request.project.pins:
        return ""
    rows = [(f"Now: {format_model_name(create_displayed_plan(plot_data))}", plot_data.current_point)]
    rows += [(f"{pin.letter}: {format_model_name(pin.plan)}", pin.point) for pin in plot_data.pinned_results]
    omitted_count = len(request.project.pins) - len(plot_data.pinned_results)
    note = (
        f"<p class='muted'>{omitted_count} more cannot be fitted to this data.</p>" if omitted_count else ""
    )
    return _format_point_table("Model", rows, plot_data.current_point) + note


def _format_student(progress: LessonProgress) -> str:
    text = SEPARATOR.join(filter(None, (progress.student, progress.student_id)))
    return f"<p><big>{escape_text(text)}</big></p>" if text else ""


def _format_settings(plan: Plan) -> str:
    """Return the table of settings, below the true function's equation if that can be typeset on one line."""
    table = format_key_value_table(format_settings(plan))
    for phrase in describe_data(plan).summary:
        with suppress(InputError):
            if (
                phrase.latex
                and typeset_formula(Formula(phrase.latex, is_displayed=True)).width <= MAX_EQUATION_WIDTH
            ):
                return f"<p>{typeset_text(f'$${phrase.latex}$$')}</p>{table}"
    return table


def _format_sweep(plot_data: PlotData) -> str:
    parameter = plot_data.result.parameter
    rows = [(parameter.format_value(point.value), point) for point in plot_data.result.sweep_points]
    return _format_point_table(parameter.label, rows, plot_data.current_point)


def _format_point_table(title: str, rows: Sequence[tuple[str, SweepPoint]], current_point: SweepPoint) -> str:
    """Return a table of the terms and errors in each (label, point) of `rows`, under the header `title`."""
    error_names = [name for name in collect_distinct_error_series([current_point]) if name in ERROR_LABELS]
    labels = [
        *(TERM_LABELS[name] for name in current_point.terms),
        *(ERROR_LABELS[name] for name in error_names),
    ]
    cells = [
        [
            label,
            *(
                _format_estimate(term, point) + (" ?" if point.is_unresolved(name) else "")
                for name, term in point.terms.items()
            ),
            *(_format_estimate(ERROR_GETTERS[name](point), point) for name in error_names),
        ]
        for label, point in rows
    ]
    current_index = [point for _, point in rows].index(current_point)
    has_unresolved_term = any(point.is_unresolved(name) for _, point in rows for name in point.terms)
    note = _UNRESOLVED_NOTE if has_unresolved_term else ""
    return format_number_table([title, *labels], cells, current_index) + note


def _format_estimate(estimate: Estimate | None, point: SweepPoint) -> str:
    return format_number(estimate.value, point.baseline.value) if estimate else "–"
