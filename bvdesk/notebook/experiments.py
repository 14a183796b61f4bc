"""`run` and `compare`."""

from typing import Any

from bvdesk.api import create_ranking_report, create_report
from bvdesk.notebook.execution import Progress, configure_execution, validate_flags
from bvdesk.notebook.reports import NotebookRankingReport, NotebookReport
from bvdesk.notebook.sources import open_source


def run(
    experiment: Any,
    *,
    target: Any = None,
    features: Any = (),
    remedies: bool = False,
    variance_sources: bool = False,
    diversity: bool = False,
    n_jobs: int | None = None,
    progress: Progress = True,
    **settings: Any,
) -> NotebookReport:
    """Decompose the error along a sweep, and return the report, which `print` shows as text.

    `experiment` is an `Experiment`, a generator, the path of an experiment file or a table, a pandas or
    polars DataFrame, or a 2-D array. `target` and `features` are column names or positions; for a DataFrame
    or an array, `target` can also be the values. Without `features`, a table uses every usable column.
    `settings` are keys of an experiment file, such as `family="tree", depth=4`.

    With `remedies`, the report also ranks changes that could lower the error. `variance_sources` splits a
    generator's variance by its cause, and `diversity` an ensemble's error into its members' terms.
    `n_jobs` is the number of cores: −1 for all, and by default up to two. `progress` is False for no output,
    or a function that takes status lines.
    """
    validate_flags(remedies=remedies, variance_sources=variance_sources, diversity=diversity)
    with configure_execution(n_jobs, progress) as report_status:
        source = open_source(experiment, target, features, settings, report_status)
        report = create_report(
            source.plan,
            source.tables,
            remedies,
            report_status,
            variance_sources=variance_sources,
            diversity=diversity,
        )
    return NotebookReport(**vars(report), source=source)


def compare(
    experiment: Any,
    *,
    target: Any = None,
    features: Any = (),
    terms: bool = False,
    n_jobs: int | None = None,
    progress: Progress = True,
    **settings: Any,
) -> NotebookRankingReport:
    """Tune every applicable family on a table, and return the ranking, which `print` shows as text.

    With `terms`, each model's error is also decomposed. The other arguments are those of `run`.
    """
    validate_flags(terms=terms)
    with configure_execution(n_jobs, progress) as report_status:
        source = open_source(experiment, target, features, settings, report_status)
        report = create_ranking_report(source.plan, source.tables, terms, report_status)
    return NotebookRankingReport(**vars(report), source=source)
