import re

import pytest

from bvdesk.project.lesson import LessonStep
from bvdesk.project.lesson_progress import StepResponse
from bvdesk.teaching.findings import StepSolution, false_claims, grade_response, solve_step, substitute_values
from bvdesk.utils.errors import InputError


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("text = '{{1 / 0}}'", "divides by zero"),
        ("text = '{{bias2 > 0}}'", "is a comparison"),
        ("text = '{{verdict * 2}}'", "mixes text and numbers"),
        ("text = '{{k}}'", "k has no value"),
        ("text = '{{1e308 * 10}}'", "not a finite number"),
        ("question = 'a'\nnumber = 'verdict'", "is text"),
        ("claims = ['bias2']", "not a comparison"),
        ("set = { family = 'tree' }\ntext = '{{freedom}}'", "no coefficients"),
        ("set = { sample = 'penguins' }\ntext = '{{cross_bias_noise}}'", "true function"),
    ],
)
def test_an_evaluation_error_names_its_step(lesson_factory, keys, message):
    with pytest.raises(InputError, match=f"^Step 2 \\(“Mine”\\): .*{message}"):
        list(false_claims(lesson_factory(keys)))


def test_a_computed_value_cannot_put_markup_into_the_text(lesson_factory):
    lesson = lesson_factory("""text = '!{{""}}[a]{{""}}(b.png) {{"\\x3cimg"}}'""")
    assert not re.search(r"!\[|\]\(|<", substitute_values(lesson.steps[1].text, solve_step(lesson, 2)))


def test_false_claims_and_questions_without_one_answer_are_reported(lesson_factory):
    choices = "[{ text = 'a', right_if = 'noise > 0' }, { text = 'b', right_if = 'noise < 1' }]"
    lesson = lesson_factory(f"claims = ['noise > 1', 'noise < 1']\nquestion = 'q'\nchoices = {choices}")
    assert list(false_claims(lesson)) == [
        "Step 2 (“Mine”): 2 choices are right.",
        "Step 2 (“Mine”): noise > 1 is false.",
    ]


@pytest.mark.parametrize(
    ("answer", "number", "within", "right"),
    [
        ("0.27", 0.25, 0.1, True),
        ("0,27", 0.25, 0.1, True),
        ("0,250", 0.25, 0.1, True),
        ("0.28", 0.25, 0.1, False),
        ("157,384", 157_000.0, 0.1, True),
        ("3", 3, 0, True),
        ("4", 3, 0, False),
        ("0.123", 0.12345, 0, True),
        ("0", 1e-30, 0.1, True),
    ],
)
def test_a_number_is_right_within_the_step_s_tolerance(answer, number, within, right):
    step = LessonStep(title="a", question="b", number="bias2", within=within)
    assert grade_response(StepResponse(1, "7", answer), step, StepSolution({}, number=number)).right is right


def test_a_term_that_the_window_shows_as_zero_may_be_answered_as_zero(lesson_factory):
    keys = "set = { degree = 9, inputs = 'stratified' }\nquestion = 'q'\nnumber = 'bias2'"
    lesson = lesson_factory(keys)
    solution = solve_step(lesson, 2)
    assert 0 < solution.number < 1e-6
    assert grade_response(StepResponse(2, "1", "0"), lesson.steps[1], solution).right
    assert not grade_response(StepResponse(2, "1", "0.01"), lesson.steps[1], solution).right


def test_an_answer_stays_ungraded_if_no_choice_is_right(lesson_factory):
    choices = "[{ text = 'a', right_if = 'noise > 1' }, { text = 'b', right_if = 'noise > 2' }]"
    lesson = lesson_factory(f"question = 'q'\nchoices = {choices}")
    assert grade_response(StepResponse(2, "a", "a"), lesson.steps[1], solve_step(lesson, 2)).right is None
