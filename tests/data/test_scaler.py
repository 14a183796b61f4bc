import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, TransformerMixin

from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.fitting import fit_rows
from bvdesk.data.scaler import Scaler
from bvdesk.reporting.script import generate_script
from tests.analysis.builders import create_table, create_table_plan

RNG = np.random.default_rng(0)
A, B = RNG.uniform(-1, 1, (2, 200))
Y = np.sin(np.pi * A) + B + 0.3 * RNG.normal(size=200)
FAMILY_SETTINGS = [
    {"family": "neighbors"},
    {"family": "kernel", "penalty": "ridge", "strength": 1e-3},
    {"family": "spline", "penalty": "ridge", "strength": 1e-4},
]


class ReferenceScaler(TransformerMixin, BaseEstimator):
    """Maps the inliers to [−1, 1], and z beyond that to ±(1 + ln |z|) in columns that have outliers."""

    def fit(self, x, y=None):
        q1, q3 = (
            np.nanquantile(x, q, axis=0, method=method) for q, method in ((0.25, "lower"), (0.75, "higher"))
        )
        is_outlier = (x < q1 - 3 * (q3 - q1)) | (x > q3 + 3 * (q3 - q1))
        inliers = np.where(is_outlier, np.nan, x)
        self.range_, self.has_outliers_ = (
            (np.nanmin(inliers, 0), np.nanmax(inliers, 0)),
            is_outlier.any(axis=0),
        )
        self.mean_ = np.nanmean(self._scale(x), axis=0)
        return self

    def _scale(self, x):
        z = 2 * (x - self.range_[0]) / (self.range_[1] - self.range_[0]) - 1
        return np.where(self.has_outliers_ & (abs(z) > 1), np.sign(z) * (1 + np.log(abs(z).clip(1))), z)

    def transform(self, x):
        return np.where(np.isnan(x), self.mean_, self._scale(x))


def create_plan(a, b=B, y=Y, **settings):
    return create_table_plan(create_table(a=a, b=b, y=y), ("a", "b"), **settings).without_sweep()


def test_columns_without_outliers_are_scaled_by_their_range():
    dataset = create_plan(A, np.where(B > 0.8, B, 0)).dataset
    x = dataset.x[None]
    assert_array_equal(Scaler.fit(dataset, x, compresses_outliers=True)(3 * x), Scaler.fit(dataset, x)(3 * x))


@pytest.mark.parametrize("settings", FAMILY_SETTINGS)
def test_one_outlier_does_not_disable_a_feature(settings):
    clean_error, error = (
        cross_validate(create_plan(a, **settings))[0].error.value for a in (A, [1000, *A[1:]])
    )
    assert error < 1.3 * clean_error


@pytest.mark.parametrize("settings", FAMILY_SETTINGS)
def test_leave_one_out_with_outliers_equals_refitting(settings):
    for seed in range(6):
        a, b = np.random.default_rng(seed).standard_t(1.5, (2, 24 + seed))
        plan, rows = create_plan(a, b, Y[: len(a)], leave_one_out=True, **settings), np.arange(len(a))
        fits = fit_rows(plan, np.array([rows[rows != row] for row in rows]))
        assert_allclose(
            cross_validate(plan)[0].predicted, fits.predict(plan.dataset.x[:, None]).ravel(), atol=1e-6
        )


@pytest.mark.parametrize("settings", FAMILY_SETTINGS)
def test_script_reproduces_a_fit_with_outliers_and_missing_values(settings):
    plan, namespace = create_plan([np.nan, -50, *np.exp(4 * A[2:])], missing="impute", **settings), {}
    exec(generate_script(plan), namespace)
    x = 1.5 * plan.dataset.x
    assert_allclose(
        namespace["predict"](x), fit_rows(plan, np.arange(200)[None]).predict(x[None])[0, 0], atol=1e-5
    )
