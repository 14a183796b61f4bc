"""Opening an experiment and evaluating it in one call: what the command line and Python share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk.analysis.breakdowns.evaluation import evaluate_breakdowns
from bvdesk.analysis.evaluator import Evaluator, ProgressCallback, SweepProgress
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.ranking import create_ranking_plan
from bvdesk.analysis.remedies import evaluate_remedies
from bvdesk.analysis.table_defaults import create_table_experiment
from bvdesk.data.default_settings import with_default_task
from bvdesk.data.loading import read_tables
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.experiment_file import SUFFIX, load
from bvdesk.experiment.overrides import TABLE_KEYS, apply_overrides
from bvdesk.experiment.table_data import TableData
from bvdesk.models.registry import FAMILIES
from bvdesk.reporting.metrics import create_metrics_report
from bvdesk.reporting.notes import format_cautions, format_reading_notes
from bvdesk.reporting.ranking import RankingReport
from bvdesk.reporting.report import Report
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_duration

_MODEL_KEYS = frozenset(
    parameter.name
    for family in FAMILIES.values()
    for parameter in (*family.parameters, *family.category_parameters)
)


def is_experiment_file(path: Path) -> bool:
    """Return whether `path` names an experiment file. Any other file is read as a table."""
    return path.name.lower().endswith((SUFFIX, ".toml", f"{SUFFIX}.txt"))  # Notepad adds .txt


def open_plan(
    source: Experiment | TableData | str | Path,
    target: str | None = None,
    features: Sequence[str] = (),
    progress: Callable[[str], None] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> tuple[Plan, LoadedTables | None]:
    """Return the plan of an experiment, an experiment file or a table, and the tables read for it.

    `target` and `features`, if given, replace the experiment's columns. See `apply_overrides` for the rest.
    """
    names = (features,) if isinstance(features, str) else tuple(features)
    overrides = {key: value for key, value in (("target", target), ("features", names)) if value} | dict(
        overrides or {}
    )
    if isinstance(source, str | Path):
        source = load(source) if is_experiment_file(Path(source)) else TableData(str(source))
    if isinstance(source, Experiment):
        experiment = apply_overrides(source, overrides, _MODEL_KEYS)
        if not (source.table_data and (data := experiment.table_data)):
            return create_plan(experiment), None
        tables = _read_tables(data, progress)
        if data.target != source.table_data.target:
            experiment = replace(experiment, data=with_default_task(data, tables.main))
        return create_plan(experiment, tables), tables
    # The starting model depends on the columns, so those are overridden first.
    table_overrides = {key: overrides.pop(key) for key in TABLE_KEYS & overrides.keys()}
    data = apply_overrides(Experiment(data=source), table_overrides, _MODEL_KEYS).table_data
    assert data is not None
    tables = _read_tables(data, progress)
    experiment = apply_overrides(create_table_experiment(data, tables.main), overrides, _MODEL_KEYS)
    return create_plan(experiment, tables), tables


def _read_tables(data: TableData, progress: Callable[[str], None] | None) -> LoadedTables:
    report_status = progress or (lambda text: None)
    return read_tables(data, lambda fraction: report_status(f"Reading the table: {fraction:.0%}"))


def create_report(
    plan: Plan,
    tables: LoadedTables | None,
    remedies: bool,
    progress: Callable[[str], None] | None,
    *,
    variance_sources: bool = False,
    diversity: bool = False,
) -> Report:
    """Return the sweep of `plan`, whose `tables` have been read, with its verdict and any `remedies`."""
    # First, so that a breakdown that does not apply fails at once.
    breakdowns = evaluate_breakdowns(plan, variance_sources, diversity, create_progress_callback(progress))
    evaluator = Evaluator()
    verdict = evaluator.evaluate_verdict(
        plan, create_progress_callback(progress), tables=tables, other_plans=[plan]
    )
    model_ranking = evaluator.evaluate_ranking(create_ranking_plan(plan, tables)) if tables else None
    ranking = None
    if remedies:
        for ranking in evaluate_remedies(plan, tables, model_ranking):
            if progress:
                progress(f"Remedies tried: {len(ranking.remedies)}")
    reading_notes = format_reading_notes(plan, tables.main) if tables else []
    notes = (*reading_notes, *format_cautions(plan, tables))
    result, metrics = evaluator.evaluate_plan(plan), create_metrics_report(plan)
    return Report(plan, result, verdict, notes, ranking, metrics, model_ranking, breakdowns)


def create_ranking_report(
    plan: Plan, tables: LoadedTables | None, terms: bool, progress: Callable[[str], None] | None
) -> RankingReport:
    """Return the ranking on the data of `plan`, whose `tables` have been read, with any `terms`."""
    if tables is None:
        raise InputError("compare needs a table, but this experiment's data is generated.", "table")
    ranking = Evaluator().evaluate_ranking(
        create_ranking_plan(plan, tables), create_progress_callback(progress), with_terms=terms
    )
    plan = create_plan(ranking.recommended.experiment, tables)
    return RankingReport(ranking, (*format_reading_notes(plan, tables.main), *format_cautions(plan, tables)))


def create_progress_callback(report_status: Callable[[str], None] | None) -> ProgressCallback | None:
    """Return a callback that passes each `SweepProgress` to `report_status` as a line of text."""
    if report_status is None:
        return None
    return lambda progress: report_status(_format_progress(progress))


def _format_progress(progress: SweepProgress) -> str:
    status = (
        "Comparing with other models"
        if progress.is_reference
        else f"{progress.completed_count:,} of {progress.total_count:,} training sets"
    )
    return format_status(status, progress.remaining_seconds)


def format_status(status: str, remaining_seconds: float | None) -> str:
    return f"{status}, about {format_duration(remaining_seconds)} left" if remaining_seconds else status
