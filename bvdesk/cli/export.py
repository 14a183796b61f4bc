"""`bvdesk export`."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bvdesk.cli.arguments import add_experiment_arguments, open_plan_from_arguments
from bvdesk.cli.subcommand import StatusCallback, Subcommand
from bvdesk.state.figure_options import EVERY_PANEL, Arrangement, AxisLimits, FigureOptions, parse_limits
from bvdesk.utils.errors import InputError

if TYPE_CHECKING:
    from bvdesk.project.scene import Scene
    from bvdesk.state.export_request import ExportRequest


def _parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())):
        raise argparse.ArgumentTypeError(f"expected WIDTHxHEIGHT in pixels, such as 1600x900, not {text!r}")
    return int(match[1]), int(match[2])


def _parse_panel_limits(text: str) -> tuple[str, AxisLimits]:
    if not (match := re.fullmatch(r"(?:([\w-]+)=)?([^:]*):([^:]*)", text)):
        raise argparse.ArgumentTypeError(f"expected LOW:HIGH or NAME=LOW:HIGH, such as 0:1.5, not {text!r}")
    try:
        return match[1] or EVERY_PANEL, parse_limits(match[2], match[3])
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    output_help = ".png or .svg for a slide, .pdf for the report, .csv or .xlsx for numbers, .py for a script"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help=output_help)
    add_experiment_arguments(parser, is_file_required=False)
    group = parser.add_argument_group("figures; each of these options makes a .pdf a slide too")
    plot_help = "fits, decomposition, curves, errors, dartboard or another view; a list (a,b); main; all"
    group.add_argument("--plot", metavar="NAME", help=plot_help)
    figure_help = "a figure of the gallery instead of FILE; an unknown name lists them"
    group.add_argument("--figure", metavar="NAME", help=figure_help)
    scenes_help = "saved scenes of FILE, counted from 1, side by side"
    group.add_argument("--scenes", type=int, nargs="+", metavar="NUMBER", help=scenes_help)
    group.add_argument(
        "--size", type=_parse_size, metavar="WIDTHxHEIGHT", help="in pixels; default: a 16:9 slide"
    )
    group.add_argument("--title", metavar="TEXT", help="the heading")
    group.add_argument("--caption", metavar="TEXT", help="a sentence below the plots")
    settings_help = "omit the line that names the model and the data"
    group.add_argument(
        "--no-settings", action="store_const", const=False, dest="show_settings", help=settings_help
    )
    log_help = "draw errors on a logarithmic axis"
    group.add_argument("--log", action=argparse.BooleanOptionalAction, dest="log_errors", help=log_help)
    layout_help = "how several plots are arranged"
    group.add_argument(
        "--layout", type=Arrangement, choices=list(Arrangement), dest="arrangement", help=layout_help
    )
    for axis in "xy":
        group.add_argument(
            f"--{axis}lim",
            type=_parse_panel_limits,
            action="append",
            dest=f"{axis}_limits",
            metavar="[NAME=]LOW:HIGH",
            help=f"the {axis} range of every plot, or of the plot NAME; an omitted limit is automatic",
        )


def _get_figure_changes(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the fields of `FigureOptions` that `arguments` set."""
    values = {name: getattr(arguments, name) for name in vars(FigureOptions())}
    return {
        name: dict(value) if isinstance(value, list) else value
        for name, value in values.items()
        if value is not None
    }


def _open_file(
    arguments: argparse.Namespace, progress: StatusCallback | None, is_image: bool
) -> ExportRequest:
    from bvdesk.api import is_experiment_file
    from bvdesk.project.project import Project
    from bvdesk.project.project_file import load_project
    from bvdesk.state.export_request import ExportRequest, include_current_value

    plan, tables = open_plan_from_arguments(arguments, progress)
    project = load_project(arguments.file) if is_experiment_file(arguments.file) else Project()
    return ExportRequest(
        replace(project, experiment=plan.experiment),
        include_current_value(plan) if is_image else plan,
        tables,
        progress=progress,
        scenes=_select_scenes(project.scenes, arguments, progress) if arguments.scenes else (),
    )


