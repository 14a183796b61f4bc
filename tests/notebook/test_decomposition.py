import json
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, VotingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

from bvdesk import ClassGenerator, Generator, InputError, Model, Validation
from bvdesk import decompose as decompose_with_defaults
from bvdesk.analysis import deferred_fits
from bvdesk.data.splits import generate_folds


def decompose(*arguments, **options):
    return decompose_with_defaults(*arguments, **{"repeats": 2, "n_jobs": 1, "progress": False, **options})


def predict_held_out(report, estimator, x, y, method="predict"):
    folds = list(generate_folds(report.plan.dataset, Validation(), seed=0))
    return cross_val_predict(estimator, x, y, cv=folds, method=method)


class RandomConstant(RegressorMixin, BaseEstimator):
    """Predicts one draw from N(0, 1), whatever the data."""

    def __init__(self, random_state=None, uses_global_generator=False):
        self.random_state, self.uses_global_generator = random_state, uses_global_generator

    def fit(self, x, y):
        generator = np.random if self.uses_global_generator else np.random.default_rng(self.random_state)
        self.constant_ = generator.normal()
        return self

    def predict(self, x):
        return np.full(len(x), self.constant_)


@pytest.fixture
def spy():
    class Spy(RegressorMixin, BaseEstimator):
        calls = []  # noqa: RUF012

        def __init__(self, option=None):
            self.option = option

        def fit(self, x, y):
            self.calls.append(("fit", x, y, self.option))
            if self.option == "warn":
                warnings.warn("It is\n  slow.", RuntimeWarning, stacklevel=1)
            return self

        def predict(self, x):
            self.calls.append(("predict", x, None, self.option))
            return np.full(len(x), np.nan if self.option == "nan" else 0)

    return Spy


def test_terms_of_the_mean_match_their_closed_form():
    # For f(x) = x on [0, 6]: bias² = Var x = 3, and variance = (Var x + σ²) / n.
    generator = Generator("x", domain=(0, 6), size=20, noise=1)
    (point,) = decompose(DummyRegressor(), generator, repeats=300).sweep_points
    assert point.bias.value == pytest.approx(3, rel=0.02)
    assert point.variance.value == pytest.approx(4 / 20, rel=0.4)
    assert point.terms["noise"].value == 1


@pytest.mark.parametrize("data", ["generator", "table"])
def test_an_estimator_gives_the_numbers_of_the_family_that_it_equals(data, regression_data):
    x, y = (Generator(), None) if data == "generator" else (regression_data[0][:, :1], regression_data[1])
    actual = decompose(KNeighborsRegressor(), x, y, "n_neighbors", [1, 5], repeats=8).as_dict()
    expected = decompose(Model("neighbors"), x, y, "k", [1, 5], repeats=8).as_dict()
    assert list(actual["terms"]) == ["bias2", "variance", "noise"]
    # With a generator, a family that is linear in y takes its bias² from fits to the noiseless targets.
    for name in ("variance", "noise") if data == "generator" else expected["terms"]:
        assert actual["terms"][name] == pytest.approx(expected["terms"][name])
    for name in ("train_error", "test_error", "cv_error"):
        assert actual[name] == pytest.approx(expected[name])


