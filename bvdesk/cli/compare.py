"""`bvdesk compare`."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from bvdesk.cli.arguments import add_experiment_arguments, open_plan_from_arguments
from bvdesk.cli.subcommand import StatusCallback, Subcommand, format_json


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--terms", action="store_true", help="also decompose the error of each model")
    parser.add_argument("-o", "--output", type=Path, metavar="BEST.bvdesk", help="save the recommended model")
    add_experiment_arguments(parser)


def _format_ignored_options(arguments: argparse.Namespace) -> list[str]:
    """Return a note for each option that sets the model or its sweep."""
    from bvdesk.experiment.experiment import VISIBLE_FEATURES, Sweep
    from bvdesk.experiment.regularization import Regularization
    from bvdesk.models.registry import FAMILIES, FAMILY

    parameters = [VISIBLE_FEATURES]
    for family in FAMILIES.values():
        parameters += [*family.parameters, *family.category_parameters]
    tuned_keys = {FAMILY.name, *(parameter.name for parameter in parameters)}
    tuned_keys.update(field.name for field in (*fields(Regularization), *fields(Sweep)))
    options = ["--family"] if arguments.family else []
    options += [f"--set {key}" for key in dict(arguments.set) if key in tuned_keys]
    return [f"compare tunes every family, so {option} has no effect." for option in options]


def _execute_compare(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.api import create_ranking_report
    from bvdesk.experiment.experiment_file import SUFFIX
    from bvdesk.project.project import Project
    from bvdesk.project.project_file import save_project
    from bvdesk.utils.atomic_write import validate_output_path

    if arguments.output:
        validate_output_path(arguments.output, (SUFFIX,), [arguments.file])
    report = create_ranking_report(*open_plan_from_arguments(arguments, progress), arguments.terms, progress)
    notes = _format_ignored_options(arguments)
    if arguments.output:
        save_project(Project(report.recommended_experiment), arguments.output, [arguments.file])
        notes.append(f"Saved the recommended model as {arguments.output.name}.")
    report = replace(report, cautions=(*report.cautions, *notes))
    return format_json(report.as_dict()) if arguments.json else str(report)


SUBCOMMAND = Subcommand("tune and rank every model family", _add_arguments, _execute_compare)
