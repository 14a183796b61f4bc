"""Arrows on the fitted curves that split one prediction's error into its parts."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bvdesk.state.plot_data import PlotData
from bvdesk.state.probe import compute_probe_values
from bvdesk.ui.plots.layers import PlotLayers

ARROW_SPACING = 0.035  # of the x axis
_BELOW_OR_ABOVE = ((0, -1), (0.8, -1), (0, 1), (0.8, 1))


class _Arrow(NamedTuple):
    label: str
    role: str
    tail: str  # these two are fields of `ProbeValues`
    tip: str
    column: float  # in units of ARROW_SPACING from the probe; positive toward the center of the plot
    is_labeled_at_ends: bool = False  # because other arrows are on both sides of it


# They point from the prediction to the new point, so that their signed lengths add up to y − h.
_ARROWS = {
    "deviation_arrow": _Arrow("deviation", "variance", "fit", "mean", 1),
    "bias_arrow": _Arrow("bias", "bias2", "mean", "true_value", -1),
    "noise_arrow": _Arrow("noise", "noise", "true_value", "new_target", -1),
    "model_error_arrow": _Arrow("model error", "cv", "fit", "true_value", 7.5, is_labeled_at_ends=True),
    "miss_arrow": _Arrow("miss", "foreground", "fit", "new_target", 11),
}
TERM_ARROWS = ("bias_arrow", "deviation_arrow", "noise_arrow")


def draw_probe_arrows(layers: PlotLayers, plot_data: PlotData, keys: Collection[str]) -> None:
    """Draw the arrows `keys` side by side at the probe. A table has only this fit's deviation."""
    values = compute_probe_values(plot_data)
    position = float(layers.x_scale.normalize(values.x))
    center = float(np.clip(position, 2.5 * ARROW_SPACING, 1 - 2.5 * ARROW_SPACING))
    ends = {key: (getattr(values, arrow.tail), getattr(values, arrow.tip)) for key, arrow in _ARROWS.items()}
    drawn_keys = [
        key for key in _ARROWS if key in keys and ends[key][1] is not None and not layers.is_hidden(key)
    ]
    for key in drawn_keys if 0 <= position <= 1 else ():
        arrow, (tail, tip) = _ARROWS[key], ends[key]
        offset = arrow.column * ARROW_SPACING * (1 if position < 0.5 else -1)
        x = layers.x_scale.denormalize(center + offset)
        layers.draw_line(
            f"{key}/guides", [values.x, x], [[tail, tail], [tip, tip]], "foreground", width=1, opacity=0.45
        )
        layers.draw_arrow(key, [x, x], [tail, tip], arrow.role)
        low, high = sorted(layers.y_scale.normalize([tail, tip]).clip(0, 1))
        y = layers.y_scale.denormalize_all(low + (high - low) * np.array((0.5, 0.25, 0.75)))
        text = layers.format_quantity(arrow.label, tip - tail, abs(tip) + abs(tail), separator="\n")
        outward = tuple((math.copysign(1, offset), rise) for rise in (0, 0.4, -0.4, 1.5, -1.5, 2.5, -2.5))
        label_key = f"{key}/text"
        if arrow.is_labeled_at_ends:
            layers.draw_label(
                label_key, text, x, sorted((tail, tip)), arrow.role, _BELOW_OR_ABOVE, distance=3
            )
        else:
            layers.draw_label(label_key, text, x, y, arrow.role, outward, distance=7)
        if arrow.tip == "new_target":
            layers.draw_scatter("new_point", values.x, tip, "foreground", size=11, symbol="ring", on_top=True)
    if any(_ARROWS[key].tip == "new_target" for key in drawn_keys):
        layers.add_legend_entry("new_point", "a new point", "ring", "foreground")
