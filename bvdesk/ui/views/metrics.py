"""The view of a table's held-out metrics and feature importances."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from bvdesk.parallel.job import create_call_job
from bvdesk.reporting.accuracy import format_accuracy_lines
from bvdesk.reporting.metrics import MetricsTables, format_metrics_tables
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.theme import SPACING_LARGE
from bvdesk.ui.views.view import Requirement, View, ViewJob
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.ui.widgets.result_table import ResultTable


class MetricsView(View):
    name, title = "metrics", "Metrics and important features"
    help = "Held-out MAE, or recall, precision and AUC, and the features that the current model relies on."
    requirements = (Requirement.TABLE,)
    is_wide = True

    def create_widgets(self) -> None:
        self._content_key: object = None
        self.metric_table = ResultTable("Held-out metrics")
        self.importance_table = ResultTable("Important features")
        self.caption_label = create_plain_label(role=MUTED_ROLE)
        self.caption_label.setIndent(6)
        table_layout = QHBoxLayout()
        table_layout.addWidget(self.metric_table, 3)
        importance_layout = QVBoxLayout()
        importance_layout.addWidget(self.importance_table, 1)
        importance_layout.addWidget(self.caption_label)
        table_layout.addLayout(importance_layout, 2)
        table_layout.setSpacing(SPACING_LARGE)
        self.main_layout.addLayout(table_layout, 1)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        plan = plot_data.plan
        job = create_call_job(format_metrics_tables, plan, libraries=plan.libraries)
        return ViewJob((plan.experiment, plan.source.cache_key), job)

    def show_result(self, plot_data: PlotData) -> None:
        tables: MetricsTables = plot_data.job_result
        metric_rows = [*format_accuracy_lines(plot_data.current_point), *tables.metric_rows]
        if self._content_key == (content_key := (tables, metric_rows)):
            return
        self._content_key = content_key
        self.metric_table.set_rows(["Metric", "Value"], metric_rows, wrap_column=1)
        self.importance_table.set_rows(["Feature", "Importance"], tables.importance_rows)
        self.caption_label.setText(f"{tables.importance_title}.")
