"""The decomposition of classifiers' errors, compared with closed forms and scikit-learn."""

import csv
import math

import numpy as np
import pytest
from scipy.stats import binom, norm
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import bvdesk
from bvdesk import ClassGenerator, Experiment, InputError, Model, TableData
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.remedies import evaluate_remedies
from bvdesk.analysis.sweep import run_sweep, stream_sweep
from bvdesk.data.class_centers import CLASS_CENTERS
from bvdesk.data.loading import read_tables
from bvdesk.data.mixture_source import MixtureSource
from bvdesk.data.splits import generate_folds
from bvdesk.models.registry import FAMILIES
from bvdesk.reporting.final_model import save_predictions
from bvdesk.reporting.notes import format_result_notes
from bvdesk.reporting.script import generate_script
from bvdesk.tables.samples import SAMPLES
from tests.analysis.builders import (
    compute_current_point,
    compute_plan_verdict,
    create_sweep,
    create_table,
    create_table_plan,
)

CLASSIFIERS = [name for name, family in FAMILIES.items() if family.classifies]
PENGUINS = TableData(str(SAMPLES[0].path), "species", ("bill_length_mm", "flipper_length_mm"))


def create_generator_plan(shape="moons", **changes):
    return create_plan(Experiment(data=ClassGenerator(shape), model=Model("neighbors")).changed(**changes))


def create_blob_table(counts, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(list("abcde"[: len(counts)]), counts))
    centers = np.unique(y, return_inverse=True)[1]
    return create_table(x=centers + rng.normal(0, 0.7, len(y)), z=rng.normal(size=len(y)), y=y)


@pytest.mark.parametrize("loss", ["zero-one", "brier"])
@pytest.mark.parametrize("shape", CLASS_CENTERS)
def test_terms_sum_to_the_error_measured_on_independent_labels(shape, loss):
    result = run_sweep(
        create_generator_plan(
            shape, loss=loss, label_noise=0.1, balance=0.6, sweep=create_sweep("k", 1, 9, 61)
        )
    )
    for point in result.sweep_points:
        # 200,000 labels, each with a loss below 2: their mean has a standard error of about 0.001.
        assert sum(term.value for term in point.terms.values()) == pytest.approx(
            point.test_error.value, abs=0.006
        )


@pytest.mark.parametrize(
    ("overlap", "balance", "label_noise"), [(0.16, 0.5, 0), (0.3, 0.8, 0), (0.1, 0.5, 0.2)]
)
def test_bayes_error_of_two_gaussians_matches_the_closed_form(overlap, balance, label_noise):
    separation = math.dist(*CLASS_CENTERS["gaussians"][:, 0]) / overlap
    shift = math.log(balance / (1 - balance)) / separation
    noiseless_error = balance * norm.cdf(-separation / 2 - shift) + (1 - balance) * norm.cdf(
        -separation / 2 + shift
    )
    point = compute_current_point(
        create_generator_plan(
            "gaussians", overlap=overlap, balance=balance, label_noise=label_noise, repeats=2
        )
    )
    assert point.terms["noise"].value == pytest.approx(
        label_noise + (1 - 2 * label_noise) * noiseless_error, abs=0.003
    )


@pytest.mark.parametrize("shape", CLASS_CENTERS)
def test_label_frequencies_match_the_true_probabilities(shape):
    source = MixtureSource(ClassGenerator(shape, 20_000, label_noise=0.15, balance=0.3), 0)
    (x,), (y,), _ = source.draw_training_sets(range(1))
    for index, probabilities in enumerate(source.compute_true_values(x)):
        for is_selected in (
            probabilities < np.median(probabilities),
            probabilities >= np.median(probabilities),
        ):
            assert np.mean(y[is_selected] == index) == pytest.approx(
                probabilities[is_selected].mean(), abs=0.025
            )


