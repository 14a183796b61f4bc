"""The part of `DataSource` that is common to the generators."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bvdesk.data.dataset import Dataset, Variable, resolve_plot_axes
from bvdesk.data.random_streams import RandomStream
from bvdesk.experiment.class_generator import ClassGenerator, ProbabilityGenerator
from bvdesk.experiment.generator import SIZE, Generator
from bvdesk.experiment.parameter import Parameter
from bvdesk.utils.array_types import Floats

MAX_GENERATED_CELLS = 5_000_000  # training size × features


class SyntheticSource(ABC):
    """A subclass implements `Sampler`, which documents the abstract methods."""

    settings: Generator | ClassGenerator | ProbabilityGenerator
    seed: int

    has_ground_truth = True
    row_usage = None
    cache_key: Hashable = ()  # the settings and the seed determine the data
    noise_parameters: ClassVar[tuple[Parameter, ...]]

    @property
    @abstractmethod
    def features(self) -> tuple[Variable, ...]: ...

    @property
    @abstractmethod
    def target(self) -> Variable: ...

    @property
    @abstractmethod
    def plot_x(self) -> Floats: ...

    @property
    @abstractmethod
    def test_x(self) -> Floats: ...

    @abstractmethod
    def compute_true_values(self, x: Floats) -> Floats: ...

    @abstractmethod
    def draw_training_sets(self, sets: range) -> tuple[Floats, Floats, Floats]: ...

    @abstractmethod
    def draw_targets(self, stream: RandomStream, sets: range, x: Floats) -> Floats: ...

    @abstractmethod
    def draw_test_targets(self, sets: range) -> Floats: ...

    @abstractmethod
    def _project_to_axes(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Return the coordinates of the rows `x` (rows, features) and `y` on the two plot axes."""

    @abstractmethod
    def _create_axis_grids(self) -> tuple[Floats, Floats | None]:
        """Return `Dataset.x_axis_grid` and `Dataset.y_axis_grid`."""

    @property
    def sampler(self) -> Self:
        return self

    @property
    def input_domain(self) -> tuple[float, float]:
        return -1.0, 1.0

    @cached_property
    def x_axis_index(self) -> int:
        return resolve_plot_axes([feature.name for feature in self.features], self.settings.along)[0]

    @cached_property
    def test_true_values(self) -> Floats:
        return self.compute_true_values(self.test_x)

    @cached_property
    def dataset(self) -> Dataset:
        (x,), (y,), _ = self.draw_training_sets(range(1))
        x_axis_values, y_axis_values = self._project_to_axes(x, y)
        x_axis_grid, y_axis_grid = self._create_axis_grids()
        return Dataset(
            x=x,
            y=y,
            column_names=tuple(feature.name for feature in self.features),
            feature_indices=np.arange(len(self.features)),
            row_numbers=np.arange(1, len(y) + 1),
            x_axis_values=x_axis_values,
            x_axis_grid=x_axis_grid,
            plot_x=self.plot_x,
            is_scaled=True,
            class_count=len(self.target.labels),
            y_axis_values=None if y_axis_grid is None else y_axis_values,
            y_axis_grid=y_axis_grid,
        )

    def map_to_domain(self, x: Floats) -> Floats:
        """Map the inputs `x`, as models receive them, to the user's units."""
        return x

    @property
    def usable_row_count(self) -> int:
        return self.dataset.row_count

    @property
    def max_training_size(self) -> int:
        return min(int(SIZE.limits[1]), MAX_GENERATED_CELLS // len(self.features))

    def get_sweep_parameters(self) -> tuple[Parameter, ...]:
        return replace(SIZE, limits=(2, self.max_training_size)), *self.noise_parameters

    def get_shapes(self, training_size: int, feature_count: int) -> list[tuple[int, int, int]]:
        return [(training_size, feature_count, 0)]

    def draw_plot_points(self, set_index: int, training_size: int, seed: int) -> Floats:
        # A generator's own settings already hold the size and the seed.
        (x,), (y,), _ = self.draw_training_sets(range(set_index, set_index + 1))
        return np.array([*self._project_to_axes(x, y), y])
