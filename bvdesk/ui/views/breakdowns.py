"""The views of the sources of variance and of an ensemble's diversity, along the sweep."""

from dataclasses import replace

import numpy as np

from bvdesk.analysis.breakdowns.breakdown import Breakdown, BreakdownResult, stream_breakdown
from bvdesk.analysis.breakdowns.diversity import DIVERSITY
from bvdesk.analysis.breakdowns.variance_sources import VARIANCE_SOURCES
from bvdesk.analysis.plan import Plan
from bvdesk.parallel.job import create_stream_job
from bvdesk.reporting.breakdowns import (
    format_breakdown_equation,
    format_breakdown_notes,
    format_breakdown_terms,
    get_breakdown_title,
    get_term_label,
    sum_terms,
)
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.layers import DASHED, SOLID
from bvdesk.ui.plots.sweep_plot import SweepPlot, create_error_scale, create_sweep_scale, widen_single_value
from bvdesk.ui.views.view import Requirement, View, ViewJob
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.utils.array_types import Floats

# All three are variance, so they share its color.
_SOURCE_OPACITIES = dict(zip(VARIANCE_SOURCES.term_names, (1.0, 0.55, 0.2), strict=True))


def _collect_terms(plot_data: PlotData) -> dict[str, Floats]:
    """Return each term of the job's breakdown along the sweep, shape (value_count,)."""
    result: BreakdownResult = plot_data.job_result
    rows = [result.compute_terms(point) for point in plot_data.result.sweep_points]
    return {name: np.array([row[name].value for row in rows]) for name in result.breakdown.term_names}


class _BreakdownPlot(SweepPlot):
    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        assert self.plot_data is not None
        parameter, point = self.plot_data.result.parameter, self.find_nearest_point(x)
        texts = format_breakdown_terms(self.plot_data.job_result, point)
        return [
            (parameter.label, parameter.format_value(point.value)),
            *((get_term_label(name, point), text) for name, text in texts.items()),
        ]

    def _draw_term(
        self, name: str, x: Floats, bottom: Floats, heights: Floats, role: str, label: str, opacity: float
    ) -> Floats:
        """Draw the area from `bottom` to `bottom` + `heights`, and return the latter edge."""
        edge = bottom + heights
        band_x, low, high = widen_single_value(self.layers, x, bottom, edge)
        self.layers.draw_band(name, band_x, low, high, role, label, opacity=opacity)
        self.layers.record_series(label, x, np.abs(heights))
        return edge


class VarianceSourcesPlot(_BreakdownPlot):
    title = "Where the variance comes from"

    def draw_curves(self, plot_data: PlotData) -> None:
        result, point, x = plot_data.result, plot_data.current_point, plot_data.result.values
        variances = result.get_series(lambda point: point.variance)[0]
        terms = _collect_terms(plot_data)
        y_scale = create_error_scale(plot_data, variances, terms["sampling"] / 2, variances / 2)
        y_title = TERM_LABELS[point.variance_name].capitalize()
        self.set_scales(create_sweep_scale(result), replace(y_scale, title=y_title))
        top = np.zeros(len(x))
        for name, values in terms.items():
            top = self._draw_term(
                name, x, top, values, "variance", get_term_label(name, point), _SOURCE_OPACITIES[name]
            )
            edge_x, edge = widen_single_value(self.layers, x, top)
            self.layers.draw_line(f"{name}/edge", edge_x, edge, "variance_text", width=1)
        self.layers.draw_overflow_markers("total", x, variances, "foreground")


class DiversityPlot(_BreakdownPlot):
    title = "What averaging removes"

    def draw_curves(self, plot_data: PlotData) -> None:
        result, point, x = plot_data.result, plot_data.current_point, plot_data.result.values
        terms, errors = _collect_terms(plot_data), np.array(list(map(sum_terms, result.sweep_points)))
        member_errors = errors + terms["diversity"]
        self.set_scales(create_sweep_scale(result), create_error_scale(plot_data, member_errors, errors / 4))
        top = np.zeros(len(x))
        if "noise" in point.terms:
            noise = result.get_series(lambda point: point.terms["noise"])[0]
            top = self._draw_term("noise", x, top, noise, "noise", TERM_LABELS["noise"], 0.85)
        for name, role in (("member_bias2", "bias2"), ("member_variance", "variance")):
            top = self._draw_term(name, x, top, terms[name], role, get_term_label(name, point), 0.85)
        self._draw_term("diversity", x, top, -terms["diversity"], "helpful", "− diversity", 0.8)
        for key, label, values, style in (
            ("member_error", "one member", member_errors, DASHED),
            ("ensemble_error", "ensemble", errors, SOLID),
        ):
            line_x, line_y = widen_single_value(self.layers, x, values)
            self.layers.draw_line(key, line_x, line_y, "foreground", label, style=style)
            self.layers.record_series(label, x, values)


class _BreakdownView(View):
    breakdown: Breakdown
    plot_class: type[SweepPlot]
    legend_text = ""

    @classmethod
    def validate_plan(cls, plan: Plan) -> None:
        cls.breakdown.validate_plan(plan)

    def create_widgets(self) -> None:
        self.equation_label, self.note_label = create_plain_label(), create_plain_label(role=MUTED_ROLE)
        self.main_layout.addWidget(self.plot_class(), 1)
        for label in (self.equation_label, self.note_label):
            label.setContentsMargins(8, 0, 8, 4)
            self.main_layout.addWidget(label)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        plan = plot_data.plan
        job = create_stream_job(stream_breakdown, self.breakdown, plan, libraries=plan.libraries)
        return ViewJob(plan.cache_key, job)

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        result, point = plot_data.job_result, plot_data.current_point
        self.equation_label.setText(format_breakdown_equation(result, point))
        self.equation_label.setHidden("values" in plot_data.display_options.hidden_layers)
        self.note_label.setText(" ".join([self.legend_text, *format_breakdown_notes([result], point)]))


class VarianceSourcesView(_BreakdownView):
    breakdown, plot_class = VARIANCE_SOURCES, VarianceSourcesPlot
    name, title = "variance-sources", get_breakdown_title(VARIANCE_SOURCES)
    help = "How much variance is due to the inputs drawn, the noise on their labels, and the algorithm."
    legend_text = "Sampling: which inputs were drawn. Algorithm: the fit's own randomness."
    requirements = (Requirement.GROUND_TRUTH,)


class DiversityView(_BreakdownView):
    breakdown, plot_class = DIVERSITY, DiversityPlot
    name, title = "diversity", get_breakdown_title(DIVERSITY)
    help = "A forest's error is one tree's, less how much its trees differ. Vary Trees or Feature share."
    legend_text = "Diversity, the members' spread about their average, is the error that averaging removes."

    @classmethod
    def is_available(cls, plan: Plan) -> bool:
        return plan.family.is_ensemble