@pytest.mark.parametrize("shape", ["moons", "three-gaussians"])
def test_terms_match_those_from_scikit_learn_votes(shape):
    plan = create_generator_plan(shape, k=1, repeats=41)
    source, (x, y, _) = plan.source, plan.source.draw_training_sets(range(41))
    votes = np.array(
        [KNeighborsClassifier(1).fit(*rows).predict(source.test_x) for rows in zip(x, y, strict=True)]
    )
    probabilities, points = source.test_true_values, np.arange(len(source.test_x))

    def compute_vote_error(voters):
        return (
            1
            - probabilities[[np.bincount(column).argmax() for column in voters.astype(int).T], points].mean()
        )

    vote_error, quarter_vote_error = (
        compute_vote_error(votes),
        np.mean([compute_vote_error(votes[i::4]) for i in range(4)]),
    )
    bayes_error, fit_error = (
        1 - probabilities.max(axis=0).mean(),
        1 - probabilities[votes.astype(int), points].mean(),
    )
    corrected_vote_error = np.clip(2 * vote_error - quarter_vote_error, bayes_error, vote_error)
    terms = {name: term.value for name, term in compute_current_point(plan).terms.items()}
    assert terms == pytest.approx(
        {
            "noise": bayes_error,
            "bias": corrected_vote_error - bayes_error,
            "net_variance": fit_error - corrected_vote_error,
        }
    )


def test_bias_is_corrected_for_the_finite_number_of_votes():
    """The majority vote of 1-NN is the Bayes classifier, but with this label noise 40 votes often err."""
    point = compute_current_point(
        create_generator_plan("gaussians", k=1, size=400, overlap=0.05, label_noise=0.42, repeats=40)
    )
    uncorrected_bias = 0.16 * binom.cdf(19.5, 40, 0.58)  # a lower bound on the uncorrected estimate
    assert point.bias.value < 0.6 * uncorrected_bias


def test_brier_variance_of_one_neighbor_approaches_the_noise():
    """With many rows, 1-NN predicts an independent label at the same x: its error is twice the noise."""
    terms = compute_current_point(
        create_generator_plan("gaussians", k=1, size=2000, loss="brier", repeats=60)
    ).terms
    assert terms["variance"].value == pytest.approx(terms["noise"].value, rel=0.06)


def test_negative_net_variance_is_not_clipped_and_has_a_note():
    plan = create_generator_plan(
        "circles", size=30, balance=0.7, overlap=0.08, k=13, repeats=1000
    ).without_sweep()
    result = run_sweep(plan)
    assert result.sweep_points[0].variance.value < 0
    assert any("negative" in note for note in format_result_notes(plan, result))


def test_results_do_not_depend_on_the_batch_sizes():
    plan = create_generator_plan(repeats=90, sweep=create_sweep("k", 1, 7))
    *_, streamed = stream_sweep(plan)
    for actual, expected in zip(streamed.sweep_points, run_sweep(plan).sweep_points, strict=True):
        for name in ("bias", "variance", "test_error"):
            assert getattr(actual, name).value == getattr(expected, name).value
        np.testing.assert_array_equal(actual.predictions.mean, expected.predictions.mean)


@pytest.mark.parametrize(("k", "verdict"), [(1, "overfitting"), (11, "about right"), (70, "underfitting")])
def test_diagnosis_depends_on_the_capacity_of_a_classifier(k, verdict):
    assert compute_plan_verdict(create_generator_plan(k=k)).diagnosis == verdict


def test_best_remedy_for_one_neighbor_is_less_capacity():
    *_, ranking = evaluate_remedies(create_generator_plan(k=1, label_noise=0.1))
    assert ranking.remedies[0].name == "Less capacity" and ranking.remedies[0].variance.value < 0


@pytest.mark.parametrize("loss", ["zero-one", "brier"])
def test_cross_validation_is_stratified_and_matches_scikit_learn(loss):
    plan = create_table_plan(create_blob_table([70, 30]), ("x", "z"), family="neighbors", k=5, loss=loss)
    splits = list(generate_folds(plan.dataset, plan.experiment.validation, 0))
    assert {tuple(np.bincount(plan.dataset.y[test].astype(int))) for _, test in splits} == {(7, 3)}

    def compute_score(model, x, y):
        return (
            np.mean(model.predict(x) != y)
            if loss == "zero-one"
            else brier_score_loss(y, model.predict_proba(x)[:, 1])
        )

    model = make_pipeline(MinMaxScaler(), KNeighborsClassifier(5))
    expected = cross_val_score(model, plan.dataset.x, plan.dataset.y, cv=splits, scoring=compute_score).mean()
    assert compute_current_point(plan).cv.error.value == pytest.approx(expected)


