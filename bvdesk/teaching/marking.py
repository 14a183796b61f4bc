"""Grading of returned lessons against their answer keys. A stored grade is never used."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from bvdesk.project.lesson import Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.teaching.answer_keys import AnswerKey
from bvdesk.teaching.findings import StepSolution, is_right_answer
from bvdesk.teaching.handout import find_differences
from bvdesk.teaching.returned_files import ReturnedFile
from bvdesk.utils.latex import format_plain_text


class Question(NamedTuple):
    lesson_title: str
    step_number: int
    text: str  # plain, on one line


@dataclass(frozen=True)
class MarkedResponse:
    prediction: str
    answer: str  # the one that counts
    last_answer: str
    solution: StepSolution | None = None  # None unless the question can be graded
    is_right: bool | None = None


@dataclass(frozen=True)
class MarkedLesson:
    title: str
    responses: Mapping[Question, MarkedResponse]
    graded_count: int
    problems: tuple[str, ...]

    @property
    def right_count(self) -> int:
        return sum(response.is_right is True for response in self.responses.values())

    @property
    def answered_count(self) -> int:
        return sum(bool(response.answer) for response in self.responses.values())


@dataclass(frozen=True)
class MarkedFile:
    name: str
    student: str = ""
    student_id: str = ""
    lessons: tuple[MarkedLesson, ...] = ()
    file_problem: str = ""

    @property
    def problems(self) -> list[str]:
        lesson_problems = (
            f"{lesson.title}: {problem}" if len(self.lessons) > 1 else problem
            for lesson in self.lessons
            for problem in lesson.problems
        )
        return list(filter(None, (self.file_problem, *lesson_problems)))


def list_questions(lesson: Lesson) -> dict[Question, LessonStep]:
    """Return the questions of `lesson`, each with its step."""
    return {
        Question(lesson.title, number, " ".join(format_plain_text(step.question).split())): step
        for number, step in lesson.question_steps.items()
    }


def mark_file(file: ReturnedFile, keys: Mapping[str, AnswerKey]) -> MarkedFile:
    """Grade each lesson in `file` against the entry of `keys` for its title."""
    if not file.lessons:
        return MarkedFile(file.name, file_problem=file.error)
    student, student_id = file.lessons[0].student, file.lessons[0].student_id
    lessons = tuple(_mark_lesson(progress, keys.get(progress.title)) for progress in file.lessons)
    problem = "" if f"{student}{student_id}".strip() else "The student gave no name."
    return MarkedFile(file.name, student, student_id, lessons, problem)


def _mark_lesson(progress: LessonProgress, key: AnswerKey | None) -> MarkedLesson:
    responses = {
        question: _create_marked_response(progress, progress.get_counted_response(question.step_number))
        for question in list_questions(progress.lesson)
    }
    if key is None:
        return MarkedLesson(progress.title, responses, 0, ("No master has this title, so it is not marked.",))
    problems = [key.caution]
    if differences := find_differences(progress.lesson, key.lesson):
        problems.append(f"The questions differ from {key.origin} in {', '.join(differences)}.")
    if key.lesson.has_variants and not progress.student_id.strip():
        problems.append("The student gave no ID, on which the numbers depend.")
    solutions, graded_count = key.get_solutions(progress.student_id), 0
    disputed_steps = []
    for question, step in list_questions(key.lesson).items():
        number = question.step_number
        if isinstance(solution := solutions.get(number), str):
            problems.append(f"Not marked. {solution}")
        elif solution and solution.has_answer:
            graded_count += 1
            if question in responses:
                response = progress.get_counted_response(number, key.lesson)
                is_right = is_right_answer(response.answer, step, solution) if response.answer else None
                responses[question] = replace(
                    _create_marked_response(progress, response), solution=solution, is_right=is_right
                )
                if response.right not in (None, is_right):
                    disputed_steps.append(f"step {number}")
        elif solution:
            problems.append(f"Step {number} is not marked: the result bears out none of its choices.")
    if disputed_steps:
        problems.append(f"The stored mark disagrees with the answer in {', '.join(disputed_steps)}.")
    return MarkedLesson(progress.title, responses, graded_count, tuple(filter(None, problems)))


def _create_marked_response(progress: LessonProgress, counted: StepResponse) -> MarkedResponse:
    last_answer = progress.get_response(counted.step).answer or counted.answer
    return MarkedResponse(counted.prediction, counted.answer, last_answer)
