import numpy as np
import pytest
from scipy import stats

from bvdesk import Generator
from bvdesk.data.regression_source import RegressionSource


def create_regression_source(**settings):
    return RegressionSource(Generator(**settings), seed=0)


@pytest.mark.parametrize("inputs", ["random", "stratified", "grid"])
def test_training_set_does_not_depend_on_its_batch(inputs):
    source = create_regression_source(inputs=inputs, irrelevant=2)
    for full_batch, partial_batch in zip(
        source.draw_training_sets(range(9)), source.draw_training_sets(range(5, 7)), strict=True
    ):
        np.testing.assert_array_equal(full_batch[5:7], partial_batch)


def test_stratified_inputs_have_one_point_in_each_stratum():
    x = create_regression_source(inputs="stratified", size=8, irrelevant=1).draw_inputs(range(30))
    assert (np.sort(np.floor((x + 1) * 4), axis=1) == np.arange(8)[:, None]).all()


def test_grid_inputs_are_fixed_and_include_both_domain_limits():
    source = create_regression_source(inputs="grid", size=4, domain=(2, 5))
    np.testing.assert_allclose(
        np.sort(source.map_to_domain(source.draw_inputs(range(2)))[..., 0]), [[2, 3, 4, 5]] * 2
    )


@pytest.mark.parametrize(
    ("kind", "distribution"),
    [("gaussian", stats.norm(scale=2)), ("heavy-tailed", stats.t(5, scale=2 * 0.6**0.5))],
)
def test_noise_follows_its_distribution(kind, distribution):
    _, y, true_values = create_regression_source(noise=2, noise_kind=kind, size=100).draw_training_sets(
        range(1000)
    )
    assert distribution.std() == pytest.approx(2)
    assert stats.kstest((y - true_values).ravel(), distribution.cdf).pvalue > 1e-5


def test_heteroscedastic_noise_has_the_specified_mean_variance():
    x, y, true_values = create_regression_source(
        noise=2, noise_kind="x-dependent", size=100
    ).draw_training_sets(range(1000))
    noise, is_positive = y - true_values, x[..., 0] > 0
    assert noise.var() == pytest.approx(4, rel=0.03)
    assert noise[is_positive].std() > 2 * noise[~is_positive].std()


def test_test_points_are_midpoints_of_at_least_200_intervals():
    x = create_regression_source(inputs="grid").test_x[:, 0]
    edges = np.linspace(-1, 1, len(x) + 1)
    assert len(x) >= 200
    np.testing.assert_allclose(x, (edges[1:] + edges[:-1]) / 2, atol=1e-15)
