"""Classification plots on a plane of two features: decision regions, boundaries and maps of error terms.

A decision grid is a flattened square grid whose values have the predicted class index as their integer part.
"""

import math

import numpy as np

from bvdesk.analysis.decomposition.decision_regions import GRID_FIT_COUNT, compute_class_margin
from bvdesk.analysis.loss import CentralPrediction
from bvdesk.analysis.result import PlotPoints, SweepPoint
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.header import LegendEntry
from bvdesk.ui.plots.layers import DASHED, DENSE_POINT_COUNT, PlotLayers
from bvdesk.ui.plots.pins import format_pin_name, get_pin_key
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import CLASS_COLOR_COUNT, get_theme
from bvdesk.ui.widgets.labels import truncate_text
from bvdesk.utils.array_types import Floats
from bvdesk.utils.number_formatting import format_number, format_trimmed

MAX_CONTOUR_COUNT = 60  # per layer; each class of each fit needs one contour
MAX_LEGEND_CLASSES = 8
MAX_ASPECT_RATIO = 2  # features whose ranges differ by more are taken to have different units
SMOOTHING_PASS_COUNT = 3
UNANIMOUS_OPACITY = 0.24
_SYMBOLS = ("o", "s", "t1", "d", "p", "t", "h")
_CENTRAL_PREDICTION_LABELS = {CentralPrediction.MEAN: "average", CentralPrediction.MAJORITY_VOTE: "majority"}


def create_plane_scales(plot_data: PlotData) -> tuple[AxisScale, AxisScale]:
    """Return the x and y scales that span the decision grids."""
    source, points = plot_data.plan.source, plot_data.current_point.fit.points
    y_variable = source.target if source.y_axis_index is None else source.features[source.y_axis_index]
    x_scale, y_scale = (
        AxisScale(float(grid[0]), float(grid[-1]), variable.title, variable.kind, variable.labels)
        for grid, variable in zip(_get_axis_grids(points), (plot_data.x_variable, y_variable), strict=True)
    )
    return x_scale, y_scale


def can_equalize_axes(layers: PlotLayers) -> bool:
    """Return whether both features are numbers with comparable ranges, so that distances are meaningful."""
    x_scale, y_scale = (zoom.default_scale for zoom in layers.zooms)
    aspect_ratio = (x_scale.end - x_scale.start) / (y_scale.end - y_scale.start)
    return (
        x_scale.kind == y_scale.kind == "number" and 1 / MAX_ASPECT_RATIO <= aspect_ratio <= MAX_ASPECT_RATIO
    )


def _get_axis_grids(points: PlotPoints) -> tuple[Floats, Floats]:
    assert points.y_axis_grid is not None
    return points.x_axis_grid, points.y_axis_grid


def _get_class_role(class_index: int) -> str:
    return f"class{class_index % CLASS_COLOR_COUNT}"


def _trace_contours(points: PlotPoints, margins: Floats, filled: bool = False) -> list[Floats]:
    """Return the zero contours, each (vertex_count, 2), of `margins`, shape (grid_count, size, size)."""
    import contourpy  # deferred: the first window does not need it

    grid_count, size, _ = margins.shape
    x, y = (np.linspace(grid[0], grid[-1], size) for grid in _get_axis_grids(points))
    # Creating a generator costs more than tracing, so the grids are stacked, separated by rows of NaN.
    stacked = np.concatenate([margins, np.full((grid_count, 1, size), np.nan)], axis=1).reshape(-1, size)
    y = np.tile(np.append(y, y[-1]), grid_count)
    generator = contourpy.contour_generator(
        x, y, stacked, line_type="ChunkCombinedNan", fill_type="ChunkCombinedOffset", corner_mask=False
    )
    if not filled:
        return [line for line in generator.lines(0.0)[0] if line is not None]
    (vertices,), (offsets,) = generator.filled(0.0, 2.0)[:2]
    return [] if vertices is None else np.split(vertices, offsets[1:-1])  # type: ignore[index]


