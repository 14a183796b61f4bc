"""The interface of every data source. `factory.create_source` chooses the implementation."""

from collections.abc import Hashable
from typing import Protocol

from bvdesk.data.dataset import Dataset, Variable
from bvdesk.data.formula import Formula
from bvdesk.data.random_streams import RandomStream
from bvdesk.data.row_usage import RowUsage
from bvdesk.experiment.generator import Generator
from bvdesk.experiment.parameter import Parameter
from bvdesk.utils.array_types import Floats


class DataSource(Protocol):
    @property
    def has_ground_truth(self) -> bool:
        """Whether the distribution is known, so that any number of training sets can be drawn."""

    @property
    def dataset(self) -> Dataset:
        """The reference training set: a table's fitted rows, or a generator's first training set."""

    @property
    def features(self) -> tuple[Variable, ...]: ...

    @property
    def target(self) -> Variable: ...

    @property
    def x_axis_index(self) -> int:
        """The index in `features` of the horizontal plot axis."""

    @property
    def y_axis_index(self) -> int | None:
        """The index in `features` of the vertical axis of decision regions, if there is one."""

    @property
    def input_domain(self) -> tuple[float, float]:
        """The values, in the user's units, that −1 and 1 in `dataset.x` represent."""

    @property
    def usable_row_count(self) -> int:
        """The number of rows of which `dataset` may be a sample."""

    @property
    def row_usage(self) -> RowUsage | None:
        """Which rows of a table are used; None for generated data."""

    @property
    def sampler(self) -> Sampler | None:
        """The known distribution; None for tables."""

    @property
    def true_function(self) -> TrueFunction | None:
        """The known regression function; None for classes and for tables."""

    @property
    def max_training_size(self) -> int:
        """The largest row count of a training set of the decomposition."""

    @property
    def cache_key(self) -> Hashable:
        """What identifies the data beyond the experiment's settings, such as a file's digest."""

    def get_sweep_parameters(self) -> tuple[Parameter, ...]:
        """Return the data parameters that can be swept, with the limits that this source allows."""

    def get_shapes(self, training_size: int, feature_count: int) -> list[tuple[int, int, int]]:
        """Return (row_count, column_count, indicator_count) of each kind of set that is fitted.

        Only the first `feature_count` features count. The last entry is the reference training set.
        """

    def draw_plot_points(self, set_index: int, training_size: int, seed: int) -> Floats:
        """Return one training set of the decomposition, shape (3, rows): x axis, y axis and target."""


class Sampler(Protocol):
    """A known distribution. `sets` is a range of set indices, each of which always gives the same draws."""

    @property
    def test_x(self) -> Floats:
        """The points over which errors are averaged, shape (points, features)."""

    @property
    def test_true_values(self) -> Floats:
        """`compute_true_values(test_x)`."""

    @property
    def plot_x(self) -> Floats:
        """The points at which fits are plotted, shape (points, features)."""

    def compute_true_values(self, x: Floats) -> Floats:
        """Return E[y | x] at `x` (…, features): shape (…), or (classes, …) for classes."""

    def draw_training_sets(self, sets: range) -> tuple[Floats, Floats, Floats]:
        """Return x (sets, rows, features), y (sets, rows), and y without noise (sets, rows)."""

    def draw_targets(self, stream: RandomStream, sets: range, x: Floats) -> Floats:
        """Return y (sets, rows), drawn from its distribution at `x` (sets, rows, features)."""

    def draw_test_targets(self, sets: range) -> Floats:
        """Return y at `test_x`, drawn independently for each set, shape (sets, points)."""


class TrueFunction(Sampler, Protocol):
    """The distribution y = f(x) + ε."""

    @property
    def settings(self) -> Generator: ...

    @property
    def seed(self) -> int: ...

    @property
    def formula(self) -> Formula: ...

    def compute_noise_level(self, x: Floats) -> Floats:
        """Return σ(x) for `x` (…, features), shape (…)."""

    def draw_noise(self, stream: RandomStream, sets: range, x: Floats) -> Floats:
        """Return ε at `x` (…, points, features), shape (sets, points)."""
