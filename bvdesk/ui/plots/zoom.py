"""The limits that replace an axis's default range: set by zooming and panning, or for an export."""

from dataclasses import replace

import numpy as np

from bvdesk.ui.plots.scale import AxisScale

Limits = tuple[float | None, float | None]  # (low, high) in data units; None keeps the default
MAX_ZOOM = 16  # within `scale.MAX_POSITION`, so that the default range is drawn without distortion
MAX_EXTENSION = 4  # in default axis lengths, beyond each end
MAX_DEFAULT_SHIFT = 0.75  # in axis lengths; if the default range moves farther, the limits are discarded


class AxisZoom:
    def __init__(self) -> None:
        self.default_scale = self.scale = AxisScale(quantity="unset")
        self.limits: Limits | None = None
        self._limited_scale: AxisScale | None = None  # the default scale when the limits first applied

    def set_default_scale(self, default_scale: AxisScale) -> None:
        """Update `scale`. The limits are discarded if the axis now shows something else."""
        if self._limited_scale and not _is_similar(self._limited_scale, default_scale):
            self.set_limits(None)
        self.default_scale = self.scale = default_scale
        if self.limits:
            self._limited_scale = self._limited_scale or default_scale
            self.scale = _apply_limits(default_scale, *self.limits)

    def set_limits(self, limits: Limits | None) -> None:
        """Set the limits of the next `set_default_scale`."""
        self.limits, self._limited_scale = limits, None

    def zoom(self, factor: float, center: float) -> None:
        """Magnify by `factor` about the normalized position `center`."""
        start, end = self._get_range()
        length = min(max((end - start) / factor, 1 / MAX_ZOOM), 1 + 2 * MAX_EXTENSION)
        self._set_range(start + center * (end - start - length), length)

    def pan(self, offset: float) -> None:
        """Move the range by `offset` times its length."""
        start, end = self._get_range()
        self._set_range(start + offset * (end - start), end - start)

    def _get_range(self) -> list[float]:
        """Return the ends of `scale`, as normalized positions on `default_scale`."""
        return list(self.default_scale.normalize([self.scale.start, self.scale.end]).tolist())

    def _set_range(self, start: float, length: float) -> None:
        start = min(max(start, -MAX_EXTENSION), 1 + MAX_EXTENSION - length)
        low, high = sorted(map(self.default_scale.denormalize, (start, start + length)))
        self.set_limits((low, high))
        self.set_default_scale(self.default_scale)


def _is_similar(first: AxisScale, second: AxisScale) -> bool:
    is_same_quantity = (first.quantity or first.title) == (second.quantity or second.title)
    shift = np.abs(first.normalize([second.start, second.end]) - [0, 1]).max()
    return is_same_quantity and first.kind == second.kind and bool(shift < MAX_DEFAULT_SHIFT)


def _apply_limits(scale: AxisScale, low: float | None, high: float | None) -> AxisScale:
    """Return `scale` from `low` to `high`, in its own direction. A log axis ignores a limit below 0."""
    default_low, default_high = sorted((scale.start, scale.end))
    is_log = scale.kind == "log"
    low, high = (None if limit is None or (is_log and limit <= 0) else limit for limit in (low, high))
    # A single limit beyond the default's other end shifts the whole range.
    if high is None:
        high = default_high
        if low is not None and low >= high:
            high = low * default_high / default_low if is_log else low + default_high - default_low
    if low is None:
        low = default_low
        if low >= high:
            low = high * default_low / default_high if is_log else high + default_low - default_high
    start, end = (low, high) if scale.start < scale.end else (high, low)
    return replace(scale, start=start, end=end)
