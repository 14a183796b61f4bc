"""The options that select how results are drawn."""

import math
from dataclasses import dataclass

from bvdesk.data.dataset import CURVE_POINT_COUNT
from bvdesk.utils.errors import InputError

PANEL_COUNTS = range(2, 6)
MAP_LAYER_COUNT = 3


@dataclass(frozen=True)
class DisplayOptions:
    """How results are drawn. No option changes a number."""

    dark: bool = False
    scale: float = 1.0  # of fonts and line widths
    log_errors: bool = False
    map_layer_index: int = 0  # error, bias² or variance
    probe_index: int = CURVE_POINT_COUNT * 3 // 4  # the curve point whose predictions the histogram shows
    hidden_layers: frozenset[str] = frozenset()  # layer keys, such as "cloud"
    show_residuals: bool = False
    show_predictions: bool = False  # instead of the fitted curves, for a table with several features
    training_set_index: int | None = None  # if set, this training set is drawn with only the earlier fits
    show_term_lines: bool = False  # the decomposition as separate curves instead of stacked areas
    second_probe_index: int = CURVE_POINT_COUNT // 4  # the dartboard's other curve point
    panel_values: tuple[float, ...] = ()  # the swept value of each side-by-side panel; empty for automatic
    panel_parameter: str = ""  # `panel_values` apply only while this parameter is swept
    highlighted_term: str | None = None  # a key of `Decomposition.terms`, or "error"
    highlighted_fit_index: int | None = None  # into `PredictionSummary.sample_curves`

    @property
    def shows_readouts(self) -> bool:
        """Whether tooltips and tables may print the plotted values."""
        return "readouts" not in self.hidden_layers

    def __post_init__(self) -> None:
        for name, count in (
            ("map_layer_index", MAP_LAYER_COUNT),
            ("probe_index", CURVE_POINT_COUNT),
            ("second_probe_index", CURVE_POINT_COUNT),
        ):
            if not 0 <= (index := getattr(self, name)) < count:
                raise InputError(f"{name} must be between 0 and {count - 1}, not {index}.", name)
        if (self.training_set_index or 0) < 0:
            raise InputError("training_set_index must not be negative.", "training_set_index")
        values = self.panel_values
        if values and not (len(values) in PANEL_COUNTS and all(map(math.isfinite, values))):
            raise InputError(
                f"panel_values must be {PANEL_COUNTS[0]} to {PANEL_COUNTS[-1]} finite numbers.",
                "panel_values",
            )
