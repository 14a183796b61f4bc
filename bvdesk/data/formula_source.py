"""The inputs of a generator that a formula defines. They are represented on [−1, 1], whatever the domain."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from bvdesk.data.dataset import Variable
from bvdesk.data.formula import Formula
from bvdesk.data.random_streams import RandomStream, draw_permutation, draw_uniforms
from bvdesk.data.synthetic_source import SyntheticSource
from bvdesk.experiment.class_generator import ProbabilityGenerator
from bvdesk.experiment.generator import Generator
from bvdesk.utils.array_types import Floats


class FormulaSource(SyntheticSource):
    settings: Generator | ProbabilityGenerator

    @property
    @abstractmethod
    def formula(self) -> Formula: ...

    @property
    def input_domain(self) -> tuple[float, float]:
        return self.settings.domain

    @cached_property
    def features(self) -> tuple[Variable, ...]:
        feature_count = self.formula.input_count + self.settings.irrelevant
        names = ["x"] if feature_count == 1 else [f"x{index + 1}" for index in range(feature_count)]
        return tuple(Variable(name, name) for name in names)

    def map_to_domain(self, x: Floats) -> Floats:
        low, high = self.settings.domain
        return np.clip(low + (x + 1) * ((high - low) / 2), low, high)

    def draw_inputs(self, sets: range) -> Floats:
        """Return x, shape (sets, rows, features). A stratified or grid design applies to each marginal."""
        row_count, feature_count = shape = self.settings.size, len(self.features)
        if self.settings.inputs == "grid":
            grid = _draw_latin_hypercube(np.linspace(-1, 1, row_count), feature_count, 0)
            return np.tile(grid, (len(sets), 1, 1))
        if self.settings.inputs == "random":
            uniforms = draw_uniforms(self.seed, RandomStream.INPUTS, sets, row_count * feature_count)
            return 2 * uniforms.reshape(-1, *shape) - 1
        uniforms = draw_uniforms(self.seed, RandomStream.INPUTS, sets, 2 * row_count * feature_count)
        sort_keys, offsets = uniforms.reshape(-1, 2, *shape).swapaxes(0, 1)
        return np.asarray(2 * (np.argsort(sort_keys, axis=1) + offsets) / row_count - 1)

    def _draw_test_points(self, point_count: int) -> Floats:
        return _draw_latin_hypercube(compute_midpoints(point_count), len(self.features), self.seed)


def compute_midpoints(interval_count: int) -> Floats:
    """Return the midpoints of `interval_count` equal parts of [−1, 1]."""
    return (2 * np.arange(interval_count) + 1) / interval_count - 1


def _draw_latin_hypercube(levels: Floats, column_count: int, seed: int) -> Floats:
    """Return an array (levels, column_count) whose columns are independent permutations of `levels`."""
    permutations = (
        draw_permutation(seed, RandomStream.TEST_POINTS, len(levels), index) for index in range(column_count)
    )
    return np.column_stack([levels[permutation] for permutation in permutations])
