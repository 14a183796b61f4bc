"""Exporting by file suffix, for the window and the command line. Qt is imported only for image formats."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.reporting.report import Report
from bvdesk.reporting.script import generate_script
from bvdesk.state.export_request import ExportRequest
from bvdesk.ui.export.plot_names import ALL_PLOTS, MAIN_PLOTS, get_plot_path
from bvdesk.utils.atomic_write import validate_output_path, write_atomically
from bvdesk.utils.table_writer import write_table

IMAGE_SUFFIXES = (".png", ".svg", ".pdf")
SUFFIXES = (*IMAGE_SUFFIXES, ".csv", ".xlsx", ".py")
RENDERING_MODULES = ("bvdesk.ui.export.pdf_report", "ziamath")  # Qt, every plot, and the typesetter
PREVIEW_SCALE = 1.5  # image pixels per layout pixel


class Preview(NamedTuple):
    """A PNG file, and the caches of its `ExportRequest`, so that the next preview computes nothing twice."""

    png: bytes
    evaluator: Evaluator
    job_results: dict[tuple[str, Hashable], object]


def write_export(
    request: ExportRequest, output_path: Path, selection: str | None, input_paths: Iterable[Path] = ()
) -> str:
    """Write `request` in the format of `output_path`, and return a message that names the written files.

    A PDF is the report if `selection`, a value of `--plot`, is None.
    `input_paths` and the experiment's tables are never replaced.
    """
    suffix = output_path.suffix.lower()
    experiments = [request.plan.experiment, *(scene.experiment for scene in request.project.scenes)]
    tables = (experiment.table_data for experiment in experiments)
    protected_paths = [
        *input_paths,
        *(path for data in tables if data for path in (data.table, data.test_table)),
    ]
    validate_output_path(output_path, SUFFIXES, protected_paths)
    if suffix in (".csv", ".xlsx"):
        columns = Report(request.plan, request.get_result(request.plan)).as_columns()
        write_table(output_path, columns, zip(*columns.values(), strict=True), protected_paths)
        return f"Saved {output_path.name}."
    if suffix == ".py":
        contents = {output_path: generate_script(request.plan).encode()}
    else:
        contents = _render_files(request, output_path, selection)
    for path in contents:  # all before the first write, so that a rejected path leaves no partial export
        validate_output_path(path, (suffix,), protected_paths)
    for path, content in contents.items():
        write_atomically(path, content, (suffix,), protected_paths)
    return f"Saved {', '.join(path.name for path in contents)}."


def render_png(request: ExportRequest, selection: str) -> bytes:
    """Return the slide of `selection` as a PNG file, for the clipboard."""
    (content,) = _render_files(request, Path("clipboard.png"), selection).values()
    return content


def render_preview(request: ExportRequest, selection: str) -> Preview:
    """Return the slide of `selection` at screen resolution. Its layout does not depend on the resolution."""
    from bvdesk.ui.export import figures, formats  # deferred: these import Qt

    with figures.FigureRenderer(request) as renderer:
        figure = renderer.create_slide(selection)
        figure.pixel_size = (figure.layout_size * PREVIEW_SCALE).toSize()
        return Preview(formats.encode_png(figure), request.evaluator, request.job_results)


def _render_files(request: ExportRequest, output_path: Path, selection: str | None) -> dict[Path, bytes]:
    from bvdesk.ui.export import figures, formats, pdf_report  # deferred: these import Qt

    suffix = output_path.suffix.lower()
    with figures.FigureRenderer(request) as renderer:
        if suffix == ".pdf" and selection is None:
            return {output_path: pdf_report.render_report_pdf(renderer)}
        if selection == ALL_PLOTS:
            slides = {
                get_plot_path(output_path, name): slide
                for name, slide in renderer.create_all_slides().items()
            }
        else:
            slides = {output_path: renderer.create_slide(selection or MAIN_PLOTS)}
        if suffix == ".pdf":
            return {output_path: formats.encode_slides_pdf(list(slides.values()))}
        encode_slide = formats.encode_png if suffix == ".png" else formats.encode_svg
        return {path: encode_slide(slide) for path, slide in slides.items()}
