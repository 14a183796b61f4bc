"""The tables of a merge: the answers by file, and the gradebook by student."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bvdesk.project.lesson_progress import GRADE_LABELS
from bvdesk.teaching.answer_keys import AnswerKey
from bvdesk.teaching.lesson_file import get_built_in_numbers
from bvdesk.teaching.marking import MarkedFile, MarkedLesson, MarkedResponse, Question, list_questions
from bvdesk.teaching.variants import normalize_student_id
from bvdesk.utils.table_writer import Cell

_NO_RESPONSE = MarkedResponse("", "", "")


class Sheet(NamedTuple):
    header: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class StudentRecord:
    files: Sequence[MarkedFile]
    lessons: Mapping[str, MarkedLesson]  # by title: the submission that counts
    problems: Sequence[str]

    @property
    def student(self) -> str:
        return next((file.student for file in self.files if file.student.strip()), "")

    @property
    def student_id(self) -> str:
        return next((file.student_id for file in self.files if file.student_id.strip()), "")

    def get_response(self, question: Question) -> MarkedResponse:
        lesson = self.lessons.get(question.lesson_title)
        return lesson.responses.get(question, _NO_RESPONSE) if lesson else _NO_RESPONSE


def label_questions(questions: Iterable[Question]) -> dict[Question, str]:
    """Return the distinct `questions` in order, each with its number and text.

    The number is the step's. In a built-in lesson it follows the lesson's number, as in the lab's answer key.
    """
    numbers = get_built_in_numbers()
    ordered = sorted(
        set(questions), key=lambda question: (numbers.get(question.lesson_title, math.inf), question)
    )
    has_multiple_lessons = len({question.lesson_title for question in ordered}) > 1

    def format_number(title: str, step_number: int) -> str:
        if title in numbers:
            return f"{numbers[title]}.{step_number}"
        return f"{f'{title}, ' * has_multiple_lessons}{step_number}."

    return {question: f"{format_number(*question[:2])} {question.text}" for question in ordered}


def create_answer_sheet(files: Sequence[MarkedFile]) -> Sheet:
    """Return a row for each of `files`. The student ID and a last answer get a column only if one occurs."""
    responses = [
        {question: response for lesson in file.lessons for question, response in lesson.responses.items()}
        for file in files
    ]
    header = ["file", "student", "lesson", "right", "out of", "problem"]
    rows: list[list[Cell]] = [
        [
            file.name,
            file.student,
            "; ".join(lesson.title for lesson in file.lessons),
            sum(lesson.right_count for lesson in file.lessons) if file.lessons else None,
            sum(lesson.graded_count for lesson in file.lessons) if file.lessons else None,
            " ".join(file.problems),
        ]
        for file in files
    ]
    columns = [("student ID", [file.student_id for file in files])] * any(file.student_id for file in files)
    for question, label in label_questions(
        question for answered in responses for question in answered
    ).items():
        column = [answered.get(question, _NO_RESPONSE) for answered in responses]
        columns += [
            (f"{label} (prediction)", [response.prediction for response in column]),
            (f"{label} (answer)", [response.answer for response in column]),
            (f"{label} (mark)", [GRADE_LABELS[response.is_right] for response in column]),
        ]
        if any(response.last_answer != response.answer for response in column):
            columns.append((f"{label} (last answer)", [response.last_answer for response in column]))
    return Sheet(
        header + [name for name, _ in columns],
        [[*row, *(cells[index] for _, cells in columns)] for index, row in enumerate(rows)],
    )


def collect_student_records(files: Sequence[MarkedFile]) -> list[StudentRecord]:
    """Group `files` by student ID, or else by name. A file with neither has its own record, listed last."""
    ids_by_name: dict[str, set[str]] = {}
    for file in files:
        if (student_id := normalize_student_id(file.student_id)) and (name := _normalize_name(file)):
            ids_by_name.setdefault(name, set()).add(student_id)
    groups: dict[tuple[str, str], list[MarkedFile]] = {}
    for file in files:
        student_id, name = normalize_student_id(file.student_id), _normalize_name(file)
        if not student_id and len(ids_by_name.get(name, ())) == 1:
            (student_id,) = ids_by_name[name]
        key = ("id", student_id) if student_id else ("name", name) if name else ("file", file.name)
        groups.setdefault(key, []).append(file)
    records = map(_create_student_record, groups.values())
    return sorted(
        records, key=lambda record: (not (record.student or record.student_id), record.student.casefold())
    )


def create_gradebook(records: Sequence[StudentRecord], keys: Mapping[str, AnswerKey]) -> Sheet:
    """Return a row for each of `records`. A missing lesson counts in "out of" if most students have it."""
    steps = {question: step for key in keys.values() for question, step in list_questions(key.lesson).items()}
    labels = label_questions(steps)
    questions = [
        question for question in labels if steps[question].is_graded and not steps[question].withheld
    ]
    titles = [question.lesson_title for question in questions]
    graded_counts = {title: titles.count(title) for title in titles}
    usable_records = [record for record in records if record.lessons]
    missing_counts = {  # what a student without the lesson loses; one stray file must not affect the others
        title: count
        if 2 * sum(title in record.lessons for record in usable_records) > len(usable_records)
        else 0
        for title, count in graded_counts.items()
    }
    subtotal_titles = list(graded_counts) if len(graded_counts) > 1 else []
    header = [
        *("student", "student ID", "right", "out of", "problem"),
        *(f"{title} (of {graded_counts[title]})" for title in subtotal_titles),
        *(labels[question] for question in questions),
        "files",
    ]

    def create_row(record: StudentRecord) -> list[Cell]:
        lessons = record.lessons
        out_of = sum(
            lessons[title].graded_count if title in lessons else count
            for title, count in missing_counts.items()
        )
        marks = (record.get_response(question).is_right for question in questions)
        return [
            record.student,
            record.student_id,
            sum(lesson.right_count for lesson in lessons.values()) if lessons else None,
            out_of if lessons else None,
            " ".join(record.problems),
            *(lessons[title].right_count if title in lessons else None for title in subtotal_titles),
            *(None if mark is None else int(mark) for mark in marks),
            "; ".join(file.name for file in record.files),
        ]

    return Sheet(header, list(map(create_row, records)))


def _normalize_name(file: MarkedFile) -> str:
    return " ".join(file.student.casefold().split())


def _create_student_record(files: Sequence[MarkedFile]) -> StudentRecord:
    problems = [problem for file in files for problem in file.problems]
    names = {_normalize_name(file): file.student for file in files if file.student.strip()}
    if len(names) > 1:
        problems.append(f"This ID was used with several names: {', '.join(names.values())}.")
    submissions: dict[str, list[tuple[MarkedLesson, str]]] = {}
    for file in files:
        for lesson in file.lessons:
            submissions.setdefault(lesson.title, []).append((lesson, file.name))
    lessons = {}
    for title, candidates in submissions.items():
        lessons[title], file_name = max(candidates, key=lambda candidate: candidate[0].answered_count)
        if len(candidates) > 1:
            problems.append(f"“{title}” was handed in {len(candidates)} times; {file_name} counts.")
    return StudentRecord(files, lessons, list(dict.fromkeys(problems)))
