"""A parameter of a scikit-learn estimator, swept over values of any type."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.experiment.parameter import Parameter, PublicValue

# Without it, an estimator's `loss` or `l1_ratio` would be taken for the experiment's setting of that name.
NAME_PREFIX = "estimator__"
MIN_LOGARITHMIC_RATIO = 30  # of the largest value to the smallest


@dataclass(frozen=True)
class EstimatorParameter(Parameter):
    """`grid` holds the user's values if they are distinct finite numbers, and otherwise their indices."""

    public_values: tuple[PublicValue, ...] = ()  # one for each entry of `grid`
    is_categorical: bool = False

    @property
    def public_name(self) -> str:
        return self.label

    @property
    def category_labels(self) -> tuple[str, ...]:
        return tuple(map(str, self.public_values)) if self.is_categorical else ()

    def get_public_value(self, value: float) -> PublicValue:
        return self.public_values[self.grid.index(value)]

    def find_value(self, option: object) -> float | None:
        """Return the value that stands for `option`, if any."""
        expected = convert_to_public_value(option)
        matches = (
            value
            for value, public_value in zip(self.grid, self.public_values, strict=True)
            if public_value == expected and (type(public_value) is type(expected) or not self.is_categorical)
        )
        return next(matches, None)

    def format_value(self, value: float) -> str:
        return self.category_labels[round(value)] if self.is_categorical else super().format_value(value)


def create_estimator_parameter(
    name: str, options: Sequence[object]
) -> tuple[EstimatorParameter, list[float]]:
    """Return the parameter `name` that takes `options`, and the value that stands for each option."""
    public_values = _convert_to_public_values(options)
    numbers = [
        value for value in public_values if isinstance(value, int | float) and not isinstance(value, bool)
    ]
    # 1 and 1.0 are equal, but are different values of `max_features`.
    is_categorical = len(numbers) < len(options) or len(set(numbers)) < len(set(map(repr, numbers)))
    values: list[float] = list(range(len(options))) if is_categorical else numbers
    public_value_by_value = dict(zip(values, public_values, strict=True))
    grid = tuple(sorted(public_value_by_value))
    parameter = EstimatorParameter(
        NAME_PREFIX + name,
        name,
        help="",
        default=values[0],
        limits=(grid[0], grid[-1]),
        grid=grid,
        is_integer=all(isinstance(value, int) for value in grid),
        is_logarithmic=grid[0] > 0 and grid[-1] >= MIN_LOGARITHMIC_RATIO * grid[0] and not _is_even(grid),
        public_values=tuple(public_value_by_value[value] for value in grid),
        is_categorical=is_categorical,
    )
    return parameter, values


def convert_to_public_value(option: object) -> PublicValue:
    """Return `option` if JSON can hold it as a scalar, and otherwise its name or its `repr` on one line."""
    option = option.item() if isinstance(option, np.generic) else option
    if option is None or isinstance(option, int | str):
        return option
    if isinstance(option, float) and math.isfinite(option):
        return option
    return str(getattr(option, "__name__", None) or " ".join(repr(option).split()))


def _convert_to_public_values(options: Sequence[object]) -> list[PublicValue]:
    """Append the position to a name that several objects share, such as "<lambda>"."""
    values = list(map(convert_to_public_value, options))
    counts = Counter(values)
    return [
        f"{value} #{position}" if isinstance(value, str) and counts[value] > 1 else value
        for position, value in enumerate(values, 1)
    ]


def _is_even(grid: Sequence[float]) -> bool:
    steps = np.diff(grid)
    return len(steps) > 1 and bool(steps.max() < 1.5 * steps.min())
