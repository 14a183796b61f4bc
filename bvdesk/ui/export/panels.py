"""Panels: a main plot or a view, drawn on new widgets that are never shown."""

import functools
import math
from collections import deque
from dataclasses import astuple, dataclass, replace

from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from bvdesk.analysis.comparison import PinnedResult
from bvdesk.analysis.plan import Plan
from bvdesk.experiment.generator import SIZE
from bvdesk.reporting.labels import format_model_name
from bvdesk.state.export_request import ExportRequest
from bvdesk.state.figure_options import AxisLimits
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.export.captions import Phrase, create_displayed_plan, describe_data, format_training_sets
from bvdesk.ui.export.plot_names import ALL_PLOTS, MAIN_PLOTS, STACKED_TERMS, TERM_CURVES
from bvdesk.ui.panels.plot_area import create_main_plots
from bvdesk.ui.plots.errors import ErrorsPlot
from bvdesk.ui.plots.layers import DOTTED
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.plots.sweep_plot import SweepPlot
from bvdesk.ui.theme import Theme
from bvdesk.ui.views.dartboard import FourDartboardsView
from bvdesk.ui.views.plot_views import ErrorMapView
from bvdesk.ui.views.small_multiples import FitComparisonView, SmallMultiplesView
from bvdesk.ui.views.view import View
from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_trimmed

MAX_MAGNIFICATION = 10_000  # of an axis by its limits
CURRENT_VALUE_LAYER = "current"  # the labeled line that replaces the cursor
_SWEEP_VIEWS = (
    FitComparisonView.name,
    SmallMultiplesView.name,
)  # they show several values of the swept parameter
_FAMILY_VIEWS = (ErrorMapView.name, FourDartboardsView.name)  # they vary other parameters too


