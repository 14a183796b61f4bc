import numpy as np

from bvdesk.analysis.sweep import run_sweep
from bvdesk.reporting.metrics import format_metrics_tables
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.views.metrics import MetricsView
from tests.analysis.builders import create_table, create_table_plan


def test_the_view_lists_each_class_and_the_informative_feature_first(qtbot):
    unrelated, signal = np.random.default_rng(0).normal(size=(2, 60))
    table = create_table(unrelated=unrelated, signal=signal, y=np.where(signal > 1, "rare", "common"))
    plan = create_table_plan(table, ("unrelated", "signal"), family="tree", repeats=2).without_sweep()
    qtbot.addWidget(view := MetricsView())
    view.show_result(PlotData(plan, run_sweep(plan), job_result=format_metrics_tables(plan)))
    labels = [view.metric_table.item(row, 0).text() for row in range(view.metric_table.rowCount())]
    assert labels[-3:] == ["Class common", "Class rare", "Imbalance"]
    assert view.importance_table.item(0, 0).text() == "signal"
