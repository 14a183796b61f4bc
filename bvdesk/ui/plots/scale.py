"""The mapping from data values to normalized positions (0 to 1) along an axis, and the axis ticks.

Mapping here, rather than in pyqtgraph, lets fills and points follow a logarithmic axis as curves do, and
keeps values of any magnitude within the coordinate range that Qt can draw.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bvdesk.ui.widgets.labels import truncate_text
from bvdesk.utils.array_types import Floats
from bvdesk.utils.number_formatting import RESIDUE_RATIO, format_trimmed

MAX_POSITION = 20  # in axis lengths; clipping a point to this distance does not visibly change a line to it
MAX_CATEGORY_LABEL_LENGTH = 14
_SECONDS_PER_DAY = 86_400
_DAYS_PER_UNIT = {"Y": 365.25, "M": 30.44, "D": 1.0, "h": 1 / 24, "m": 1 / 1440, "s": 1 / _SECONDS_PER_DAY}


@dataclass(frozen=True)
class AxisScale:
    start: float = 0.0  # greater than `end` on a reversed axis
    end: float = 1.0
    title: str = ""
    kind: str = "number"  # or "log", "integer", "date" (days since 1970), "category"
    labels: tuple[str, ...] = ()  # of the categories
    tick_indices: tuple[int, ...] = ()  # the categories that may have a tick; empty for all
    quantity: str = ""  # identifies what is measured, for plots in which that can change; never displayed
    is_capacity_axis: bool = False  # model capacity increases from `start` to `end`

    def __post_init__(self) -> None:
        if self.start == self.end:  # also results from rounding, when a small width is added to a large value
            object.__setattr__(self, "end", self.start + (abs(self.start) or 1.0))

    @classmethod
    def from_values(
        cls,
        values: ArrayLike,
        title: str,
        kind: str = "number",
        labels: tuple[str, ...] = (),
        margin: float = 0.04,
    ) -> AxisScale:
        """Return a scale that spans the finite `values`, extended at both ends by the fraction `margin`."""
        valid = np.asarray(values, dtype=float)
        valid = valid[np.isfinite(valid) & ((valid > 0) | (kind != "log"))]
        low, high = (float(valid.min()), float(valid.max())) if valid.size else (1.0, 1.0)
        if kind == "log":
            factor = (high / low) ** margin if high > low else 2.0
            return cls(low / factor, high * factor, title, kind)
        padding = (high - low) * margin if high - low > 1e-13 * abs(high) else abs(high) / 2 or 1.0
        return cls(low - padding, high + padding, title, kind, labels)

    def normalize(self, values: ArrayLike) -> Floats:
        """Return the positions of `values`, in the same shape: 0 at `start` and 1 at `end`."""
        start, length = self._linear_range
        positions = (self._linearize_values(values) - start) / length
        return np.asarray(np.minimum(np.maximum(positions, -MAX_POSITION), MAX_POSITION))  # np.clip is slower

    def denormalize(self, position: float) -> float:
        """Return the data value at the normalized `position`."""
        if self.kind == "log":
            return float(self.start * (self.end / self.start) ** position)
        return self.start + position * (self.end - self.start)

    def denormalize_all(self, positions: ArrayLike) -> Floats:
        """Return the data values at the normalized `positions`, in the same shape."""
        start, length = self._linear_range
        values = start + length * np.asarray(positions, dtype=float)
        return np.asarray(10**values if self.kind == "log" else values)

    def find_nearest_index(self, values: ArrayLike, target: float) -> int:
        """Return the index of the element of `values` that is drawn nearest to `target`."""
        return int(np.argmin(np.abs(self.normalize(values) - self.normalize(target))))

    def format_title(self, compact: bool = False) -> str:
        """Return the axis title, between direction hints on a capacity axis. `compact` narrows the spaces."""
        if not self.is_capacity_axis:
            return self.title
        spacing = " " * (2 if compact else 5)
        return f"← simpler{spacing}{self.title}{spacing}more flexible →"

    def format_value(self, value: float) -> str:
        """Return `value` as a category label, a date or a number, according to `kind`."""
        if self.kind == "category":
            return self.labels[min(max(round(value), 0), len(self.labels) - 1)]
        if self.kind == "date":
            return _format_date(value, "D" if abs(self.end - self.start) > 20 else "s")
        return format_trimmed(value if abs(value) > self._resolution else 0, self._significant_digits)

    def compute_ticks(self, max_count: int) -> list[tuple[float, str]]:
        """Return (normalized position, label) for up to about `max_count` ticks."""
        low, high = sorted((self.start, self.end))
        max_count = max(max_count, 3)
        if self.kind == "date":
            ticks = _compute_date_ticks(low, high, max(max_count * 2 // 3, 2))
        elif self.kind == "category":
            indices = self.tick_indices or range(len(self.labels))
            stride = math.ceil(len(indices) / max_count) or 1
            ticks = [
                (index, truncate_text(self.labels[index], MAX_CATEGORY_LABEL_LENGTH))
                for index in indices[::stride]
            ]
        else:
            if self.kind == "log" and high > 8 * low:
                values = _compute_log_ticks(low, high, max_count)
            else:
                values = _compute_linear_ticks(low, high, max_count, integer=self.kind == "integer")
            ticks = [(value, format_trimmed(value, self._significant_digits + 2)) for value in values]
        return [(float(self.normalize(value)), label) for value, label in ticks if low <= value <= high]

    @cached_property
    def _linear_range(self) -> tuple[float, float]:
        start, end = self._linearize_values([self.start, self.end]).tolist()
        return start, end - start

    @property
    def _resolution(self) -> float:
        return 0.0 if self.kind == "log" else RESIDUE_RATIO * abs(self.end - self.start)

    @property
    def _significant_digits(self) -> int:
        return 4 + max(0, int(math.log10(max(abs(self.end / (self.end - self.start)), 1))))

    def _linearize_values(self, values: ArrayLike) -> Floats:
        array = np.asarray(values, dtype=float)
        return np.log10(np.maximum(array, 1e-300)) if self.kind == "log" else array


def round_up_step(min_step: float) -> float:
    """Return the smallest 1, 2 or 5 times a power of ten that is at least `min_step`."""
    power = 10.0 ** math.floor(math.log10(min_step))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= min_step * (1 - 1e-9))


def _compute_linear_ticks(low: float, high: float, max_count: int, *, integer: bool) -> list[float]:
    step = max(round_up_step((high - low) / max_count), 1 if integer else 0)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _compute_log_ticks(low: float, high: float, max_count: int) -> list[float]:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    if 3 * math.log10(high / low) <= max_count + 1:
        return [factor * 10.0**exponent for exponent in range(first, last + 1) for factor in (1, 2, 5)]
    return [10.0**exponent for exponent in _compute_linear_ticks(first, last, max_count + 1, integer=True)]


def _compute_date_ticks(low: float, high: float, max_count: int) -> list[tuple[float, str]]:
    unit = next((unit for unit, days in _DAYS_PER_UNIT.items() if high - low >= 2 * days), "s")
    days = _DAYS_PER_UNIT[unit]
    offsets = _compute_linear_ticks(low / days - 1, high / days + 1, max_count + 2, integer=True)
    dates = np.array(offsets, dtype=np.int64).astype(f"datetime64[{unit}]")
    values = dates.astype("datetime64[s]").astype(np.int64) / _SECONDS_PER_DAY
    return [(value, _format_date(value, "m" if unit == "h" else unit)) for value in values.tolist()]


def _format_date(days: float, unit: str) -> str:
    date = np.datetime64(round(days * _SECONDS_PER_DAY), "s").astype(f"datetime64[{unit}]")
    return str(date).replace("T", " ")
