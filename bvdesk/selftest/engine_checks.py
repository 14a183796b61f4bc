"""The checks that run in a worker process. They iterate over the registries, so additions are covered."""

import importlib
import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from bvdesk import compare, run
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment, Model
from bvdesk.models.family import Family
from bvdesk.models.registry import FAMILIES
from bvdesk.project import lesson
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.selftest.check import Check, assert_true
from bvdesk.state.export_request import ExportRequest
from bvdesk.tables.reader import read_table
from bvdesk.tables.table import SUFFIXES
from bvdesk.teaching.findings import false_claims
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson, validate_lesson
from bvdesk.ui.export.plot_names import ALL_PLOTS
from bvdesk.ui.export.writers import IMAGE_SUFFIXES, write_export
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import Formula, typeset_formula
from bvdesk.utils.paths import RESOURCES, get_site_directory, list_site_files

REGRESSION_EXPERIMENT = OPENING_EXAMPLE.changed(repeats=20)
CLASSIFICATION_EXPERIMENT = Experiment(repeats=20, data=ClassGenerator(), model=Model("neighbors"))
# A table with this content for each suffix.
FIXTURE_DIRECTORY = RESOURCES / "selftest"
FIXTURE_HEADER = ("Quantité", "Intensité")
FIXTURE_ROWS = [(index + 0.5, index**2 + 0.25) for index in range(12)]
# Bytes that every exported file with the suffix contains.
_FILE_SIGNATURES = {
    ".png": b"\x89PNG",
    ".svg": b"<svg",
    ".pdf": b"%PDF",
    ".csv": b"test_error",
    ".py": b"sklearn",
    ".xlsx": b"xl/workbook.xml",
}


def create_engine_checks(output_directory: Path, thorough: bool) -> Iterator[Check]:
    """Yield picklable checks, which write their files to `output_directory`."""
    for family in FAMILIES.values():
        yield from islice(_create_family_checks(family), None if thorough else 1)
    for suffix in SUFFIXES if thorough else (".csv", ".xlsx"):
        yield Check(f"Table {suffix}", partial(_check_table, FIXTURE_DIRECTORY / f"table{suffix}"))
    yield Check("Saving", partial(_check_project_round_trip, output_directory / "project.bvdesk"))
    for index, (label, experiment, suffix, plot_name) in enumerate(_list_export_cases()):
        if thorough or (experiment, suffix, plot_name) == (REGRESSION_EXPERIMENT, ".png", None):
            output_path = output_directory / f"{index}_{suffix}"
            yield Check(f"Export {label}", partial(_check_export, experiment, output_path, plot_name))
    if thorough:
        yield Check("Comparison", _check_comparison)
    yield Check("Formulas", _check_typesetting)
    yield Check("Lessons", _check_built_in_lessons)
    for path in list_built_in_lessons() if thorough else ():
        yield Check(f"Lesson {path.stem}", partial(_check_lesson_claims, path))
    yield Check("The administrator's folder", _check_site_directory)


def _create_family_checks(family: Family) -> Iterator[Check]:
    for is_supported, task_label, experiment in (
        (family.regresses, "", REGRESSION_EXPERIMENT),
        (family.classifies, ", classes", CLASSIFICATION_EXPERIMENT),
    ):
        for penalty in family.penalties if is_supported else ():
            penalty_label = "" if penalty == "none" else f", {penalty}"
            yield Check(
                f"Model {family.name}{task_label}{penalty_label}",
                partial(_check_decomposition, experiment.changed(family=family.name, penalty=penalty)),
            )


def _list_export_cases() -> Iterator[tuple[str, Experiment, str, str | None]]:
    """Yield (label, experiment, suffix, plot_name)."""
    for task_label, experiment in (("", REGRESSION_EXPERIMENT), (", classes", CLASSIFICATION_EXPERIMENT)):
        for suffix in sorted({*IMAGE_SUFFIXES, *_FILE_SIGNATURES}):
            yield f"{suffix}{task_label}", experiment, suffix, None
        for suffix in IMAGE_SUFFIXES:
            yield f"{suffix}{task_label}, every plot", experiment, suffix, ALL_PLOTS


def _check_decomposition(experiment: Experiment) -> str:
    plan = create_plan(experiment).without_sweep()
    for library in plan.family.libraries:
        importlib.import_module(library)
    (point,) = run_sweep(plan).sweep_points
    terms, test_error = point.terms, point.test_error
    total = sum(term.value for term in terms.values())
    standard_error = math.hypot(test_error.standard_error, *(term.standard_error for term in terms.values()))
    assert_true(
        abs(total - test_error.value) <= 6 * standard_error,
        f"The terms sum to {total}, but the test error is {test_error.value}.",
    )
    return ", ".join(f"{name} {term.value:.8g}" for name, term in terms.items())


def _check_table(path: Path) -> str:
    columns = read_table(path).columns
    header = tuple(column.name for column in columns)
    rows = list(zip(*(column.values.tolist() for column in columns), strict=True))
    assert_true(header == FIXTURE_HEADER and rows == FIXTURE_ROWS, f"{path} was misread as {header}: {rows}.")
    return f"{len(rows)} rows read"


def _check_project_round_trip(path: Path) -> str:
    project = Project(OPENING_EXAMPLE.changed(seed=7))
    save_project(project, path)
    assert_true(
        load_project(path).experiment == project.experiment,
        f"The experiment read from {path} differs from the one that was saved.",
    )
    return "saved and read back"


def _check_export(experiment: Experiment, output_path: Path, plot_name: str | None) -> str:
    write_export(ExportRequest(Project(experiment), create_plan(experiment)), output_path, plot_name)
    suffix = output_path.suffix
    contents = [path.read_bytes() for path in output_path.parent.glob(f"{output_path.stem}*{suffix}")]
    assert_true(
        contents and all(_FILE_SIGNATURES[suffix] in content for content in contents),
        f"The export to {output_path} did not write a valid {suffix} file.",
    )
    return f"{sum(map(len, contents)) / 1000:,.0f} kB"


def _check_comparison() -> str:
    path = RESOURCES / "data" / "engel.csv"
    ranking = compare(path, progress=False).as_dict()
    recommended = ranking["recommended"]
    assert_true(
        recommended["cv_error"] < ranking["baseline_error"] / 2,
        f"No model explains half of the variance in {path}; the best is {recommended}.",
    )
    assert_true("metrics" in run(path, progress=False).as_dict(), f"The report on {path} has no metrics.")
    return f"{len(ranking['models'])} families ranked"


def _check_typesetting() -> str:
    width = typeset_formula(Formula(r"\mathbb{E}_D[\text{bias}^2]")).width
    assert_true(width > 1, f"A formula was typeset with a width of {width} em.")
    return "typeset"


def _check_built_in_lessons() -> str:
    lessons = [load_lesson(path) for path in list_built_in_lessons()]
    assert_true(lessons, "No built-in lesson was found.")
    return f"{len(lessons)} read"


def _check_lesson_claims(path: Path) -> str:
    loaded_lesson = load_lesson(path)
    failures = list(false_claims(loaded_lesson))
    assert_true(not failures, " ".join(failures))
    return f"{len(loaded_lesson.steps)} steps run, and every claim holds"


def _check_site_directory() -> str:
    lesson_paths, table_paths = list_site_files([lesson.SUFFIX]), list_site_files(SUFFIXES)
    for path in lesson_paths:
        try:
            validate_lesson(load_lesson(path))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    for path in table_paths:
        read_table(path)
    return f"lessons {len(lesson_paths)}, tables {len(table_paths)}, in {get_site_directory()}"
