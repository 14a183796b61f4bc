"""The computed quantities that a lesson can state, ask for and compare."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import numpy as np

from bvdesk.analysis.breakdowns.breakdown import Breakdown, BreakdownResult
from bvdesk.analysis.breakdowns.diversity import DIVERSITY
from bvdesk.analysis.breakdowns.evaluation import evaluate_breakdown
from bvdesk.analysis.breakdowns.variance_sources import VARIANCE_SOURCES
from bvdesk.analysis.coefficients import stream_coefficient_path
from bvdesk.analysis.criteria import Criterion, CriterionCurves, compute_criteria, compute_degrees_of_freedom
from bvdesk.analysis.cross_terms import CROSS_TERMS, compute_error_expansion
from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.model_selection import SelectionMethod, select_models, sort_by_capacity
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.analysis.verdict import create_reference_plans, find_best_point
from bvdesk.data.loading import read_tables
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.table_data import TableData
from bvdesk.models.family import CoefficientPath
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.teaching.step_settings import apply_step_settings
from bvdesk.utils.errors import InputError

Value = float | str


@dataclass(frozen=True)
class QuantityReader:
    """Reads the quantities of `experiment`. Readers that share `evaluator` run each sweep once."""

    experiment: Experiment
    evaluator: Evaluator
    plan_cache: dict[Experiment, Plan] = field(default_factory=dict, compare=False)

    @property
    def plan(self) -> Plan:
        if self.experiment not in self.plan_cache:
            self.plan_cache[self.experiment] = create_plan(
                self.experiment, _get_embedded_tables(self.experiment)
            )
        return self.plan_cache[self.experiment]

    @property
    def point(self) -> SweepPoint:
        """The current model's point: from the sweep if that is cached, and otherwise evaluated alone."""
        plan = self.plan
        value = plan.get_value(plan.parameter.name)
        result = self.evaluator.get_complete_result(plan) if value in plan.values else None
        return (result or self.evaluator.evaluate_plan(plan.without_sweep())).get_point(value)

    @property
    def displayed_terms(self) -> Mapping[str, Estimate]:
        """The terms as the window shows them. A table's noise and bias² depend on the whole sweep."""
        if self.plan.source.has_ground_truth:
            return self.point.terms
        plan, name = self.plan, self.plan.parameter.name
        value = plan.get_value(name)
        plan = plan if value in plan.values else plan.with_sweep(name, plan.values)
        return self.evaluator.evaluate_plan(plan).get_point(value).terms

    @property
    def result(self) -> SweepResult:
        return self.evaluator.evaluate_plan(self.plan)

    def with_settings(self, settings: Mapping[str, Any]) -> QuantityReader:
        """Return a reader of the experiment with `settings` changed, which shares this one's caches."""
        return QuantityReader(apply_step_settings(self.experiment, settings), self.evaluator, self.plan_cache)

    def split_by_sweep_value(self) -> list[QuantityReader]:
        """Return a reader for each swept value, by ascending capacity (by value for a data parameter)."""
        name = self.plan.parameter.name
        return [self.with_settings({name: point.value}) for point in sort_by_capacity(self.result)]

    def read_quantity(self, name: str) -> Value:
        """Return the value of `name`, which is a key of `QUANTITIES`, a parameter or "seed"."""
        if name in QUANTITIES:
            return QUANTITIES[name](self)
        if name == "seed":
            return self.experiment.seed
        if name not in self.plan.parameters:
            raise InputError(f"{name} has no value in this experiment.")
        return self.plan.get_value(name)


def _get_embedded_tables(experiment: Experiment) -> LoadedTables | None:
    """Return the cached tables of `experiment`, or None unless all are embedded: a file may change."""
    data = experiment.table_data
    if data is None or data.content is None or data.test_table:
        return None
    return _read_cached_tables(TableData(data.table, reading=data.reading, content=data.content))


_read_cached_tables = lru_cache(maxsize=4)(read_tables)


def _require_value(estimate: Estimate | None, name: str) -> float:
    if estimate is None:
        raise InputError(f"{name} cannot be measured on this data.")
    return estimate.value


def _read_term(name: str, reader: QuantityReader) -> float:
    terms = reader.displayed_terms
    if name == "bias2_plus_noise" and name not in terms:
        return _read_term("bias2", reader) + _read_term("noise", reader)
    return _require_value(terms.get(name), name)


