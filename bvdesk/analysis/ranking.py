"""Tunes every applicable family on the same folds of a table, and ranks them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse

import numpy as np

from bvdesk.analysis.error_comparison import Reference
from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO, Estimate
from bvdesk.analysis.loss import Loss
from bvdesk.analysis.model_terms import ModelTerms, estimate_model_terms, get_noise_bound
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking_search import Candidate, ModelSearch
from bvdesk.analysis.ranking_selection import (
    BOOTSTRAP_BLOCK_COUNT,
    estimate_selection_optimism,
    find_simplest_index,
    is_tied,
)
from bvdesk.data.factory import create_source
from bvdesk.data.splits import assign_error_blocks
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import Experiment, Model, Sweep, Validation
from bvdesk.experiment.regularization import Regularization
from bvdesk.experiment.table_data import MAX_ROWS
from bvdesk.models.family import Family, Hyperparameters
from bvdesk.models.registry import FAMILIES
from bvdesk.parallel.offloading import start_worker_process
from bvdesk.parallel.thread_limits import limit_threads
from bvdesk.utils.errors import InputError

MAX_FOLDS = 20  # with more folds, or with leave-one-out, the ranking uses the default count
TERM_REPEATS = 72  # 30 fits of each model


@dataclass(frozen=True, eq=False)
class RankedModel:
    """The tuned setting of one family."""

    experiment: Experiment  # the ranked experiment with this model and the default sweep
    family: Family
    hyperparameters: Hyperparameters
    error: Estimate  # of cross-validation
    is_tied: bool  # with the first model, within one paired standard error
    row_count: int  # below `Ranking.row_count` if this family is trained on a sample
    terms: Mapping[str, Estimate] | None = None

    def is_model_of(self, experiment: Experiment) -> bool:
        settings = self.experiment
        return (settings.model, settings.regularization) == (experiment.model, experiment.regularization)


@dataclass(frozen=True, eq=False)
class Ranking:
    models: tuple[RankedModel, ...]  # by ascending error, and never empty
    recommended_index: int
    expected_error: Estimate  # of `recommended` on new rows, corrected for its selection
    baseline: Estimate
    loss: Loss
    row_count: int
    fold_count: int
    is_complete: bool = False  # every family is ranked or eliminated; terms may still be missing
    eliminated_families: tuple[Family, ...] = ()  # clearly worse than the best on the first folds
    unused_features: tuple[str, ...] = ()  # usable columns that are not among the features
    all_features_error: Estimate | None = None  # on the same rows, with `unused_features` added
    noise_bound: Estimate | None = None  # an upper bound; None until the best model has terms

    @property
    def recommended(self) -> RankedModel:
        """The least flexible model that is as accurate as the best."""
        return self.models[self.recommended_index]

    @property
    def reference(self) -> Reference:
        """The error of the best of all families, corrected for its selection from many candidates."""
        return Reference(self.expected_error, self.baseline, self.loss)

    @property
    def has_terms(self) -> bool:
        return all(model.terms is not None for model in self.models)


@dataclass(frozen=True, eq=False)
class RankingPlan:
    """Use `create_ranking_plan`. The rows are encoded only when `search_plan` is read."""

    experiment: Experiment  # without the settings of the current model
    tables: LoadedTables

    @property
    def max_rows(self) -> int:
        data = self.experiment.table_data
        return (data and data.max_rows) or int(MAX_ROWS.default)

    @cached_property
    def cache_key(self) -> Hashable:
        """Equal for plans with equal errors and terms."""
        return self._search_experiment, self.tables.main.digest

    @cached_property
    def search_plan(self) -> Plan:
        """The plan whose rows and folds all candidates share."""
        return self.create_search_plan(self._search_experiment)

    def create_search_plan(self, experiment: Experiment) -> Plan:
        """Return the unvalidated plan of `experiment`, which must set `max_rows`."""
        data = experiment.table_data
        assert data is not None and data.max_rows is not None
        source = create_source(experiment, LoadedTables(self.tables.main), data.max_rows)
        return Plan(experiment, source, FAMILIES[experiment.model.family])

    def create_model_plan(self, model: RankedModel) -> Plan:
        """Return the plan of `model` on the rows that it was ranked with."""
        settings = model.experiment
        experiment = replace(
            self._search_experiment, model=settings.model, regularization=settings.regularization
        )
        return self.create_search_plan(
            experiment.changed(max_rows=max(model.row_count, int(MAX_ROWS.limits[0])))
        )

    def create_experiment(self, model_settings: Experiment, row_count: int, total_count: int) -> Experiment:
        """Return `experiment` with the model of `model_settings`, on `row_count` of `total_count` rows."""
        model, regularization = model_settings.model, model_settings.regularization
        experiment = replace(self.experiment, model=model, regularization=regularization)
        if row_count < total_count:
            return experiment.changed(max_rows=None)
        exceeds_default = row_count > FAMILIES[model.family].default_max_rows
        return experiment.changed(max_rows=self.max_rows) if exceeds_default else experiment

    def update_experiments(self, ranking: Ranking) -> Ranking:
        """Return `ranking`, which has this `cache_key`, with the other settings of `experiment`."""
        models = tuple(
            replace(
                model, experiment=self.create_experiment(model.experiment, model.row_count, ranking.row_count)
            )
            for model in ranking.models
        )
        is_current = all(
            new.experiment == old.experiment for new, old in zip(models, ranking.models, strict=True)
        )
        return ranking if is_current else replace(ranking, models=models)

    @cached_property
    def _search_experiment(self) -> Experiment:
        folds = self.experiment.validation.folds
        return self.experiment.changed(
            validation=Validation(folds if folds and folds <= MAX_FOLDS else None),
            repeats=Experiment.repeats,
            max_rows=self.max_rows,
            **dict.fromkeys(("size", "along", "across", "test_table")),
        )


def create_ranking_plan(plan: Plan, tables: LoadedTables) -> RankingPlan:
    """Return the plan that ranks models on the table of `plan`. It does not depend on the current model."""
    experiment = replace(plan.experiment, model=Model(), regularization=Regularization(), sweep=Sweep())
    return RankingPlan(experiment, tables)


def stream_ranking(ranking_plan: RankingPlan, with_terms: bool = False) -> Iterator[Ranking]:
    """Yield the ranking as families are added, then the complete one, and then add terms if `with_terms`."""
    search = ModelSearch(ranking_plan.search_plan)
    families = [FAMILIES[name] for name in search.plan.family_labels]
    fast_candidates = search.create_candidates(filter(search.is_searched_first, families))
    slow_candidates = search.create_candidates(filterfalse(search.is_searched_first, families))
    if search.is_long:
        start_worker_process(search.plan.get_libraries({each.family.name for each in slow_candidates}))
    search.complete_candidates(search.screen_candidates(fast_candidates))
    yield _create_ranking(ranking_plan, search)
    search.complete_candidates(search.screen_candidates(slow_candidates))
    ranking = _create_ranking(ranking_plan, search)
    if unused_features := _find_unused_features(ranking_plan):
        yield ranking
        error = _estimate_all_features_error(ranking_plan, unused_features, ranking.models[0].family)
        ranking = replace(ranking, unused_features=unused_features if error else (), all_features_error=error)
    ranking = replace(ranking, is_complete=True)
    yield ranking
    if with_terms:
        yield from stream_ranking_terms(ranking_plan, ranking)


def stream_ranking_terms(ranking_plan: RankingPlan, ranking: Ranking) -> Iterator[Ranking]:
    """Yield the complete `ranking` once for each model that lacks terms, with that model's terms added."""
    for index, model in enumerate(ranking.models):
        if model.terms is None:
            terms = estimate_ranked_terms(ranking_plan, model)
            models = list(ranking.models)
            models[index] = replace(model, terms=terms.as_dict(ranking.loss))
            noise_bound = ranking.noise_bound if index else get_noise_bound(terms)
            yield (ranking := replace(ranking, models=tuple(models), noise_bound=noise_bound))


