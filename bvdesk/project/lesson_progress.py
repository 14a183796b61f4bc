"""A student's progress: the current lesson and step, the responses, and the other lessons of the lab."""

from dataclasses import dataclass, replace
from operator import attrgetter

from bvdesk.project.lesson import MAX_LINE_LENGTH, MAX_TEXT_LENGTH, Lesson, LessonStep, validate_length
from bvdesk.utils.errors import InputError

MAX_ANSWER_LENGTH = 100_000  # characters
GRADE_LABELS = {True: "right", False: "wrong", None: ""}


@dataclass(frozen=True)
class StepResponse:
    step: int  # 1-based
    prediction: str = ""  # entered before the result is shown; never graded
    answer: str = ""  # entered after the result is shown
    computed: str = ""  # the correct answer, as computed when `answer` was graded
    right: bool | None = None  # None until graded. Only for display: merging grades again

    def __post_init__(self) -> None:
        validate_length("computed", self.computed, MAX_TEXT_LENGTH)
        for key in ("prediction", "answer"):
            validate_length(key, getattr(self, key), MAX_ANSWER_LENGTH)


Responses = tuple[StepResponse, ...]


@dataclass(frozen=True)
class LessonProgress:
    lesson: Lesson
    step: int = 1  # the current step, 1-based
    student: str = ""
    responses: Responses = ()
    student_id: str = ""
    first_attempts: Responses = ()  # the first prediction and the first answer that were submitted
    other_lessons: tuple[LessonProgress, ...] = ()  # each without a student or other lessons

    def __post_init__(self) -> None:
        for key in ("student", "student_id"):
            validate_length(key, getattr(self, key), MAX_LINE_LENGTH)
        step_count = len(self.lesson.steps)
        for step_number in (self.step, *(response.step for response in self.responses + self.first_attempts)):
            if not 1 <= step_number <= step_count:
                raise InputError(f"step must be between 1 and {step_count}, not {step_number}.", "step")

    @property
    def title(self) -> str:
        return self.lesson.title

    @property
    def is_blank_exercise(self) -> bool:
        """Whether this is an exercise as distributed: on step 1, with no student name or responses."""
        return self == LessonProgress(self.lesson)

    @property
    def current_step(self) -> LessonStep:
        return self.lesson.steps[self.step - 1]

    @property
    def is_predicting(self) -> bool:
        """Whether the result of the current step is hidden until a prediction is entered."""
        return self.current_step.requires_prediction and not self.get_response(self.step).prediction

    @property
    def has_responses(self) -> bool:
        return bool(self.responses or self.first_attempts)

    @property
    def student_input(self) -> tuple[object, ...]:
        """Everything that the student has entered, in any lesson. It is empty if there is nothing."""
        responses = [(part.responses, part.first_attempts) for part in self.lessons if part.has_responses]
        return tuple(filter(None, (self.student, self.student_id, *responses)))

    @property
    def lessons(self) -> list[LessonProgress]:
        """The progress in each lesson, with the student's name and ID. The current lesson is last."""
        return [
            replace(part, student=self.student, student_id=self.student_id, other_lessons=())
            for part in (*self.other_lessons, self)
        ]

    @property
    def needs_student_id(self) -> bool:
        return self.lesson.has_variants and not self.student_id.strip()

    @property
    def is_student_id_locked(self) -> bool:
        """Whether an attempt was made with numbers that depend on `student_id`."""
        has_attempts = any(part.lesson.has_variants and part.first_attempts for part in self.lessons)
        return has_attempts and bool(self.student_id.strip())

    @property
    def answered_count(self) -> int:
        return sum(bool(self.get_counted_response(number).answer) for number in self.lesson.question_steps)

    @property
    def score(self) -> tuple[int, int]:
        """The number of answers stored as correct, and the number of graded questions."""
        graded_numbers = [number for number, step in self.lesson.question_steps.items() if step.is_graded]
        correct_count = sum(self.get_counted_response(number).right is True for number in graded_numbers)
        return correct_count, len(graded_numbers)

    def get_response(self, step_number: int) -> StepResponse:
        """Return the response to the 1-based `step_number`, or an empty one."""
        return _find_response(self.responses, step_number)

    def get_counted_response(self, step_number: int, lesson: Lesson | None = None) -> StepResponse:
        """Return the first prediction, with the answer that counts under the rules of `lesson`.

        That is the first answer if a mark was shown for it, and otherwise the latest.
        """
        first, latest = _find_response(self.first_attempts, step_number), self.get_response(step_number)
        shows_mark = (lesson or self.lesson).shows_mark(step_number)
        counted = first if first.answer and (shows_mark or not latest.answer) else latest
        return replace(counted, prediction=first.prediction or latest.prediction)

    def is_answer_revealed(self, step_number: int) -> bool:
        """Return whether the window may show the answer to the 1-based `step_number`."""
        return bool(self.get_response(step_number).answer) and not self.lesson.withhold_marks

    def with_response(self, response: StepResponse) -> LessonProgress:
        """Return a copy in which `response` replaces any earlier response to the same step."""
        return replace(self, responses=_replace_response(self.responses, response))

    def with_attempt(self, response: StepResponse) -> LessonProgress:
        """Return `with_response(response)`, and record each part of it that is a first attempt."""
        first = _find_response(self.first_attempts, response.step)
        if not first.answer:
            first = replace(response, prediction=first.prediction or response.prediction)
        return replace(
            self.with_response(response), first_attempts=_replace_response(self.first_attempts, first)
        )

    def with_lesson(self, lesson: Lesson) -> LessonProgress:
        """Return the progress with `lesson` as the current one, resumed if it was begun before."""
        parts = [replace(part, student="", student_id="") for part in self.lessons]
        current = next((part for part in parts if part.lesson.key == lesson.key), LessonProgress(lesson))
        others = tuple(
            part for part in parts if part is not current and (part.has_responses or part.step > 1)
        )
        return replace(current, student=self.student, student_id=self.student_id, other_lessons=others)

    def with_first_attempts_of(self, later: LessonProgress) -> LessonProgress:
        """Return this earlier state, as undo restores it, with every first attempt that `later` records."""
        progress = replace(self, student_id=later.student_id) if later.is_student_id_locked else self
        parts = {part.lesson.key: part for part in (*self.other_lessons, progress)}
        for part in later.lessons:
            if part.first_attempts:
                earlier = parts.get(part.lesson.key, LessonProgress(part.lesson))
                parts[part.lesson.key] = replace(earlier, first_attempts=part.first_attempts)
        return replace(parts.pop(self.lesson.key), other_lessons=tuple(parts.values()))

    def get_answer_rows(self) -> list[tuple[str, str, str, str, str]]:
        """Return (step title, question, prediction, answer, "right" or "wrong" or "") for each question."""
        return [
            (
                f"{part.title}: {step.title}" if self.other_lessons else step.title,
                " ".join(step.question.split()),
                response.prediction,
                response.answer,
                GRADE_LABELS[response.right],
            )
            for part in self.lessons
            for step_number, step in part.lesson.question_steps.items()
            if (response := part.get_counted_response(step_number))
        ]


def _find_response(responses: Responses, step_number: int) -> StepResponse:
    return next(
        (response for response in responses if response.step == step_number), StepResponse(step_number)
    )


def _replace_response(responses: Responses, response: StepResponse) -> Responses:
    others = [other for other in responses if other.step != response.step]
    return tuple(sorted([*others, response], key=attrgetter("step")))
