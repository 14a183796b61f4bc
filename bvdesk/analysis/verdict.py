"""Diagnoses whether the current model underfits, overfits or is about right."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from bvdesk.analysis.error_comparison import ErrorComparison, Reference
from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO
from bvdesk.analysis.loss import Loss
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking import RankedModel, Ranking
from bvdesk.analysis.ranking_selection import is_tied
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.experiment.experiment import VISIBLE_FEATURES, Sweep
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.family import Family

MIN_GAIN_Z_SCORE = 2.0  # of the gain over the baseline
MIN_REPEATS = 10
MAX_REFERENCE_REPEATS = 1000  # enough to rank models, and bounds the extra cost of a long run


class Diagnosis(StrEnum):
    """The values are public: they appear in JSON and in lesson files."""

    RIGHT = "about right"
    UNDER = "underfitting"
    OVER = "overfitting"
    USELESS = "no better than the mean"
    UNKNOWN = "cannot tell"


class VerdictReason(Enum):
    INFEASIBLE_MODEL = auto()
    NO_CROSS_VALIDATION = auto()
    TOO_FEW_REPEATS = auto()
    UNCERTAIN_GAIN = auto()  # the best model's gain over the baseline is large but not significant
    NO_GAIN = auto()
    UNCERTAIN_RANKING = auto()
    BEST_IN_ONE_SWEEP = auto()
    BEST_IN_ALL_SWEEPS = auto()
    BEST_OF_ALL_FAMILIES = auto()
    TOO_RIGID = auto()
    TOO_FLEXIBLE = auto()


@dataclass(frozen=True)
class BestModel:
    """The least flexible model that ties with the lowest selection error in the reference sweeps."""

    family: Family
    parameter: Parameter
    value: float
    error: float
    baseline_error: float
    loss: Loss
    repeat_count: int
    cv_row_count: int | None  # None if models are ranked by test error instead of cross-validation
    is_sample: bool = False  # whether `cv_row_count` is below the table's usable row count


@dataclass(frozen=True)
class UnusedColumns:
    """Columns that are not features, and the lowest error with all of them added."""

    names: tuple[str, ...]
    error: float


@dataclass(frozen=True)
class Verdict:
    diagnosis: Diagnosis
    reason: VerdictReason
    best_model: BestModel | None = None  # None if no model has a selection error
    current_error: float | None = None
    ranked_model: RankedModel | None = None  # set if it is recommended instead of `best_model`
    unused_columns: UnusedColumns | None = None  # set if they lower the error clearly

    @property
    def lacks_only_features(self) -> bool:
        """Whether the model suits its features, but unused columns would lower the error clearly."""
        return self.diagnosis is Diagnosis.RIGHT and self.unused_columns is not None


_MISFIT_REASONS = {Diagnosis.UNDER: VerdictReason.TOO_RIGID, Diagnosis.OVER: VerdictReason.TOO_FLEXIBLE}


def create_capacity_plan(plan: Plan) -> Plan | None:
    """Return a sweep of the capacity parameter from the settings of `plan`, or None if there is none.

    A family that is a special case of another is swept in that wider family.
    """
    if wider_model := plan.family.special_case_of:
        visible_features = plan.experiment.model.visible_features
        plan = plan.with_settings(**{**wider_model.as_dict(), "visible_features": visible_features})
    names = [
        parameter.name
        for parameter in plan.family.parameters
        if parameter.capacity_sign and not parameter.is_regularizer
    ]
    if not names:
        return None
    name, values = names[0], plan.get_grid(names[0])
    # The next value is included at any cost: the claim that more capacity does not help depends on it.
    next_value = next((value for value in plan.parameters[name].grid if value > plan.get_value(name)), None)
    if next_value is not None:
        next_plan = plan.with_settings(**{name: next_value}, sweep=Sweep(name))
        if not next_plan.infeasibility_reason:
            values = (*values, next_value)
    return plan.with_sweep(name, values)


def create_reference_plans(plan: Plan) -> list[Plan]:
    """Return the sweeps that `compute_verdict` needs. They do not depend on what `plan` sweeps."""
    if plan.infeasibility_reason:
        return []
    candidates = [create_capacity_plan(plan)]
    if STRENGTH.name in plan.parameters:
        candidates.append(plan.with_sweep(STRENGTH.name, plan.get_grid(STRENGTH.name)))
    has_hidden_features = (plan.experiment.model.visible_features or math.inf) < len(plan.source.features)
    # The feature count is the only capacity of a family without parameters.
    if VISIBLE_FEATURES.name in plan.parameters and (has_hidden_features or not plan.family.parameters):
        candidates.append(plan.with_sweep(VISIBLE_FEATURES.name, plan.get_grid(VISIBLE_FEATURES.name)))
    references = [candidate for candidate in candidates if candidate] or [plan.without_sweep()]
    if plan.source.has_ground_truth:
        repeats = min(plan.experiment.repeats, MAX_REFERENCE_REPEATS)
        return [reference.with_settings(repeats=repeats) for reference in references]
    # Only cross-validation ranks these models, so the decomposition gets the minimum of repeats.
    return [
        reference if reference.cache_key == plan.cache_key else reference.with_settings(repeats=2)
        for reference in references
    ]


def find_best_point(points: Sequence[SweepPoint]) -> SweepPoint | None:
    """Return the point with the lowest selection error, if any has one. Of exact fits, return the first."""
    errors_and_indices = [
        (max(error.value, NEGLIGIBLE_ERROR_RATIO * point.selection_baseline.value), index)
        for index, point in enumerate(points)
        if (error := point.selection_error)
    ]
    return points[min(errors_and_indices)[1]] if errors_and_indices else None


def find_recommended_point(points: Sequence[SweepPoint], capacity_sign: int) -> SweepPoint | None:
    """Return the least flexible of `points` that ties with the best, if any has a selection error."""
    points = sorted(points, key=lambda point: point.value * capacity_sign)
    if (best_point := find_best_point(points)) is None:
        return None
    reference = Reference.from_point(best_point)
    return next(
        (
            point
            for point in points
            if (error := point.selection_error)
            and error.value <= reference.error.value + reference.tolerance
            # A paired standard error on one table understates how much the arg-min varies between tables.
            and (not point.has_ground_truth or is_tied(error, reference.error, reference.negligible_error))
        ),
        best_point,
    )


def diagnose_point(point: SweepPoint, best_point: SweepPoint, capacity_sign: int = 0) -> Diagnosis:
    """Return the diagnosis of `point`. `capacity_sign` is that of the parameter in which the two differ."""
    if best_point.selection_error is None:
        return Diagnosis.UNKNOWN
    reference = Reference.from_point(best_point)
    if (comparison := reference.compare_point(point)) is not ErrorComparison.WORSE:
        return Diagnosis.RIGHT if comparison is ErrorComparison.CLOSE else Diagnosis.UNKNOWN
    train_error_excess = point.selection_train_error.value - best_point.selection_train_error.value
    # With tied x, k = 1 can have a higher training error than a large k, although it has more capacity.
    has_more_capacity = (point.value - best_point.value) * capacity_sign > 0
    is_underfit = train_error_excess > reference.negligible_error and not has_more_capacity
    return Diagnosis.UNDER if is_underfit else Diagnosis.OVER


def diagnose_sweep(result: SweepResult, best_point: SweepPoint, ranking: Ranking | None) -> list[Diagnosis]:
    """Return each point's diagnosis against `best_point` of `result`, and against a table's `ranking`."""
    points, reference = result.sweep_points, Reference.from_point(best_point)
    diagnoses = [diagnose_point(point, best_point, result.parameter.capacity_sign) for point in points]
    best_index = points.index(best_point)
    for outward_indices in (range(best_index + 1, len(points)), range(best_index - 1, -1, -1)):
        last_misfit = None
        for previous_index, index in itertools.pairwise([best_index, *outward_indices]):
            # Past an underfit or overfit model, a worse one shares its diagnosis even if not significant.
            error = points[index].selection_error
            is_worse = error and error.value > reference.error.value + reference.tolerance
            if diagnoses[index] in _MISFIT_REASONS:
                last_misfit = diagnoses[index]
            elif (
                last_misfit
                and is_worse
                and (diagnoses[previous_index] is last_misfit or diagnoses[index] is Diagnosis.UNKNOWN)
            ):
                diagnoses[index] = last_misfit
    if ranking is None or (overall := ranking.reference).error.value >= reference.error.value:
        return diagnoses
    return [
        _diagnose_against_ranking(point, diagnosis, reference, overall)
        for point, diagnosis in zip(points, diagnoses, strict=True)
    ]


def _diagnose_against_ranking(
    point: SweepPoint, sweep_diagnosis: Diagnosis, sweep_reference: Reference, overall: Reference
) -> Diagnosis:
    """Return the diagnosis of `point`, given that `overall` has a lower error than `sweep_reference`."""
    error, comparison = point.selection_error, overall.compare_point(point)
    is_misfit = sweep_diagnosis in _MISFIT_REASONS
    if error is None or comparison is ErrorComparison.CLOSE:
        return sweep_diagnosis
    if comparison is ErrorComparison.UNCERTAIN:
        return sweep_diagnosis if is_misfit else Diagnosis.UNKNOWN
    excess = error.value - overall.error.value
    if is_misfit and error.value - sweep_reference.error.value >= excess / 2:
        return sweep_diagnosis
    # Half the generalization gap approximates the variance, and does not depend on the repeat count.
    variance = (error.value - point.selection_train_error.value) / 2
    return Diagnosis.OVER if variance > excess / 2 else Diagnosis.UNDER


def compute_verdict(
    references: Sequence[tuple[Plan, SweepResult]], ranking: Ranking | None = None
) -> Verdict:
    """Return the verdict, given each plan from `create_reference_plans` with its complete result.

    With the complete `ranking` of a table, the model is also compared with the best of all families.
    """
    if not references:
        return Verdict(Diagnosis.UNKNOWN, VerdictReason.INFEASIBLE_MODEL)
    optima = [
        (plan, result, point)
        for plan, result in references
        if (point := find_best_point(result.sweep_points))
    ]
    if not optima:
        return Verdict(Diagnosis.UNKNOWN, VerdictReason.NO_CROSS_VALIDATION)
    plan, result, best_point = min(optima, key=lambda optimum: Reference.from_point(optimum[2]).error.value)
    point = result.get_point(plan.get_value(result.parameter.name))
    recommended = find_recommended_point(result.sweep_points, result.parameter.capacity_sign) or best_point
    reference = Reference.from_point(best_point)
    if ranking:
        reference = min(reference, ranking.reference, key=lambda each: each.error.value)
    right_reason = VerdictReason.BEST_IN_ALL_SWEEPS if references[1:] else VerdictReason.BEST_IN_ONE_SWEEP
    diagnosis, reason = _explain_diagnosis(
        diagnose_sweep(result, best_point, ranking)[result.sweep_points.index(point)],
        point,
        reference,
        result.total_count,
        VerdictReason.BEST_OF_ALL_FAMILIES if ranking else right_reason,
    )
    best_model = _create_best_model(plan, result, recommended)
    current_error = point.selection_error.value if point.selection_error else None
    verdict = Verdict(diagnosis, reason, best_model, current_error)
    if ranking is None:
        return verdict
    # The ranking's model is preferred in a tie, so that the verdict and the ranking give the same advice.
    max_error = min(best_model.error + reference.tolerance, (current_error or 0.0) - reference.tolerance)
    if diagnosis in _MISFIT_REASONS and ranking.recommended.error.value <= max_error:
        verdict = replace(verdict, ranked_model=ranking.recommended)
    return replace(verdict, unused_columns=_find_unused_columns(ranking, reference))


def _create_best_model(plan: Plan, result: SweepResult, point: SweepPoint) -> BestModel:
    usage = plan.source.row_usage
    return BestModel(
        family=plan.family,
        parameter=result.parameter,
        value=point.value,
        error=Reference.from_point(point).error.value,
        baseline_error=point.selection_baseline.value,
        loss=point.loss,
        repeat_count=result.total_count,
        cv_row_count=None if point.has_ground_truth else plan.dataset.row_count,
        is_sample=bool(usage and usage.sample_size),
    )


def _find_unused_columns(ranking: Ranking, reference: Reference) -> UnusedColumns | None:
    """Return the unused columns of `ranking` if `reference` is clearly worse than a model with them."""
    if (error := ranking.all_features_error) is None:
        return None
    extended = Reference(error, ranking.baseline, ranking.loss)
    if _has_gain(extended) and extended.compare_error(reference.error) is ErrorComparison.WORSE:
        return UnusedColumns(ranking.unused_features, error.value)
    return None


def _has_gain(reference: Reference) -> bool:
    gain = reference.gain
    return gain.value > max(MIN_GAIN_Z_SCORE * gain.standard_error, reference.negligible_error)


def _explain_diagnosis(
    diagnosis: Diagnosis,
    point: SweepPoint,
    reference: Reference,
    repeat_count: int,
    right_reason: VerdictReason,
) -> tuple[Diagnosis, VerdictReason]:
    """Return `diagnosis` of `point` with its reason, or another if `reference` cannot support it."""
    if point.has_ground_truth and repeat_count < MIN_REPEATS:
        return Diagnosis.UNKNOWN, VerdictReason.TOO_FEW_REPEATS
    if not _has_gain(reference):
        if reference.gain.value > reference.baseline.value / 4:
            return Diagnosis.UNKNOWN, VerdictReason.UNCERTAIN_GAIN
        return Diagnosis.USELESS, VerdictReason.NO_GAIN
    if point.selection_error is None:
        return Diagnosis.UNKNOWN, VerdictReason.NO_CROSS_VALIDATION
    if diagnosis in _MISFIT_REASONS:
        return diagnosis, _MISFIT_REASONS[diagnosis]
    is_imprecise = reference.error.standard_error > reference.scale / 2 > reference.negligible_error
    own_gain = Reference.from_point(point).gain
    if diagnosis is Diagnosis.RIGHT and not is_imprecise and own_gain.value > own_gain.standard_error:
        return diagnosis, right_reason
    return Diagnosis.UNKNOWN, VerdictReason.UNCERTAIN_RANKING