def _open_gallery_figure(arguments: argparse.Namespace, progress: StatusCallback | None) -> ExportRequest:
    from bvdesk.analysis.planning import create_plan
    from bvdesk.project.project import Project
    from bvdesk.state.export_request import ExportRequest
    from bvdesk.teaching.gallery_figures import FIGURES

    if (figure := FIGURES.get(arguments.figure)) is None:
        raise InputError(f"There is no figure called {arguments.figure!r}. Choose from {', '.join(FIGURES)}.")
    scenes = _select_scenes(figure.scenes, arguments, progress)
    plans = [create_plan(scene.experiment) for scene in scenes]
    is_described = [figure.find_scene_index(plan) for plan in plans] == list(range(len(figure.scenes)))
    options = FigureOptions(figure.title, figure.caption if is_described and not arguments.plot else "")
    return ExportRequest(
        Project(plans[0].experiment), plans[0], progress=progress, figure_options=options, scenes=scenes
    )


def _select_scenes(
    scenes: Sequence[Scene], arguments: argparse.Namespace, progress: StatusCallback | None
) -> list[Scene]:
    """Return those of `scenes` that `--scenes` numbers, or all, with the overrides in `arguments`."""
    selected = []
    for number in arguments.scenes or range(1, len(scenes) + 1):
        if not 1 <= number <= len(scenes):
            raise InputError(f"There is no scene {number}: the number of scenes is {len(scenes)}.")
        plan, _ = open_plan_from_arguments(arguments, progress, scenes[number - 1].experiment)
        selected.append(replace(scenes[number - 1], experiment=plan.experiment))
    return selected


def _validate_limit_names(options: FigureOptions, plot_names: Sequence[str]) -> None:
    for name in (*options.x_limits, *options.y_limits):
        if name not in (EVERY_PANEL, *plot_names):
            raise InputError(f"There are axis limits for {name}, which is not in the figure.")


def _execute_export(arguments: argparse.Namespace, progress: StatusCallback | None) -> str:
    from bvdesk.ui.export.plot_names import (
        ALL_PLOTS,
        MAIN_PLOTS,
        NAME_SEPARATOR,
        expand_plot_names,
        list_scene_plots,
    )
    from bvdesk.ui.export.writers import IMAGE_SUFFIXES, SUFFIXES, write_export
    from bvdesk.utils.atomic_write import validate_output_path

    if (arguments.file is None) == (arguments.figure is None):
        raise InputError("Give either FILE or --figure NAME.")
    changes = _get_figure_changes(arguments)
    FigureOptions(**changes)  # rejects invalid options before a table is read
    is_figure = bool(changes or arguments.scenes) or (arguments.plot, arguments.figure) != (None, None)
    validate_output_path(arguments.output, IMAGE_SUFFIXES if is_figure else SUFFIXES)
    suffix = arguments.output.suffix.lower()
    if arguments.file:
        request = _open_file(arguments, progress, is_image=suffix in IMAGE_SUFFIXES)
    else:
        request = _open_gallery_figure(arguments, progress)
    request.figure_options = replace(request.figure_options, **changes)
    selection = arguments.plot
    if selection is None and is_figure:
        selection = NAME_SEPARATOR.join(list_scene_plots(request.scenes[0])) if request.scenes else MAIN_PLOTS
    if selection not in (None, ALL_PLOTS):
        _validate_limit_names(request.figure_options, expand_plot_names(selection, request.display_options))
    message = write_export(request, arguments.output, selection, [arguments.file] if arguments.file else [])
    has_notes = suffix != ".py" and not request.scenes
    return "\n".join([message, *(request.get_notes() if has_notes else ())])


SUBCOMMAND = Subcommand("save plots, numbers, a report or a script", _add_arguments, _execute_export)
