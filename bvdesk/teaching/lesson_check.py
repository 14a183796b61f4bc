"""The editor's check of a lesson: its answers, its claims, and whether its variants differ."""

import time
from dataclasses import dataclass, replace
from itertools import permutations

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.project.lesson import Lesson
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.teaching.answer_keys import solve_questions
from bvdesk.teaching.findings import StepSolution, false_claims, is_right_answer
from bvdesk.teaching.lesson_file import validate_lesson
from bvdesk.teaching.quantities import QuantityReader
from bvdesk.teaching.steps import create_step_experiment
from bvdesk.teaching.variants import SEED_STRIDE
from bvdesk.utils.latex import format_plain_text

OTHER_SAMPLE_COUNT = 3
CHECKED_VARIANT_COUNT = 5
MAX_MARKING_SECONDS = 50
CLASS_SIZE = 200
READING_PRECISION = 0.015  # of a linear error axis, as a fraction of the test error


@dataclass(frozen=True)
class LessonCheck:
    problems: tuple[str, ...]
    answers: tuple[str, ...]  # a line for each graded question
    run_count: int  # the samples or variants that were tried


def check_lesson(lesson: Lesson) -> LessonCheck:
    """Run every step on several samples, or in several variants. Raise InputError if a step cannot run."""
    validate_lesson(lesson)
    if lesson.has_variants:
        indices = range(min(lesson.variants, CHECKED_VARIANT_COUNT))
        copies = marked_copies = [replace(lesson, variant=index) for index in indices]
    else:
        seeds = (SEED_STRIDE * (index + 1) for index in range(OTHER_SAMPLE_COUNT))
        copies, marked_copies = [lesson, *map(lesson.reseeded, seeds)], [lesson]
    failures = [list(false_claims(copy)) for copy in copies]
    problems = [
        message if count == len(copies) else f"{message} That is so in {count} of {len(copies)} samples."
        for message in dict.fromkeys(message for messages in failures for message in messages)
        if (count := sum(message in messages for messages in failures))
    ]
    start_time = time.process_time()
    solution_sets = list(map(solve_questions, marked_copies))
    seconds_per_variant = (time.process_time() - start_time) / len(marked_copies)
    solutions_by_step = {
        number: [
            solution for solutions in solution_sets if isinstance(solution := solutions[number], StepSolution)
        ]
        for number in solution_sets[0]
    }
    problems += [
        f"Step {number}: this term is too small to read from the plot within {step.within:.0%}. "
        "Widen the tolerance, or use a logarithmic axis."
        for number, step in lesson.question_steps.items()
        if _is_too_small_to_read(lesson, number)
    ]
    if lesson.has_variants:
        if not any(_do_answers_differ(lesson, *entry) for entry in solutions_by_step.items()):
            problems.append(
                "Neighbours' answers would mostly be right for each other. Ask for a number, "
                "lower its tolerance, or ask about the fit on show."
            )
        if (seconds := seconds_per_variant * min(lesson.variants, CLASS_SIZE)) > MAX_MARKING_SECONDS:
            count = max(2, int(MAX_MARKING_SECONDS / seconds_per_variant))
            problems.append(
                f"Marking a large class would take about {seconds:,.0f} s. Use {count} sets of numbers."
            )
    answers = (
        f"Answer to step {number}: {_format_answers(solutions)}"
        for number, solutions in solutions_by_step.items()
    )
    return LessonCheck(tuple(problems), tuple(answers), len(copies))


def _is_too_small_to_read(lesson: Lesson, step_number: int) -> bool:
    """The window prints no number while a question is open, so a student reads a term from the plot."""
    step = lesson.steps[step_number - 1]
    if step.number not in TERM_LABELS or step.log_errors:
        return False
    reader = QuantityReader(create_step_experiment(lesson, step_number), Evaluator())
    term, test_error = (float(reader.read_quantity(name)) for name in (step.number, "test_error"))
    return step.within * abs(term) < READING_PRECISION * test_error


def _format_answers(solutions: list[StepSolution]) -> str:
    return "; ".join(dict.fromkeys(format_plain_text(solution.right_answer) for solution in solutions))


def _do_answers_differ(lesson: Lesson, step_number: int, solutions: list[StepSolution]) -> bool:
    """Return whether the answer to one variant is wrong for another in most pairs."""
    step, pairs = lesson.steps[step_number - 1], list(permutations(solutions, 2))
    copied_count = sum(
        any(is_right_answer(answer, step, target) for answer in source.right_choices or [str(source.number)])
        for source, target in pairs
    )
    return 2 * copied_count < len(pairs)
