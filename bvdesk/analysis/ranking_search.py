"""Cross-validation of many candidate models on shared folds, with early elimination (racing).

Folds are evaluated in rounds. After a round, a candidate is eliminated if its paired difference from the
leader on the rows tested so far is too large for the other folds to reverse. Decisions depend only on the
losses, so neither timing nor the number of cores changes the result.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.analysis.estimate import BLOCK_COUNT, Estimate, estimate_means
from bvdesk.analysis.fitting import BATCH_FLOATS, fit_rows
from bvdesk.analysis.loss import BrierLoss, CentralPrediction, Loss, create_loss
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.ranking_selection import is_equivalent
from bvdesk.data.random_streams import RandomStream, draw_permutation
from bvdesk.data.splits import assign_error_blocks, generate_folds
from bvdesk.experiment.experiment import Model, Sweep
from bvdesk.experiment.regularization import Regularization
from bvdesk.models.family import DataShape, Family
from bvdesk.parallel.job import Job, create_call_job
from bvdesk.parallel.offloading import run_tasks
from bvdesk.parallel.thread_limits import limit_threads
from bvdesk.utils.array_types import Floats, Ints

ELIMINATION_Z_SCORE = 2.0
# After this many tested rows, a family keeps at most this many paths, and a path this many values.
ROUND_LIMITS = ((100, 2, 6), (300, 1, 3))
MIN_RATIO_ROWS = 40
MAX_ERROR_RATIO = 5
MAX_LOSS = 1e140  # so that its square is finite
MIN_CELLS_TO_OFFLOAD = 2_000  # rows × columns
MAX_FAST_CELLS = 250_000  # on a larger table, only the least flexible family is searched first
MIN_ROWS_TO_SPLIT_TASKS = 500  # with fewer, fitting the folds as one batch gains more than a second core


@dataclass(eq=False)
class Candidate:
    """One setting of one family."""

    path_plan: Plan  # sweeps the candidate's `SearchPath`
    value: float
    row_count: int  # of the sample that its training sets are drawn from
    all_losses: Floats  # (2, rows): the plan's loss and the tuning loss; NaN where a row has not been tested

    @property
    def losses(self) -> Floats:
        return np.asarray(self.all_losses[0])

    @property
    def family(self) -> Family:
        return self.path_plan.family

    @property
    def plan(self) -> Plan:
        """The plan whose current model is this candidate, with the default sweep."""
        return self.path_plan.with_settings(**{self.path_plan.parameter.name: self.value}, sweep=Sweep())


@dataclass(frozen=True)
class _FoldTask:
    plan: Plan
    values: tuple[float, ...]
    folds: Sequence[tuple[int, Ints, Ints]]  # index, training rows, test rows


class ModelSearch:
    """Tunes families on the data of `plan`. Candidates of a family are in ascending order of flexibility."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.finalists: list[Candidate] = []  # tested on every fold
        self.eliminated_families: list[Family] = []
        dataset, seed = plan.dataset, plan.experiment.seed
        self._folds = list(generate_folds(dataset, plan.experiment.validation, seed))
        self._blocks = assign_error_blocks(dataset, BLOCK_COUNT, seed)
        self._sample_ranks = draw_permutation(seed, RandomStream.SAMPLE, dataset.row_count)
        self.tested_rows = self._get_test_rows(range(len(self._folds)))

    @property
    def fold_count(self) -> int:
        return len(self._folds)

    @property
    def is_long(self) -> bool:
        """Whether the search takes long enough to gain from a second process."""
        return self.plan.dataset.x.size >= MIN_CELLS_TO_OFFLOAD

    def is_searched_first(self, family: Family) -> bool:
        """Return whether `family` is so fast here that it is in the first ranking, and never eliminated."""
        is_large = self.plan.dataset.x.size > MAX_FAST_CELLS
        return family.is_searched_first and not (is_large and family.flexibility_rank)

    def estimate_errors(self, candidates: Sequence[Candidate], rows: Ints | None = None) -> list[Estimate]:
        """Return the mean loss of each of `candidates` on `rows`, by default on all tested rows."""
        return self._estimate_means([each.losses for each in candidates], rows)

    def _estimate_tuning_errors(
        self, candidates: Sequence[Candidate], rows: Ints | None = None
    ) -> list[Estimate]:
        """Return what `estimate_errors` does, for the loss that compares the settings of one family."""
        return self._estimate_means([each.all_losses[1] for each in candidates], rows)

    def _estimate_means(self, losses: Sequence[Floats], rows: Ints | None) -> list[Estimate]:
        rows = self.tested_rows if rows is None else rows
        return estimate_means(np.array([each[rows] for each in losses]).T, self._blocks[rows])

    def estimate_baseline(self) -> Estimate:
        """Return the cross-validation error of the best constant prediction."""
        dataset, loss = self.plan.dataset, self.plan.loss
        # With balanced classes, a held-out row's class is the training minority: the vote would always err.
        uses_all_rows = loss.central_prediction is CentralPrediction.MAJORITY_VOTE and dataset.times is None
        losses = np.zeros((dataset.row_count, 1))
        for train_rows, test_rows in self._folds:
            prediction = loss.predict_baseline(dataset.y if uses_all_rows else dataset.y[train_rows])
            losses[test_rows] = loss.compute_pointwise(prediction, dataset.y[test_rows]).T
        return estimate_means(losses[self.tested_rows], self._blocks[self.tested_rows])[0]

    def create_candidates(self, families: Iterable[Family]) -> list[Candidate]:
        """Return the feasible settings that `families` offer for this data."""
        return [candidate for family in families for candidate in self._create_family_candidates(family)]

    def screen_candidates(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Evaluate `candidates` on the first folds, and return those that are not eliminated."""
        survivors, families = list(candidates), dict.fromkeys(each.family for each in candidates)
        if self.is_long and self._is_near_zero_error():
            survivors = [each for each in survivors if each.family.iteration_parameter is None]
        # The last folds of ordered rows have the largest training sets, so they are the most representative.
        fold_order = range(len(self._folds))[:: 1 if self.plan.dataset.times is None else -1]
        row_counts = np.cumsum([len(self._folds[index][1]) for index in fold_order])
        # An error rate can be 0 on the first rows, so only regression is screened by a ratio.
        if survivors and self.finalists and self.is_long and not self.plan.loss.class_count:
            first_folds = fold_order[: int(np.searchsorted(row_counts, MIN_RATIO_ROWS)) + 1]
            survivors = self._screen_by_ratio(survivors, first_folds)
        fold_count = 0
        for min_row_count, max_path_count, max_value_count in ROUND_LIMITS:
            fold_count = max(fold_count + 1, int(np.searchsorted(row_counts, min_row_count)) + 1)
            if not survivors or fold_count > len(self._folds) / 2:
                break
            self._evaluate_folds(survivors, fold_order[:fold_count])
            rows = self._get_test_rows(fold_order[:fold_count])
            survivors = self._select_survivors(survivors, rows, max_path_count, max_value_count)
        surviving_families = {candidate.family for candidate in survivors}
        self.eliminated_families += [family for family in families if family not in surviving_families]
        return survivors

    def complete_candidates(self, candidates: Sequence[Candidate]) -> None:
        """Evaluate `candidates` on the remaining folds, and add them to `finalists`."""
        self._evaluate_folds(candidates, range(len(self._folds)))
        self.finalists += candidates

    def select_finalists(self) -> list[Candidate]:
        """Return the `finalists` that the plan's loss chooses from: one of each family, if another tunes."""
        if _get_tuning_loss(self.plan.loss) is self.plan.loss:
            return self.finalists
        errors = dict(zip(self.finalists, self._estimate_tuning_errors(self.finalists), strict=True))
        return [
            min(candidates, key=lambda each: errors[each].value)
            for _, candidates in itertools.groupby(self.finalists, key=lambda each: each.family)
        ]

    def _create_family_candidates(self, family: Family) -> Iterable[Candidate]:
        dataset = self.plan.dataset
        uses_all_rows = dataset.row_count <= max(family.default_max_rows, family.max_search_rows)
        row_count = dataset.row_count if uses_all_rows else family.default_max_rows
        shape = DataShape(row_count, dataset.x.shape[1], dataset.indicator_count, dataset.class_count)
        min_size = min(len(self._sample_rows(train_rows, row_count)) for train_rows, _ in self._folds)
        min_size = min(min_size, self.plan.max_training_size)  # or the model's own plan would be invalid
        shapes = shape, replace(shape, row_count=min_size)
        for path in family.get_search_paths(shape) if min_size else ():
            path_plan = self.plan.with_settings(
                model=Model(family.name),
                regularization=Regularization(path.penalty),
                sweep=Sweep(path.parameter, path.values),
            ).with_settings(**path.fixed_values)
            for value in path.values[:: path_plan.parameter.capacity_sign or 1]:
                model = path_plan.hyperparameters.with_value(path.parameter, value)
                if not any(family.get_infeasibility_reason(model, each) for each in shapes):
                    yield Candidate(path_plan, value, row_count, np.full((2, dataset.row_count), np.nan))

    def _screen_by_ratio(
        self, candidates: Sequence[Candidate], fold_indices: Sequence[int]
    ) -> list[Candidate]:
        """Return the `candidates` whose error on these folds is within `MAX_ERROR_RATIO` of the finalists'.

        One large loss inflates a standard error, so the paired test alone would keep an erratic model.
        """
        self._evaluate_folds(candidates, fold_indices)
        rows = self._get_test_rows(fold_indices)
        max_error = MAX_ERROR_RATIO * min(each.losses[rows].mean() for each in self.finalists)
        return [each for each in candidates if each.losses[rows].mean() <= max_error]

    def _is_near_zero_error(self) -> bool:
        """Return whether a classifier is so accurate that no other could be significantly better."""
        if not (self.finalists and self.plan.loss.class_count):
            return False
        error = min(self.estimate_errors(self.finalists), key=lambda each: each.value)
        return error.value <= ELIMINATION_Z_SCORE * error.standard_error

    def _sample_rows(self, rows: Ints, sample_size: int) -> Ints:
        return rows[self._sample_ranks[rows] < sample_size]

    def _get_test_rows(self, fold_indices: Iterable[int]) -> Ints:
        return np.sort(np.concatenate([self._folds[index][1] for index in fold_indices]))

    def _select_survivors(
        self, candidates: Sequence[Candidate], rows: Ints, max_path_count: int, max_value_count: int
    ) -> list[Candidate]:
        competitors = [*candidates, *self.finalists]
        errors = dict(zip(competitors, self.estimate_errors(competitors, rows), strict=True))
        min_error = min(errors.values(), key=lambda error: error.value)
        tuning_errors = dict(zip(candidates, self._estimate_tuning_errors(candidates, rows), strict=True))
        # The final difference varies about the present one only through the rows that are still untested.
        z_score = ELIMINATION_Z_SCORE * math.sqrt(1 - len(rows) / len(self.tested_rows))
        ranked = sorted(candidates, key=lambda each: tuning_errors[each].value)
        family_errors = {each.family: tuning_errors[each] for each in reversed(ranked)}  # the least of each
        # The smallest basis that is as good as its family's best has priority over the larger ones.
        kept: dict[Family, dict[Plan, list[Candidate]]] = {
            each.family: {each.path_plan: []}
            for each in reversed(candidates)
            if each.family.is_searched_first
            and is_equivalent(tuning_errors[each], family_errors[each.family], 0)
        }
        for candidate in ranked:
            family = candidate.family
            excesses = [tuning_errors[candidate] - family_errors[family]]
            # A family that is fast on this table is always ranked, so it competes only with itself.
            if self.is_long and not self.is_searched_first(family):
                excesses.append(errors[candidate] - min_error)
            paths = kept.setdefault(family, {})
            if all(excess.value <= z_score * excess.standard_error for excess in excesses) and (
                candidate.path_plan in paths or len(paths) < max_path_count
            ):
                paths.setdefault(candidate.path_plan, []).append(candidate)
        survivors = {
            each for paths in kept.values() for path in paths.values() for each in path[:max_value_count]
        }
        return [candidate for candidate in candidates if candidate in survivors]

    def _evaluate_folds(self, candidates: Sequence[Candidate], fold_indices: Sequence[int]) -> None:
        """Fill in the losses of `candidates` on those of the folds that they have not been tested on."""
        tasks, task_candidates = [], []
        for path_plan, group in itertools.groupby(candidates, key=lambda each: each.path_plan):
            path = sorted(group, key=lambda each: each.value)
            folds = [
                (index, self._sample_rows(train_rows, path[0].row_count), test_rows)
                for index, (train_rows, test_rows) in enumerate(self._folds)
                if index in fold_indices and np.isnan(path[0].losses[test_rows[0]])
            ]
            is_split = path[0].row_count >= MIN_ROWS_TO_SPLIT_TASKS and not path_plan.family.is_searched_first
            for task_folds in itertools.batched(folds, 2 if is_split else len(self._folds), strict=False):
                tasks.append(_FoldTask(path_plan, tuple(each.value for each in path), task_folds))
                task_candidates.append(path)
        with limit_threads({library for task in tasks for library in task.plan.libraries}):
            results = (
                run_tasks(tasks, _compute_losses, _create_task_job, lambda task: None, delay_seconds=0)
                if self.is_long
                else list(map(_compute_losses, tasks))
            )
        for task, path, losses in zip(tasks, task_candidates, results, strict=True):
            rows = np.concatenate([test_rows for _, _, test_rows in task.folds])
            for candidate, candidate_losses in zip(path, losses, strict=True):
                candidate.all_losses[:, rows] = candidate_losses


def _get_tuning_loss(loss: Loss) -> Loss:
    """Return the loss that chooses among the settings of one family.

    Error rates differ by a few rows, so the least of many is mostly chance. The Brier score uses every row.
    """
    is_error_rate = loss.central_prediction is CentralPrediction.MAJORITY_VOTE
    return create_loss(BrierLoss.name, loss.class_count) if is_error_rate else loss


def _create_task_job(task: _FoldTask) -> Job:
    return create_call_job(_compute_losses, task, libraries=task.plan.libraries)


def _compute_losses(task: _FoldTask) -> Floats:
    """Return the losses (values, 2, rows) on the test rows of the task's folds, in the order of the folds."""
    plan, dataset, parts = task.plan, task.plan.dataset, []
    losses = plan.loss, _get_tuning_loss(plan.loss)
    # Consecutive folds of equal size are fitted as one batch.
    for (_, test_size), equal_folds in itertools.groupby(task.folds, lambda fold: tuple(map(len, fold[1:]))):
        memory_limit = plan.memory_estimate.get_max_batch_size(test_size)
        batch_size = max(1, min(BATCH_FLOATS // dataset.x.size, memory_limit))
        for batch in itertools.batched(equal_folds, batch_size, strict=False):
            indices, train_rows, test_rows = map(np.array, zip(*batch, strict=True))
            fits = fit_rows(plan, train_rows, int(indices[0]), task.values)
            channels, y = fits.predict_channels(dataset.x[test_rows]), dataset.y[test_rows]
            parts += list(np.stack([loss.compute_pointwise(channels, y) for loss in losses], axis=2))
    return np.fmin(np.concatenate(parts, axis=2), MAX_LOSS)
