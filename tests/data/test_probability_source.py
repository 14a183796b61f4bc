"""Classes that are generated from a formula for their probability."""

import numpy as np
import pytest

from bvdesk.analysis.planning import create_plan
from bvdesk.data.probability_source import ProbabilitySource
from bvdesk.experiment.class_generator import ProbabilityGenerator
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.experiment_file import experiment_from_toml, experiment_to_toml
from bvdesk.utils.errors import InputError
from tests.analysis.builders import compute_current_point, create_synthetic_plan


def test_labels_have_the_probability_of_the_formula_after_label_noise():
    settings = ProbabilityGenerator("x3/10", domain=(0, 10), size=20_000, label_noise=0.1, along="x3")
    dataset = ProbabilitySource(settings, 0).dataset
    assert dataset.column_names == ("x1", "x2", "x3")
    assert np.polyfit(dataset.x_axis_values / 10, dataset.y, 1) == pytest.approx([0.8, 0.1], abs=0.05)


@pytest.mark.parametrize(("loss", "expected"), [("zero-one", 1 / 4), ("brier", 1 / 6), ("log", 1 / 2)])
def test_noise_of_a_uniform_probability_is_its_integral_and_the_terms_add_up(loss, expected):
    data = ProbabilityGenerator("x", domain=(0, 1))
    point = compute_current_point(
        create_synthetic_plan(data=data, degree=1, loss=loss, repeats=40), validate=False
    )
    assert point.terms["noise"].value == pytest.approx(expected, abs=1e-4)
    assert sum(term.value for term in point.terms.values()) == pytest.approx(
        point.test_error.value, abs=0.015
    )


def test_with_one_input_the_y_axis_separates_the_classes():
    dataset = ProbabilitySource(ProbabilityGenerator("x > 0"), 0).dataset
    np.testing.assert_array_equal(dataset.y_axis_values, dataset.x_axis_values > 0)
    assert dataset.y_axis_grid[0] < 0 < 1 < dataset.y_axis_grid[-1]


@pytest.mark.parametrize(
    ("probability", "message"),
    [
        ("x", "must be between 0 and 1, but is -1 at x = -1"),
        ("log(x)", "is not finite"),
        ("2x", "cannot be read"),
    ],
)
def test_an_invalid_probability_is_refused_by_its_key(probability, message):
    with pytest.raises(InputError, match=f"The probability .*{message}") as error:
        create_plan(Experiment(data=ProbabilityGenerator(probability)))
    assert error.value.field == "probability"


def test_a_probability_generator_survives_a_round_trip_through_toml(tmp_path):
    experiment = Experiment(data=ProbabilityGenerator("x1 > 0.5", domain=(0, 1), irrelevant=19), loss="log")
    assert experiment_from_toml(experiment_to_toml(experiment, tmp_path), tmp_path) == experiment
