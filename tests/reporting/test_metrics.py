import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from bvdesk.data.splits import generate_folds
from bvdesk.reporting.metrics import create_metrics_report
from bvdesk.reporting.notes import format_column_notes
from tests.analysis.builders import create_synthetic_plan, create_table, create_table_plan


def predict_held_out(model, plan, **options):
    folds = generate_folds(plan.dataset, plan.experiment.validation, plan.experiment.seed)
    return cross_val_predict(model, plan.dataset.x, plan.dataset.y, cv=folds, **options)


def create_class_plan(boundaries):
    x, noise = np.random.default_rng(0).normal(size=(2, 303))
    labels = np.array(["a", "b", "c"])[np.digitize(x + noise, boundaries)]
    return create_table_plan(create_table(x=x, y=labels), family="neighbors", k=8)


def test_mae_and_importances_match_scikit_learn():
    rng = np.random.default_rng(0)
    weak, strong, unused, noise = rng.normal(size=(4, 1003))
    y = weak + 3 * strong + noise
    table = create_table(weak=weak, strong=strong, unused=unused, y=y)
    plan = create_table_plan(table, ("weak", "strong", "unused"), degree=1)
    report, x = create_metrics_report(plan).as_dict(), plan.dataset.x
    expected_mae = metrics.mean_absolute_error(y, predict_held_out(LinearRegression(), plan))
    assert report["metrics"] == {"mae": pytest.approx(expected_mae)}
    expected = permutation_importance(
        LinearRegression().fit(x, y), x, y, scoring="neg_mean_squared_error", n_repeats=10, random_state=0
    ).importances_mean[[1, 0, 2]]
    assert [entry["feature"] for entry in report["importance"]] == ["strong", "weak", "unused"]
    assert [entry["increase"] for entry in report["importance"]] == pytest.approx(
        expected, rel=0.08, abs=0.01
    )


def test_text_gives_importance_in_the_units_of_the_target():
    x = np.random.default_rng(0).normal(size=500)
    report = create_metrics_report(create_table_plan(create_table(x=x, y=100 * x), degree=1))
    ((name, text),) = report.format_importance_rows()
    assert (name, float(text.split()[0])) == ("x", pytest.approx(100 * x.std() * np.sqrt(2), rel=0.05))


def test_a_category_has_one_importance_of_twice_the_variance_of_its_effect():
    codes = np.arange(900) % 3
    table = create_table(kind=np.array(["a", "b", "c"])[codes], x=np.arange(900) % 7, y=3.0 * codes)
    kind, x = create_metrics_report(create_table_plan(table, ("x", "kind"), degree=1)).as_dict()["importance"]
    assert (kind["feature"], kind["increase"]) == ("kind", pytest.approx(12, rel=0.05))
    assert x["increase"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("boundaries", [[0], [-0.6, 0.6]])
def test_class_metrics_match_scikit_learn(boundaries):
    plan = create_class_plan(boundaries)
    y, probabilities = plan.dataset.y, predict_held_out(KNeighborsClassifier(8), plan, method="predict_proba")
    predicted, report = probabilities.argmax(axis=1), create_metrics_report(plan).as_dict()["metrics"]
    aucs = metrics.roc_auc_score(y[:, None] == np.unique(y), probabilities, average=None)
    precisions, recalls, _, counts = metrics.precision_recall_fscore_support(y, predicted, average=None)
    for key, expected in {
        "precision": precisions,
        "recall": recalls,
        "row_count": counts,
        "auc": aucs,
    }.items():
        assert [entry[key] for entry in report["classes"].values()] == pytest.approx(expected)
    assert report["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert report["auc"] == pytest.approx(aucs.mean())
    assert (report["minority_class"], report["at_threshold"]) == (None, None)


def test_imbalance_is_reported_with_a_threshold_that_raises_balanced_accuracy():
    plan = create_class_plan([1.7])
    y, probabilities = plan.dataset.y, predict_held_out(KNeighborsClassifier(8), plan, method="predict_proba")
    report = create_metrics_report(plan)
    result, predicted = report.as_dict()["metrics"], probabilities[:, 1] >= round(y.mean(), 2)
    assert result["at_threshold"] == pytest.approx(
        {
            "threshold": round(y.mean(), 2),
            "recall": metrics.recall_score(y, predicted),
            "precision": metrics.precision_score(y, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        }
    )
    assert result["at_threshold"]["balanced_accuracy"] > result["balanced_accuracy"] + 0.05
    assert f"Imbalance: Class b has only {y.mean():.1%}" in "\n".join(report.format_lines())


@pytest.mark.parametrize(("minority_count", "is_noted"), [(10, True), (11, False)])
def test_a_class_with_a_third_of_the_largest_ones_rows_is_noted(minority_count, is_noted):
    table = create_table(
        x=np.arange(40) % 7, y=["rare"] * minority_count + ["common"] * (40 - minority_count)
    )
    notes = format_column_notes(create_table_plan(table), table)
    assert any("imbalanced: rare has 25.0% of the rows" in note for note in notes) == is_noted


def test_a_class_that_ordered_folds_never_hold_out_has_no_recall():
    table = create_table(x=np.arange(60) % 7, y=["a"] * 5 + ["b"] * 55)
    report = create_metrics_report(create_table_plan(table, family="neighbors", k=3, rows="ordered"))
    result = json.loads(json.dumps(report.as_dict(), allow_nan=False))["metrics"]
    assert (result["classes"]["a"]["recall"], result["auc"]) == (None, None)
    assert result["classes"]["b"]["row_count"] == 50


def test_generated_data_has_no_metrics():
    assert create_metrics_report(create_synthetic_plan()) is None
