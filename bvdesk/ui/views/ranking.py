"""The view that ranks every family, each tuned, by its cross-validation error on a table."""

import html
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from bvdesk.analysis.ranking import RankedModel, Ranking
from bvdesk.experiment.experiment import Experiment
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.reporting.ranking import format_ranked_model, format_ranking_notes, format_recommendation
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.theme import Theme, get_theme
from bvdesk.ui.views.view import Requirement, View
from bvdesk.ui.widgets.labels import MUTED_ROLE, ElidedLabel, create_plain_label, format_tooltip
from bvdesk.ui.widgets.result_table import ButtonCell, Cell, NumberCell, ResultTable
from bvdesk.utils.number_formatting import format_estimate, format_number

_BAR_COLUMN = 2
_BAR_HEADER = "Where the error comes from"


class TermBar(QWidget):
    """The terms of one model as a stacked bar. A negative term overlaps the end of the previous one."""

    def __init__(self, terms: dict[str, float], max_error: float, theme: Theme) -> None:
        super().__init__()
        self.terms, self._max_error, self._theme = terms, max_error, theme
        text = ", ".join(f"{TERM_LABELS[name]} {format_number(value)}" for name, value in terms.items())
        self.setToolTip(format_tooltip(text))
        self.setAccessibleName(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        left, height = 6.0, min(self.height() * 0.6, self.fontMetrics().height())
        with QPainter(self) as painter:
            for name, value in self.terms.items():
                width = (self.width() - 12) * value / self._max_error
                rect = QRectF(left, (self.height() - height) / 2, width, height).normalized()
                painter.fillRect(rect, self._theme.get_color(name if value >= 0 else "helpful"))
                left += width


class RankingView(View):
    name, title = "compare", "Compare models"
    help = "Every family, tuned on the same folds and ranked by its cross-validation error."
    requirements = (Requirement.TABLE,)
    is_wide = fills_plot_area = needs_ranking_terms = True

    def create_widgets(self) -> None:
        self._content_key: object = None
        self.summary_label = create_plain_label()
        self.summary_label.setMargin(6)
        self.table = ResultTable("Ranked models")
        self.legend_label = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, indent=6)
        self.notes_label = ElidedLabel(MUTED_ROLE)
        self.notes_label.setIndent(6)
        self.main_layout.addWidget(self.summary_label)
        self.main_layout.addWidget(self.table, 1)
        self.main_layout.addWidget(self.legend_label)
        self.main_layout.addWidget(self.notes_label)

    def show_result(self, plot_data: PlotData) -> None:
        ranking, theme = plot_data.ranking, get_theme(plot_data.display_options)
        experiment = plot_data.plan.experiment
        if self._content_key == (content_key := (ranking, theme, experiment)):
            return
        self._content_key = content_key
        if ranking is None:
            self.summary_label.setText("No model has been ranked yet.")
            self.table.set_rows([], [])
            self.legend_label.clear()
            self.notes_label.show_text("")
            return
        summary = format_recommendation(ranking)
        self.summary_label.setText(summary if ranking.is_complete else f"Not final. {summary}")
        self.legend_label.setText(_format_legend(ranking, theme))
        self.notes_label.show_text(" ".join(format_ranking_notes(ranking)), 1 if theme.scale > 1 else 2)
        scroll_position = self.table.verticalScrollBar().value()
        self.table.set_rows(
            ["Model", f"{ranking.loss.score_labels[0]} ± SE", _BAR_HEADER, "", ""],
            [self._create_row(ranking, model, experiment) for model in ranking.models],
        )
        self._add_term_bars(ranking, theme)
        self.table.verticalScrollBar().setValue(scroll_position)

    def _create_row(self, ranking: Ranking, model: RankedModel, current: Experiment) -> list[Cell]:
        error, compute_score = model.error, ranking.loss.compute_score
        score = compute_score(error.value)
        low, high = (compute_score(max(error.value + sign * error.standard_error, 0)) for sign in (-1, 1))
        status = "tied with the best" if model.is_tied else ""
        if model is ranking.recommended:
            status = "★ recommended"
        elif model is ranking.models[0]:
            status = "lowest error"
        use_button = ButtonCell("Use", partial(self._adopt_model, model.experiment))
        return [
            format_ranked_model(ranking, model),
            NumberCell(format_estimate(score, (high - low) / 2), score),
            "" if model.terms else "…",
            status,
            "in use" if model.is_model_of(current) else use_button,
        ]

    def _add_term_bars(self, ranking: Ranking, theme: Theme) -> None:
        terms_by_row = {
            row: {name: term.value for name, term in model.terms.items()}
            for row, model in enumerate(ranking.models)
            if model.terms
        }
        lengths = [model.error.value for model in ranking.models]
        lengths += (value for terms in terms_by_row.values() for value in terms.values())
        for row, terms in terms_by_row.items():
            self.table.setCellWidget(row, _BAR_COLUMN, TermBar(terms, max(lengths) or 1, theme))

    def _adopt_model(self, experiment: Experiment) -> None:
        self.experiment_requested.emit(experiment)


def _format_legend(ranking: Ranking, theme: Theme) -> str:
    """Return rich text that explains the bars' colors and the ties."""
    names = ranking.loss.term_names
    labels = {name: TERM_LABELS[name] for name in (names.bias_plus_noise, names.variance)}
    if any(term.value < 0 for model in ranking.models for term in (model.terms or {}).values()):
        labels["helpful"] = "below 0"
    entries = (
        f"<span style='color:{theme.get_color(role).name()}'>■</span> {html.escape(label)}"
        for role, label in labels.items()
    )
    tie_text = "Tied: within one paired standard error."
    return "&nbsp;&nbsp; ".join([*entries, tie_text])