@pytest.mark.parametrize("library", [pd, pl])
def test_a_pipeline_selects_columns_by_name_and_has_the_error_of_cross_val_predict(houses, library):
    frame = houses if library is pd else pl.DataFrame(houses.to_dict("list"))
    x, y = frame[["area", "region"]], frame["price"]
    encoder = make_column_transformer((OneHotEncoder(drop="first"), ["region"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, LinearRegression())
    report = decompose(pipeline, x, y)
    expected = np.mean((predict_held_out(report, pipeline, x, y) - y.to_numpy()) ** 2)
    assert report.as_dict()["cv_error"] == pytest.approx([expected])
    assert report.predict(x[:3]) == pytest.approx(pipeline.fit(x, y).predict(x[:3]))
    assert isinstance(report.to_frame(), library.DataFrame)


def test_the_estimator_gets_the_user_s_own_rows_and_is_fitted_and_queried_once_per_set(houses, spy):
    x = houses[["region", "area"]].assign(area=lambda frame: frame.area.mask(frame.area > 190))
    statuses = []
    decompose(spy(), x, houses.price, progress=statuses.append)
    # All rows, five overlapping sets and ten folds
    assert [call[0] for call in spy.calls] == ["fit", "predict"] * 16
    assert (statuses[0], statuses[-1]) == ("0 of 16 fits", "16 of 16 fits")
    for _, training_x, training_y, _ in spy.calls[::2]:
        pd.testing.assert_frame_equal(training_x, x.loc[training_x.index])
        assert training_y.tolist() == houses.price.loc[training_x.index].tolist()


def test_no_group_is_both_fitted_and_tested(spy):
    groups = np.repeat(np.arange(12), np.arange(12) % 3 + 2)
    decompose(spy(), groups[:, None], np.arange(len(groups)), groups=[f"id {group}" for group in groups])
    _, *pairs = zip(spy.calls[::2], spy.calls[1::2], strict=True)  # the first gives the training error
    assert len(pairs) == 15
    assert all(set(fit[1].ravel()).isdisjoint(query[1].ravel()) for fit, query in pairs)


def test_text_sparse_and_precomputed_inputs_reach_the_estimator(regression_data):
    texts, labels = ["good fine", "bad awful"] * 10, ["yes", "no"] * 10
    assert decompose(make_pipeline(CountVectorizer(), MultinomialNB()), texts, labels).as_dict()[
        "cv_error"
    ] == [0]
    x, y = regression_data
    expected = decompose(KernelRidge(), x, y).as_dict()["terms"]["variance"]
    for estimator, data in (
        (KernelRidge(), sparse.coo_array(x)),
        (KernelRidge(kernel="precomputed"), x @ x.T),
    ):
        assert decompose(estimator, data, y).as_dict()["terms"]["variance"] == pytest.approx(expected)


def test_the_estimator_the_values_the_data_and_the_global_generator_are_unchanged(regression_data):
    pipeline, values = make_pipeline(RandomConstant(7)), [RandomConstant(3), LinearRegression(copy_X=False)]
    before = pickle.dumps((pipeline, values, regression_data, np.random.get_state()))  # noqa: NPY002
    decompose(pipeline, *regression_data, "randomconstant", values).predict(regression_data[0])
    assert pickle.dumps((pipeline, values, regression_data, np.random.get_state())) == before  # noqa: NPY002


@pytest.mark.parametrize(
    ("estimator", "expected_variance"),
    [
        (RandomConstant(random_state=1), 1),
        (RandomConstant(uses_global_generator=True), 1),
        (VotingRegressor([("a", RandomConstant()), ("b", RandomConstant())]), 0.5),
    ],
    ids=["fixed seed", "global generator", "independent members"],
)
def test_the_estimator_s_randomness_is_seeded_and_counts_as_variance(estimator, expected_variance):
    (point,) = decompose(estimator, Generator(size=5), repeats=150).sweep_points
    assert point.variance.value == pytest.approx(expected_variance, rel=0.45)
    first, second, other = (
        decompose(estimator, Generator(size=2), random_state=seed).as_dict() for seed in (1, 1, 2)
    )
    assert first == second != other


def test_the_seed_decides_a_scikit_learn_estimator_s_draws_whatever_its_own_random_state():
    first, second = (
        decompose(DummyClassifier(strategy="uniform", random_state=seed), ClassGenerator(), loss="zero-one")
        for seed in (1, 2)
    )
    assert first.as_dict() == second.as_dict()
    assert first.sweep_points[0].predictions.standard_deviation.any()


def test_values_of_any_type_are_passed_as_they_are_and_reported_in_order(regression_data, spy):
    options = [None, 1.0, 1, "auto", (2, 3), True, np.inf]
    report = decompose(spy(option=1), *regression_data, "option", options)
    assert [repr(call[3]) for call in spy.calls[:14:2]] == list(map(repr, options))
    public_values = json.loads(json.dumps(report.as_dict(), allow_nan=False))["values"]
    assert list(map(repr, public_values)) == ["None", "1.0", "1", "'auto'", "'(2, 3)'", "True", "'inf'"]
    assert report.to_frame("polars")["option"].to_list()[:3] == ["None", "1.0", "1"]
    assert "At option = 1: " in str(report)


def test_integers_and_fractions_share_a_polars_column(regression_data):
    report = decompose(Ridge(), *regression_data, "alpha", [1, 0.1])
    assert report.to_frame("polars")["alpha"].to_list() == [1, 0.1]


def test_functions_with_one_name_are_distinguished(regression_data):
    x, y = regression_data
    functions = [lambda x: x, lambda x: np.sin(3 * x)]
    pipeline = make_pipeline(FunctionTransformer(functions[1]), Ridge())
    report = decompose(pipeline, x, y, "functiontransformer__func", functions)
    assert report.as_dict()["values"] == ["<lambda> #1", "<lambda> #2"]
    assert report.predict(x) == pytest.approx(pipeline.fit(x, y).predict(x))


def test_a_parameter_named_like_a_setting_is_the_estimator_s(regression_data):
    report = decompose(ElasticNet(alpha=0.2), *regression_data, "l1_ratio", np.array([1, 0.1]))
    x, y = regression_data
    expected = [
        np.mean((ElasticNet(0.2, l1_ratio=ratio).fit(x, y).predict(x) - y) ** 2) for ratio in (1, 0.1)
    ]
    assert report.as_dict()["train_error"] == pytest.approx(expected)
    assert (report.as_dict()["parameter"], report.as_dict()["values"]) == ("l1_ratio", [1, 0.1])


def test_a_generator_s_size_can_be_swept():
    report = decompose(DummyRegressor(), Generator(), param_name="size", param_range=[5, 8])
    assert report.as_dict()["training_size"] == [5, 8]


def test_the_verdict_is_on_the_estimator_s_own_value_or_else_on_the_best(houses):
    x, y, alphas = houses[["area"]], houses.price, [1e-3, 1e-2, 1e7]
    report = decompose(Ridge(alpha=1e7), x, y, "alpha", alphas)
    assert report.verdict.diagnosis == "underfitting"
    assert (
        report.as_dict()["choices"]["one_standard_error"] == 1e-2
    )  # the larger penalty is the simpler model
    report = decompose(Ridge(), x, y, "alpha", alphas)
    assert "At alpha = 0.01: About right" in str(report)
    assert report.predict(x) == pytest.approx(Ridge(1e-2).fit(x, y).predict(x), rel=1e-12)


def test_a_classifier_keeps_its_labels_and_is_judged_by_predict(regression_data):
    x, y = regression_data[0], np.where(regression_data[1] > 0.5, "high", "low")
    report = decompose(DummyClassifier(strategy="constant", constant="high"), x, y)
    assert report.as_dict()["cv_error"] == pytest.approx([np.mean(y == "low")])
    assert report.as_dict()["classes"] == ["high", "low"]
    assert report.predict(x[:1]).tolist() == ["high"]


@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_the_brier_score_aligns_probabilities_when_a_set_lacks_a_class(regression_data):
    x, y = regression_data[0], np.where(regression_data[1] > 0, 5, 9)
    y[0] = 2
    report = decompose(GaussianNB(), x, y, loss="brier")
    errors = predict_held_out(report, GaussianNB(), x, y, "predict_proba") - (y[:, None] == [2, 5, 9])
    assert report.as_dict()["cv_error"] == pytest.approx([np.mean(np.sum(errors**2, axis=1))])


def test_a_training_set_with_one_class_predicts_it():
    report = decompose(RidgeClassifier(), np.arange(10)[:, None], [0] * 9 + [1])
    assert report.sweep_points[0].cv.confusion_counts[1].tolist() == [1, 0]


def test_an_estimator_s_own_randomness_is_a_source_of_variance():
    report = decompose(RandomConstant(), Generator(size=5), repeats=100, variance_sources=True).as_dict()
    assert report["variance_sources"]["algorithm"][0] > 0.55 * report["terms"]["variance"][0]
    report = decompose(LinearRegression(), Generator(), repeats=4, variance_sources=True).as_dict()
    assert report["variance_sources"]["algorithm"] == [0]


def test_the_diversity_of_a_vote_between_two_constants_is_their_weighted_variance(regression_data):
    members = [(str(value), DummyRegressor(strategy="constant", constant=value)) for value in (0, 4)]
    report = decompose(
        VotingRegressor(members), *regression_data, "weights", [(1, 1), (3, 1)], diversity=True
    )
    assert report.to_frame()["diversity"].tolist() == pytest.approx([4, 3])


def test_a_forest_of_one_tree_has_no_diversity_and_its_loss_defaults_to_brier(regression_data):
    x, y = regression_data[0], regression_data[1] > 0
    report = decompose(RandomForestClassifier(), x, y, "n_estimators", [1, 2], diversity=True).as_dict()
    assert report["loss"] == "brier"
    assert report["ensemble"]["diversity"][0] == 0 < report["ensemble"]["diversity"][1]


def test_log_loss_is_scikit_learn_s_on_the_held_out_rows(regression_data):
    x, y = regression_data[0], regression_data[1] > 0
    report = decompose(LogisticRegression(), x, y, loss="log")
    expected = log_loss(y, predict_held_out(report, LogisticRegression(), x, y, "predict_proba"))
    assert report.as_dict()["cv_error"] == pytest.approx([expected])


def test_warnings_become_one_note(regression_data, spy):
    report = decompose(spy(), *regression_data, "option", ["warn", None])
    assert "RuntimeWarning in 16 of 32 fits: It is slow." in report.notes


def test_a_failing_fit_names_the_value_and_the_cause(regression_data, spy):
    with pytest.raises(InputError, match=r"with max_depth = .1 failed .* 60 rows.*must be an int") as failure:
        decompose(DecisionTreeRegressor(), *regression_data, "max_depth", [2, -1])
    assert isinstance(failure.value.__cause__, ValueError)
    with pytest.raises(
        InputError, match=r"n_neighbors = 30 failed on a training set of 24 rows.*n_samples_fit"
    ):
        decompose(KNeighborsRegressor(), *regression_data, "n_neighbors", [30])
    x = regression_data[0].copy()
    x[7, 1] = np.nan
    with pytest.raises(InputError, match=r"Ridge failed.*contains NaN"):
        decompose(Ridge(), x, regression_data[1])
    with pytest.raises(InputError, match=r"option = nan failed.*NaN"):
        decompose(spy(), *regression_data, "option", ["nan"])


def test_a_run_beyond_the_memory_limit_is_refused_before_any_fit(regression_data, spy, monkeypatch):
    monkeypatch.setattr(deferred_fits, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="Lower repeats"):
        decompose(spy(), *regression_data, repeats=200)
    assert not spy.calls


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimator": Ridge}, r"write Ridge\(\)"),
        ({"estimator": "ridge"}, "not str"),
        ({"estimator": KMeans()}, "neither a regressor nor a classifier"),
        ({"estimator": GaussianNB()}, "continuous"),
        ({"estimator": GaussianNB(), "X": Generator(), "y": None}, "is a classifier"),
        ({"X": ClassGenerator(), "y": None}, "is a regressor"),
        ({"X": Generator()}, "y and groups do not apply"),
        ({"X": "cars.csv"}, "X must be"),
        ({"X": np.ones((3, 1)), "y": [1, 2, 3]}, "at least 5"),
        ({"y": None}, "y is missing"),
        ({"y": "price"}, "y must be one column"),
        ({"y": np.ones((60, 2))}, r"shape \(60, 2\)"),
        ({"y": [1, 2]}, "y has 2 values, but there are 60 rows"),
        ({"y": [None] + [1] * 59}, "missing in 1 rows?, first at position 0"),
        ({"y": ["a", "b"] * 30}, "needs y to hold numbers"),
        ({"groups": [0, 1] * 30}, "too few groups"),
        ({"param_name": "alpah", "param_range": [1]}, "Did you mean 'alpha'"),
        ({"param_name": 3}, "param_name must be a string"),
        ({"param_name": "alpha"}, "param_range must list"),
        ({"param_name": "alpha", "param_range": 1.0}, "param_range must be a list"),
        ({"param_name": "alpha", "param_range": []}, "1 to 500 values"),
        (
            {
                "estimator": make_pipeline(Ridge()),
                "param_name": "ridge",
                "param_range": [Ridge(), GaussianNB()],
            },
            "mixes",
        ),
        ({"param_range": [1]}, "needs param_name"),
        ({"loss": "mse"}, '"squared"'),
        ({"loss": "zero-one"}, "loss is for classes"),
        ({"estimator": RidgeClassifier(), "y": [0, 1] * 30, "loss": "brier"}, "needs predict_proba"),
        ({"estimator": RidgeClassifier(), "y": [0, 1] * 30, "loss": "squared"}, "is for numbers"),
        ({"repeats": "many"}, "repeats must be a number"),
        ({"n_jobs": 0}, "n_jobs cannot be 0"),
        ({"n_jobs": 1.5}, "n_jobs must be a whole number"),
        ({"random_state": "seed"}, "random_state must be a number"),
        ({"progress": "yes"}, "progress must be"),
        ({"diversity": "no"}, "diversity must be True or False"),
        (
            {"estimator": RandomForestClassifier(0), "y": [0, 1] * 30, "diversity": True},
            "Cannot count the members of RandomForestClassifier",
        ),
    ],
)
def test_a_wrong_argument_raises_input_error(regression_data, changes, message):
    with pytest.raises(InputError, match=message):
        decompose(**{"estimator": Ridge(), "X": regression_data[0], "y": regression_data[1], **changes})
