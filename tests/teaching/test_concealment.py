from dataclasses import replace

import pytest

from bvdesk.project.lesson import AnswerOption, Lesson, LessonStep, StepLayout
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.teaching.concealment import create_concealed_layout, find_asked_quantities, find_open_questions
from bvdesk.teaching.expression import find_quantity_names
from bvdesk.teaching.findings import LIVE_EXPRESSION
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson

VERDICT_CHOICES = (
    AnswerOption("Yes", 'verdict == "overfitting"'),
    AnswerOption("No", 'verdict != "overfitting"'),
)
RESULT_LAYERS = {"verdict", "zones", "best", "values"}


def create_progress(lesson, step_number, answered_steps=()):
    """Return the progress just after the prediction at `step_number`."""
    progress = LessonProgress(lesson, step_number).with_response(StepResponse(step_number, "1"))
    for number in answered_steps:
        progress = progress.with_response(StepResponse(number, "1", "1"))
    return progress


def get_layout(**step_fields):
    lesson = Lesson("T", (LessonStep(title="S", question="Q?", **step_fields),))
    return create_concealed_layout(create_progress(lesson, 1))


@pytest.mark.parametrize("path", list_built_in_lessons(), ids=lambda path: path.stem)
def test_every_shipped_step_hides_its_answer_until_it_is_given_and_keeps_its_plots(path):
    lesson = load_lesson(path)
    for number, step in enumerate(lesson.steps, 1):
        if step.is_graded:
            layout = create_concealed_layout(create_progress(lesson, number, range(1, number)))
            assert set(layout.hide) >= RESULT_LAYERS, step.title
            assert layout.plots == tuple(name for name in step.plots if name != "remedies") != (), step.title
            if find_quantity_names(step.number) - {"best"}:
                assert "readouts" in layout.hide, step.title
            printed = LIVE_EXPRESSION.findall(step.text + step.observe)
            assert not any(find_quantity_names(text) & find_asked_quantities(step) for text in printed)
            assert not {"star", "numbers", "mark"} & set(step.observe.replace(".", "").split()), step.title
        answered = create_progress(lesson, number, range(1, len(lesson.steps) + 1))
        assert create_concealed_layout(answered) == step and not find_open_questions(answered)


def test_an_exercise_hides_the_verdict_bar_until_its_last_question_is_answered():
    numeric_steps = [
        LessonStep(title="S", question="Q?", number=name) for name in ("best", "bias2", "variance")
    ]
    written_step = LessonStep(title="S", question="Why?")
    lesson = Lesson(
        "T", (written_step, LessonStep(title="S", question="Q?", choices=VERDICT_CHOICES), *numeric_steps)
    )
    for step_number in range(1, 6):
        for open_number in range(2, 6):
            progress = create_progress(lesson, step_number, set(range(1, 6)) - {open_number})
            assert set(create_concealed_layout(progress).hide) >= RESULT_LAYERS
        assert create_concealed_layout(create_progress(lesson, step_number, range(1, 6))).hide == ()


def test_a_question_about_other_settings_hides_nothing():
    question = LessonStep(title="S", question="Q?", number="bias2", set=(("degree", 9),))
    assert create_concealed_layout(LessonProgress(Lesson("T", (LessonStep(title="S"), question)))).hide == ()


def test_a_table_of_numbers_stays_for_a_comparison_but_not_for_a_numeric_answer():
    plots = ("errors", "numbers")
    assert get_layout(choices=VERDICT_CHOICES, plots=plots).plots == plots
    assert get_layout(number="best", plots=plots).plots == plots
    assert get_layout(number="2 * test_error", plots=plots).plots == ("errors",)


def test_the_selections_are_hidden_if_they_are_asked_for_but_not_if_they_are_a_setting():
    assert "picks" in get_layout(number="cv_choice").hide
    assert "picks" not in get_layout(number="test_error(strength=cv_choice)").hide


def test_a_plot_of_the_asked_quantity_replaces_the_verdict_bar():
    assert get_layout(number="bias2", plots=("fits",)).plots == ("fits", "decomposition")
    assert get_layout(number="train_error", plots=("fits",)).plots == ("fits", "errors")


@pytest.mark.parametrize(
    ("number", "plots", "expected"),
    [
        ("variance", ("fits", "errors"), ("fits", "errors", "decomposition")),
        ("train_error", ("decomposition",), ("decomposition", "errors")),
        ("best", ("fits", "coefficients"), ("fits", "coefficients", "errors")),
        ("fit_train_error", (), ("fits", "decomposition", "errors", "choosing")),
        ("cv_error", ("errors", "objective"), ("errors", "objective")),
        ("test_error", ("decomposition",), ("decomposition",)),
    ],
)
def test_a_missing_plot_of_the_asked_number_is_added_but_never_a_second_view(number, plots, expected):
    assert get_layout(number=number, plots=plots).plots == expected


def test_withheld_marks_keep_the_answer_hidden_after_it_is_given():
    step = LessonStep(title="S", question="Q?", withheld="number", asks=("variance",))
    lesson = replace(Lesson("T", (step,)), withhold_marks=True)
    assert set(create_concealed_layout(create_progress(lesson, 1, [1])).hide) >= {*RESULT_LAYERS, "readouts"}


def test_during_a_prediction_results_are_printed_only_for_other_settings():
    for settings, is_hidden in (((), True), ((("degree", 9),), False)):
        step = LessonStep(
            title="S", question="Q?", number="best", before=StepLayout(set=settings, plots=("errors",))
        )
        assert ("best" in create_concealed_layout(LessonProgress(Lesson("T", (step,)))).hide) == is_hidden
