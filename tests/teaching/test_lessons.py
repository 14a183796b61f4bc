"""The built-in lessons: their claims and right choices hold for several seeds."""

import re
from pathlib import Path

import pytest

from bvdesk.analysis.cross_terms import compute_error_expansion
from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.remedies import evaluate_remedies
from bvdesk.teaching.findings import LIVE_EXPRESSION, false_claims, solve_step
from bvdesk.teaching.glossary import load_glossary
from bvdesk.teaching.lesson_file import (
    list_built_in_lessons,
    load_lesson,
    read_lesson_heading,
    validate_lesson,
)
from bvdesk.teaching.quantities import QuantityReader
from bvdesk.teaching.steps import create_step_experiment

LAB_PATH = Path(__file__).parents[2] / "docs" / "lab.md"
SWEEP_FUNCTION = re.compile(r"\b(always|lowest|highest|rises|falls)\(")
parametrize_lessons = pytest.mark.parametrize("path", list_built_in_lessons(), ids=lambda path: path.stem)


def find_lab_rows(pattern):
    return re.findall(pattern, LAB_PATH.read_text(encoding="utf-8"), re.MULTILINE)


def create_warm_evaluator(lesson):
    """Run the sweeps that the claims need first, so that no point of them is also computed alone."""
    evaluator = Evaluator()
    for number, step in enumerate(lesson.steps, 1):
        if any(map(SWEEP_FUNCTION.search, step.claims)):
            evaluator.evaluate_plan(create_plan(create_step_experiment(lesson, number)))
    return evaluator


def compute_right_choices(lesson, evaluator):
    return [solve_step(lesson, number, evaluator).right_choices for number in range(1, len(lesson.steps) + 1)]


def test_there_are_thirteen_lessons_with_different_titles():
    assert len({read_lesson_heading(path)[0] for path in list_built_in_lessons()}) == 13


@parametrize_lessons
@pytest.mark.parametrize("seed", [101, 202, 303, 404])
def test_every_claim_holds_and_every_question_has_one_right_choice_with_another_seed(path, seed):
    lesson = load_lesson(path).reseeded(seed)
    assert list(false_claims(lesson, create_warm_evaluator(lesson))) == []


@parametrize_lessons
def test_every_claim_holds_with_the_default_seed_and_other_seeds_give_the_same_right_choices(path):
    """The explanation under a question is written for one answer."""
    lesson, evaluator = load_lesson(path), Evaluator()
    assert list(false_claims(lesson, evaluator)) == []
    expected = compute_right_choices(lesson, evaluator)
    for seed in (505, 606):
        reseeded = lesson.reseeded(seed)
        assert compute_right_choices(reseeded, create_warm_evaluator(reseeded)) == expected, f"seed {seed}"


@parametrize_lessons
def test_a_lesson_is_valid_and_short_and_grades_every_question(path):
    lesson = load_lesson(path)
    validate_lesson(lesson)
    assert read_lesson_heading(path) == (lesson.title, lesson.summary)
    for step in lesson.steps:
        assert step.is_graded == bool(step.question)
        assert len(f"{step.text} {step.question} {step.explanation}".split()) < 140
        assert not (step.question and LIVE_EXPRESSION.search(step.text)), "it is blank during the prediction"


def test_the_lab_s_answer_key_equals_the_computed_answers():
    answer_key = find_lab_rows(r"^\| (\d+)\.(\d+) \| (.+?) \| (.+?) \|$")
    computed_rows = []
    for lesson_number in sorted({int(row[0]) for row in answer_key}):
        lesson, evaluator = load_lesson(list_built_in_lessons()[lesson_number - 1]), Evaluator()
        for step_number, step in enumerate(lesson.steps, 1):
            if step.question:
                answer = solve_step(lesson, step_number, evaluator).right_answer
                computed_rows.append((str(lesson_number), str(step_number), step.question, answer))
    assert answer_key == computed_rows
    assert {row[0] for row in answer_key} == set(find_lab_rows(r"^\| \d+–\d+ \| Lesson (\d+)"))


def test_the_lab_s_time_slots_are_contiguous_and_total_ninety_minutes():
    starts, ends = zip(*find_lab_rows(r"^\| (\d+)–(\d+) \|"), strict=True)
    assert [*starts, "90"] == ["0", *ends]


@parametrize_lessons
def test_every_term_that_a_lesson_introduces_is_in_the_glossary(path):
    known_terms = {term.casefold() for term in load_glossary()} | {"constant", "line"}
    for step in load_lesson(path).steps:
        terms = {" ".join(term.casefold().split()) for term in re.findall(r"\*\*(.+?)\*\*", step.text, re.S)}
        assert terms - known_terms - {"next", "new sample"} == set()


@pytest.mark.parametrize(
    ("step_number", "term", "expected_names"),
    [
        (4, "variance", {"More data", "Fewer features", "More regularization", "Less capacity"}),
        (5, "bias2", {"More capacity", "More features", "Less regularization"}),
    ],
)
def test_in_lesson_8_exactly_the_textbook_remedies_help_and_cut_their_term(step_number, term, expected_names):
    plan = create_plan(create_step_experiment(load_lesson(list_built_in_lessons()[7]), step_number))
    *_, ranking = evaluate_remedies(plan)
    assert {remedy.name for remedy in ranking.remedies if remedy.is_helpful} == expected_names
    for remedy in ranking.remedies:
        assert not remedy.is_helpful or getattr(remedy, term).value < 0.8 * remedy.error.value < 0
        assert remedy.name not in ("More capacity", "More features") or remedy.bias2.value < 1e-3


def test_at_the_end_of_lesson_3_s_slider_the_draws_agree_with_the_variance():
    experiment = create_step_experiment(load_lesson(list_built_in_lessons()[2]), 3)
    max_degree = create_plan(experiment).get_grid("degree")[-1]
    reader = QuantityReader(experiment.changed(degree=max_degree), Evaluator())
    draws = compute_error_expansion(reader.plan).compute_mean("variance")
    assert draws.value == pytest.approx(reader.read_quantity("variance"), abs=4 * draws.standard_error)
    assert draws.standard_error < 0.1 * draws.value
