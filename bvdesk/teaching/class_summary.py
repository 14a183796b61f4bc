"""The class's predictions and answers for each question, counted by category."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bvdesk.project.lesson import LessonStep
from bvdesk.teaching.answer_keys import AnswerKey
from bvdesk.teaching.findings import StepSolution, is_right_answer
from bvdesk.teaching.gradebook import Sheet, StudentRecord, label_questions
from bvdesk.teaching.marking import MarkedResponse, list_questions
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import format_plain_text
from bvdesk.utils.number_parsing import parse_number

TOO_LOW, TOO_HIGH, OTHER = "Too low", "Too high", "Something else"


@dataclass(frozen=True)
class Category:
    label: str
    prediction_count: int
    answer_count: int
    is_right: bool  # for every student


@dataclass(frozen=True)
class QuestionSummary:
    label: str  # the question's number and text
    categories: tuple[Category, ...] = ()  # empty for a written answer, or a number that cannot be graded
    written_answers: tuple[str, ...] = ()  # sorted, so that the order does not identify their authors
    right_answer: str = ""  # empty unless it is a number that is the same for every student
    right_counts: tuple[int, int] | None = None  # of predictions and of answers; None if not graded

    @property
    def prediction_count(self) -> int:
        return sum(category.prediction_count for category in self.categories)

    @property
    def answer_count(self) -> int:
        return sum(category.answer_count for category in self.categories) + len(self.written_answers)


def summarize_class(records: Sequence[StudentRecord], keys: Mapping[str, AnswerKey]) -> list[QuestionSummary]:
    """Return the summary of each question in `keys`. Each student counts once."""
    steps = {question: step for key in keys.values() for question, step in list_questions(key.lesson).items()}
    return [
        _summarize_question(label, steps[question], [record.get_response(question) for record in records])
        for question, label in label_questions(steps).items()
    ]


def create_summary_sheet(summaries: Sequence[QuestionSummary]) -> Sheet:
    """Return a row for each category of each question."""
    return Sheet(
        ["question", "response", "predicted by", "answered by", "mark"],
        [
            [
                summary.label,
                category.label,
                category.prediction_count,
                category.answer_count,
                "right" * category.is_right,
            ]
            for summary in summaries
            for category in summary.categories
        ],
    )


def _summarize_question(label: str, step: LessonStep, responses: Sequence[MarkedResponse]) -> QuestionSummary:
    solutions = [response.solution for response in responses if response.solution]
    if not (step.choices or solutions):
        answers = sorted(filter(str.strip, (response.answer for response in responses)), key=str.casefold)
        return QuestionSummary(label, written_answers=tuple(answers))
    predictions = [(response.prediction, response.solution) for response in responses if response.prediction]
    given_answers = [(response.answer, response.solution) for response in responses if response.answer]
    prediction_counts, answer_counts = (
        Counter(_categorize_response(text, step, solution) for text, solution in entries)
        for entries in (predictions, given_answers)
    )
    if step.choices:
        names = [choice.text for choice in step.choices]
        right_names = [
            name
            for name in names
            if solutions and all(name in solution.right_choices for solution in solutions)
        ]
    else:
        right_names = [_format_tolerance(step)]
        names = [TOO_LOW, *right_names, TOO_HIGH]
    categories = tuple(
        Category(
            format_plain_text(name or OTHER),
            prediction_counts[name],
            answer_counts[name],
            name in right_names,
        )
        for name in (*names, *[""] * bool(prediction_counts[""] + answer_counts[""]))
    )
    right_prediction_count, right_answer_count = (
        sum(bool(solution and is_right_answer(text, step, solution)) for text, solution in entries)
        for entries in (predictions, given_answers)
    )
    numbers = {solution.right_answer for solution in solutions if step.is_numeric}
    return QuestionSummary(
        label,
        categories,
        right_answer=numbers.pop() if len(numbers) == 1 else "",
        right_counts=(right_prediction_count, right_answer_count) if solutions else None,
    )


def _categorize_response(text: str, step: LessonStep, solution: StepSolution | None) -> str:
    """Return the category of the prediction or answer `text`, or "" if it fits none."""
    if step.choices:
        return text if any(choice.text == text for choice in step.choices) else ""
    if solution is None or solution.number is None:
        return ""
    if is_right_answer(text, step, solution):
        return _format_tolerance(step)
    try:
        return TOO_LOW if parse_number(text) < solution.number else TOO_HIGH
    except InputError:
        return ""


def _format_tolerance(step: LessonStep) -> str:
    return f"Within {100 * step.within:g}%" if step.within else "Exact"
