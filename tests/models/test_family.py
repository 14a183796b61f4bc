"""The defaults of the `Family` interface, and the traits that other packages read."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bvdesk.experiment.parameter import Parameter
from bvdesk.models.family import DataShape, Family, Fits
from bvdesk.models.registry import FAMILIES
from tests.models.cases import create_hyperparameters, draw_batch, draw_query_points


@dataclass
class ConstantFits(Fits):
    constants: np.ndarray  # (sets, targets, values)

    def predict(self, query_x):
        return self.constants[..., None].repeat(query_x.shape[1], axis=3)


class ScaledMeanFamily(Family):
    name = "scaled-mean"
    label = "Scaled mean"
    help = "Predicts factor × mean(y) + offset."
    parameters = (
        Parameter("factor", "Factor", "", default=1, limits=(0, 1), grid=(0, 0.5, 1)),
        Parameter("offset", "Offset", "", default=0, limits=(0, 1), grid=(0, 0.5, 1)),
    )

    def fit_path(self, batch, hyperparameters, parameter, values):
        return ConstantFits(batch.y.mean(axis=2, keepdims=True) * values + hyperparameters["offset"])


def test_a_family_with_only_the_required_members_sweeps_every_parameter():
    family, batch, values = ScaledMeanFamily(), draw_batch(), [0, 0.5, 1]
    hyperparameters, query_x = create_hyperparameters(family), draw_query_points(batch, 1)
    means = batch.y.mean(axis=2, keepdims=True)
    for parameter, expected in {"factor": means * values, "offset": means + values}.items():
        actual = family.fit(batch, hyperparameters, parameter, values).predict(query_x)
        assert_allclose(actual[..., 0], expected)
    assert family.generate_script(hyperparameters, batch.shape, 0) is None


def test_iteration_parameters_are_declared_parameters():
    actual = {
        name: parameter.name
        for name, family in FAMILIES.items()
        for parameter in family.parameters
        if parameter.name == family.iteration_parameter
    }
    assert actual == {
        "forest": "trees",
        "boosting": "stages",
        "histogram-boosting": "stages",
        "network": "epochs",
    }


@pytest.mark.parametrize(
    ("column_count", "is_continuous", "expected"),
    [(1, True, set()), (1, False, {"neighbors"}), (2, True, {"tree", "forest"})],
)
def test_tie_breaking_differences_depend_on_the_inputs(column_count, is_continuous, expected):
    shape = DataShape(50, column_count)
    actual = {
        name for name, family in FAMILIES.items() if family.may_break_ties_differently(shape, is_continuous)
    }
    assert actual == expected
