"""The lesson that each returned lesson is graded against, and its computed answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.project.lesson import Lesson
from bvdesk.teaching.findings import StepSolution, solve_question
from bvdesk.teaching.handout import is_withheld, normalize_questions
from bvdesk.teaching.lesson_file import get_built_in_numbers, list_built_in_lessons, load_lesson
from bvdesk.teaching.variants import select_variant
from bvdesk.utils.errors import InputError

Solutions = dict[int, StepSolution | str]  # by step number: the solution, or why there is none


@dataclass(frozen=True, eq=False)
class AnswerKey:
    lesson: Lesson
    origin: str  # names `lesson` in a message
    is_trusted: bool = True  # False if `lesson` came from the returned files
    caution: str = ""  # a problem of every file that is graded against it
    _solutions: dict[int | None, Solutions] = field(default_factory=dict)  # by variant

    def get_solutions(self, student_id: str) -> Solutions:
        """Return the solution of each graded question for `student_id`. Each variant is computed once."""
        lesson = select_variant(self.lesson, student_id)
        if lesson.variant not in self._solutions:
            self._solutions[lesson.variant] = solve_questions(lesson)
        return self._solutions[lesson.variant]


def solve_questions(lesson: Lesson) -> Solutions:
    """Compute the answer of each question of `lesson` that defines one."""
    solutions: Solutions = {}
    evaluator = Evaluator()
    for number, step in lesson.question_steps.items():
        if step.is_graded and not step.withheld:
            try:
                solutions[number] = solve_question(lesson, number, evaluator)
            except InputError as error:
                solutions[number] = str(error)
    return solutions


def select_answer_keys(copies: Iterable[Lesson], masters: Sequence[Lesson]) -> dict[str, AnswerKey]:
    """Return the answer key for each title among `masters` and `copies`, the returned lessons.

    It is the master, else the built-in lesson. Only if there are no `masters` may it be a returned copy.
    """
    keys = {master.title: AnswerKey(master, "the master") for master in masters}
    if len(keys) < len(masters):
        raise InputError("Two masters have the same title, so their returned files cannot be told apart.")
    copies_by_title: dict[str, list[Lesson]] = {}
    for copy in copies:
        if copy.title not in keys:
            copies_by_title.setdefault(copy.title, []).append(copy)
    built_in_numbers = get_built_in_numbers()
    for title, same_title_copies in copies_by_title.items():
        number = built_in_numbers.get(title)
        built_in = load_lesson(list_built_in_lessons()[number - 1]) if number else None
        if built_in and (
            masters or normalize_questions(built_in) in map(normalize_questions, same_title_copies)
        ):
            keys[title] = AnswerKey(built_in, "the built-in lesson")
        elif not masters:
            keys[title] = _select_most_common_copy(same_title_copies, is_built_in_title=bool(built_in))
    return keys


def _select_most_common_copy(copies: Sequence[Lesson], is_built_in_title: bool) -> AnswerKey:
    versions = list(map(normalize_questions, copies))
    (version, count), *others = Counter(versions).most_common(2)
    candidates = [copy for copy, other in zip(copies, versions, strict=True) if other == version]
    lesson = max(candidates, key=lambda copy: (not is_withheld(copy), _is_table_available(copy)))
    caution = ""
    if is_withheld(lesson):
        caution = "Its marks are withheld: merge with the master."
    elif others and others[0][1] == count:
        caution = "The returned copies disagree about the questions: merge with the master."
    elif is_built_in_title:
        caution = "It differs from the built-in lesson, and was marked against the returned copies."
    return AnswerKey(lesson, "most returned copies", is_trusted=False, caution=caution)


def _is_table_available(lesson: Lesson) -> bool:
    data = lesson.experiment.table_data
    return data is None or data.content is not None or Path(data.table).is_file()