def estimate_ranked_terms(ranking_plan: RankingPlan, model: RankedModel) -> ModelTerms:
    plan = ranking_plan.create_model_plan(model).with_settings(repeats=TERM_REPEATS)
    with limit_threads(plan.libraries):
        return estimate_model_terms(plan, model.error)


def _create_ranking(ranking_plan: RankingPlan, search: ModelSearch) -> Ranking:
    dataset, seed = search.plan.dataset, search.plan.experiment.seed
    baseline = search.estimate_baseline()
    finalists = search.select_finalists()
    errors = dict(zip(finalists, search.estimate_errors(finalists), strict=True))
    tolerance, min_error = (
        NEGLIGIBLE_ERROR_RATIO * baseline.value,
        min(errors.values(), key=lambda error: error.value),
    )

    def select_candidate(candidates: Sequence[Candidate]) -> Candidate:
        """Return the first that is equivalent to the best of all, or else to the best of `candidates`."""
        own_errors = [errors[candidate] for candidate in candidates]
        index = find_simplest_index(own_errors, min_error, tolerance)
        if index is None:
            index = find_simplest_index(own_errors, min(own_errors, key=lambda each: each.value), tolerance)
        return candidates[index or 0]

    families = sorted(
        dict.fromkeys(each.family for each in finalists), key=lambda each: each.flexibility_rank
    )
    winners = [select_candidate([each for each in finalists if each.family is family]) for family in families]
    recommended = select_candidate(winners)
    winners.sort(key=lambda winner: max(errors[winner].value, tolerance))
    models = tuple(
        RankedModel(
            ranking_plan.create_experiment(winner.plan.experiment, winner.row_count, dataset.row_count),
            winner.family,
            winner.plan.hyperparameters,
            errors[winner],
            winner is recommended or is_tied(errors[winner], errors[winners[0]], tolerance),
            winner.row_count,
        )
        for winner in winners
    )
    optimism = estimate_selection_optimism(
        np.array([finalist.losses[search.tested_rows] for finalist in finalists]),
        assign_error_blocks(dataset, BOOTSTRAP_BLOCK_COUNT, seed)[search.tested_rows],
        seed,
    )
    return Ranking(
        models,
        winners.index(recommended),
        errors[recommended].clip(low=min_error.value + optimism),
        baseline,
        search.plan.loss,
        dataset.row_count,
        search.fold_count,
        eliminated_families=tuple(search.eliminated_families),
    )


