import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

from bvdesk.analysis.planning import create_plan
from bvdesk.cli import main
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Sweep
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.project.scene import Scene
from bvdesk.state.export_request import ExportRequest
from bvdesk.state.figure_options import EVERY_PANEL, Arrangement, AxisLimits, FigureOptions
from bvdesk.teaching.gallery_figures import FIGURES
from bvdesk.ui.export.figures import FigureRenderer
from bvdesk.ui.export.panels import list_plot_titles
from bvdesk.ui.export.plot_names import list_scene_plots
from bvdesk.utils.errors import InputError

pytestmark = pytest.mark.usefixtures("qapp")

EXAMPLE = replace(OPENING_EXAMPLE, repeats=10, sweep=Sweep("degree", (1, 3, 5)))


@pytest.fixture
def export(tmp_path):
    """A function that runs `bvdesk export` on a file with two scenes, and returns the output's path."""

    def run_export(name, *options, experiment=EXAMPLE):
        scenes = (Scene("Low", EXAMPLE.changed(degree=1)), Scene("High", EXAMPLE.changed(degree=5)))
        save_project(Project(experiment, scenes=scenes), tmp_path / "e.bvdesk")
        assert main(["export", str(tmp_path / "e.bvdesk"), "-o", str(tmp_path / name), *options]) == 0
        return tmp_path / name

    return run_export


def create_renderer(scenes=(), **options):
    plan = create_plan(EXAMPLE)
    return FigureRenderer(
        ExportRequest(Project(EXAMPLE), plan, figure_options=FigureOptions(**options), scenes=scenes)
    )


def read_svg_text(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(element.text.strip() for element in texts)


def test_size_is_that_of_the_file_in_every_format(export):
    png, svg, pdf = (
        export(f"p.{suffix}", "--plot", "curves", "--size", "960x1200") for suffix in ("png", "svg", "pdf")
    )
    assert QImage(str(png)).size().toTuple() == (960, 1200)
    assert ElementTree.parse(svg).getroot().get("viewBox") == "0 0 960 1200"
    media_box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", pdf.read_bytes())
    assert tuple(map(float, media_box.groups())) == (720, 900)  # points, at 96 pixels per inch


def test_the_title_and_the_caption_are_drawn_literally(export):
    text = read_svg_text(export("p.svg", "--title", "<b>$5 & $x$", "--caption", "a *b*", "--no-settings"))
    assert "<b>$5 & $x$" in text and "a *b*" in text and "training sets" not in text


def test_curves_are_lines_and_decomposition_is_stacked():
    with create_renderer() as renderer:
        shapes = [
            {entry.key: entry.shape for entry in panel.plots[0].layers.legend_entries}["variance"]
            for panel in renderer.create_panels("curves,decomposition")
        ]
    assert shapes == ["line", "area"]


def test_limits_and_the_logarithmic_axis_reach_their_panels():
    y_limits = {EVERY_PANEL: AxisLimits(0.01, 7), "fits": AxisLimits(-3, None)}
    with create_renderer(
        log_errors=True, x_limits={"errors": AxisLimits(2, 4)}, y_limits=y_limits
    ) as renderer:
        fits, errors = (plot.layers for plot, _ in renderer.create_slide("fits,errors").plots)
        assert (errors.x_scale.start, errors.x_scale.end) == (2, 4)
        assert (errors.y_scale.start, errors.y_scale.end, errors.y_scale.kind) == (0.01, 7, "log")
        assert fits.y_scale.start == -3 and 1 < fits.y_scale.end < 4 and fits.x_scale.start < -0.9


@pytest.mark.parametrize(
    ("arrangement", "expected_counts"),
    [(None, (3, 1)), (Arrangement.COLUMN, (1, 3)), (Arrangement.WINDOW, (2, 2))],
)
def test_panels_are_arranged_in_order_without_overlap(arrangement, expected_counts):
    with create_renderer(arrangement=arrangement) as renderer:
        plots, rects = zip(*renderer.create_slide("errors,fits,curves").plots, strict=True)
        assert plots[1].title == "Fitted curves"
    corners = [rect.topLeft().toTuple() for rect in rects]
    assert corners == sorted(corners)
    assert tuple(len(set(values)) for values in zip(*corners, strict=True)) == expected_counts
    assert not any(rects[index - 1].intersects(rect) for index, rect in enumerate(rects))


def test_panels_that_do_not_fit_are_rejected():
    with create_renderer(size=(200, 800)) as renderer, pytest.raises(InputError, match="do not fit"):
        renderer.create_slide("main,trio")


def test_scenes_side_by_side_share_their_y_range():
    scenes = [Scene("Quiet", EXAMPLE.changed(noise=0.1)), Scene("Noisy", EXAMPLE.changed(noise=2))]
    with create_renderer(scenes) as renderer:
        quiet, noisy = (plot.layers.y_scale for plot, _ in renderer.create_slide("errors").plots)
    assert quiet.end == noisy.end > 2**2


def test_scenes_keep_their_own_legends_if_these_hold_values():
    scenes = [Scene("Low", EXAMPLE.changed(degree=1)), Scene("High", EXAMPLE.changed(degree=5))]
    with create_renderer(scenes) as renderer:
        plots = [plot for plot, _ in renderer.create_slide("dartboard").plots]
        assert [bool(plot.layers.legend_entries) for plot in plots] == [False, False, True, True]


def test_scenes_name_shared_settings_once_and_their_own_each(export):
    text = read_svg_text(export("p.svg", "--scenes", "2", "1", "--plot", "fits", "--set", "noise=0.25"))
    assert text.index("High") < text.index("Low")
    for phrase in ("degree 1", "degree 5", "noise σ = 0.25", "true function"):
        assert text.count(phrase) == 1


@pytest.mark.parametrize(
    ("function", "is_typeset"), [("sin(pi*x)/2", True), ("+".join(["sin(x)"] * 40), False)]
)
def test_the_caption_s_formula_is_typeset_as_vectors_if_it_fits(export, function, is_typeset):
    path = export("p.svg", "--plot", "errors", experiment=EXAMPLE.changed(function=function))
    glyph_count = path.read_text("utf-8").count('<g fill="#5c6470" fill-opacity="1" stroke="none"')
    assert ("sin(" not in read_svg_text(path), glyph_count > 8) == (is_typeset, is_typeset)


@pytest.mark.parametrize(
    ("options", "has_caption"), [(["--set", "seed=3"], True), (["--set", "noise=0"], False)]
)
def test_a_gallery_figure_has_its_caption_unless_an_override_could_falsify_it(tmp_path, options, has_caption):
    assert main(["export", "--figure", "three-fits", "-o", str(tmp_path / "p.svg"), *options]) == 0
    text = read_svg_text(tmp_path / "p.svg")
    assert FIGURES["three-fits"].title in text and ("another sample" in text) == has_caption


def test_an_unknown_figure_lists_the_gallery(tmp_path, capsys):
    assert main(["export", "--figure", "absent", "-o", str(tmp_path / "p.svg")]) == 2
    assert ", ".join(FIGURES) in capsys.readouterr().err


def test_every_scene_of_the_gallery_shows_plots_that_can_be_exported():
    for figure in FIGURES.values():
        for scene in figure.scenes:
            assert list_scene_plots(scene) == list_scene_plots(figure.scenes[0])
            assert set(list_scene_plots(scene)) <= list_plot_titles(create_plan(scene.experiment)).keys()
