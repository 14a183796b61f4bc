from dataclasses import replace
from itertools import combinations

import pytest

import bvdesk
from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment, Model, Sweep
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.experiment.table_data import TableData
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.project_file import load_project, save_project
from bvdesk.teaching.exercise import (
    CHOICE,
    RIGHT,
    VERDICT,
    LessonDraft,
    StepDraft,
    create_exercise,
    load_draft,
)
from bvdesk.teaching.findings import solve_step
from bvdesk.teaching.lesson_check import check_lesson
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson
from bvdesk.teaching.step_options import compute_step_options
from bvdesk.teaching.steps import create_step_experiment, create_step_project, relink_lesson_table
from bvdesk.teaching.variants import DEFAULT_VARIANT_COUNT, select_variant
from bvdesk.utils.errors import InputError

LINE = OPENING_EXAMPLE.changed(degree=1, repeats=20)


def create_lesson(*steps, **options):
    return LessonDraft("Week 3", steps=list(steps), **options).create_lesson()


def ask(kind, experiment=LINE, **fields):
    return StepDraft(experiment, question="What?", answer_kind=kind, **fields)


def save_and_load(lesson, path):
    save_project(create_exercise(lesson), path)
    return load_project(path).notebook


def create_table_experiment(path):
    path.write_text("x,y\n" + "".join(f"{i * 0.7},{i + i * 7 % 11}\n" for i in range(60)))
    return Experiment(repeats=20, data=TableData(str(path), "y", ("x",)))


def test_an_exercise_s_answers_equal_the_report_of_a_run():
    lesson = create_lesson(ask(VERDICT), ask("best"), ask("", pins=(PinnedModel(),)))
    report = bvdesk.run(LINE).as_dict()
    assert solve_step(lesson, 1).right_choices == ("Underfitting",) == (report["verdict"].capitalize(),)
    assert solve_step(lesson, 2).number == report["choices"]["optimum"]
    assert [step.requires_prediction for step in lesson.steps] == [True, True, False]
    assert create_step_project(LessonProgress(lesson, 3)).pins == (PinnedModel(),)
    assert [step.hide for step in lesson.steps] == [("pin0",), ("pin0",), ()]


def test_each_captured_step_has_exactly_its_experiment_in_any_order(tmp_path):
    table = create_table_experiment(tmp_path / "t.csv")
    experiments = [
        LINE.changed(penalty="ridge", sweep=Sweep("strength", (0.1, 1.0)), folds=3),
        LINE,
        table.changed(size=10, excluded=(3,), interactions=1),
        table.changed(model=Model("tree", depth=2)),
        Experiment(data=ClassGenerator(), model=Model("neighbors", k=3), loss="brier"),
    ]
    for ordered in (experiments, experiments[::-1]):
        lesson = create_lesson(*map(StepDraft, ordered), embeds_table=False)
        lesson = save_and_load(lesson, tmp_path / "a.bvdesk").lesson
        assert [create_step_experiment(lesson, number) for number in range(1, 6)] == ordered


def test_a_ticked_choice_is_right_and_with_no_tick_the_question_is_a_poll():
    lesson = create_lesson(
        ask(CHOICE, choices=[("A", ""), ("B", RIGHT), ("", "")]), ask(CHOICE, choices=[("A", ""), ("B", "")])
    )
    assert solve_step(lesson, 1).right_choices == ("B",) and not lesson.steps[1].is_graded


def test_a_lesson_opened_in_the_editor_is_saved_unchanged():
    path = list_built_in_lessons()[0]
    assert load_draft(path).create_lesson() == load_lesson(path)


def test_an_exercise_with_its_table_embedded_needs_no_other_file(tmp_path):
    experiment = create_table_experiment(tmp_path / "t.csv")
    expected = bvdesk.run(experiment).as_dict()["cv_error"]
    progress = save_and_load(
        create_lesson(StepDraft(experiment.changed(degree=0)), StepDraft(experiment)), tmp_path / "a.bvdesk"
    )
    (tmp_path / "t.csv").unlink()
    opened = create_step_project(replace(progress, step=2))
    assert bvdesk.run(opened.experiment).as_dict()["cv_error"] == expected


def test_a_lesson_s_table_is_relinked_only_if_its_file_is_missing(tmp_path):
    progress = LessonProgress(
        create_lesson(StepDraft(create_table_experiment(tmp_path / "t.csv")), embeds_table=False)
    )
    other_experiment = create_table_experiment(tmp_path / "u.csv")
    assert relink_lesson_table(progress, other_experiment) is progress
    (tmp_path / "t.csv").unlink()
    assert create_step_project(relink_lesson_table(progress, other_experiment)).experiment == other_experiment


def test_an_invalid_draft_is_rejected_with_its_step(tmp_path):
    first = StepDraft(create_table_experiment(tmp_path / "t.csv"))
    for step, message in (
        (StepDraft(LINE, text="{{oops}}"), "Unknown quantity 'oops'"),
        (StepDraft(LINE, answer_kind=VERDICT), "Type the question"),
        (ask(CHOICE), "two or more choices"),
        (StepDraft(create_table_experiment(tmp_path / "u.csv")), "one table"),
    ):
        with pytest.raises(InputError, match=f"Step 2.*{message}"):
            create_lesson(first, step)


def test_neighbours_answers_differ_by_more_than_the_tolerance():
    lesson = create_lesson(ask("bias2"), variants=DEFAULT_VARIANT_COUNT)
    assert select_variant(lesson, " Ab-12") == select_variant(lesson, "aB12") != lesson
    copies = [select_variant(lesson, f"s{2027001 + index}") for index in range(4)]
    answers = [solve_step(copy, 1).number for copy in copies]
    assert all(max(pair) > 1.25 * min(pair) for pair in combinations(answers, 2))
    for copy, number in zip(copies, answers, strict=True):  # bias² of a line is 1/2 − 3/π² at scale 1
        scale = create_step_experiment(copy, 1).data.noise / LINE.data.noise
        assert number == pytest.approx(scale**2 * 0.196, rel=0.05)


def test_the_check_gives_the_answers_and_reports_each_kind_of_problem():
    check = check_lesson(create_lesson(ask("noise", claims="bias2 > variance")))
    assert (check.problems, check.answers) == ((), ("Answer to step 1: 0.25",))
    lesson = create_lesson(
        ask("degree", claims="bias2 < variance"),
        ask(CHOICE, choices=[("A", RIGHT), ("B", RIGHT)]),
        variants=2,
    )
    false_claim, ambiguous_choices, same_answers = check_lesson(lesson).problems
    assert "Step 1" in false_claim and "bias2 < variance is false" in false_claim
    assert "2 choices are right" in ambiguous_choices and "Neighbours" in same_answers
    assert "too small to read" in check_lesson(create_lesson(ask("variance"))).problems[0]


def test_the_average_training_error_is_offered_only_where_it_is_plotted(tmp_path):
    assert "train_error" in compute_step_options(LINE).number_labels
    labels = compute_step_options(create_table_experiment(tmp_path / "table.csv")).number_labels
    assert "fit_train_error" in labels and "train_error" not in labels
