"""Parameter declarations, from which controls, tooltips, validation and sweep axes are derived."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_trimmed

PublicValue = float | str | None


@dataclass(frozen=True)
class Parameter:
    """A numeric setting."""

    name: str
    label: str
    help: str
    default: float
    limits: tuple[float, float]  # inclusive bounds of a valid value
    grid: tuple[float, ...] = ()  # ascending: the slider's positions, and the default sweep values
    # While the current value is in this range, the default sweep covers only this part of `grid`.
    default_range: tuple[float, float] | None = None
    is_integer: bool = False
    is_logarithmic: bool = False  # the sweep axis is logarithmic
    capacity_sign: int = 0  # +1 if model capacity increases with the value, -1 if it decreases
    is_regularizer: bool = False  # a family-specific regularizer, shown in the Regularization panel

    @property
    def public_name(self) -> str:
        """The name in reports."""
        return self.name

    @property
    def category_labels(self) -> tuple[str, ...]:
        """What the values 0, 1, … stand for; empty if the values are quantities."""
        return ()

    def get_public_value(self, value: float) -> PublicValue:
        """Return `value` as it appears in JSON."""
        return value

    def validate_value(self, value: object) -> float:
        """Return `value` as a built-in number within `limits`, or raise InputError for this parameter."""
        low, high = self.limits
        if isinstance(value, bool) or not isinstance(value, int | float | Real):
            raise InputError(f"{self.name} must be a number, not {value!r}.", self.name)
        number = int(value) if isinstance(value, int | Integral) else float(value)  # includes NumPy scalars
        if not low <= number <= high:
            range_text = f"between {self.format_value(low)} and {self.format_value(high)}"
            raise InputError(f"{self.name} must be {range_text}, not {value}.", self.name)
        if self.is_integer and number != int(number):
            raise InputError(f"{self.name} must be a whole number, not {value}.", self.name)
        return int(number) if self.is_integer else float(number)

    def format_value(self, value: float) -> str:
        return str(round(value)) if self.is_integer else format_trimmed(value)


@dataclass(frozen=True)
class ChoiceParameter:
    """A setting that is one of a few named options."""

    name: str
    label: str
    help: str
    options: Mapping[str, str]  # serialized name → display label

    def validate_value(self, value: object) -> str:
        """Return `value` if it is a key of `options`, or raise InputError for this parameter."""
        if not isinstance(value, str) or value not in self.options:
            names = ", ".join(f'"{name}"' for name in self.options)
            raise InputError(f"{self.name} must be one of {names}, not {value!r}.", self.name)
        return value


def create_log_grid(low: float, high: float, per_decade: int) -> tuple[float, ...]:
    """Return log-spaced values from `low` to `high`, rounded to two digits so that they can be typed."""
    interval_count = round(math.log10(high / low) * per_decade)
    return tuple(float(f"{low * 10 ** (index / per_decade):.2g}") for index in range(interval_count + 1))
