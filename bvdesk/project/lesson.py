"""A lesson or an exercise: steps that each have text, settings and an optional question."""

import re
from dataclasses import dataclass, field, replace

from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import remove_formulas

SUFFIX = ".bvlesson"
MAX_STEPS = 50
MAX_ITEMS = 40  # settings, controls, choices or claims in one step
MAX_TEXT_LENGTH = 10_000
MAX_LINE_LENGTH = 300
MAX_MINUTES = 600
MAX_VARIANTS = 1000
MINUTES_PER_STEP = 2

Setting = str | float | bool | tuple[str | float, ...]

# An image, a link in either style, or a tag. `a < b` and `n<30` are none of these.
_EXTERNAL_CONTENT = re.compile(
    r"!\[|\]\(|^ {0,3}\[[^\]\n]+\]:|</?[A-Za-z][\w:+.-]*([/\s][^<>\n]*)?>", re.MULTILINE
)


def validate_length(key: str, text: str, max_length: int) -> None:
    """Raise an InputError for `key` if `text` has more than `max_length` characters."""
    if len(text) > max_length:
        raise InputError(f"{key} has {len(text):,} characters; the limit is {max_length:,}.", key)


@dataclass(frozen=True)
class AnswerOption:
    text: str
    right_if: str = ""  # a comparison of computed quantities

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError("A choice has no text.", "choices")
        validate_length("A choice", self.text, MAX_LINE_LENGTH)


@dataclass(frozen=True, kw_only=True)
class StepLayout:
    """The settings, plots and layers that the window shows during a step."""

    set: tuple[tuple[str, Setting], ...] = ()  # changes to the lesson's experiment, by name
    plots: tuple[str, ...] = ()  # default: the three main plots
    hide: tuple[str, ...] = ()  # layers of the plots, or "verdict"
    log_errors: bool = False


@dataclass(frozen=True, kw_only=True)
class LessonStep(StepLayout):
    title: str
    text: str = ""
    standalone: bool = False  # `set` applies to the defaults and the lesson's table, not to its experiment
    controls: tuple[str, ...] = ()
    before: StepLayout | None = None  # shown during the prediction; default: only the data
    question: str = ""
    choices: tuple[AnswerOption, ...] = ()
    number: str = ""  # for a numeric question, the expression that gives the answer
    within: float = 0.1  # relative tolerance of a numeric answer
    observe: str = ""  # shown between the prediction and the answer
    explanation: str = ""
    claims: tuple[str, ...] = ()  # what the text asserts, as comparisons
    withheld: str = ""  # in a handout, "number" or "choice": only the master defines the right answer
    asks: tuple[str, ...] = ()  # in a handout, the quantities that the withheld answer depends on

    def __post_init__(self) -> None:
        if not self.title.strip():
            raise InputError("title is empty.", "title")
        validate_length("title", self.title, MAX_LINE_LENGTH)
        for key in ("text", "question", "observe", "explanation"):
            validate_length(key, text := getattr(self, key), MAX_TEXT_LENGTH)
            if match := _EXTERNAL_CONTENT.search(text := remove_formulas(text)):
                raise InputError(
                    f"{key} holds an image, a link or HTML ({text[match.start() :][:30]!r}). "
                    "A lesson shows only its own text.",
                    key,
                )
        for key in ("set", "controls", "choices", "claims", "asks"):
            if len(getattr(self, key)) > MAX_ITEMS:
                raise InputError(f"{key} has more than {MAX_ITEMS} entries.", key)
        self._validate_question()

    def _validate_question(self) -> None:
        for key in ("choices", "number", "before", "observe", "withheld"):
            if getattr(self, key) and not self.question:
                raise InputError(f"{key} needs a question.", key)
        if self.withheld not in ("", "choice" if self.choices else "number"):
            raise InputError('withheld must be "choice" with choices, and "number" without.', "withheld")
        if self.choices and self.number:
            raise InputError("A question takes choices or a number, not both.", "number")
        if len({bool(choice.right_if) for choice in self.choices}) > 1:
            raise InputError("Give every choice a right_if, or none of them.", "choices")
        if len(self.choices) == 1 or len({choice.text for choice in self.choices}) < len(self.choices):
            raise InputError("A question needs two or more choices, all different.", "choices")
        if not 0 <= self.within <= 1:
            raise InputError(f"within must be between 0 and 1, not {self.within}.", "within")

    @property
    def is_numeric(self) -> bool:
        return bool(self.number) or self.withheld == "number"

    @property
    def is_free_text(self) -> bool:
        """Whether the question takes a free-text answer."""
        return bool(self.question) and not (self.choices or self.is_numeric)

    @property
    def requires_prediction(self) -> bool:
        return bool(self.choices or self.is_numeric or self.before)

    @property
    def is_graded(self) -> bool:
        """Whether the answer can be graded automatically, here or with the master."""
        return bool(self.number or self.withheld) or any(choice.right_if for choice in self.choices)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[LessonStep, ...]
    summary: str = ""
    experiment: Experiment = field(default_factory=Experiment)  # the base for every step's `set`
    pins: tuple[PinnedModel, ...] = ()
    minutes: int = 0  # default: estimated from the number of steps
    variants: int = 0  # how many sets of numbers the student IDs are spread over; default: one for all
    withhold_marks: bool = False  # marks and explanations are not shown to the student
    variant: int | None = None  # the 0-based set of numbers in use, if any. It is never saved

    def __post_init__(self) -> None:
        if not self.title.strip():
            raise InputError("The title is empty.", "title")
        validate_length("title", self.title, MAX_LINE_LENGTH)
        validate_length("summary", self.summary, MAX_LINE_LENGTH)
        if not 1 <= len(self.steps) <= MAX_STEPS:
            raise InputError(f"A lesson needs 1 to {MAX_STEPS} steps, each headed [[step]].", "step")
        for key, limit in (("minutes", MAX_MINUTES), ("variants", MAX_VARIANTS)):
            if not 0 <= (value := getattr(self, key)) <= limit:
                raise InputError(f"{key} must be between 0 and {limit:,}, not {value}.", key)

    @property
    def key(self) -> Lesson:
        """Identifies the lesson within a student's file, even after its table has been relinked."""
        if self.experiment.table_data is None:
            return self
        return replace(self, experiment=self.experiment.changed(table="", test_table=None))

    @property
    def has_variants(self) -> bool:
        return self.variants > 1

    @property
    def duration_minutes(self) -> int:
        return self.minutes or MINUTES_PER_STEP * len(self.steps)

    @property
    def question_steps(self) -> dict[int, LessonStep]:
        """The steps that have a question, by 1-based step number."""
        return {number: step for number, step in enumerate(self.steps, 1) if step.question}

    def shows_mark(self, step_number: int) -> bool:
        """Return whether an answer to the 1-based `step_number` is graded as soon as it is submitted."""
        return self.steps[step_number - 1].is_graded and not self.withhold_marks

    def reseeded(self, seed: int) -> Lesson:
        """Return a copy in which every step uses `seed`, including steps that set their own."""
        steps = (replace(step, set=tuple({**dict(step.set), "seed": seed}.items())) for step in self.steps)
        return replace(self, steps=tuple(steps))
