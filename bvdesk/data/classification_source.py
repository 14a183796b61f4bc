"""The part that is common to the generators of classes: label noise, and a plane of two features to plot."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from bvdesk.data.dataset import GRID_SIZE, create_plane_grid, resolve_plot_axes
from bvdesk.data.plot_grid import CATEGORY_MARGIN
from bvdesk.data.random_streams import RandomStream, draw_uniforms
from bvdesk.data.synthetic_source import SyntheticSource
from bvdesk.experiment.class_generator import ClassGenerator, ProbabilityGenerator
from bvdesk.utils.array_types import Floats

TEST_POINT_COUNT = 1000


class ClassificationSource(SyntheticSource):
    settings: ClassGenerator | ProbabilityGenerator

    true_function = None

    @abstractmethod
    def _compute_posterior(self, x: Floats) -> Floats:
        """Return P(class | x) before label noise, for `x` (…, features); shape (classes, …)."""

    @abstractmethod
    def _create_axis_grid(self, feature_index: int) -> Floats:
        """Return the GRID_SIZE plotted values of a feature, as models receive them."""

    @cached_property
    def y_axis_index(self) -> int | None:
        """None with one feature: the y axis then separates the classes."""
        names = [feature.name for feature in self.features]
        return resolve_plot_axes(names, self.settings.along, self.settings.across)[1]

    @cached_property
    def plot_x(self) -> Floats:
        """The two axis features varied over a grid, and the others at 0."""
        return create_plane_grid(
            np.zeros(len(self.features)),
            self.x_axis_index,
            self._create_axis_grid(self.x_axis_index),
            self.y_axis_index,
            self._create_axis_grid(self.y_axis_index or 0),
        )

    def compute_true_values(self, x: Floats) -> Floats:
        """Return P(label | x), label noise included, for `x` (…, features); shape (classes, …)."""
        posterior, flip_rate = self._compute_posterior(x), self.settings.label_noise
        return np.asarray(posterior * (1 - flip_rate) + (1 - posterior) * flip_rate / (len(posterior) - 1))

    def draw_targets(self, stream: RandomStream, sets: range, x: Floats) -> Floats:
        return self._draw_classes(stream, sets, self.compute_true_values(x))

    def draw_test_targets(self, sets: range) -> Floats:
        return self._draw_classes(RandomStream.TEST_NOISE, sets, self.test_true_values[:, None])

    def _draw_classes(self, stream: RandomStream, sets: range, probabilities: Floats) -> Floats:
        """Return class indices (sets, points), drawn from `probabilities` (classes, sets or 1, points)."""
        uniforms = draw_uniforms(self.seed, stream, sets, probabilities.shape[-1])
        return np.asarray(np.sum(uniforms >= probabilities.cumsum(axis=0)[:-1], axis=0), dtype=float)

    def _project_to_axes(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        y_axis_values = y if self.y_axis_index is None else self.map_to_domain(x[:, self.y_axis_index])
        return self.map_to_domain(x[:, self.x_axis_index]), y_axis_values

    def _create_axis_grids(self) -> tuple[Floats, Floats]:
        x_axis_grid = self.map_to_domain(self._create_axis_grid(self.x_axis_index))
        if self.y_axis_index is None:
            last_class = len(self.target.labels) - 1
            return x_axis_grid, np.linspace(-CATEGORY_MARGIN, last_class + CATEGORY_MARGIN, GRID_SIZE)
        return x_axis_grid, self.map_to_domain(self._create_axis_grid(self.y_axis_index))
