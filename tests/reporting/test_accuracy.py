import numpy as np
import pytest

from bvdesk.analysis.sweep import run_sweep
from bvdesk.reporting.accuracy import AccuracyKind, compute_accuracy, format_accuracy_lines
from bvdesk.reporting.report import Report
from tests.analysis.builders import compute_current_point, create_sine_table, create_table, create_table_plan


def test_rmse_is_in_the_units_of_the_target():
    table = create_sine_table(0, 100)
    x, y = (column.values for column in table.columns)
    accuracies = compute_accuracy(compute_current_point(create_table_plan(table, degree=1)))
    training, held_out, baseline = accuracies
    r2 = np.corrcoef(x, y)[0, 1] ** 2
    expected_kinds = [AccuracyKind.TRAINING, AccuracyKind.HELD_OUT, AccuracyKind.BASELINE]
    assert [accuracy.kind for accuracy in accuracies] == expected_kinds
    assert [training.score, training.skill] == pytest.approx([y.std() * np.sqrt(1 - r2), r2])
    assert held_out.skill < r2 and baseline.skill == 0


@pytest.mark.parametrize(
    ("loss", "json_keys", "baseline_key", "baseline_label", "score_name"),
    [
        (None, ("rmse", "r2"), "predicting_the_mean", "Predicting the mean", "RMSE"),
        (
            "zero-one",
            ("score", "skill"),
            "predicting_the_commonest_class",
            "Predicting the commonest class",
            "error rate",
        ),
        ("brier", ("score", "skill"), "predicting_class_shares", "Predicting class shares", "Brier score"),
    ],
)
def test_json_keys_and_labels_of_each_loss(loss, json_keys, baseline_key, baseline_label, score_name):
    x = np.random.default_rng(0).normal(size=60)
    table = create_table(x=x, y=np.where(x > 0, "a", "b") if loss else x)
    plan = create_table_plan(table, test=table, family="neighbors", loss=loss, repeats=2).without_sweep()
    result = run_sweep(plan)
    report = Report(plan, result).as_dict()
    for key in json_keys:
        assert list(report[key]) == ["training", "held_out", "test_file", baseline_key]
    lines = dict(format_accuracy_lines(result.sweep_points[0]))
    assert list(lines) == ["Training", "Held out", "Test file", baseline_label]
    assert all(text.startswith(f"{score_name} ") for text in lines.values())
    assert ["," in text for text in lines.values()] == [True, True, True, False]
