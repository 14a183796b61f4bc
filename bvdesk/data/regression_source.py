"""Training sets drawn from a known function."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bvdesk.data.dataset import CURVE_POINT_COUNT, Variable
from bvdesk.data.formula import Formula, parse_formula
from bvdesk.data.formula_source import FormulaSource, compute_midpoints
from bvdesk.data.random_streams import RandomStream, draw_uniforms
from bvdesk.experiment.generator import NOISE, Generator
from bvdesk.utils.array_types import Floats

TEST_POINT_COUNT = 500  # with several features; with one, the test points are `plot_x`
TAIL_DEGREES = 5  # the fewest degrees of freedom of Student's t for which a squared error has finite variance


@dataclass(frozen=True)
class RegressionSource(FormulaSource):
    """Implements `DataSource` and `TrueFunction`."""

    settings: Generator
    seed: int

    noise_parameters = (NOISE,)
    y_axis_index = None  # a curve is plotted against one feature

    @property
    def true_function(self) -> Self:
        return self

    @cached_property
    def formula(self) -> Formula:
        return parse_formula(self.settings.function, self.settings.domain)

    @property
    def target(self) -> Variable:
        return Variable("y", "y")

    @cached_property
    def plot_x(self) -> Floats:
        """The x-axis feature varied, and the others at the center of the domain."""
        x = np.zeros((CURVE_POINT_COUNT, len(self.features)))
        x[:, self.x_axis_index] = compute_midpoints(CURVE_POINT_COUNT)
        return x

    @cached_property
    def test_x(self) -> Floats:
        return self.plot_x if len(self.features) == 1 else self._draw_test_points(TEST_POINT_COUNT)

    def compute_true_values(self, x: Floats) -> Floats:
        return self.formula(self.map_to_domain(x))

    def compute_noise_level(self, x: Floats) -> Floats:
        """Return σ(x), normalized so that the mean of its square over the domain is `settings.noise`²."""
        slope = 0.8 if self.settings.noise_kind == "x-dependent" else 0.0
        return np.asarray(self.settings.noise * (1 + slope * x[..., 0]) / np.sqrt(1 + slope**2 / 3))

    def draw_noise(self, stream: RandomStream, sets: range, x: Floats) -> Floats:
        # Transforms of uniform draws consume a fixed part of the stream for each set; rejection would not.
        uniforms = draw_uniforms(self.seed, stream, sets, 2 * x.shape[-2]).reshape(len(sets), 2, -1)
        if self.settings.noise_kind == "heavy-tailed":  # Bailey's polar method, scaled to variance 1
            squared_radius = (TAIL_DEGREES - 2) * ((1 - uniforms[:, 0]) ** (-2 / TAIL_DEGREES) - 1)
        else:  # the Box–Muller transform
            squared_radius = -2 * np.log(1 - uniforms[:, 0])
        return np.asarray(
            self.compute_noise_level(x) * np.sqrt(squared_radius) * np.cos(2 * np.pi * uniforms[:, 1])
        )

    def draw_training_sets(self, sets: range) -> tuple[Floats, Floats, Floats]:
        x = self.draw_inputs(sets)
        true_values = self.compute_true_values(x)
        return x, true_values + self.draw_noise(RandomStream.NOISE, sets, x), true_values

    def draw_targets(self, stream: RandomStream, sets: range, x: Floats) -> Floats:
        return self.compute_true_values(x) + self.draw_noise(stream, sets, x)

    def draw_test_targets(self, sets: range) -> Floats:
        return self.test_true_values + self.draw_noise(RandomStream.TEST_NOISE, sets, self.test_x)

    def _project_to_axes(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.map_to_domain(x[:, self.x_axis_index]), y

    def _create_axis_grids(self) -> tuple[Floats, None]:
        return self.map_to_domain(self.plot_x[:, self.x_axis_index]), None
