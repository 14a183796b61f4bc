import csv
import json
import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage, QTextDocument

from bvdesk import run
from bvdesk.analysis.planning import create_plan
from bvdesk.api import open_plan
from bvdesk.cli import main
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Model
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.project.lesson import AnswerOption, Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.state.export_request import ExportRequest
from bvdesk.ui.export import pdf_report
from bvdesk.ui.export.figures import FigureRenderer
from bvdesk.ui.export.html_report import format_report_html
from bvdesk.ui.theme import Theme

pytestmark = pytest.mark.usefixtures("qapp")

SVG = "{http://www.w3.org/2000/svg}"
EXAMPLE = replace(OPENING_EXAMPLE, repeats=20)
MARKUP = "age<30 <b>&amp; <img src='x.png'>"


@pytest.fixture
def example_path(tmp_path):
    save_project(Project(EXAMPLE), tmp_path / "example.bvdesk")
    return tmp_path / "example.bvdesk"


@pytest.fixture
def table_path(tmp_path):
    x = np.random.default_rng(0).uniform(0, 9, (60, 2))
    lines = [f"{MARKUP},y", *(f"{a:.3f},{a + b / 9:.3f}" for a, b in x)]
    (tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "table.csv"


def run_export(input_path, name, *options):
    assert main(["export", str(input_path), "-o", str(input_path.parent / name), *options]) == 0
    return input_path.parent / name


def read_pixels(path):
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGB888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 3)


def read_svg_texts(svg):
    return [element.text for element in ElementTree.parse(svg).iter(f"{SVG}text")]


def count_pages(pdf):
    return pdf.read_bytes().count(b"/Type /Page\n")


def test_csv_matches_the_json_in_the_order_of_the_sweep_values(tmp_path, capsys):
    input_path = tmp_path / "e.bvdesk"
    input_path.write_text('repeats = 20\n[sweep]\nparameter = "degree"\nvalues = [2, 0, 1]')
    main(["run", str(input_path), "--json"])
    report = json.loads(capsys.readouterr().out)
    rows = list(csv.DictReader(run_export(input_path, "n.csv").read_text("utf-8-sig").splitlines()))
    expected = {name: report[name] for name in ("values", "train_error", "test_error", "cv_error")}
    expected |= {"training_size": report["training_size"], **report["terms"]}
    expected |= {f"standard_error_{name}": errors for name, errors in report["standard_error"].items()}
    assert expected["values"] == [2, 0, 1]
    for name, values in expected.items():
        assert [float(row[name]) for row in rows] == pytest.approx(values)


@pytest.mark.parametrize(("name", "loads_qt"), [("n.csv", False), ("m.py", False), ("p.png", True)])
def test_export_needs_no_display_and_only_images_import_qt(example_path, name, loads_qt):
    code = "import sys, bvdesk.cli; print(bvdesk.cli.main(sys.argv[1:]), 'PySide6' in sys.modules)"
    environment = {
        key: value for key, value in os.environ.items() if "DISPLAY" not in key and "QT_" not in key
    }
    command = [sys.executable, "-c", code, "export", example_path, "-o", example_path.parent / name]
    process = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    first_line, *_, last_line = process.stdout.splitlines()
    assert (first_line, last_line, process.stderr) == (f"Saved {name}.", f"0 {loads_qt}", "")


def test_png_is_16_by_9_in_the_light_theme_with_each_term_in_its_color(example_path):
    image = read_pixels(run_export(example_path, "p.png", "--plot", "decomposition"))
    assert image.shape == (1440, 2560, 3)
    assert (image[0] == 255).all()
    for term in ("bias2", "variance", "noise"):
        color = 0.85 * np.array(Theme().get_color(term).getRgb()[:3]) + 0.15 * 255
        assert (np.abs(image[::4, ::4] - color).max(axis=2) < 3).mean() > 0.01


