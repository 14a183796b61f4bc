"""The settings that a family offers to the comparison of models."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bvdesk.experiment.parameter import Parameter


@dataclass(frozen=True)
class SearchPath:
    """Models that differ only in `parameter`, and are fitted by one call of `Family.fit`."""

    parameter: str
    values: tuple[float, ...]  # ascending
    fixed_values: Mapping[str, float] = field(default_factory=dict)  # other parameters have their defaults
    penalty: str = "none"


def round_to_grid(parameter: Parameter, values: Iterable[float]) -> tuple[float, ...]:
    """Return the distinct grid values of `parameter` that are nearest in ratio to the positive `values`."""
    grid = [value for value in parameter.grid if value > 0]
    return tuple(sorted({min(grid, key=lambda other: abs(math.log(other / value))) for value in values}))
