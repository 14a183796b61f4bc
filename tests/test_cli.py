import csv
import io
import json
import os
import re
import subprocess
import sys
import types

import numpy as np
import pytest

import bvdesk
from bvdesk.analysis.planning import create_plan
from bvdesk.cli import main
from tests.analysis.builders import compute_current_point


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for library in ("OPENBLAS", "OMP", "MKL"):
        monkeypatch.setenv(f"{library}_NUM_THREADS", "1")
    x, noise = np.random.default_rng(0).random((2, 80))
    rows = [f"{x_value},{y_value}" for x_value, y_value in zip(x, 3 * x + noise, strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(["größe,y", *rows, "?,1"]), encoding="utf-8")
    (tmp_path / "dates.csv").write_text(
        "day,y\n" + "".join(f"0{day}/02/2024,{day * day % 7}.5\n" for day in range(1, 10))
    )
    (tmp_path / "a.bvdesk").write_text("repeats = 20\n[sweep]\nvalues = [3, 0, 1]")
    (tmp_path / "t.bvdesk").write_text('[data]\ntable = "t.csv"\n[model]\ndegree = 1')
    (tmp_path / "bad.bvdesk").write_text("[model]\ndegre = 1")


def run_main(capsys, *argv):
    """Return the output of a successful command, parsed if it is JSON."""
    assert main(argv) == 0
    stdout, stderr = capsys.readouterr()
    assert stderr == ""
    return json.loads(stdout) if "--json" in argv else stdout


def read_header(directory):
    return (directory / "out.csv").read_text("utf-8-sig").splitlines()[0]


def run_python(*argv, **options):
    return subprocess.run([sys.executable, *argv], check=False, stderr=subprocess.PIPE, **options)


def test_json_has_one_entry_for_each_value_in_the_order_of_the_file(capsys):
    report = run_main(capsys, "run", "a.bvdesk", "--json")
    assert (report["parameter"], report["values"], report["training_size"]) == ("degree", [3, 0, 1], [30] * 3)
    assert list(report["standard_error"]) == [*report["terms"], "train_error", "test_error", "cv_error"]
    assert report["terms"]["bias2"][1] == pytest.approx(0.5, abs=0.02)
    assert report == bvdesk.run("a.bvdesk").as_dict() == bvdesk.run(bvdesk.load("a.bvdesk")).as_dict()


def test_run_uses_the_target_and_features_options(capsys):
    report = run_main(capsys, "run", "t.csv", "--json", "--target", "größe", "--features", "y")
    assert (report["target"], report["features"], report["rows_used"]) == ("größe", ["y"], 80)
    assert len(report["all_rows_error"]) == len(report["values"])
    assert "80 of 81 rows used: größe is missing in 1." in report["notes"]


def test_set_gives_the_result_of_the_same_keys_in_a_file(capsys, tmp_path):
    (tmp_path / "b.bvdesk").write_text(
        'repeats = 5\n[data]\nfunction = "2"\n[regularization]\npenalty = "ridge"\n'
        '[sweep]\nparameter = "strength"\nvalues = [0.1, 1]'
    )
    assignments = "repeats=5", "function=2", "penalty=ridge", "sweep.parameter=strength", "values=[0.1, 1]"
    report = run_main(capsys, "run", "a.bvdesk", "--json", *(f"--set={text}" for text in assignments))
    assert report == bvdesk.run("b.bvdesk").as_dict()


def test_flags_set_the_family_the_rows_and_the_target_transform(capsys, tmp_path):
    options = "--family neighbors --rows ordered --rows-by größe --target y --target-transform log"
    run_main(capsys, "export", "t.csv", "-o", "out.csv", "--set", "values=[5]", *options.split())
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    data = bvdesk.TableData("t.csv", "y", rows="ordered", rows_by="größe", target_transform="log")
    plan = create_plan(bvdesk.Experiment(data=data, model=bvdesk.Model("neighbors", k=5)))
    assert float(row["cv_error"]) == pytest.approx(compute_current_point(plan).cv_error.value)


def test_a_new_target_resets_the_task_and_the_plot_axis(capsys, tmp_path):
    (tmp_path / "c.csv").write_text("x,y,z\n" + "".join(f"{i % 7}.5,{i % 11}.5,{i % 2}\n" for i in range(40)))
    (tmp_path / "c.bvdesk").write_text(
        '[data]\ntable = "c.csv"\ntarget = "y"\nfeatures = ["x", "z"]\nalong = "z"\ntask = "regression"'
    )
    options = ["--target", "z", "--set", "values=[1]", "--set", "repeats=4", "-o", "out.csv"]
    run_main(capsys, "export", "c.bvdesk", *options)
    assert "score_held_out,score_predicting_the_commonest_class,skill_training" in read_header(tmp_path)
    run_main(capsys, "export", "c.csv", "--task", "regression", *options)
    assert "rmse_held_out" in read_header(tmp_path)


def test_compare_saves_an_experiment_that_reproduces_the_recommended_error(capsys, tmp_path):
    (tmp_path / "out").mkdir()
    report = run_main(capsys, "compare", "t.csv", "--target", "y", "--json", "-o", "out/best.bvdesk")
    errors = [model["cv_error"] for model in report["models"]]
    assert len(errors) > 2 and errors == sorted(errors)
    plan = create_plan(bvdesk.load("out/best.bvdesk"))
    assert compute_current_point(plan).cv_error.value == pytest.approx(report["recommended"]["cv_error"])


def test_text_report_prints_each_error_of_a_table_once(capsys):
    header = run_main(capsys, "run", "t.bvdesk").splitlines()[0]
    assert header.split()[-3:] == ["noise", "train_error", "cv_error"]


def test_text_report_has_the_verdict_and_optionally_the_remedies(capsys):
    assert "At degree = 1: About right" in run_main(capsys, "run", "t.bvdesk")
    assert "More data: Training size 30 → 60" in run_main(capsys, "run", "a.bvdesk", "--remedies")
    assert run_main(capsys, "run", "a.bvdesk", "--remedies", "--json")["remedies"][0]["error"] < 0


def test_run_reports_skipped_lines_but_not_ambiguities_in_unused_columns(capsys, tmp_path):
    rows = "".join(f"0{day}/02/2024,{day * day % 7}.5,{day * day % 5}.5\n" for day in range(1, 10))
    (tmp_path / "noted.csv").write_text(f"# A comment\nday,x,y\n{rows}")
    text = run_main(capsys, "run", "noted.csv", "--target", "y", "--features", "x")
    assert "A comment" in text and "--day-first" not in text


def test_inspect_reports_an_ambiguity_and_accepts_its_option(capsys):
    assert "--day-first" in run_main(capsys, "inspect", "dates.csv")
    for option, last_date in (("--day-first", "2024-02-09"), ("--month-first", "2024-09-02")):
        assert run_main(capsys, "inspect", "dates.csv", option, "--json")["columns"][0]["last"] == last_date


def test_inspect_applies_every_reading_option(capsys, tmp_path):
    (tmp_path / "odd.txt").write_bytes("a\tb\né\tc\n1,234\t5\n2,345\t6\n".encode("cp850"))
    options = ["--encoding", "cp850", "--separator", "tab", "--decimal", ",", "--header-row", "2"]
    column = run_main(capsys, "inspect", "odd.txt", "--json", *options)["columns"][0]
    assert (column["name"], column["mean"]) == ("é", pytest.approx(1.7895))


def test_predict_prints_the_equation_and_writes_the_file(capsys, tmp_path):
    assert run_main(capsys, "predict", "t.bvdesk", "-o", "out.csv", "t.csv").startswith("y = ")
    assert len((tmp_path / "out.csv").read_bytes().splitlines()) == 82


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("run absent.bvdesk", "absent.bvdesk"),
        ("run .", "not a file"),
        ("run bad.bvdesk", "Did you mean 'degree'"),
        ("run t.csv --target z", "no column 'z'"),
        ("run a.bvdesk --target y", "generates its data"),
        ("run dates.csv --target y --features day", "--day-first"),
        ("run t.csv --set degre=2", "Did you mean 'degree'"),
        ("run t.csv --set degree=high", "degree must be a number"),
        ("run t.csv --set depth=2", "for the family 'polynomial'"),
        ("run t.csv --family shrub", "family must be one of"),
        ("run a.bvdesk --rows ordered", "generates its data"),
        ("compare a.bvdesk", "needs a table"),
        ("compare t.csv -o best.csv", "must end in .bvdesk"),
        ("compare t.bvdesk -o t.bvdesk", "being read"),
        ("inspect absent.csv", "absent.csv"),
        ("inspect t.csv --encoding runic", "encoding"),
        ("predict a.bvdesk -o out.csv", "generated data"),
        ("predict t.bvdesk -o t.bvdesk", "being read"),
        ("predict absent.csv -o a.bvdesk", "must end in .csv"),
        ("predict absent.csv -o out.xls", "must end in .csv"),
        ("predict t.bvdesk -o t.csv", "being read"),
        ("predict t.bvdesk -o absent/out.csv", "Cannot write"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(capsys, command_line, expected_message):
    assert main(command_line.split()) == 2
    stdout, stderr = capsys.readouterr()
    assert stdout == "" and expected_message in stderr


def test_arguments_without_a_subcommand_open_the_window(monkeypatch):
    opened_names = []
    launcher = types.SimpleNamespace(open_window=lambda path: opened_names.append(path and path.name) or 7)
    monkeypatch.setitem(sys.modules, "bvdesk.ui.launcher", launcher)
    assert (main([]), main(["t.csv"]), opened_names) == (7, 7, [None, "t.csv"])


def test_progress_is_written_to_a_terminal_and_cleared(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    main(["run", "a.bvdesk"])
    assert "20 of 20 training sets" in terminal.getvalue() and terminal.getvalue().endswith(" " * 70 + "\r")


@pytest.mark.parametrize(("encoding", "expected"), [("ascii", "bias^2"), ("cp1252", "from größe")])
def test_unencodable_output_is_replaced_with_ascii(encoding, expected):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    process = run_python(
        "-m", "bvdesk", "run", "t.bvdesk", "--remedies", stdout=subprocess.PIPE, env=environment
    )
    text = process.stdout.decode(encoding)
    assert process.returncode == 0 and expected in text and "lambda" in text


def test_closed_stdout_pipe_exits_with_0():
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    process = run_python("-m", "bvdesk", "run", "a.bvdesk", stdout=write_fd)
    os.close(write_fd)
    assert (process.returncode, process.stderr) == (0, b"")


def test_version_is_run_main():
    process = run_python("-m", "bvdesk", "--version", stdout=subprocess.PIPE, text=True)
    assert process.stdout == f"bvdesk {bvdesk.__version__}\n"


def test_importing_loads_no_numpy_and_running_loads_no_qt():
    code = """
import sys, bvdesk, bvdesk.cli
assert "numpy" not in sys.modules
from bvdesk import *
run(Experiment(repeats=2))
assert not {"PySide6", "sklearn", "scipy"} & set(sys.modules)
"""
    assert run_python("-c", code).stderr == b""


def test_memory_error_exits_with_2_and_a_message(capsys, monkeypatch):
    monkeypatch.setattr("bvdesk.api.open_plan", lambda *arguments: np.empty(2**58))
    assert main(["run", "t.csv"]) == 2
    assert "not enough memory" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(("argument", "has_display_variable"), [("t.csv", False), ("check", True)])
def test_without_a_display_the_window_exits_with_2(tmp_path, argument, has_display_variable):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment |= {"QT_QPA_PLATFORM": "xcb"}
    if has_display_variable:
        environment["DISPLAY"] = str(tmp_path / "absent-socket")
    process = run_python("-m", "bvdesk", argument, env=environment, text=True)
    assert process.returncode == 2
    assert "bvdesk run" in process.stderr and "Traceback" not in process.stderr


def test_noise_sweep_keeps_the_swept_sigma_apart_from_the_noise_term(capsys, tmp_path):
    (tmp_path / "noise.bvdesk").write_text('repeats = 10\n[sweep]\nparameter = "noise"\nvalues = [0.5, 2]')
    header, *rows = run_main(capsys, "run", "noise.bvdesk").splitlines()[:3]
    assert re.split(" {2,}", header)[:4] == ["noise (swept)", "bias2", "variance", "noise"]
    expected = [(0.5, 0.25), (2, 4)]
    assert [(float(row.split()[0]), float(row.split()[3])) for row in rows] == expected
    run_main(capsys, "export", "noise.bvdesk", "-o", "out.csv")
    csv_rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(float(row["values"]), float(row["noise"])) for row in csv_rows] == expected


@pytest.mark.parametrize(("noise", "expected"), [(0.001, "1.00×10^-6"), (1e6, "1.00×10^12")])
def test_an_exponent_is_readable_in_a_code_page(tmp_path, monkeypatch, noise, expected):
    (path := tmp_path / "a.bvdesk").write_text(f"repeats = 4\n[data]\nnoise = {noise}\n")
    monkeypatch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["run", str(path)]) == 0
    text = stdout.buffer.getvalue().decode("cp1252")
    assert expected in text and "\\u" not in text