def compute_boundaries(point: SweepPoint, decisions: Floats) -> tuple[Floats, Floats]:
    """Return x and y of the class boundaries of one or several decision grids, with NaN between lines."""
    boundary_count = point.loss.class_count - 1  # the last class's boundary consists of the others'
    grids = decisions.reshape(-1, decisions.shape[-1])[: MAX_CONTOUR_COUNT // boundary_count]
    separator = np.full((1, 2), np.nan)
    lines = [separator]
    for class_index in range(boundary_count):
        margins = compute_class_margin(grids, class_index)
        # An earlier class has traced its side already, and two dashed lines would merge into a solid one.
        margins[grids.reshape(margins.shape) < class_index] = np.nan
        lines += [*_trace_contours(point.fit.points, margins), separator]
    x, y = _smooth_lines(np.concatenate(lines)).T
    return x, y


def _smooth_lines(vertices: Floats) -> Floats:
    """Remove the grid's steps from lines (vertex_count, 2) that are separated by NaN. Their ends stay."""
    for _ in range(SMOOTHING_PASS_COUNT):
        averages = (vertices[:-2] + 2 * vertices[1:-1] + vertices[2:]) / 4
        np.copyto(vertices[1:-1], averages, where=np.isfinite(averages))
    return vertices


def compute_vote_shares(decisions: Floats, class_count: int) -> Floats:
    """Return the fraction (classes, grid points) of the decision grids `decisions` that pick each class."""
    votes = decisions.astype(np.uint8)
    return np.array([np.count_nonzero(votes == index, axis=0) for index in range(class_count)]) / len(votes)


def draw_vote_shares(layers: PlotLayers, plot_data: PlotData, decisions: Floats, label: str = "") -> None:
    """Shade the plane in the color of the class with most votes, fading out as its lead vanishes."""
    class_count, theme = plot_data.plan.loss.class_count, get_theme(plot_data.display_options)
    shares, size = compute_vote_shares(decisions, class_count), math.isqrt(decisions.shape[-1])
    colors = [theme.get_color(_get_class_role(index)).getRgb() for index in range(class_count)]
    rgba = np.array(colors, dtype=np.uint8)[shares.argmax(axis=0)]
    second_share, first_share = np.sort(shares, axis=0)[-2:]
    rgba[:, 3] = 255 * UNANIMOUS_OPACITY * (first_share - second_share)
    layers.draw_smooth_image("cloud", rgba.reshape(size, size, 4))
    layers.add_legend_entry("cloud", label, "area", _get_class_role(0), UNANIMOUS_OPACITY)


def draw_regions(layers: PlotLayers, point: SweepPoint, decisions: Floats) -> None:
    """Fill the region of each class in the decision grid `decisions`."""
    for class_index in np.unique(decisions.astype(int)).tolist():
        margins = compute_class_margin(decisions[None], class_index)
        polygons = _trace_contours(point.fit.points, margins, filled=True)
        layers.draw_area(f"regions/{class_index}", polygons, _get_class_role(class_index), opacity=0.13)


def _add_jitter(layers: PlotLayers, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return the points with deterministic offsets along categorical axes, where they would coincide."""
    x_offsets, y_offsets = 0.7 * (np.arange(len(x)) * np.array([[0.7549], [0.5698]]) % 1 - 0.5)
    return (
        x + x_offsets * (layers.x_scale.kind == "category"),
        y + y_offsets * (layers.y_scale.kind == "category"),
    )


def draw_class_points(
    layers: PlotLayers, x: Floats, y: Floats, classes: Floats, labels: tuple[str, ...], size: float = 8
) -> None:
    """Draw the points (x, y) with a color and a symbol for each class index in `classes`."""
    size = min(size, 5.5) if len(x) > DENSE_POINT_COUNT else size
    x, y = _add_jitter(layers, x, y)
    for index in np.unique(classes.astype(int)).tolist():
        in_class, role, symbol = classes == index, _get_class_role(index), _SYMBOLS[index % len(_SYMBOLS)]
        label = truncate_text(labels[index], 12) if index < len(labels) <= MAX_LEGEND_CLASSES else ""
        layers.draw_scatter(
            f"points/{index}", x[in_class], y[in_class], role, label, size=size, symbol=symbol
        )


def draw_decisions(layers: PlotLayers, plot_data: PlotData, training_points: Floats | None = None) -> None:
    """Draw the regions, boundaries and points of the current model.

    `training_points`, shape (3, point_count) for x, y and class index, replaces the reference training set.
    """
    point, set_index = plot_data.current_point, plot_data.display_options.training_set_index
    predictions, points, is_table = point.predictions, point.fit.points, not point.has_ground_truth
    assert points.y_axis_values is not None
    if set_index is None:
        samples, fit = predictions.sample_curves, point.fit.curve
        fit_label = f"fit to {plot_data.fitted_rows_label}" if is_table else "this fit"
    else:
        samples = predictions.sample_curves[: set_index + 1]
        fit, fit_label = samples[-1], "this fit"
    if layers.is_hidden("cloud"):
        draw_regions(layers, point, fit)
    fits_text = "1 fit" if len(samples) == 1 else f"{len(samples)} fits"
    draw_vote_shares(layers, plot_data, samples, f"votes of {fits_text}, faint where split")
    if layers.is_highlighted("variance"):
        layers.draw_line("cloud/lines", *compute_boundaries(point, samples), "variance", width=1, opacity=0.8)
    if layers.is_highlighted("bias2"):
        layers.emphasize_layers("truth")
    if set_index is None:
        fit_count = min(GRID_FIT_COUNT, plot_data.result.completed_count)
        layers.draw_line("mean", *compute_boundaries(point, predictions.mean), "bias2", width=2.5)
        mean_label = f"{_CENTRAL_PREDICTION_LABELS[point.loss.central_prediction]} of {fit_count}"
        layers.add_legend_entry("mean", mean_label, "line", "bias2")
    if predictions.true_values is not None:
        layers.draw_line(
            "truth", *compute_boundaries(point, predictions.true_values), "foreground", style=DASHED
        )
        layers.add_legend_entry("truth", "Bayes boundary", "line", "foreground", style=DASHED)
    for pin in plot_data.pinned_results:
        key = get_pin_key(pin)
        layers.draw_line(key, *compute_boundaries(point, pin.point.fit.curve), key, style=DASHED)
        layers.add_legend_entry(key, format_pin_name(plot_data, pin), "line", key, style=DASHED)
    layers.draw_line("fit", *compute_boundaries(point, fit), "train", width=2.5)
    layers.add_legend_entry("fit", fit_label, "line", "train")
    x, y, classes = (
        (points.x_axis_values, points.y_axis_values, points.y) if training_points is None else training_points
    )
    draw_class_points(layers, x, y, classes, plot_data.plan.source.target.labels)
    layers.record_series(layers.y_scale.title, x, y)
    layers.record_series("class, counted from 1", x, classes + 1)
    if set_index is None:
        layers.record_series("fitted class", points.x_axis_values, point.fit.fitted + 1)
        is_misclassified = point.fit.fitted != points.y
        ring_x, ring_y = (
            values[is_misclassified]
            for values in _add_jitter(layers, points.x_axis_values, points.y_axis_values)
        )
        size = 11 if len(x) > DENSE_POINT_COUNT else 15
        layers.draw_scatter("wrong", ring_x, ring_y, "problem", "misclassified", size=size, symbol="ring")


def _sample_grid(point: SweepPoint, grid: Floats, x: float, y: float) -> float:
    """Return the value of the flattened square `grid` that is nearest to (x, y)."""
    size = math.isqrt(len(grid))
    column, row = (
        round(float(np.interp(value, axis_grid[[0, -1]], [0, size - 1])))
        for value, axis_grid in zip((x, y), _get_axis_grids(point.fit.points), strict=True)
    )
    return float(grid[row * size + column])


def get_decision_readout(
    layers: PlotLayers, plot_data: PlotData, x: float, y: float
) -> list[tuple[str, str]]:
    """Return (label, value) rows for the coordinates (x, y) and the classes that are predicted there."""
    point, class_labels = plot_data.current_point, plot_data.plan.source.target.labels
    grids = (
        ("this fit", point.fit.curve),
        ("majority", point.predictions.mean),
        ("Bayes", point.predictions.true_values),
    )
    rows = [
        (layers.x_scale.title, layers.x_scale.format_value(x)),
        (layers.y_scale.title, layers.y_scale.format_value(y)),
    ]
    rows += [
        (label, class_labels[int(_sample_grid(point, grid, x, y))])
        for label, grid in grids
        if grid is not None
    ]
    all_shares = compute_vote_shares(point.predictions.sample_curves, len(class_labels))
    shares = [_sample_grid(point, grid, x, y) for grid in all_shares]
    return rows + [
        (f"votes for {label}", f"{share:.0%}")
        for label, share in zip(class_labels, shares, strict=True)
        if share
    ]


class TermMapPlot(Plot):
    def __init__(self, term_index: int) -> None:
        """Create the map of bias (`term_index` 0) or variance (1) over the plane."""
        self.title = ("Where bias lies", "Where variance lies")[term_index]
        super().__init__()
        self._is_bias = term_index == 0
        self._role = "bias2" if self._is_bias else "variance"
        self.header.is_legend_below_title = True

    def draw(self, plot_data: PlotData) -> None:
        point, layers = plot_data.current_point, self.layers
        predictions = point.predictions
        # Without a truth, a loss may measure the fits' dispersion in place of the variance term.
        dispersion_name = next(name for name in predictions.terms if name not in (point.bias_name, "noise"))
        name = point.bias_name if self._is_bias else dispersion_name
        term = predictions.terms[name]
        self.title = TERM_LABELS.get(name, name).capitalize()
        layers.x_scale, y_scale = create_plane_scales(plot_data)
        layers.y_scale = y_scale
        self.has_equal_axes = can_equalize_axes(layers)
        if self._is_bias and not point.has_ground_truth:  # a table's bias is known only at its rows
            x, y = self._draw_row_biases(point, term)
        else:
            x, y = self._draw_heat_map(plot_data, name, term)
        layers.record_series(y_scale.title, x, y)
        layers.record_series(self.title, x, term)
        reference = predictions.mean if predictions.true_values is None else predictions.true_values
        layers.draw_line(
            "truth", *compute_boundaries(point, reference), "foreground", width=1.5, style=DASHED
        )
        if self._is_bias:
            label = "Bayes" if point.has_ground_truth else "majority"
            layers.add_legend_entry("truth", label, "line", "foreground", style=DASHED)

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        assert self.plot_data is not None
        point = self.plot_data.current_point
        terms = point.predictions.terms
        names = [name for name in terms if point.has_ground_truth or name != point.bias_name]
        return [
            (TERM_LABELS.get(name, name), format_number(_sample_grid(point, terms[name], x, y), 1))
            for name in names
        ]

    def _draw_row_biases(self, point: SweepPoint, biases: Floats) -> tuple[Floats, Floats]:
        """Draw the rows, highlight those with high `biases`, and return the rows' x and y."""
        x, y = point.fit.points.x_axis_values, point.fit.points.y_axis_values
        assert y is not None
        self.layers.draw_scatter("points", x, y, "muted", size=4, opacity=0.5)
        is_high = biases >= point.loss.even_odds_error
        self.layers.draw_scatter("high", x[is_high], y[is_high], self._role, "most fits miss", size=9)
        return x, y

    def _draw_heat_map(self, plot_data: PlotData, name: str, term: Floats) -> tuple[Floats, Floats]:
        """Draw the flattened square grid `term` of the term `name`, and return the cells' x and y."""
        layers, theme = self.layers, get_theme(plot_data.display_options)
        positive_color, negative_color = theme.get_color(self._role), theme.get_color("helpful")
        max_value = plot_data.plan.loss.even_odds_error if name == "variance" else 0.5
        size = math.isqrt(len(term))
        cells = term.reshape(size, size)
        rgba = np.empty((size, size, 4), dtype=np.uint8)
        colors = [color.getRgb() for color in (positive_color, negative_color)]
        rgba[:] = np.where(cells[..., None] >= 0, *colors)  # type: ignore[call-overload]
        rgba[..., 3] = 255 * np.sqrt(np.abs(cells / max_value).clip(0, 1))
        layers.draw_smooth_image("shade", rgba, self._role)
        layers.legend_entries.append(
            LegendEntry("shade", f"0 to {format_trimmed(max_value, 2)}", "area", positive_color)
        )
        if name == "net_variance":
            layers.legend_entries.append(LegendEntry("shade", "below 0", "area", negative_color))
        x, y = np.meshgrid(*(grid[::2] for grid in _get_axis_grids(plot_data.current_point.fit.points)))
        return x.ravel(), y.ravel()
