from dataclasses import replace
from pathlib import Path

import pytest

import bvdesk
from bvdesk.experiment.experiment import Experiment, Model
from bvdesk.experiment.experiment_file import load
from bvdesk.experiment.generator import Generator
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.experiment.regularization import Regularization
from bvdesk.experiment.table_data import TableData
from bvdesk.project.lesson import AnswerOption, Lesson, LessonStep, StepLayout
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.utils.errors import InputError

# Never regenerate this file: it represents files that users have already saved.
FORMAT_1_PATH = Path(__file__).parent / "format_1" / "synthetic_answers.bvdesk"

LESSON = Lesson(
    "Two models",
    (
        LessonStep(
            title="Look", text="Some **text**,\non two lines.", set=(("domain", (0, 2)),), plots=("fits",)
        ),
        LessonStep(
            title="Compare",
            set=(("degree", 9),),
            before=StepLayout(set=(("degree", 1),), hide=("cloud",)),
            controls=("degree",),
            question="Which is\nlarger?",
            choices=(AnswerOption("Bias²", "bias2 > variance"), AnswerOption("Variance", "variance > bias2")),
            claims=("variance > bias2",),
        ),
        LessonStep(title="Read", question="How large is the noise?", number="noise", within=0.2),
    ),
    experiment=Experiment(data=Generator(inputs="stratified")),
)
PROJECT = Project(
    Experiment(seed=3, repeats=40, data=Generator(inputs="stratified"), model=Model(degree=9)),
    (PinnedModel(Model(degree=12), Regularization("ridge", 0.001)), PinnedModel(Model("neighbors", k=5))),
    LessonProgress(LESSON, 2, "Student Ä", (StepResponse(2, "Bias²", "Variance", "Variance", right=True),)),
    ("abc",),
)


def test_a_format_1_file_with_pins_and_answers_still_opens():
    assert load_project(FORMAT_1_PATH) == PROJECT


def test_a_project_survives_a_round_trip(tmp_path):
    escaped_response = StepResponse(3, 'a\r\n"""\\', "=1+1", "0.09", right=False)
    project = replace(PROJECT, notebook=PROJECT.notebook.with_response(escaped_response))
    save_project(project, tmp_path / "a.bvdesk")
    assert load_project(tmp_path / "a.bvdesk") == project


def test_a_file_without_pins_or_notebook_is_a_plain_experiment(tmp_path):
    (tmp_path / "a.bvdesk").write_text("[model]\ndegree = 2")
    assert load_project(tmp_path / "a.bvdesk") == Project(Experiment(model=Model(degree=2)))


def test_a_project_file_runs_as_its_experiment():
    assert load(FORMAT_1_PATH) == PROJECT.experiment
    assert str(bvdesk.run(FORMAT_1_PATH)) == str(bvdesk.run(PROJECT.experiment))


def test_an_exercise_and_its_table_move_together(tmp_path):
    def create_project(directory):
        experiment = Experiment(data=TableData(str(directory / "t.csv"), "y", ("x",)))
        return Project(experiment, notebook=LessonProgress(replace(LESSON, experiment=experiment)))

    (tmp_path / "old").mkdir()
    save_project(create_project(tmp_path / "old"), tmp_path / "old" / "a.bvdesk")
    (tmp_path / "old").rename(tmp_path / "new")
    assert load_project(tmp_path / "new" / "a.bvdesk") == create_project(tmp_path / "new")


def test_answer_rows_include_unanswered_questions():
    assert PROJECT.notebook.get_answer_rows() == [
        ("Compare", "Which is larger?", "Bias²", "Variance", "right"),
        ("Read", "How large is the noise?", "", "", ""),
    ]


def test_a_project_too_large_to_load_is_not_written(tmp_path):
    project = Project(Experiment(data=TableData("t.csv", content=bytes(40_000_000))))
    with pytest.raises(InputError, match="larger than 50 MB"):
        save_project(project, tmp_path / "a.bvdesk")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "newer bvdesk"),
        ("pins = 3", "pins must be a list"),
        ("pins = [3]", "A pin must be a section"),
        ("[[pins]]\nseed = 1", "'seed' in a pin"),
        ("[[pins]]\n" * 7, "at most 6"),
        ("table_digests = [1]", "table_digests must be text"),
        ("notebook = 1", "must be a section"),
        ("[notebook]", "needs the key 'title'"),
        ("[notebook]\nstep = 2\nlesson = {title = 'a', step = [{title = 'b'}]}", "between 1 and 1"),
        ("[notebook]\nlesson = {title = 'a', step = [{title = 'b', text = '![](c)'}]}", "Step 1 .*image"),
    ],
)
def test_an_invalid_file_raises_an_error_that_names_the_cause(tmp_path, text, message):
    (tmp_path / "a.bvdesk").write_text(text)
    with pytest.raises(InputError, match=message):
        load_project(tmp_path / "a.bvdesk")