def _find_unused_features(ranking_plan: RankingPlan) -> tuple[str, ...]:
    from bvdesk.tables.column_selection import list_usable_features  # generated data never needs it

    data = ranking_plan.experiment.table_data
    assert data is not None and data.target is not None
    used_names = {*data.features, data.rows_by if data.rows == "grouped" else None}
    return tuple(
        name for name in list_usable_features(ranking_plan.tables.main, data.target) if name not in used_names
    )


def _estimate_all_features_error(
    ranking_plan: RankingPlan, unused_features: Sequence[str], best_family: Family
) -> Estimate | None:
    """Return the least error of the fast families and `best_family` with `unused_features` added.

    Return None if the features together exceed a limit on the size of the data.
    """
    plan, table = ranking_plan.search_plan, ranking_plan.tables.main
    other_rows = np.setdiff1d(np.arange(1, table.row_count + 1), plan.dataset.row_numbers)
    experiment = plan.experiment.changed(
        features=(*(feature.name for feature in plan.source.features), *unused_features),
        missing="impute",
        excluded=tuple(other_rows.tolist()),
    )
    try:
        search = ModelSearch(ranking_plan.create_search_plan(experiment))
    except InputError:
        return None
    families = [FAMILIES[name] for name in plan.family_labels]
    candidates = search.create_candidates(
        family
        for family in families
        if search.is_searched_first(family) or family.flexibility_rank == best_family.flexibility_rank
    )
    search.complete_candidates(search.screen_candidates(candidates))
    return min(search.estimate_errors(search.select_finalists()), key=lambda error: error.value)
