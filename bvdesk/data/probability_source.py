"""Training sets of two classes, drawn from a formula for the probability of the second."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.data.classification_source import TEST_POINT_COUNT, ClassificationSource
from bvdesk.data.dataset import GRID_SIZE, Variable
from bvdesk.data.formula import Formula, parse_formula
from bvdesk.data.formula_source import FormulaSource
from bvdesk.data.random_streams import RandomStream
from bvdesk.experiment.class_generator import LABEL_NOISE, ProbabilityGenerator
from bvdesk.utils.array_types import Floats


@dataclass(frozen=True)
class ProbabilitySource(ClassificationSource, FormulaSource):
    """Implements `DataSource` and `Sampler`."""

    settings: ProbabilityGenerator
    seed: int

    noise_parameters = (LABEL_NOISE,)

    @cached_property
    def formula(self) -> Formula:
        return parse_formula(self.settings.probability, self.settings.domain, "probability", (0, 1))

    @property
    def target(self) -> Variable:
        return Variable("class", "class", "category", ("A", "B"))

    @cached_property
    def test_x(self) -> Floats:
        return self._draw_test_points(TEST_POINT_COUNT)

    def draw_training_sets(self, sets: range) -> tuple[Floats, Floats, Floats]:
        x = self.draw_inputs(sets)
        y = self.draw_targets(RandomStream.NOISE, sets, x)
        return x, y, self._draw_classes(RandomStream.NOISE, sets, self._compute_posterior(x))

    def _compute_posterior(self, x: Floats) -> Floats:
        probability = self.formula(self.map_to_domain(x))
        return np.stack([1 - probability, probability])

    def _create_axis_grid(self, feature_index: int) -> Floats:
        return np.linspace(-1, 1, GRID_SIZE)
