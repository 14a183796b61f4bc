"""Files of release 0.1.0 load with nothing lost.

That release saved the `.bvdesk` files in `format_1/`, and shipped the lesson. Never regenerate them.
"""

import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import bvdesk
from bvdesk import ClassGenerator, Experiment, Model, Reading, Regularization, Sweep, TableData, Validation
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.teaching.findings import grade_response, solve_step
from bvdesk.teaching.lesson_file import load_validated_lesson

DIRECTORY = Path(__file__).with_name("format_1")
TABLE_PATH, TEST_TABLE_PATH = DIRECTORY / "crops.csv", DIRECTORY / "crops_test.csv"
READING = Reading("utf-8", ";", ",", 1, kinds=(("soil", "category"),), missing_codes=(("yield", -99),))
EXPERIMENT = Experiment(
    seed=7,
    repeats=20,
    data=TableData(
        str(TABLE_PATH),
        target="yield",
        features=("dose", "soil"),
        size=12,
        rows="grouped",
        rows_by="site",
        missing="impute",
        excluded=(3, 5),
        test_table=str(TEST_TABLE_PATH),
        max_rows=1000,
        along="dose",
        reading=READING,
        task="regression",
    ),
    model=Model(degree=2),
    regularization=Regularization("elastic-net", 0.001, 0.3),
    sweep=Sweep("degree", (0, 1, 2, 3)),
    validation=Validation(4, 2),
)
PINS = (PinnedModel(Model(degree=1), Regularization("ridge", 0.1)), PinnedModel(Model("tree", 1, depth=2)))


@pytest.mark.parametrize("name", [path.stem for path in sorted(DIRECTORY.glob("*.bvdesk"))])
def test_loading_and_saving_keeps_every_key_and_value(tmp_path, name):
    path = shutil.copytree(DIRECTORY, tmp_path / "copy") / f"{name}.bvdesk"
    expected = tomllib.loads(path.read_text(encoding="utf-8"))
    save_project(load_project(path), saved_path := path.with_stem("saved"))
    assert tomllib.loads(saved_path.read_text(encoding="utf-8")) == expected


def test_an_experiment_loads_with_its_pins_and_the_digests_of_its_tables():
    digests = tuple(bvdesk.read_table(path, READING).digest for path in (TABLE_PATH, TEST_TABLE_PATH))
    assert load_project(DIRECTORY / "table_experiment.bvdesk") == Project(EXPERIMENT, PINS, None, digests)


def test_an_experiment_gives_the_numbers_that_release_0_1_0_computed():
    report = bvdesk.run(DIRECTORY / "table_experiment.bvdesk").as_dict()
    assert report["rows_used"] == 45
    assert report["cv_error"] == pytest.approx([38.88433, 1.174794, 1.223519, 1.476132], rel=1e-5)


def test_an_exercise_loads_with_its_embedded_table_pins_and_questions():
    progress = load_validated_lesson(DIRECTORY / "exercise.bvdesk")
    lesson = progress.lesson
    assert progress == LessonProgress(lesson)
    embedded = EXPERIMENT.changed(table="crops.csv", content=TABLE_PATH.read_bytes(), test_table=None)
    assert (lesson.title, lesson.experiment, lesson.pins) == ("Week 3", embedded, PINS)
    assert [(step.question, len(step.choices), step.number) for step in lesson.steps] == [
        ("Verdict?", 5, ""),
        ("Best degree?", 0, "best"),
        ("Why?", 0, ""),
    ]
    assert {(step.text, step.controls, step.plots, step.hide, step.log_errors) for step in lesson.steps} == {
        ("Look at the **fit**.", ("degree",), ("fits", "errors"), ("cloud",), True)
    }


def test_a_student_s_answers_to_an_exercise_load_and_are_graded_as_before():
    lesson = load_validated_lesson(DIRECTORY / "exercise.bvdesk").lesson
    responses = (
        StepResponse(1, "Overfitting", "About right", "About right", right=True),
        StepResponse(2, "3", "0", "1", right=False),
        StepResponse(3, answer='Two\r\nlines, "quoted"'),
    )
    progress = load_validated_lesson(DIRECTORY / "exercise_answers.bvdesk")
    assert progress == LessonProgress(lesson, 3, "Zoë", responses)
    for step, response in zip(lesson.steps, responses, strict=True):
        ungraded = replace(response, computed="", right=None)
        assert grade_response(ungraded, step, solve_step(lesson, response.step)) == response


def test_a_lesson_file_loads_as_the_lesson_that_was_saved_with_a_student_s_answers():
    lesson = load_validated_lesson(DIRECTORY / "lesson.bvlesson").lesson
    assert (lesson.title, len(lesson.steps)) == ("Decision boundaries", 4)
    assert lesson.experiment.data == ClassGenerator("moons", 100, 0.2)
    answer = "Some, where the classes overlap"
    expected = LessonProgress(lesson, 2, "Ada", (StepResponse(1, "None", answer, answer, right=True),))
    assert load_validated_lesson(DIRECTORY / "lesson_answers.bvdesk") == expected
