"""Running all of an estimator's fits as one list of independent tasks.

Which sets an evaluation fits, and where it predicts, does not depend on any prediction. So a first pass,
on placeholders, records them. Each model is then fitted once, in any process, predicts all its points in one
call, and is dropped. A second pass receives those predictions. The result does not depend on the core count.
"""

import copy
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bvdesk.analysis.memory import MAX_BYTES
from bvdesk.analysis.plan import Plan
from bvdesk.models.estimator import EstimatorFamily, FitRequest, Predictor
from bvdesk.models.estimator_fitter import (
    EstimatorFitter,
    FitResult,
    FitTask,
    Query,
    preserve_global_generator,
)
from bvdesk.parallel.job import create_call_job
from bvdesk.parallel.offloading import run_tasks
from bvdesk.parallel.thread_limits import limit_threads
from bvdesk.parallel.user_code import PickledByValue, close_outdated_processes
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_FITS_PER_JOB = 256

FitProgressCallback = Callable[[int, int], None]  # receives the completed and the total count of fits


@dataclass(frozen=True)
class FitWarning:
    category_name: str
    first_message: str
    fit_count: int


@dataclass(frozen=True)
class FitLog:
    fit_count: int
    warnings: tuple[FitWarning, ...]


@dataclass
class _Record:
    request: FitRequest
    queries: list[Query] = field(default_factory=list)


class _Recorder:
    def __init__(self) -> None:
        self.records: list[_Record] = []
        self._byte_count = 0

    def create_predictor(self, request: FitRequest) -> Predictor:
        self.records.append(record := _Record(request))
        self._reserve_bytes(request.x.nbytes + request.y.nbytes)
        return partial(self._record_query, record)

    def _record_query(self, record: _Record, query: Query) -> list[Floats]:
        record.queries.append(query)
        placeholders = record.request.create_placeholders(query)
        self._reserve_bytes(sum(array.nbytes for array in (query.x, *placeholders)))
        return placeholders

    def _reserve_bytes(self, byte_count: int) -> None:
        self._byte_count += byte_count
        if self._byte_count > MAX_BYTES:
            raise InputError(
                "The training sets and predictions would exceed the memory limit of 1 GB. "
                "Lower repeats, or use fewer rows or fewer values in param_range.",
                "repeats",
            )


def evaluate_with_deferred_fits[Result](
    plan: Plan,
    family: EstimatorFamily,
    evaluate: Callable[[Plan], Result],
    progress: FitProgressCallback | None = None,
) -> tuple[Result, FitLog]:
    """Return `evaluate(plan)`, where `family` is that of `plan`, and a summary of the fits.

    `evaluate` is called twice, and must make the same fits and predictions both times, in this process.
    """

    def evaluate_with_predictors(create_predictor: Callable[[FitRequest], Predictor]) -> Result:
        redirected_family = copy.copy(family)
        redirected_family.create_predictor = create_predictor
        return evaluate(replace(plan, family=redirected_family))

    recorder = _Recorder()
    evaluate_with_predictors(recorder.create_predictor)
    tasks_by_record = [
        list(record.request.create_tasks(record.queries)) if record.queries else []
        for record in recorder.records
    ]
    results = _run_fit_tasks(family.fitter, list(itertools.chain(*tasks_by_record)), progress)
    remaining_results = iter(results)
    results_by_record = (list(itertools.islice(remaining_results, len(tasks))) for tasks in tasks_by_record)
    result = evaluate_with_predictors(partial(_create_replaying_predictor, results_by_record))
    return result, FitLog(len(results), _collect_warnings(results))


def _run_fit_tasks(
    fitter: EstimatorFitter, tasks: Sequence[FitTask], progress: FitProgressCallback | None
) -> list[FitResult]:
    close_outdated_processes()
    pickled_fitter, libraries = PickledByValue(fitter), fitter.libraries
    with limit_threads(()), preserve_global_generator():
        return run_tasks(
            tasks,
            fitter.run_task,
            lambda task: create_call_job(EstimatorFitter.run_task, pickled_fitter, task, libraries=libraries),
            lambda task: None,
            max_batch_size=MAX_FITS_PER_JOB,
            report_progress=progress,
        )


def _create_replaying_predictor(
    results_by_record: Iterator[list[FitResult]], request: FitRequest
) -> Predictor:
    results, query_indices = next(results_by_record), itertools.count()
    return lambda query: request.collect_predictions(results, next(query_indices))


def _collect_warnings(results: Sequence[FitResult]) -> tuple[FitWarning, ...]:
    counts = Counter(name for result in results for name in result.warnings)
    messages = {name: message for result in reversed(results) for name, message in result.warnings.items()}
    return tuple(FitWarning(name, messages[name], count) for name, count in counts.items())
