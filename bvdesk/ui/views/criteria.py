"""Structural risk minimization: training error, complexity penalty and their sum, for three criteria."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QPushButton

from bvdesk.analysis.criteria import Criterion, CriterionCurves, compute_criteria, compute_degrees_of_freedom
from bvdesk.analysis.model_selection import SelectionMethod, select_models
from bvdesk.analysis.result import SweepPoint
from bvdesk.parallel.job import create_call_job
from bvdesk.reporting.criteria import CRITERION_LABELS
from bvdesk.reporting.labels import get_selection_label
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.layers import DASHED, DOTTED
from bvdesk.ui.plots.sweep_plot import SweepPlot, create_error_scale, create_sweep_scale
from bvdesk.ui.views.view import Requirement, View, ViewJob

_SUM_ROLE, _PENALTY_ROLE = "foreground", "problem"
_REFERENCE_ROLES = {SelectionMethod.CV_ERROR: "cv", SelectionMethod.OPTIMUM: "muted"}
_DEFINITIONS = {
    Criterion.CP: "Mallows' Cp = T + 2σ̂²p",
    Criterion.GCV: "Generalized cross-validation = T / (1 − p)²",
    Criterion.VC_BOUND: "VC bound = T / (1 − √(p − p ln p + ln n / 2n))",
}
_SYMBOLS_NOTE = "T is the training error, n the number of rows, and p the degrees of freedom divided by n."

_Choice = tuple[str, SweepPoint, str]  # a rule's label, the point that it selects, and its color role


def _compute_curves(plot_data: PlotData) -> CriterionCurves:
    return compute_criteria(plot_data.plan, plot_data.result, plot_data.job_result)


def _list_choices(curves: CriterionCurves, criteria: list[Criterion]) -> list[_Choice]:
    """Return the choices of `criteria`, of cross-validation and, for generated data, of the test error."""
    choices = [
        (CRITERION_LABELS[criterion], point, _SUM_ROLE)
        for criterion in criteria
        if (point := curves.select_point(criterion))
    ]
    return choices + [
        (get_selection_label(selection, short=True), selection.point, _REFERENCE_ROLES[selection.method])
        for selection in select_models(curves.result)
        if selection.method in _REFERENCE_ROLES
    ]


class CriterionPlot(SweepPlot):
    def __init__(self, criterion: Criterion) -> None:
        self.criterion, self.title = criterion, CRITERION_LABELS[criterion]
        super().__init__()
        self.header.is_legend_below_title = True
        self.setAccessibleDescription(f"{_DEFINITIONS[criterion]}. {_SYMBOLS_NOTE}")

    def draw_curves(self, plot_data: PlotData) -> None:
        result, layers, curves = plot_data.result, self.layers, _compute_curves(plot_data)
        x, totals = result.values, curves.values[self.criterion]
        # One scale for all three plots, on which the minimum of each criterion is visible.
        errors = np.concatenate(list(curves.values.values()))
        highest_minimum = max(values.min(initial=np.inf) for values in curves.values.values())
        if np.isfinite(highest_minimum):
            errors = np.maximum(errors, highest_minimum / 2)
        self.set_scales(
            create_sweep_scale(result), create_error_scale(plot_data, errors, curves.train_errors / 4)
        )
        finite_totals = np.where(np.isfinite(totals), totals, np.nan)
        if plot_data.current_point.has_ground_truth:
            test_errors = result.get_series(lambda point: point.test_error)[0]
            layers.draw_line("test", x, test_errors, "muted", "test", width=1.5, style=DOTTED)
        layers.draw_line("train", x, curves.train_errors, "train", "training")
        layers.draw_line(
            "penalty", x, finite_totals - curves.train_errors, _PENALTY_ROLE, "penalty", style=DASHED
        )
        layers.draw_line("sum", x, finite_totals, _SUM_ROLE, "sum", width=3)
        layers.draw_overflow_markers("sum", x, totals, _SUM_ROLE)
        for index, (label, point, role) in enumerate(_list_choices(curves, [self.criterion])):
            key, y = f"picks/{index}", layers.y_scale.denormalize(0.92 - 0.08 * index)
            layers.draw_line(key, [point.value] * 2, [layers.y_scale.start, y], role, width=1, style=DASHED)
            layers.draw_label(f"{key}/text", label, point.value, y, role, ((1, 0), (-1, 0)))
        if selected := curves.select_point(self.criterion):
            minimum = totals[result.sweep_points.index(selected)]
            layers.draw_scatter("picks/minimum", selected.value, minimum, _SUM_ROLE, size=11, on_top=True)


class CriteriaView(View):
    name, title = "criteria", "Structural risk"
    help = "Training error plus a complexity penalty, and what Cp, GCV and the VC bound would each choose."
    is_wide = True
    requirements = (Requirement.REGRESSION,)

    def create_widgets(self) -> None:
        self._choices: list[_Choice] = []
        self._parameter_name = ""
        self.buttons = [QPushButton() for _ in range(len(Criterion) + len(_REFERENCE_ROLES))]
        self.main_layout.addLayout(plot_layout := QHBoxLayout(), 1)
        self.main_layout.addLayout(footer := QHBoxLayout())
        footer.setContentsMargins(8, 0, 8, 4)
        for criterion in Criterion:
            plot_layout.addWidget(CriterionPlot(criterion))
        for index, button in enumerate(self.buttons):
            button.setMinimumWidth(1)
            button.clicked.connect(partial(self._apply_choice, index))
            footer.addWidget(button)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        return ViewJob(plot_data.plan.cache_key, create_call_job(compute_degrees_of_freedom, plot_data.plan))

    def show_result(self, plot_data: PlotData) -> None:
        super().show_result(plot_data)
        parameter, is_hidden = plot_data.result.parameter, "picks" in plot_data.display_options.hidden_layers
        self._parameter_name = parameter.name
        self._choices = [] if is_hidden else _list_choices(_compute_curves(plot_data), list(Criterion))
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(self._choices))
        for button, (label, point, _) in zip(self.buttons, self._choices, strict=False):
            value_text = parameter.format_value(point.value)
            button.setText(f"{label}: {value_text}")
            button.setToolTip(f"Set {parameter.label} to {value_text}.")

    def _apply_choice(self, index: int) -> None:
        self.settings_requested.emit({self._parameter_name: self._choices[index][1].value})
