"""The sections of the HTML report that only a table has: ranking, remedies, accuracy and importances."""

from bvdesk.analysis.ranking import Ranking
from bvdesk.analysis.remedies import RemedyRanking
from bvdesk.analysis.result import SweepPoint
from bvdesk.reporting.accuracy import format_accuracy_lines
from bvdesk.reporting.metrics import MetricsReport
from bvdesk.reporting.ranking import format_ranked_model, format_ranking_notes
from bvdesk.reporting.remedies import format_remedy_change, format_remedy_name, format_remedy_summary
from bvdesk.ui.export.html_elements import format_key_value_table, format_number_table, format_paragraphs
from bvdesk.utils.number_formatting import format_number

MAX_ERROR_RATIO = 1000


def format_ranking_html(ranking: Ranking) -> str:
    """Return the models of `ranking`, best first, with the recommended one highlighted."""
    loss = ranking.loss
    rows = [
        [
            format_ranked_model(ranking, model),
            format_number(loss.compute_score(model.error.value)),
            format_number(loss.compute_score_margin(model.error.value, model.error.standard_error)),
            "recommended" if model is ranking.recommended else "tied" if model.is_tied else "",
        ]
        for model in ranking.models
    ]
    table = format_number_table(["Model", loss.score_labels[0], "± SE", ""], rows, ranking.recommended_index)
    return table + format_paragraphs(format_ranking_notes(ranking), "muted")


def format_remedies_html(ranking: RemedyRanking, point: SweepPoint) -> str:
    """Return the conclusion of `ranking`, and each remedy's change relative to the error at `point`."""
    error = (point.cv_error or point.test_error).value
    rows = [
        [
            f"{format_remedy_name(remedy)}: {format_remedy_change(remedy)}",
            *(
                _format_percentage(value, error)
                for value in (remedy.error.value, remedy.error.standard_error)
            ),
            "yes" if remedy.is_helpful else "no",
        ]
        for remedy in ranking.remedies
    ]
    table = format_number_table(["Remedy", f"{point.loss.title}: change", "± SE", "helps"], rows, None)
    return format_paragraphs([format_remedy_summary(ranking)]) + table


def format_accuracy_html(point: SweepPoint, metrics: MetricsReport | None) -> str:
    """Return the scores at `point`, followed by the held-out `metrics`."""
    metric_rows = metrics.format_metric_rows() if metrics else []
    return format_key_value_table([*format_accuracy_lines(point), *metric_rows])


def format_importance_html(metrics: MetricsReport) -> str:
    """Return the most important features, under a sentence that defines importance."""
    title = format_paragraphs([f"{metrics.format_importance_title()}."], "muted")
    return title + format_key_value_table(metrics.format_importance_rows())


def _format_percentage(value: float, total: float) -> str:
    if abs(value) >= MAX_ERROR_RATIO * total:  # as against the rounding residue of an exact fit
        return f"over {MAX_ERROR_RATIO:,}×" if value else "0"
    return f"{value / total:z,.1%}"
