"""Applies each textbook remedy on the same training sets, and measures its effect on the error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from bvdesk.analysis.error_comparison import RELATIVE_TOLERANCE, ErrorComparison, Reference
from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO, Estimate
from bvdesk.analysis.feature_search import generate_feature_plans
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking import Ranking, create_ranking_plan, estimate_ranked_terms
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.analysis.size_forecast import forecast_double_size, run_size_sweep
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import (
    MAX_REFERENCE_REPEATS,
    create_capacity_plan,
    find_best_point,
    find_recommended_point,
)
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import VISIBLE_FEATURES, Experiment, Sweep
from bvdesk.experiment.parameter import Parameter
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.family import Family


class RemedyName(StrEnum):
    """The values are public: they appear in JSON."""

    MORE_CAPACITY = "More capacity"
    LESS_CAPACITY = "Less capacity"
    MORE_REGULARIZATION = "More regularization"
    LESS_REGULARIZATION = "Less regularization"
    MORE_FEATURES = "More features"
    FEWER_FEATURES = "Fewer features"
    MORE_DATA = "More data"
    OTHER_MODEL = "Another model"


class RemedyConclusion(Enum):
    PENDING = auto()
    AT_NOISE_FLOOR = auto()
    NONE_HELPFUL = auto()
    NO_FAMILY_HELPFUL = auto()  # nor is any other remedy
    FIRST_HELPS_MOST = auto()


@dataclass(frozen=True)
class ParameterChange:
    parameter: Parameter
    old_value: float
    new_value: float
    wider_family: Family | None = None  # set if `parameter` is not one of the current family
    is_classification: bool = False


@dataclass(frozen=True)
class RidgeAddition:
    strength: float


@dataclass(frozen=True)
class SizeChange:
    old_row_count: int
    new_row_count: int
    relative_gain_range: tuple[float, float] | None = None  # set for a forecast; fractions of the error


@dataclass(frozen=True)
class FeatureAddition:
    column_names: tuple[str, ...]


@dataclass(frozen=True)
class ModelChange:
    """The adoption of the model that `ranking` recommends."""

    ranking: Ranking


type RemedyChange = ParameterChange | RidgeAddition | SizeChange | FeatureAddition | ModelChange


@dataclass(frozen=True, eq=False)
class Remedy:
    """`bias2`, `variance` and `error` are differences: the value with the remedy minus the value without."""

    name: RemedyName
    change: RemedyChange
    bias2: Estimate
    variance: Estimate
    error: Estimate
    is_helpful: bool
    experiment: Experiment | None  # with the remedy applied; None if it needs rows that the table lacks


@dataclass(frozen=True, eq=False)
class RemedyRanking:
    remedies: tuple[Remedy, ...]  # the most helpful first
    conclusion: RemedyConclusion = RemedyConclusion.PENDING
    relative_gain: float = 0.0  # with FIRST_HELPS_MOST, the fraction of the error that it removes

    @property
    def is_complete(self) -> bool:
        return self.conclusion is not RemedyConclusion.PENDING


def evaluate_remedies(
    plan: Plan, tables: LoadedTables | None = None, model_ranking: Ranking | None = None
) -> Iterator[RemedyRanking]:
    """Yield the ranking after each remedy, then the complete one.

    With `tables`, try unused columns too, and the model that their complete `model_ranking` recommends.
    """
    repeats = plan.experiment.repeats
    base_plan = plan.without_sweep().with_settings(repeats=min(repeats, MAX_REFERENCE_REPEATS))
    current_point = _run_plan(base_plan).sweep_points[0]
    remedies: list[Remedy] = []
    for remedy in _generate_remedies(base_plan, current_point, tables, model_ranking):
        if experiment := remedy.experiment:
            keeps_sweep = (
                experiment.model.family == plan.family.name and remedy.name != RemedyName.OTHER_MODEL
            )
            sweep = plan.experiment.sweep if keeps_sweep else Sweep()
            remedy = replace(remedy, experiment=experiment.changed(repeats=repeats, sweep=sweep))
        remedies.append(remedy)
        remedies.sort(key=lambda ranked: (not ranked.is_helpful, ranked.error.value))
        yield RemedyRanking(tuple(remedies))
    yield _complete_ranking(remedies, current_point, bool(model_ranking and base_plan.is_full_size))


def _run_plan(plan: Plan) -> SweepResult:
    return run_sweep(plan, validate=not plan.source.has_ground_truth)


def _create_grid_plan(plan: Plan, name: str) -> Plan:
    return plan.with_sweep(name, plan.get_grid(name))


def _generate_remedies(
    plan: Plan, point: SweepPoint, tables: LoadedTables | None, model_ranking: Ranking | None
) -> Iterator[Remedy]:
    # The ranking's terms are for the full size, so they cannot be compared with those of another size.
    if tables and model_ranking and plan.is_full_size:
        yield from _try_recommended_model(plan, point, tables, model_ranking)
    if capacity_plan := create_capacity_plan(plan):
        wider_family = None if capacity_plan.family.name == plan.family.name else capacity_plan.family
        yield from _try_both_directions(
            capacity_plan, RemedyName.MORE_CAPACITY, RemedyName.LESS_CAPACITY, wider_family
        )
    has_penalty = STRENGTH.name in plan.parameters
    family_regularizers = [
        parameter
        for parameter in plan.family.parameters
        if parameter.is_regularizer and parameter.capacity_sign
    ]
    for regularizer in [STRENGTH] if has_penalty else family_regularizers:
        yield from _try_both_directions(
            _create_grid_plan(plan, regularizer.name),
            RemedyName.LESS_REGULARIZATION,
            RemedyName.MORE_REGULARIZATION,
        )
    if not has_penalty and "ridge" in plan.family.penalties:
        yield from _try_ridge(plan, point)
    if VISIBLE_FEATURES.name in plan.parameters:
        yield from _try_both_directions(
            _create_grid_plan(plan, VISIBLE_FEATURES.name),
            RemedyName.MORE_FEATURES,
            RemedyName.FEWER_FEATURES,
        )
    yield from _try_double_size(plan) if plan.source.has_ground_truth else _forecast_more_data(plan, point)
    if tables is not None:
        yield from _try_unused_columns(plan, tables)


def _measure_remedy(
    name: RemedyName,
    change: RemedyChange,
    before: SweepPoint,
    after: SweepPoint,
    experiment: Experiment,
    candidates: Sequence[SweepPoint] = (),
) -> Iterator[Remedy]:
    """Yield the remedy, unless `before` or `after` has no selection error.

    As in the verdict, `before` is judged against the best of the `candidates` that `after` was chosen from.
    """
    if before.selection_error and after.selection_error:
        error = after.selection_error - before.selection_error
        bias2, variance = after.bias - before.bias, after.variance - before.variance
        reference = Reference.from_point(find_best_point(candidates) or after)
        is_helpful = reference.compare_point(before) is ErrorComparison.WORSE
        yield Remedy(name, change, bias2, variance, error, is_helpful, experiment)


def _get_error_value(point: SweepPoint) -> float:
    return (point.selection_error or point.test_error).value


def _oscillates(point: SweepPoint) -> bool:
    """Return whether a table's fitted curve leaves the range of the target by more than that range.

    Cross-validation cannot detect this between the few distinct values of a feature.
    """
    if point.has_ground_truth or point.loss.class_count:
        return False
    low, high, curve = point.fit.points.y.min(), point.fit.points.y.max(), point.fit.curve
    return bool(max(low - curve.min(), curve.max() - high) > high - low)


def _try_both_directions(
    plan: Plan, flexible_name: RemedyName, rigid_name: RemedyName, wider_family: Family | None = None
) -> Iterator[Remedy]:
    """Yield the best swept value with more capacity than the current one, and the best with less."""
    result, parameter = _run_plan(plan), plan.parameter
    before = result.get_point(plan.get_value(parameter.name))
    for name, sign in ((flexible_name, parameter.capacity_sign), (rigid_name, -parameter.capacity_sign)):
        candidates = [point for point in result.sweep_points if (point.value - before.value) * sign > 0]
        candidates = [point for point in candidates if not _oscillates(point)]
        if after := find_recommended_point(candidates, parameter.capacity_sign):
            change = ParameterChange(
                parameter, before.value, after.value, wider_family, bool(plan.loss.class_count)
            )
            experiment = plan.experiment.changed(**{parameter.name: after.value})
            yield from _measure_remedy(name, change, before, after, experiment, candidates)


def _try_ridge(plan: Plan, before: SweepPoint) -> Iterator[Remedy]:
    ridge_plan = plan.with_settings(penalty="ridge")
    points = _run_plan(_create_grid_plan(ridge_plan, STRENGTH.name)).sweep_points
    if after := find_recommended_point(points, STRENGTH.capacity_sign):
        experiment = ridge_plan.experiment.changed(strength=after.value)
        change = RidgeAddition(after.value)
        yield from _measure_remedy(RemedyName.MORE_REGULARIZATION, change, before, after, experiment, points)


def _try_recommended_model(
    plan: Plan, before: SweepPoint, tables: LoadedTables, ranking: Ranking
) -> Iterator[Remedy]:
    model = ranking.recommended
    if before.cv_error is None or model.is_model_of(plan.experiment):
        return
    terms = model.terms or estimate_ranked_terms(create_ranking_plan(plan, tables), model).as_dict(plan.loss)
    error, variance = model.error - before.cv_error, terms[plan.loss.term_names.variance] - before.variance
    is_helpful = ranking.reference.compare_point(before) is ErrorComparison.WORSE
    change = ModelChange(ranking)
    yield Remedy(
        RemedyName.OTHER_MODEL, change, error - variance, variance, error, is_helpful, model.experiment
    )


def _try_double_size(plan: Plan) -> Iterator[Remedy]:
    size = 2 * plan.training_size
    if points := run_size_sweep(plan, size):
        before, after = points
        change, experiment = SizeChange(plan.training_size, size), plan.experiment.changed(size=size)
        yield from _measure_remedy(RemedyName.MORE_DATA, change, before, after, experiment)


def _forecast_more_data(plan: Plan, point: SweepPoint) -> Iterator[Remedy]:
    if point.cv_error is None or (forecast := forecast_double_size(plan, point)) is None:
        return
    error, variance, row_count = forecast.error, forecast.variance, plan.dataset.row_count
    low, high = (min(1.0, gain / (point.cv_error.value or 1.0)) for gain in forecast.gain_range)
    # The standard error includes that of the extrapolation, so it is not added to the tolerance.
    tolerance = Reference(point.cv_error + error, point.selection_baseline, point.loss).tolerance
    is_helpful = error.is_resolved and -error.value > tolerance
    change = SizeChange(row_count, 2 * row_count, (low, high))
    yield Remedy(RemedyName.MORE_DATA, change, error - variance, variance, error, is_helpful, None)


def _try_unused_columns(plan: Plan, tables: LoadedTables) -> Iterator[Remedy]:
    for names, feature_plan in generate_feature_plans(plan, tables):
        before, after = _run_plan(feature_plan).sweep_points
        change = FeatureAddition(names)
        yield from _measure_remedy(RemedyName.MORE_FEATURES, change, before, after, feature_plan.experiment)


def _complete_ranking(
    remedies: Sequence[Remedy], current_point: SweepPoint, covers_families: bool
) -> RemedyRanking:
    error, noise = _get_error_value(current_point), current_point.terms.get("noise")
    gains = [-remedy.error.value for remedy in remedies if remedy.is_helpful]
    is_at_noise_floor = (
        noise is not None
        and error
        <= (1 + RELATIVE_TOLERANCE) * noise.value + NEGLIGIBLE_ERROR_RATIO * current_point.baseline.value
    )
    if is_at_noise_floor and not any(gain > RELATIVE_TOLERANCE * error for gain in gains):
        return RemedyRanking(tuple(remedies), RemedyConclusion.AT_NOISE_FLOOR)
    if not gains:
        conclusion = RemedyConclusion.NO_FAMILY_HELPFUL if covers_families else RemedyConclusion.NONE_HELPFUL
        return RemedyRanking(tuple(remedies), conclusion)
    return RemedyRanking(tuple(remedies), RemedyConclusion.FIRST_HELPS_MOST, gains[0] / error)
