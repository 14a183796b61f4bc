"""`decompose`: the sweep of one estimator, or of one built-in model."""

import itertools
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from bvdesk.analysis.breakdowns.evaluation import evaluate_breakdowns
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.loss import BrierLoss, SquaredLoss
from bvdesk.analysis.plan import DATA_PARAMETERS
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.verdict import compute_verdict, find_recommended_point
from bvdesk.api import create_progress_callback
from bvdesk.data.default_settings import with_default_task
from bvdesk.data.loading import read_tables
from bvdesk.experiment.class_generator import LOSS
from bvdesk.experiment.experiment import MAX_SWEPT_VALUES, SEED, AnyGenerator, Experiment, Model, Sweep
from bvdesk.experiment.table_data import MAX_ROWS
from bvdesk.notebook.execution import Progress, configure_execution, validate_flags
from bvdesk.notebook.reports import NotebookReport
from bvdesk.notebook.sources import Source, add_column, create_frame_source, create_table_data
from bvdesk.tables import frames
from bvdesk.utils.errors import InputError, validate_type

_LOSS = replace(LOSS, options={SquaredLoss.name: SquaredLoss.title, **LOSS.options})
_RANDOM_STATE = replace(SEED, name="random_state")


def decompose(
    estimator: Any,
    X: Any,
    y: Any = None,
    param_name: str | None = None,
    param_range: Iterable[Any] | None = None,
    groups: Any = None,
    loss: str | None = None,
    repeats: int = 200,
    n_jobs: int | None = None,
    random_state: int | None = 0,
    *,
    variance_sources: bool = False,
    diversity: bool = False,
    progress: Progress = True,
) -> NotebookReport:
    """Split the error of `estimator` into bias, variance and noise, at each value of one parameter.

    `estimator` is a scikit-learn regressor, classifier or Pipeline, which is never modified, or a `Model`.
    `X` (rows, …) is anything that it accepts and `y` (rows,) the target; or `X` is a generator with a
    known truth, without `y`. `param_name` and `param_range` are as in `validation_curve`. Rows with
    equal `groups` (rows,) stay on one side of every split.

    `loss` is "squared" for numbers, and "zero-one" (the default), "brier" or "log" for classes. `repeats`
    sets the number of training sets. `random_state` seeds them and the estimator's own randomness, which
    counts as variance. The other arguments are as in `run`; `diversity` makes "brier" the default loss.
    """
    validate_type(param_name, str | None, "param_name", "a string")
    validate_flags(variance_sources=variance_sources, diversity=diversity)
    values = _convert_param_range(param_name, param_range)
    seed = secrets.randbits(32) if random_state is None else int(_RANDOM_STATE.validate_value(random_state))
    is_squared_loss = loss is not None and _LOSS.validate_value(loss) == SquaredLoss.name
    experiment = Experiment(seed, repeats, loss=None if is_squared_loss else loss)
    data = None
    if isinstance(X, AnyGenerator):
        if y is not None or groups is not None:
            raise InputError("A generator draws its own rows, so y and groups do not apply.", "y")
        experiment = replace(experiment, data=X)
    elif y is None:
        raise InputError("y is missing. Pass X and y, or a generator in place of both.", "y")
    else:
        data = X, y, groups
    class_loss = BrierLoss.name if diversity else None
    with configure_execution(n_jobs, progress) as report_status:
        if isinstance(estimator, Model):
            sweep = Sweep(param_name, values)
            source = _open_model_source(estimator, experiment, data, sweep, is_squared_loss, class_loss)
            plan, report_progress = source.plan, create_progress_callback(report_status)
            _validate_squared_loss(source, is_squared_loss)
            breakdowns = evaluate_breakdowns(plan, variance_sources, diversity, report_progress)
            result = Evaluator().evaluate_plan(plan, report_progress)
            report = NotebookReport(plan, result, breakdowns=breakdowns, source=source)
            has_own_value = (
                param_name in estimator.as_dict() and plan.get_value(plan.parameter.name) in plan.values
            )
        else:
            # Deferred, because importing scikit-learn takes longer than most sweeps of a `Model`.
            from bvdesk.notebook.estimator_plan import create_estimator_plan
            from bvdesk.notebook.estimator_sweep import evaluate_estimator

            plan, family = create_estimator_plan(estimator, experiment, data, param_name, values, class_loss)
            source = Source(plan, frame_library=frames.get_frame_library(X))
            _validate_squared_loss(source, is_squared_loss)
            report = evaluate_estimator(source, family, variance_sources, diversity, report_status)
            has_own_value = bool(plan.experiment.model.values)
    return _with_verdict(report, has_own_value)


def _convert_param_range(name: str | None, values: Any) -> tuple[Any, ...] | None:
    if values is None:
        return None
    if name is None:
        raise InputError("param_range needs param_name.", "param_name")
    if (
        isinstance(values, str | Mapping)
        or not isinstance(values, Iterable)
        or getattr(values, "ndim", 1) == 0
    ):
        raise InputError(f"param_range must be a list of values, not {values!r:.80}.", "param_range")
    swept_values = tuple(itertools.islice(values, MAX_SWEPT_VALUES + 1))
    if not 1 <= len(swept_values) <= MAX_SWEPT_VALUES:
        raise InputError(f"param_range must hold 1 to {MAX_SWEPT_VALUES} values.", "param_range")
    return swept_values


def _validate_squared_loss(source: Source, is_squared_loss: bool) -> None:
    if is_squared_loss and source.plan.loss.class_count:
        raise InputError('loss = "squared" is for numbers. For class probabilities, use "brier".', "loss")


def _open_model_source(
    model: Model,
    experiment: Experiment,
    data: tuple[Any, Any, Any] | None,
    sweep: Sweep,
    is_regression: bool,
    class_loss: str | None,
) -> Source:
    """Return the plan of `model` on all rows and columns of `data`, which is (X, y, groups) or None."""
    tables = None
    if data:
        x, y, groups = data
        columns = frames.split_columns(x, "X")
        features = tuple(columns)
        target = add_column(columns, frames.get_series_name(y), y, "y")
        group_column = None if groups is None else add_column(columns, "group", groups, "groups")
        table_data = replace(
            create_table_data(columns),
            target=target,
            features=features,
            rows="grouped" if group_column else "independent",
            rows_by=group_column,
            max_rows=int(MAX_ROWS.limits[1]),
            task="regression" if is_regression else "classification" if experiment.loss else None,
        )
        tables = read_tables(table_data)
        experiment = replace(experiment, data=with_default_task(table_data, tables.main))
    # `changed` also moves keys such as `penalty` to their own sections.
    plan = create_plan(experiment.changed(**model.as_dict(), sweep=sweep), tables)
    if plan.loss.class_count and class_loss and not plan.experiment.loss:
        plan = plan.with_settings(loss=class_loss)
    plan = plan if sweep.parameter else plan.without_sweep()
    return create_frame_source(plan, tables, *data[:2]) if data else Source(plan)


def _with_verdict(report: NotebookReport, has_own_value: bool) -> NotebookReport:
    """Judge the model against the others of its sweep. Without `has_own_value`, select the best first."""
    plan, result, parameter = report.plan, report.result, report.result.parameter
    if parameter.name in DATA_PARAMETERS:
        return report
    if not has_own_value:
        point = find_recommended_point(result.sweep_points, parameter.capacity_sign) or result.sweep_points[0]
        plan = plan.with_settings(**{parameter.name: point.value})
    return replace(report, plan=plan, verdict=compute_verdict([(plan, result)]) if plan.values[1:] else None)