def test_svg_point_positions_agree_with_the_axis_ticks(example_path):
    root = ElementTree.parse(run_export(example_path, "p.svg", "--plot", "fits")).getroot()
    ticks, marker_centers = [], []
    for group in root.iter(f"{SVG}g"):
        translation = np.array(group.get("transform", "matrix(1,0,0,1,0,0)")[7:-1].split(","), dtype=float)[
            4:
        ]
        for shape in group:
            coordinates = (shape.get("points") or shape.get("d") or "").translate(
                str.maketrans("MLCZ,", "     ")
            )
            xy = np.array(coordinates.split(), dtype=float).reshape(-1, 2) + translation
            if shape.tag == f"{SVG}polyline" and 0 < np.ptp(xy, axis=0).max() < 5:
                ticks.append(xy)
            elif (
                "C" in shape.get("d", "") and group.get("stroke") == "#ffffff" and group.get("fill") != "none"
            ):
                marker_centers.append((xy.min(axis=0) + xy.max(axis=0)) / 2)
    labels = [
        float(text.replace("−", "-"))
        for text in read_svg_texts(example_path.parent / "p.svg")
        if text[-1].isdigit() and len(text) < 6
    ]
    assert len(labels) == len(ticks)
    points = run(EXAMPLE).result.sweep_points[0].fit.points
    for axis, values in enumerate((points.x_axis_values, points.y)):
        axis_ticks = [
            (xy[0, axis], label) for xy, label in zip(ticks, labels, strict=True) if np.ptp(xy[:, axis]) == 0
        ]
        recovered_values = np.polyval(
            np.polyfit(*np.transpose(axis_ticks), 1), np.array(marker_centers)[:, axis]
        )
        assert recovered_values == pytest.approx(values, abs=0.005)


def test_outlier_fits_are_clipped_and_the_svg_has_no_bitmap(tmp_path):
    input_path = tmp_path / "outliers.bvdesk"
    input_path.write_text("repeats = 20\n[model]\ndegree = 15")
    root = ElementTree.parse(run_export(input_path, "p.svg", "--plot", "fits", "--no-settings")).getroot()
    clipped = [path for group in root.iter(f"{SVG}g") if group.get("clip-path") for path in group.iter()]
    curves = [path for path in root.iter(f"{SVG}path") if len(path.get("d")) > 1000]
    assert curves and all(curve in clipped for curve in curves)
    assert not list(root.iter(f"{SVG}image"))
    # Office programs ignore this effect, and would draw such lines as wide as the plot.
    stroked = [
        shape for group in root.iter(f"{SVG}g") if group.get("stroke", "none") != "none" for shape in group
    ]
    assert "non-scaling-stroke" not in {shape.get("vector-effect") for shape in stroked}
    assert (read_pixels(run_export(input_path, "p.png", "--plot", "fits"))[-12:] == 255).all()


def test_all_writes_a_non_blank_file_or_page_for_each_plot(example_path):
    options = ("--plot", "all", "--size", "640x360", "--set", "values=[1, 3, 5]")
    run_export(example_path, "p.png", *options)
    files = list(example_path.parent.glob("p-*.png"))
    assert {"fits", "decomposition", "curves", "errors", "dartboard", "trio", "coefficients", "map"} < {
        file.stem[2:] for file in files
    }
    assert all((read_pixels(file)[175:325, 475:] < 200).any() for file in files)
    assert count_pages(run_export(example_path, "p.pdf", *options)) == len(files)


def test_all_omits_plots_that_the_family_does_not_support(tmp_path):
    input_path = tmp_path / "e.bvdesk"
    input_path.write_text('repeats = 10\n[model]\nfamily = "neighbors"')
    run_export(input_path, "p.svg", "--plot", "all")
    assert (tmp_path / "p-trio.svg").exists()
    assert not (tmp_path / "p-coefficients.svg").exists()