def _compute_fit_test_error(reader: QuantityReader) -> float:
    point = reader.point
    true_values = point.predictions.true_values
    if true_values is None or len(reader.plan.source.features) > 1:
        raise InputError("fit_test_error needs generated data with one input.")
    return float(np.mean((point.fit.curve - true_values) ** 2)) + _read_term("noise", reader)


def _find_best_value(reader: QuantityReader) -> float:
    if (point := find_best_point(sort_by_capacity(reader.result))) is None:
        raise InputError("There are too few rows to find the best value.")
    return point.value


def _find_selected_value(method: SelectionMethod, reader: QuantityReader) -> float:
    for selection in select_models(reader.result):
        if selection.method == method:
            return selection.point.value
    raise InputError("There is nothing to choose along this sweep.")


def _compute_criteria(reader: QuantityReader) -> CriterionCurves:
    return compute_criteria(reader.plan, reader.result, compute_degrees_of_freedom(reader.plan))


def _read_criterion(criterion: Criterion, reader: QuantityReader) -> float:
    curves = _compute_criteria(reader)
    point = curves.result.get_point(reader.plan.get_value(reader.plan.parameter.name))
    return float(curves.values[criterion][curves.result.sweep_points.index(point)])


def _find_criterion_choice(criterion: Criterion, reader: QuantityReader) -> float:
    if (point := _compute_criteria(reader).select_point(criterion)) is None:
        raise InputError(f"{criterion} has nothing to choose along this sweep.")
    return point.value


def _evaluate_diagnosis(reader: QuantityReader) -> str:
    # As `other_plans` the references are cross-validated too, so other quantities can reuse their results.
    verdict = reader.evaluator.evaluate_verdict(reader.plan, other_plans=create_reference_plans(reader.plan))
    return str(verdict.diagnosis)


def _compute_cross_term(name: str, reader: QuantityReader) -> float:
    return compute_error_expansion(reader.plan).compute_mean(name).value


@lru_cache(maxsize=16)
def _measure_breakdown(breakdown: Breakdown, plan: Plan) -> BreakdownResult:
    return evaluate_breakdown(breakdown, plan.without_sweep())


def _read_breakdown_term(breakdown: Breakdown, name: str, reader: QuantityReader) -> float:
    return _measure_breakdown(breakdown, reader.plan).compute_terms(reader.point)[name].value


def _compute_coefficients(reader: QuantityReader) -> CoefficientPath:
    """Return the coefficient path of the current model alone, which has one value."""
    return next(stream_coefficient_path(reader.plan.without_sweep()))


QUANTITIES: Mapping[str, Callable[[QuantityReader], Value]] = {
    **{name: partial(_read_term, name) for name in TERM_LABELS},
    "error": lambda reader: sum(term.value for term in reader.point.terms.values()),
    "test_error": lambda reader: reader.point.test_error.value,
    "train_error": lambda reader: reader.point.train_error.value,
    "cv_error": lambda reader: _require_value(reader.point.cv_error, "cv_error"),
    "fit_train_error": lambda reader: reader.point.fit.train_error.value,
    "fit_test_error": _compute_fit_test_error,
    "best": _find_best_value,
    "train_choice": partial(_find_selected_value, SelectionMethod.TRAIN_ERROR),
    "cv_choice": partial(_find_selected_value, SelectionMethod.CV_ERROR),
    "one_se_choice": partial(_find_selected_value, SelectionMethod.ONE_STANDARD_ERROR),
    **{criterion.value: partial(_read_criterion, criterion) for criterion in Criterion},
    **{f"{criterion}_choice": partial(_find_criterion_choice, criterion) for criterion in Criterion},
    "freedom": lambda reader: float(_compute_coefficients(reader).degrees_of_freedom[0]),
    "nonzero": lambda reader: int(np.count_nonzero(_compute_coefficients(reader).coefficients)),
    "penalty_cost": lambda reader: float(_compute_coefficients(reader).penalty[0]),
    **{name: partial(_compute_cross_term, name) for name in CROSS_TERMS},
    # The suffix is needed because label_noise is also a setting.
    **{
        f"{name}_variance": partial(_read_breakdown_term, VARIANCE_SOURCES, name)
        for name in VARIANCE_SOURCES.term_names
    },
    **{name: partial(_read_breakdown_term, DIVERSITY, name) for name in DIVERSITY.term_names},
    "verdict": _evaluate_diagnosis,
}
# These are swept values, which a plot marks but does not draw as a curve.
SELECTION_QUANTITIES = frozenset(name for name in QUANTITIES if name == "best" or name.endswith("_choice"))
