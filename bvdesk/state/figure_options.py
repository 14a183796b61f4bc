"""The options of an exported figure, shared by the preview and the command line."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from bvdesk.utils.errors import InputError
from bvdesk.utils.number_parsing import parse_number

MIN_PIXELS, MAX_PIXELS = 200, 8000
MAX_ASPECT_RATIO = 4
MAX_TITLE_LENGTH, MAX_CAPTION_LENGTH = 200, 600
EVERY_PANEL = ""  # the key of the limits that apply to panels without their own


class Arrangement(StrEnum):
    """The values are public: they are those of `--layout`."""

    ROW = "row"
    COLUMN = "column"
    WINDOW = "window"  # the first panel on the left, and the others in a column on the right


@dataclass(frozen=True)
class AxisLimits:
    """In data units. A limit that is None stays automatic."""

    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if self.low is not None and self.high is not None and not 0 < self.high - self.low < math.inf:
            raise InputError(f"The lower limit {self.low:g} must be less than the upper limit {self.high:g}.")


def parse_limits(low_text: str, high_text: str) -> AxisLimits:
    """Return the limits in two typed texts, of which a blank one stays automatic, or raise `InputError`."""
    return AxisLimits(
        *(float(parse_number(text)) if text.strip() else None for text in (low_text, high_text))
    )


@dataclass(frozen=True)
class FigureOptions:
    title: str = ""
    caption: str = ""
    show_settings: bool = True  # whether the model and the data are named below `caption`
    size: tuple[int, int] | None = None  # (width, height) in pixels; None for a 16:9 slide
    arrangement: Arrangement | None = None  # None for the default of the selected plots
    log_errors: bool | None = None  # None to follow the display options
    x_limits: Mapping[str, AxisLimits] = field(default_factory=dict)  # by plot name, or `EVERY_PANEL`
    y_limits: Mapping[str, AxisLimits] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, text, max_length in (
            ("title", self.title, MAX_TITLE_LENGTH),
            ("caption", self.caption, MAX_CAPTION_LENGTH),
        ):
            if len(text) > max_length:
                raise InputError(f"The {name} has {len(text):,} characters; the limit is {max_length}.")
        if self.size:
            shorter, longer = sorted(self.size)
            if shorter < MIN_PIXELS or longer > min(MAX_PIXELS, MAX_ASPECT_RATIO * shorter):
                raise InputError(
                    f"The size {self.size[0]}x{self.size[1]} is out of range: each side must have "
                    f"{MIN_PIXELS} to {MAX_PIXELS:,} pixels, and at most {MAX_ASPECT_RATIO} times the other."
                )

    def get_limits(self, plot_name: str) -> tuple[AxisLimits, AxisLimits]:
        """Return the x and y limits of the panel `plot_name`."""
        x_limits, y_limits = (
            limits.get(plot_name, limits.get(EVERY_PANEL, AxisLimits()))
            for limits in (self.x_limits, self.y_limits)
        )
        return x_limits, y_limits