def test_a_slide_names_the_model_the_pins_and_the_current_value(tmp_path):
    save_project(
        Project(EXAMPLE, (PinnedModel(Model("tree", depth=2)),)), input_path := tmp_path / "e.bvdesk"
    )
    svg_texts = read_svg_texts(run_export(input_path, "p.svg", "--plot", "errors"))
    assert "degree = 3" in svg_texts
    assert "Polynomial, degree 3" in "".join(svg_texts)
    assert "Pin A: Decision tree, depth 2" in "".join(svg_texts)


def test_markup_in_a_column_name_is_drawn_literally(table_path):
    assert MARKUP in "".join(
        read_svg_texts(run_export(table_path, "p.svg", "--plot", "fits", "--target", "y"))
    )


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("seed=0", "terms for all 60 rows"),
        ("max_rows=40", "terms for a sample of 40 rows"),
        ("size=20", "200 training sets of 20"),
    ],
)
def test_a_caption_names_the_rows_that_the_terms_are_for(table_path, setting, expected):
    svg_path = run_export(table_path, "p.svg", "--plot", "errors", "--set", setting)
    assert expected in "".join(read_svg_texts(svg_path))


def test_svg_is_valid_xml_with_control_characters_in_a_column_name(table_path):
    table_path.write_text(table_path.read_text("utf-8").replace(MARKUP, "bell\x07\x1bname"), "utf-8")
    assert "bell" in "".join(
        read_svg_texts(run_export(table_path, "p.svg", "--plot", "along-x", "--target", "y"))
    )


def test_the_notes_on_a_table_are_printed(table_path, capsys):
    run_export(table_path, "n.csv")
    assert "60 of 60 rows used" in capsys.readouterr().out


def test_a_slide_shows_the_current_model_even_if_the_sweep_omits_it(tmp_path):
    (input_path := tmp_path / "e.bvdesk").write_text(
        "repeats = 10\n[model]\ndegree = 7\n[sweep]\nvalues = [0, 1]"
    )
    assert "degree = 7" in read_svg_texts(run_export(input_path, "p.svg", "--plot", "errors"))


def test_a_pdf_is_the_report_unless_a_plot_is_named(example_path):
    assert count_pages(run_export(example_path, "r.pdf")) == 2
    assert count_pages(run_export(example_path, "p.pdf", "--plot", "main")) == 1


def test_a_heading_without_space_below_it_starts_a_new_page(example_path, monkeypatch):
    monkeypatch.setattr(pdf_report, "MIN_SECTION_HEIGHT", pdf_report.BODY_SIZE.height() - 100)
    assert count_pages(run_export(example_path, "r.pdf")) > 2


def test_the_report_has_every_section_and_escapes_student_text(tmp_path):
    lesson = Lesson(title="A <i>lab", steps=(LessonStep(title="First", question="Is a < b & c?"),))
    progress = LessonProgress(
        lesson, student="<s>Ann", responses=(StepResponse(1, "bias & co", MARKUP, right=False),)
    )
    project = Project(EXAMPLE.changed(degree=0), (PinnedModel(Model("tree", depth=2)),), progress)
    request, document = ExportRequest(project, create_plan(project.experiment)), QTextDocument()
    with FigureRenderer(request) as renderer:
        document.setHtml(format_report_html(request, renderer.plot_data, ""))
    expected_texts = ("A <i>lab", "<s>Ann", "Is a < b & c?", "bias & co", MARKUP, "wrong", "Underfitting.")
    for text in (*expected_texts, "sin(pi*x)", "A: Decision tree, depth 2", "seed 0"):
        assert text in document.toPlainText()
    long_progress = replace(progress, responses=(StepResponse(1, "word\n" * 200),))
    save_project(replace(project, notebook=long_progress), tmp_path / "e.bvdesk")
    assert count_pages(run_export(tmp_path / "e.bvdesk", "r.pdf")) > 4


