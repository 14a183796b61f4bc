"""Training sets drawn from known Gaussian mixtures in the plane, so that the Bayes classifier is known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.data.class_centers import CLASS_CENTERS
from bvdesk.data.classification_source import TEST_POINT_COUNT, ClassificationSource
from bvdesk.data.dataset import GRID_SIZE, Variable
from bvdesk.data.random_streams import RandomStream, draw_uniforms
from bvdesk.experiment.class_generator import LABEL_NOISE, OVERLAP, ClassGenerator
from bvdesk.utils.array_types import Floats

PLOT_MARGIN = 0.45  # beyond the outermost component center
_PLASTIC_RATIO = 1.324717957244746  # its inverse powers generate a low-discrepancy sequence in two dimensions


@dataclass(frozen=True)
class MixtureSource(ClassificationSource):
    """Implements `DataSource` and `Sampler`."""

    settings: ClassGenerator
    seed: int

    noise_parameters = (OVERLAP, LABEL_NOISE)

    @cached_property
    def features(self) -> tuple[Variable, ...]:
        return tuple(Variable(f"x{index}", f"x{index}") for index in range(1, 3 + self.settings.irrelevant))

    @cached_property
    def target(self) -> Variable:
        return Variable("class", "class", "category", tuple("ABC"[: len(self._centers)]))

    @property
    def _centers(self) -> Floats:
        return CLASS_CENTERS[self.settings.shape]

    @cached_property
    def _priors(self) -> Floats:
        odds = np.array([self.settings.balance, *[1 - self.settings.balance] * (len(self._centers) - 1)])
        return np.asarray(odds / odds.sum())

    @cached_property
    def test_x(self) -> Floats:
        """A quasi-random sample of the mixture, whose means converge faster than a random sample's."""
        points = range(TEST_POINT_COUNT)
        uniforms = draw_uniforms(self.seed, RandomStream.TEST_POINTS, points, len(self.features) + 1)
        index = np.arange(TEST_POINT_COUNT) + 0.5
        uniforms[:, :3] = np.column_stack(
            [index / TEST_POINT_COUNT, index / _PLASTIC_RATIO % 1, index / _PLASTIC_RATIO**2 % 1]
        )
        return self._transform_uniforms(uniforms)[0]

    def _compute_posterior(self, x: Floats) -> Floats:
        points = x.reshape(-1, x.shape[-1])
        dx, dy = (self._centers[..., axis, None] - points[:, axis] for axis in (0, 1))
        exponents = -(dx**2 + dy**2) / (2 * self.settings.overlap**2)
        joint = self._priors[:, None] * np.exp(exponents - exponents.max(axis=(0, 1))).mean(axis=1)
        return np.asarray(joint / joint.sum(axis=0)).reshape(-1, *x.shape[:-1])

    def draw_training_sets(self, sets: range) -> tuple[Floats, Floats, Floats]:
        row_count, class_count = self.settings.size, len(self._centers)
        uniforms = draw_uniforms(self.seed, RandomStream.INPUTS, sets, row_count * (len(self.features) + 1))
        x, classes = self._transform_uniforms(uniforms.reshape(len(sets), row_count, -1))
        # A ratio below 1 flips the label. It is then uniform on [0, 1), so it also selects the new label.
        flip_rate = max(self.settings.label_noise, 1e-300)
        ratios = draw_uniforms(self.seed, RandomStream.NOISE, sets, row_count) / flip_rate
        flipped = (classes + 1 + np.floor(ratios * (class_count - 1))) % class_count
        return x, np.where(ratios < 1, flipped, classes), classes

    def _create_axis_grid(self, feature_index: int) -> Floats:
        limit = np.abs(self._centers[..., feature_index]).max() + PLOT_MARGIN if feature_index < 2 else 1.0
        return np.linspace(-limit, limit, GRID_SIZE)

    def _transform_uniforms(self, uniforms: Floats) -> tuple[Floats, Floats]:
        """Map `uniforms` (…, 1 + features) to points and their classes. The first selects a component."""
        components_per_class = self._centers.shape[1]
        thresholds = np.repeat(self._priors / components_per_class, components_per_class).cumsum()[:-1]
        components = np.searchsorted(thresholds, uniforms[..., 0], side="right")
        radius = self.settings.overlap * np.sqrt(-2 * np.log(1 - uniforms[..., 1]))
        angle = 2 * np.pi * uniforms[..., 2]
        x = 2 * uniforms[..., 1:] - 1
        x[..., 0], x[..., 1] = radius * np.cos(angle), radius * np.sin(angle)
        x[..., :2] += self._centers.reshape(-1, 2)[components]
        return x, (components // components_per_class).astype(float)