@dataclass(frozen=True)
class Panel:
    name: str
    plots: list[Plot]  # row by row
    row_count: int = 1

    @property
    def column_count(self) -> int:
        return -(-len(self.plots) // self.row_count)

    def shows_current_model(self, plot_data: PlotData) -> bool:
        if all(isinstance(plot, SweepPlot) for plot in self.plots):
            return CURRENT_VALUE_LAYER not in plot_data.display_options.hidden_layers
        return self.name not in (*_SWEEP_VIEWS, *_FAMILY_VIEWS)


@functools.cache
def _list_plot_titles() -> dict[str, str]:
    main_plots, views = create_main_plots(), [view_class() for view_class in VIEWS.values()]
    titles = {}
    for name, plot in main_plots.items():
        titles[name] = plot.title
        if name == STACKED_TERMS:
            titles |= {name: "Error terms, stacked", TERM_CURVES: "Error terms, as lines"}
    titles |= {view.name: view.title for view in views if view.findChild(Plot)}
    for widget in list[QWidget]([*main_plots.values(), *views]):
        delete(widget)
    return titles


def list_plot_titles(plan: Plan) -> dict[str, str]:
    """Return the title of each plot whose requirements `plan` meets, by name."""
    titles = _list_plot_titles().items()
    return {name: title for name, title in titles if name not in VIEWS or VIEWS[name].is_available(plan)}


def create_panel(name: str, request: ExportRequest, plot_data: PlotData, parent: QWidget) -> Panel:
    """Return the drawn panel `name`, owned by `parent`. Raise `InputError` if it is not available."""
    panel = _draw_panel(name, request, plot_data, parent)
    for plot in panel.plots:
        _apply_limits(plot, *request.figure_options.get_limits(name))
    return panel


def _apply_limits(plot: Plot, x_limits: AxisLimits, y_limits: AxisLimits) -> None:
    """Set the limits of the drawn `plot`, or raise `InputError` for limits that its axes cannot have."""
    if x_limits == y_limits == AxisLimits():
        return
    for axis, limits, scale in (("x", x_limits, plot.layers.x_scale), ("y", y_limits, plot.layers.y_scale)):
        if fault := _find_limit_fault(limits, scale):
            raise InputError(f"The {axis} axis of “{plot.title}” {fault}.")
    plot.set_limits(x=astuple(x_limits), y=astuple(y_limits))


def _find_limit_fault(limits: AxisLimits, scale: AxisScale) -> str | None:
    default_low, default_high = sorted((scale.start, scale.end))
    low = default_low if limits.low is None else limits.low
    high = default_high if limits.high is None else limits.high
    if scale.kind == "log" and min(low, high) <= 0:
        return "is logarithmic, so its limits must be positive"
    if low >= high:
        return f"would run from {format_trimmed(low)} to {format_trimmed(high)}. Set both limits"
    if scale.kind == "log":
        low, high, default_low, default_high = map(math.log, (low, high, default_low, default_high))
    magnification = (default_high - default_low) / (high - low)
    if not 1 / MAX_MAGNIFICATION <= magnification <= MAX_MAGNIFICATION:
        return f"cannot be over {MAX_MAGNIFICATION:,} times as long or as short as its automatic range"
    return None


def _draw_panel(name: str, request: ExportRequest, plot_data: PlotData, parent: QWidget) -> Panel:
    if name in VIEWS and (view := VIEWS[name]()).findChild(Plot):
        view.setParent(parent)
        view.validate_plan(plot_data.plan)
        view.show_result(replace(plot_data, job_result=_compute_job_result(view, request, plot_data)))
        return Panel(name, [plot for plot in view.plots if plot.isVisibleTo(view)], view.plot_row_count)
    main_plots = create_main_plots()
    for plot in main_plots.values():
        plot.setParent(parent)
    if (main_plot := main_plots.get(STACKED_TERMS if name == TERM_CURVES else name)) is None:
        names = ", ".join([*list_plot_titles(plot_data.plan), MAIN_PLOTS, ALL_PLOTS])
        raise InputError(f"There is no plot called {name!r}. Choose from {names}.")
    if isinstance(main_plot, ErrorsPlot) and request.tables:  # its zones depend on the ranking
        plot_data = replace(plot_data, ranking=request.get_ranking())
    options = replace(plot_data.display_options, show_term_lines=name == TERM_CURVES)
    main_plot.show_result(replace(plot_data, display_options=options))
    return Panel(name, [main_plot])


def format_settings_phrases(
    panels: list[Panel], plot_data: PlotData, pins: list[PinnedResult]
) -> list[Phrase]:
    """Describe the model, the data, the training sets and `pins`, without settings that all `panels` vary."""
    plan, names = create_displayed_plan(plot_data), {panel.name for panel in panels}
    is_single_model = any(panel.shows_current_model(plot_data) for panel in panels)
    varied_name = None if is_single_model else plan.parameter.name
    model = (
        format_model_name(plan, varied_name)
        if is_single_model or names.isdisjoint(_FAMILY_VIEWS)
        else plan.label
    )
    sets = format_training_sets(plot_data, include_size=varied_name != SIZE.name)
    return [
        Phrase(model),
        *describe_data(plan).summary,
        *([] if names == {FourDartboardsView.name} else [Phrase(sets)]),  # each board has its own
        *(Phrase(f"Pin {pin.letter}: {format_model_name(pin.plan)}") for pin in pins),
    ]


def redraw_for_export(plot: Plot, theme: Theme) -> None:
    """Draw `plot` with a labeled line instead of the cursor, and without legend entries of hidden layers."""
    plot_data = plot.plot_data
    assert plot_data is not None
    options = replace(
        plot_data.display_options,
        dark=theme.dark,
        scale=theme.scale,
        hidden_layers=plot_data.display_options.hidden_layers | {"cursor"},
    )
    plot.plot_data = None  # a sweep plot would otherwise redraw only its cursor
    plot.show_result(replace(plot_data, display_options=options))
    if isinstance(plot, SweepPlot):
        parameter, value = plot_data.result.parameter, plot_data.current_point.value
        label = f"{parameter.label[0].lower()}{parameter.label[1:]} = {parameter.format_value(value)}"
        plot.layers.draw_vertical_line(CURRENT_VALUE_LAYER, value, "muted", label, width=1.2, style=DOTTED)
    plot.layers.legend_entries = [entry for entry in plot.layers.legend_entries if not entry.is_hidden]


def _compute_job_result(view: View, request: ExportRequest, plot_data: PlotData) -> object:
    if (view_job := view.create_job(plot_data)) is None:
        return None
    if (key := (view.name, view_job.key)) not in request.job_results:
        last_item: deque[object] = deque([None], maxlen=1)
        view_job.job.work(last_item.append)
        request.job_results[key] = last_item[0]
    return request.job_results[key]
