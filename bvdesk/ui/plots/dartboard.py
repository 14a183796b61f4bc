"""The dartboard, on which each dart is one fit's error at two inputs, and the fits that throw the darts."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, Qt, Slot
from PySide6.QtGui import QMouseEvent

from bvdesk.analysis.dartboard import BOARD_KINDS, BoardModel, ProbeIndices, compute_darts
from bvdesk.analysis.result import SweepPoint
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.annotations import LEFT_OR_RIGHT
from bvdesk.ui.plots.fits import (
    PROBE_STEP,
    create_feature_scale,
    create_target_scale,
    draw_sample_curves,
    draw_training_points,
    format_probe,
    get_resolved_mean,
    regenerate_training_set,
)
from bvdesk.ui.plots.layers import DASHED, DOTTED
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.utils.number_formatting import format_number

RING_COUNT = 4
MAX_RADIUS_FRACTION = 0.4  # of the fitted curves' vertical range
HIT_RADIUS = 0.06  # of the board's width
_PROBE_FIELDS = ("probe_index", "second_probe_index")
_ANGLES = np.linspace(0, 2 * np.pi, 73)
_UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def get_probe_indices(plot_data: PlotData) -> ProbeIndices:
    return plot_data.display_options.probe_index, plot_data.display_options.second_probe_index


def _format_probes(plot_data: PlotData) -> list[str]:
    return [format_probe(plot_data, index) for index in get_probe_indices(plot_data)]


class _BoardPlot(Plot):
    """Shows the current model or, given `board_index`, that one of the models in `job_result`."""

    def __init__(self, board_index: int | None = None) -> None:
        self.shows_axes = board_index is None
        super().__init__()
        self.board_index = board_index
        self.header.is_legend_below_title = True

    @property
    def point(self) -> SweepPoint | None:
        """None for a board of which no model is an example."""
        assert self.plot_data is not None
        if self.board_index is None:
            return self.plot_data.current_point
        model: BoardModel | None = self.plot_data.job_result[self.board_index]
        return model.point if model else None

    def _count_fits(self, plot_data: PlotData, point: SweepPoint) -> int:
        """Return how many fits to draw. During playback, they are those up to the current training set."""
        count, set_index = len(point.predictions.sample_curves), plot_data.display_options.training_set_index
        return count if set_index is None else min(set_index + 1, count)

    def _get_lit_index(self, plot_data: PlotData, point: SweepPoint) -> int | None:
        """Return the fit that is pointed at. A single board always has one, to show what a dart is."""
        options = plot_data.display_options
        index = options.highlighted_fit_index
        if index is None and self.board_index is None:
            index = options.training_set_index or 0
        return None if index is None else min(index, self._count_fits(plot_data, point) - 1)


class DartFitsPlot(_BoardPlot):
    title = "Fitted curves"

    def __init__(self, board_index: int | None = None) -> None:
        super().__init__(board_index)
        self._dragged_field = _PROBE_FIELDS[0]
        if board_index is None:
            self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
            self.pressed.connect(self._select_probe)
            self.dragged.connect(self._move_probe)

    def draw(self, plot_data: PlotData) -> None:
        layers, point, is_single = self.layers, self.point, self.board_index is None
        layers.x_scale, layers.y_scale = create_feature_scale(plot_data), create_target_scale(plot_data)
        if self.board_index is not None:
            self._describe_model(plot_data, self.board_index)
        if point is None:
            center = layers.x_scale.denormalize(0.5), layers.y_scale.denormalize(0.5)
            layers.draw_text("none", "No model of this\nfamily does that here", *center, "muted")
            return
        x, true_values = point.fit.points.x_axis_grid, point.predictions.true_values
        assert true_values is not None
        curves = point.predictions.sample_curves[: self._count_fits(plot_data, point)]
        draw_sample_curves(layers, plot_data, curves, "fits", opacity=0.4)
        layers.draw_line("mean", x, get_resolved_mean(plot_data, point), "bias2", "their average", width=3)
        layers.draw_line("truth", x, true_values, "foreground", "true function", style=DASHED)
        lit_index = self._get_lit_index(plot_data, point)
        if lit_index is not None:
            if is_single:
                points_x, _, points_y = regenerate_training_set(plot_data.plan, lit_index)
                draw_training_points(layers, points_x, points_y, size=6)
            layers.draw_line("fit", x, curves[lit_index], "train", "one fit", width=2.5)
        texts, label_y = _format_probes(plot_data), layers.y_scale.denormalize_all((0.04, 0.96))
        for number, index in enumerate(get_probe_indices(plot_data)):
            layers.draw_vertical_line(f"probe/{number}", x[index], "muted", width=1.5, style=DOTTED)
            if is_single:
                layers.draw_label(
                    f"probe/{number}/text", texts[number], x[index], label_y, "muted", LEFT_OR_RIGHT
                )
            if lit_index is not None:
                ends = true_values[index], curves[lit_index, index]
                layers.draw_arrow(f"fit/error{number}", x[index], ends, "problem")
        if not is_single:  # a small panel has room only for its caption
            layers.legend_entries = [entry for entry in layers.legend_entries if not entry.key]

    def handle_arrow_key(self, x_step: int, y_step: int) -> bool:
        """Move the first probe with the horizontal keys, and the second with the vertical ones."""
        assert self.plot_data is not None
        if self.board_index is None:
            grid = self.plot_data.current_point.fit.points.x_axis_grid
            index = get_probe_indices(self.plot_data)[abs(y_step)] + PROBE_STEP * (x_step + y_step)
            self.display_options_requested.emit(
                {_PROBE_FIELDS[abs(y_step)]: min(max(index, 0), len(grid) - 1)}
            )
        return self.board_index is None

    def _describe_model(self, plot_data: PlotData, board_index: int) -> None:
        bias_level, variance_level = ("high" if is_high else "low" for is_high in BOARD_KINDS[board_index])
        self.title = f"{bias_level.capitalize()} bias, {variance_level} variance"
        if self.layers.is_hidden("values"):
            self.title = f"Model {board_index + 1}"
        if model := plot_data.job_result[board_index]:
            setting = f"{model.parameter.label} = {model.parameter.format_value(model.point.value)}"
            self.layers.add_legend_entry("", f"{setting}, {model.point.training_size:,} points", "", "muted")

    @Slot(float, float)
    def _select_probe(self, x: float, _: float) -> None:
        assert self.plot_data is not None
        probe_x = self.plot_data.current_point.fit.points.x_axis_grid[list(get_probe_indices(self.plot_data))]
        self._dragged_field = _PROBE_FIELDS[self.layers.x_scale.find_nearest_index(probe_x, x)]

    @Slot(float, float)
    def _move_probe(self, x: float, _: float) -> None:
        assert self.plot_data is not None
        grid = self.plot_data.current_point.fit.points.x_axis_grid
        self.display_options_requested.emit({self._dragged_field: int(np.abs(grid - x).argmin())})


class DartboardPlot(_BoardPlot):
    title = "Each dart is one fit"
    has_equal_axes = True

    def __init__(self, board_index: int | None = None) -> None:
        super().__init__(board_index)
        self.header.is_legend_vertical = board_index is not None
        self._darts = self._drawn_darts = np.empty((0, 2))  # those off the board are drawn at its rim

    def draw(self, plot_data: PlotData) -> None:
        layers, point, probes = self.layers, self.point, get_probe_indices(plot_data)
        radius = self._compute_radius(plot_data)
        scale = AxisScale(-1.08 * radius, 1.08 * radius, quantity="dart")
        layers.x_scale, layers.y_scale = (
            replace(scale, title=f"Error at {text}") for text in _format_probes(plot_data)
        )
        if self.board_index is not None:
            self.title = ""  # the adjacent plot has the title
        for ring in range(RING_COUNT, 0, -1):
            outline = _UNIT_CIRCLE * radius * ring / RING_COUNT
            layers.draw_area(f"board/{ring}", [outline], "muted", opacity=0.05)
            layers.draw_line(f"board/{ring}/rim", outline[:, 0], outline[:, 1], "muted", width=1, opacity=0.3)
        layers.draw_scatter("board/center", 0, 0, "foreground", size=11, symbol="+", on_top=True)
        layers.emphasize_layers("board")
        self._darts = self._drawn_darts = np.empty((0, 2))
        if point is None:
            return
        self._darts = compute_darts(point, probes)[: self._count_fits(plot_data, point)]
        distances = np.hypot(*self._darts.T)
        self._drawn_darts = self._darts / np.maximum(distances / (1.04 * radius), 1)[:, None]
        x, y = self._drawn_darts.T
        self._draw_terms(plot_data, point)
        size, is_outside = 8 if self.board_index is None else 6.5, distances > 1.04 * radius
        layers.draw_scatter("darts", x[~is_outside], y[~is_outside], "variance", size=size)
        if is_outside.any():
            label = "off the board" * (self.board_index is None)
            layers.draw_scatter(
                "darts/outside", x[is_outside], y[is_outside], "variance", label, size=size, symbol="ring"
            )
        if (lit_index := self._get_lit_index(plot_data, point)) is not None:
            layers.draw_scatter("fit", x[lit_index], y[lit_index], "train", size=size + 5, on_top=True)
        layers.record_series(layers.y_scale.title, *self._darts.T)

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        if (index := self._find_dart(x, y)) is None:
            return []
        titles = self.layers.x_scale.title, self.layers.y_scale.title
        return [
            ("Training set", str(index + 1)),
            *zip(titles, map(format_number, self._darts[index]), strict=True),
        ]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._request_highlight(self._find_dart(*self.map_to_data(event)))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._request_highlight(None)

    def handle_arrow_key(self, x_step: int, y_step: int) -> bool:
        """Light the next or the previous dart."""
        assert self.plot_data is not None
        if len(self._darts):
            index = self.plot_data.display_options.highlighted_fit_index or 0
            self._request_highlight((index + x_step + y_step) % len(self._darts))
        return True

    def _compute_radius(self, plot_data: PlotData) -> float:
        """Return a radius that suits every model, so that the darts move and the board does not."""
        points = plot_data.result.sweep_points
        if self.board_index is not None:
            points = tuple(model.point for model in plot_data.job_result if model) or points
        probes, target_scale = get_probe_indices(plot_data), create_target_scale(plot_data)
        reach = max(np.quantile(np.hypot(*compute_darts(point, probes).T), 0.85) for point in points)
        max_radius = MAX_RADIUS_FRACTION * (target_scale.end - target_scale.start)
        return float(np.clip(1.3 * reach, max_radius / 1000, max_radius))

    def _draw_terms(self, plot_data: PlotData, point: SweepPoint) -> None:
        """Draw bias as the offset of the cluster, and variance as its ellipse of two standard deviations."""
        layers, predictions, indices = self.layers, point.predictions, list(get_probe_indices(plot_data))
        assert predictions.true_values is not None
        center = (get_resolved_mean(plot_data, point) - predictions.true_values)[indices]
        bias2, variance = (
            predictions.terms[name][indices].mean() for name in (point.bias_name, point.variance_name)
        )
        is_single, threshold = self.board_index is None, point.baseline.value / 1e4
        bias_text = layers.format_quantity("bias²", bias2 if bias2 > threshold else 0)
        variance_text = layers.format_quantity("variance", variance, point.baseline.value)
        layers.add_legend_entry("bias2", "offset: " * is_single + bias_text, "line" * is_single, "bias2")
        layers.add_legend_entry(
            "variance", "spread: " * is_single + variance_text, "area" * is_single, "variance", 0.4
        )
        layers.add_legend_entry("", "at these two inputs" * is_single, "", "muted")
        if len(self._darts) > 2 and np.isfinite(center).all():
            _, spreads, axes = np.linalg.svd(self._darts - self._darts.mean(axis=0), full_matrices=False)
            ellipse = center + 2 * (_UNIT_CIRCLE * spreads / np.sqrt(len(self._darts) - 1)) @ axes
            layers.draw_area("variance", [ellipse], "variance", opacity=0.2)
            if is_single:
                layers.reserve_outline(*ellipse.T)
                rim = ellipse[np.argsort(-np.hypot(*ellipse.T), kind="stable")[::6]]
                layers.draw_label(
                    "variance/text", "variance", rim[:, 0], rim[:, 1], "variance", is_optional=True
                )
        layers.draw_arrow("bias2", [0, center[0]], [0, center[1]], "bias2")
        if is_single and np.hypot(*center) > layers.x_scale.end / 8:
            along = np.outer((0.4, 0.25, 0.55, 0.1, 0), center)
            layers.draw_label("bias2/text", "bias", along[:, 0], along[:, 1], "bias2", distance=3)

    def _find_dart(self, x: float, y: float) -> int | None:
        distances, scale = np.hypot(*(self._drawn_darts - (x, y)).T), self.layers.x_scale
        is_hit = distances.min(initial=np.inf) <= HIT_RADIUS * (scale.end - scale.start)
        return int(distances.argmin()) if is_hit else None

    def _request_highlight(self, index: int | None) -> None:
        if self.plot_data and index != self.plot_data.display_options.highlighted_fit_index:
            self.display_options_requested.emit({"highlighted_fit_index": index})