def test_the_report_typesets_lesson_text_but_not_the_student_s():
    question = "Is $h_D$ biased?\n\n| term | value |\n|---|---|\n| noise | $\\sigma^2$ |"
    choices = (AnswerOption("$b^2 > 0$"), AnswerOption("No"))
    steps = (
        LessonStep(title="A", question=question, choices=choices),
        LessonStep(title="B", question="Why?"),
    )
    responses = (StepResponse(1, answer="$b^2 > 0$"), StepResponse(2, answer="$x_1$ costs *more*"))
    progress = LessonProgress(Lesson(title="Lab", steps=steps), responses=responses)
    request, document = ExportRequest(Project(EXAMPLE, (), progress), create_plan(EXAMPLE)), QTextDocument()
    with FigureRenderer(request) as renderer:
        document.setHtml(format_report_html(request, renderer.plot_data, ""))
    assert document.toHtml().count("<img") == 4  # the true function, and the lesson's three formulas
    assert document.toPlainText().count("$") == 2 and "$x_1$ costs *more*" in document.toPlainText()
    table = document.find("term", 0, QTextDocument.FindFlag.FindWholeWords).currentTable()
    assert (table.rows(), table.columns()) == (2, 2)


def test_the_report_on_a_table_leads_with_the_answer_the_ranking_and_the_remedies(table_path):
    plan, tables = open_plan(table_path, "y", overrides={"degree": 0, "repeats": 10})
    request, document = ExportRequest(Project(plan.experiment), plan, tables), QTextDocument()
    with FigureRenderer(request) as renderer:
        document.setHtml(format_report_html(request, renderer.plot_data, ""))
    expected_texts = ("Recommended:", "Underfitting", "Ranking", "More capacity: ", "MAE", MARKUP, "Notes")
    positions = [document.toPlainText().index(text) for text in expected_texts]
    assert positions == sorted(positions)


@pytest.mark.parametrize(
    ("output_name", "options", "expected_message"),
    [
        ("p.jpg", [], ".png, .svg, .pdf, .csv, .xlsx or .py"),
        ("n.csv", ["--plot", "fits"], ".png, .svg or .pdf"),
        ("p.png", ["--plot", "numbers"], "Choose from fits, decomposition, curves, errors"),
        ("p.png", ["--plot", "fits,absent"], "no plot called 'absent'"),
        ("n.csv", ["--title", "T"], ".png, .svg or .pdf"),
        ("p.png", ["--size", "100000x100000"], "200 to 8,000 pixels"),
        ("p.png", ["--size", "0x600"], "200 to 8,000 pixels"),
        ("p.png", ["--plot", "fits", "--ylim", "1000:"], "Set both limits"),
        ("p.png", ["--plot", "fits", "--ylim", "errors=0:1"], "errors, which is not in the figure"),
        ("p.png", ["--plot", "fits", "--ylim", "0:1e-320"], "times as long or as short"),
        ("p.png", ["--scenes", "1"], "no scene 1"),
        ("p.png", ["--figure", "bagging"], "either FILE or --figure"),
        ("absent/p.png", [], "Cannot write"),
        ("table.csv", [], "one of the files being read"),
    ],
)
def test_invalid_arguments_give_an_error_message_and_change_no_file(
    table_path, output_name, options, expected_message, capsys
):
    original_bytes = table_path.read_bytes()
    assert main(["export", str(table_path), "-o", str(table_path.parent / output_name), *options]) == 2
    assert expected_message in capsys.readouterr().err
    assert [path.read_bytes() for path in table_path.parent.iterdir()] == [original_bytes]


def test_the_table_of_an_experiment_is_never_overwritten(table_path, capsys):
    (input_path := table_path.parent / "e.bvdesk").write_text('[data]\ntable = "table.csv"')
    assert main(["export", str(input_path), "-o", str(table_path)]) == 2
    assert table_path.read_text("utf-8").startswith(MARKUP)