def test_leave_one_out_baseline_of_balanced_classes_is_one_half():
    point = compute_current_point(
        create_table_plan(create_blob_table([20, 20]), ("z",), family="neighbors", leave_one_out=True)
    )
    assert point.cv.baseline.value == 0.5


def test_brier_variance_of_a_table_matches_that_of_its_distribution():
    expected = compute_current_point(create_generator_plan(k=3, size=120, loss="brier")).variance.value
    x, y, _ = MixtureSource(ClassGenerator(size=300), 1).draw_training_sets(range(12))
    tables = (
        create_table(a=inputs[:, 0], b=inputs[:, 1], y=labels) for inputs, labels in zip(x, y, strict=True)
    )
    changes = {"family": "neighbors", "k": 3, "loss": "brier", "task": "classification", "repeats": 60}
    variances = [
        compute_current_point(create_table_plan(table, ("a", "b"), **changes), validate=False).variance.value
        for table in tables
    ]
    assert np.mean(variances) == pytest.approx(expected, rel=0.25)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")  # the network runs a set number of epochs
@pytest.mark.filterwarnings("ignore:.*line search")  # scikit-learn's, where the classes can be separated
@pytest.mark.parametrize("family", CLASSIFIERS)
def test_every_classifier_separates_the_penguins_and_matches_its_script(family):
    plan = create_plan(Experiment(repeats=6, data=PENGUINS, model=Model(family))).without_sweep()
    point = run_sweep(plan).sweep_points[0]
    assert list(point.terms) == ["bias_plus_noise", "net_variance"]
    assert sum(term.value for term in point.terms.values()) == pytest.approx(point.test_error.value)
    assert point.cv.error.value < 0.15 < 0.5 < point.cv.baseline.value
    namespace = {}
    exec(generate_script(plan), namespace)
    assert np.mean(namespace["predict"](namespace["X"]) != point.fit.fitted) < 0.02


@pytest.mark.parametrize("family", CLASSIFIERS)
@pytest.mark.parametrize("loss", ["zero-one", "brier"])
def test_singleton_class_and_single_class_sets_give_finite_results(family, loss):
    singleton_plan = create_table_plan(create_blob_table([20, 12, 1]), family=family, loss=loss, repeats=8)
    imbalanced_plan = create_generator_plan(
        "three-gaussians", family=family, loss=loss, size=6, balance=0.95, repeats=8
    )
    for point in (compute_current_point(singleton_plan), compute_current_point(imbalanced_plan)):
        assert np.isfinite([estimate.value for estimate in (*point.terms.values(), point.test_error)]).all()


@pytest.mark.parametrize(
    ("y", "changes", "message"),
    [
        (["a"] * 300, {}, "is a in every row used"),
        ([f"id{row}" for row in range(300)], {}, "300 different values; at most 20.*an ID"),
        (np.arange(300.0), {"task": "classification"}, "300 different values"),
        (np.arange(300.0), {"loss": "brier"}, "loss is for classes"),
        (["a", "b"] * 150, {"family": "kernel"}, "kernel cannot predict classes"),
    ],
)
def test_invalid_classification_target_raises_an_error_that_names_the_cause(y, changes, message):
    with pytest.raises(InputError, match=message):
        create_table_plan(create_table(x=np.arange(300.0), y=y), **changes)


def test_test_table_classes_are_matched_by_label():
    train = create_table(x=np.arange(20.0), y=["b"] * 10 + ["c"] * 10)
    test = create_table(x=[0, 1, 18, 19], y=["b", "a", "c", "c"])
    point = compute_current_point(create_table_plan(train, test=test, family="neighbors", k=1))
    assert point.fit.test_file_error.value == 0.25


def test_text_target_runs_from_a_file_and_predicts_labels(tmp_path):
    path = tmp_path / "p.bvdesk"
    path.write_text(
        f"repeats = 20\n[data]\ntable = '{PENGUINS.table}'\ntarget = 'species'\n[model]\nfamily = 'tree'"
    )
    report = bvdesk.run(path)
    assert report.as_dict()["classes"] == ["Adelie", "Chinstrap", "Gentoo"] and "net variance" in str(report)
    save_predictions(report.plan, read_tables(report.plan.experiment.data), None, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert np.mean([row["species"] == row["predicted species"] for row in rows]) > 0.8
