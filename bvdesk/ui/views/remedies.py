"""The view that ranks remedies by their measured effect on the error."""

from functools import partial

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.remedies import Remedy, RemedyRanking, evaluate_remedies
from bvdesk.experiment.experiment import Experiment
from bvdesk.parallel.job import create_stream_job
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.reporting.remedies import format_remedy_change, format_remedy_name, format_remedy_summary
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.views.view import View, ViewJob
from bvdesk.ui.widgets.labels import create_plain_label
from bvdesk.ui.widgets.result_table import ButtonCell, Cell, NumberCell, ResultTable
from bvdesk.utils.number_formatting import format_estimate, format_number

# Long labels take two lines, so that their columns stay narrow.
_TERM_HEADERS = TERM_LABELS | {
    "bias2_plus_noise": "bias²\n+ noise",
    "bias_plus_noise": "bias\n+ noise",
    "net_variance": "net\nvariance",
}


def _create_change_cell(change: Estimate, test_error: float, with_standard_error: bool = False) -> NumberCell:
    """Return a cell for `change`, displayed as 0 if it is negligible beside `test_error`."""
    value, standard_error = change.value, change.standard_error
    text = "0"
    if abs(value) >= test_error / 2000:
        text = (
            format_estimate(value, standard_error, signed=True)
            if with_standard_error
            else format_number(value, digits=2, signed=True)
        )
    return NumberCell(text, value, f"Standard error {format_number(standard_error, digits=2)}")


class RemediesView(View):
    name, title = "remedies", "What would help?"
    help = "Each textbook remedy, tried on the same training sets."
    is_wide = True

    def create_widgets(self) -> None:
        self._ranking: RemedyRanking | None = None
        self.summary_label = create_plain_label()
        self.summary_label.setMargin(6)
        self.table = ResultTable("Remedies")
        self.main_layout.addWidget(self.summary_label)
        self.main_layout.addWidget(self.table, 1)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        plan, ranking = plot_data.plan, plot_data.ranking
        ranking = ranking if ranking and ranking.is_complete else None
        job = create_stream_job(
            evaluate_remedies, plan, plot_data.tables, ranking, libraries=plan.family.libraries
        )
        return ViewJob((plan.experiment, plan.source.cache_key, ranking is None), job)

    def show_result(self, plot_data: PlotData) -> None:
        ranking: RemedyRanking = plot_data.job_result
        if ranking is self._ranking:
            return
        self._ranking, point = ranking, plot_data.current_point
        summary = format_remedy_summary(ranking)
        if not (point.has_ground_truth or point.is_full_size):
            summary += (
                f" The terms are for {point.training_size:,} rows and CV is for all, so they need not add up."
            )
        self.summary_label.setText(summary)
        term_headers = (f"Δ {_TERM_HEADERS[name]}" for name in point.reducible_term_names)
        self.table.set_rows(
            ["Remedy", *term_headers, "Δ error" if point.has_ground_truth else "Δ CV error", ""],
            [self._create_row(remedy, point.test_error.value) for remedy in ranking.remedies],
        )

    def _create_row(self, remedy: Remedy, test_error: float) -> list[Cell]:
        action_cell: Cell = "helps" if remedy.is_helpful else "no help"
        if remedy.experiment:
            button_text = "Apply" if remedy.is_helpful else "Try"
            action_cell = ButtonCell(button_text, partial(self._apply_remedy, remedy.experiment))
        return [
            f"{'✓ ' * remedy.is_helpful}{format_remedy_name(remedy)}\n{format_remedy_change(remedy)}",
            _create_change_cell(remedy.bias2, test_error),
            _create_change_cell(remedy.variance, test_error),
            _create_change_cell(remedy.error, test_error, with_standard_error=True),
            action_cell,
        ]

    def _apply_remedy(self, experiment: Experiment) -> None:
        self.experiment_requested.emit(experiment)
