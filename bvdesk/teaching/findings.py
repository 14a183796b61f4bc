"""Solving a lesson step, grading a response, and checking a lesson's claims."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.planning import validate_plan
from bvdesk.project.lesson import Lesson, LessonStep
from bvdesk.project.lesson_progress import StepResponse
from bvdesk.project.lesson_toml import prefix_errors_with_step
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.teaching.expression import parse_expression
from bvdesk.teaching.quantities import QuantityReader, Value
from bvdesk.teaching.steps import create_step_experiment
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_number
from bvdesk.utils.number_parsing import parse_number

LIVE_EXPRESSION = re.compile(r"\{\{(?!\{)(.*?)\}\}", re.DOTALL)  # the innermost pair, as in \sqrt{{{x}}}
MIN_RELATIVE_TOLERANCE = 0.005  # the rounding error of the three digits that the window shows
NEGLIGIBLE_TERM_FRACTION = 2e-4  # a term below this fraction of the test error may be shown as 0


@dataclass(frozen=True)
class StepSolution:
    live_values: Mapping[str, str]  # an expression in the step's text → its formatted value
    right_choices: tuple[str, ...] = ()
    number: float | None = None
    absolute_tolerance: float = 0  # the window may show `number` as 0 if it is below this

    @property
    def has_answer(self) -> bool:
        return self.number is not None or bool(self.right_choices)

    @property
    def right_answer(self) -> str:
        return " or ".join(self.right_choices) if self.number is None else _format_value(self.number)


def find_live_expressions(step: LessonStep) -> list[str]:
    """Return the source of each `{{expression}}` in the texts of `step`."""
    texts = (step.text, step.observe, step.explanation)
    return [expression for text in texts for expression in LIVE_EXPRESSION.findall(text)]


def substitute_values(text: str, solution: StepSolution | None) -> str:
    """Replace each `{{expression}}` in `text` with its value, or with an ellipsis if `solution` is None."""
    return LIVE_EXPRESSION.sub(lambda match: solution.live_values[match[1]] if solution else "…", text)


def solve_step(lesson: Lesson, step_number: int, evaluator: Evaluator | None = None) -> StepSolution:
    """Compute the live values and the answer of the 1-based `step_number`, at the step's own settings."""
    step = lesson.steps[step_number - 1]
    reader = QuantityReader(create_step_experiment(lesson, step_number), evaluator or Evaluator())
    with prefix_errors_with_step(step_number - 1, step.title):
        validate_plan(reader.plan)
        number = parse_expression(step.number).evaluate_quantity(reader) if step.number else None
        if isinstance(number, str):
            raise InputError(f"number must be a number, but {step.number!r} is text.")
        live_values = {
            text: _format_value(parse_expression(text).evaluate_quantity(reader))
            for text in find_live_expressions(step)
        }
        right_choices = tuple(
            choice.text
            for choice in step.choices
            if choice.right_if and parse_expression(choice.right_if).evaluate_condition(reader)
        )
        is_term = step.number in TERM_LABELS
        tolerance = reader.point.test_error.value * NEGLIGIBLE_TERM_FRACTION if is_term else 0
        return StepSolution(live_values, right_choices, number, tolerance)


def solve_question(lesson: Lesson, step_number: int, evaluator: Evaluator) -> StepSolution:
    """Compute only the answer of the 1-based `step_number`, without the live values of its texts."""
    steps = tuple(replace(step, text="", observe="", explanation="") for step in lesson.steps)
    return solve_step(replace(lesson, steps=steps), step_number, evaluator)


def is_right_answer(answer: str, step: LessonStep, solution: StepSolution) -> bool:
    """Return whether `answer` is a right choice, or a number within the tolerance of `step`."""
    if solution.number is None:
        return answer in solution.right_choices
    try:
        deviation = abs(parse_number(answer) - solution.number)
    except InputError:
        return False
    tolerance = max(step.within, MIN_RELATIVE_TOLERANCE) * abs(solution.number)
    return deviation <= tolerance + solution.absolute_tolerance + 1e-12


def grade_response(response: StepResponse, step: LessonStep, solution: StepSolution) -> StepResponse:
    """Return `response` with its grade. It stays ungraded if `solution` has no number and no right choice."""
    if not solution.has_answer:
        return response
    return replace(
        response, computed=solution.right_answer, right=is_right_answer(response.answer, step, solution)
    )


def false_claims(lesson: Lesson, evaluator: Evaluator | None = None) -> Iterator[str]:
    """Run every step. Yield a message for each false claim, and each question without one right choice."""
    evaluator = evaluator or Evaluator()
    for index, step in enumerate(lesson.steps):
        location = f"Step {index + 1} (“{step.title}”)"
        right_choices = solve_step(lesson, index + 1, evaluator).right_choices
        if any(choice.right_if for choice in step.choices) and len(right_choices) != 1:
            yield f"{location}: {len(right_choices)} choices are right."
        reader = QuantityReader(create_step_experiment(lesson, index + 1), evaluator)
        with prefix_errors_with_step(index, step.title):
            failed_claims = [
                claim for claim in step.claims if not parse_expression(claim).evaluate_condition(reader)
            ]
        yield from (f"{location}: {claim} is false." for claim in failed_claims)


def _format_value(value: Value) -> str:
    if isinstance(value, str):
        # Strip markup. The result is never empty, or the text on both sides could join into markup.
        return re.sub(r"[^\w ]", "", value) or " "
    is_exact = abs(value) < 1000 and float(f"{value:.3g}") == value  # usually a setting or a count
    return f"{value:g}" if is_exact else format_number(value)
