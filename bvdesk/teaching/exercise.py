"""The editor's draft of a lesson, whose steps are captured from the window and may be incomplete."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bvdesk.analysis.verdict import Diagnosis
from bvdesk.experiment.experiment import Experiment
from bvdesk.experiment.pinned_model import MAX_PINS, PinnedModel
from bvdesk.project.lesson import AnswerOption, Lesson, LessonStep, StepLayout
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.lesson_toml import prefix_errors_with_step
from bvdesk.project.project import Project
from bvdesk.teaching.handout import is_withheld
from bvdesk.teaching.lesson_file import embed_table, load_validated_lesson, validate_step_text
from bvdesk.teaching.step_options import StepOptions, compute_step_options
from bvdesk.teaching.step_settings import list_step_settings
from bvdesk.teaching.steps import PIN_LAYERS, apply_step, create_step_experiment
from bvdesk.utils.errors import InputError

# Kinds of answer. Any other kind is the name of the quantity that is asked for.
FREE_TEXT, CHOICE, COMPUTED_CHOICE, VERDICT, FORMULA = "", "choice", "computed choice", "verdict", "formula"
RIGHT, WRONG = "True", "False"  # the `right_if` of a choice that the teacher marks
_VERDICT_OPTIONS = tuple(
    AnswerOption(diagnosis.capitalize(), f'verdict == "{diagnosis}"') for diagnosis in Diagnosis
)
_TEXT_FIELDS = ("title", "text", "question", "observe", "explanation")


@dataclass(eq=False)
class StepDraft:
    experiment: Experiment
    pins: tuple[PinnedModel, ...] = ()
    template: LessonStep = field(default_factory=lambda: LessonStep(title="Step"))  # holds the layout
    title: str = ""
    text: str = ""
    question: str = ""
    answer_kind: str = FREE_TEXT
    choices: list[tuple[str, str]] = field(default_factory=list)  # (text, right_if)
    formula: str = ""
    within: float = LessonStep.within
    observe: str = ""
    explanation: str = ""
    controls: tuple[str, ...] = ()
    claims: str = ""  # one on each line
    options: StepOptions = field(default_factory=StepOptions)

    def capture(self, project: Project, layout: StepLayout, options: StepOptions) -> None:
        """Take the settings and pins of `project`, and the plots of `layout`. Edited texts stay."""
        if self.text == self.options.description:  # students need the model's name to predict
            self.text = options.description
        self.experiment, self.pins, self.options = project.experiment, project.pins, options
        self.controls = tuple(name for name in self.controls if name in options.control_labels)
        self.template = replace(self.template, **vars(layout), standalone=False)

    def create_step(self, base: Experiment, lesson_pins: tuple[PinnedModel, ...]) -> LessonStep:
        """Return the validated step for a lesson with the experiment `base`, or raise InputError."""
        if self.answer_kind != FREE_TEXT and not self.question.strip():
            raise InputError("Type the question, or choose a written answer to leave it out.", "question")
        values: dict[str, Any] = {name: getattr(self, name) for name in _TEXT_FIELDS}
        other_pins = [PIN_LAYERS[index] for index, pin in enumerate(lesson_pins) if pin not in self.pins]
        step = replace(
            self.template,
            **values,
            choices=self._create_choices(),
            number=self._get_number(),
            within=self.within,
            before=self.template.before if self.question else None,
            controls=self.controls,
            claims=tuple(filter(None, map(str.strip, self.claims.splitlines()))),
            hide=tuple(dict.fromkeys((*self.template.hide, *other_pins))),
        )
        validate_step_text(step)
        for candidate in (step, replace(step, standalone=True, set=list_step_settings(self.experiment))):
            if _reproduces_experiment(candidate, base, self.experiment):
                return candidate
        raise InputError("It shows another table than an earlier step. A lesson can use one table.")

    def _create_choices(self) -> tuple[AnswerOption, ...]:
        if self.answer_kind not in (CHOICE, COMPUTED_CHOICE):
            return _VERDICT_OPTIONS if self.answer_kind == VERDICT else ()
        choices = [(text.strip(), right_if.strip()) for text, right_if in self.choices if text.strip()]
        if not choices:
            raise InputError("Type two or more choices.", "choices")
        if self.answer_kind == CHOICE:
            otherwise = WRONG if any(right_if == RIGHT for _, right_if in choices) else ""
            choices = [(text, RIGHT if right_if == RIGHT else otherwise) for text, right_if in choices]
        return tuple(AnswerOption(*choice) for choice in choices)

    def _get_number(self) -> str:
        if self.answer_kind != FORMULA:
            return (
                "" if self.answer_kind in (FREE_TEXT, CHOICE, COMPUTED_CHOICE, VERDICT) else self.answer_kind
            )
        if not self.formula.strip():
            raise InputError("Type the formula of the answer, such as variance / bias2.", "number")
        return self.formula.strip()


@dataclass(eq=False)
class LessonDraft:
    title: str = ""
    summary: str = ""
    steps: list[StepDraft] = field(default_factory=list)
    base: Experiment | None = None  # of the lesson that was opened; default: the first step's
    minutes: int = 0
    variants: int = 0
    withhold_marks: bool = False
    embeds_table: bool = True

    @property
    def has_linked_table(self) -> bool:
        return any((data := step.experiment.table_data) and data.content is None for step in self.steps)

    def create_lesson(self) -> Lesson:
        """Return the master, or raise an InputError that names the first invalid step."""
        if not self.steps:
            raise InputError("Add a step first.")
        pins = tuple(dict.fromkeys(pin for step in self.steps for pin in step.pins))
        if len(pins) > MAX_PINS:
            raise InputError(f"The steps have {len(pins)} different pinned models; the limit is {MAX_PINS}.")
        base, steps = self._select_base(), []
        for index, step in enumerate(self.steps):
            with prefix_errors_with_step(index, step.title):
                title = step.title if step.title.strip() else _format_default_title(index + 1, step.question)
                steps.append(replace(step, title=title).create_step(base, pins))
        if self.embeds_table and base.table_data:
            base = base.changed(data=embed_table(base.table_data))
        options = self.minutes, self.variants, self.withhold_marks
        return Lesson(self.title, tuple(steps), self.summary, base, pins, *options)

    def _select_base(self) -> Experiment:
        """Prefer an experiment with the lesson's table, because a step cannot name a file."""
        base = self.base or self.steps[0].experiment
        captured = [
            step.experiment
            for step in self.steps
            if not _reproduces_experiment(step.template, base, step.experiment)
        ]
        with_table = [experiment for experiment in captured if experiment.table_data]
        keeps_table = base.table_data and len(captured) < len(self.steps)
        return with_table[0] if with_table and not keeps_table else base


def load_draft(path: Path) -> LessonDraft:
    """Return a draft whose `create_lesson` gives the lesson in the file at `path`."""
    if is_withheld(lesson := load_validated_lesson(path).lesson):
        raise InputError(f"{path.name} is a handout, which holds no answers. Open its master.")
    steps = []
    for number, step in enumerate(lesson.steps, 1):
        step_options = compute_step_options(experiment := create_step_experiment(lesson, number))
        step_draft = StepDraft(
            experiment,
            lesson.pins,
            step,
            **{name: getattr(step, name) for name in (*_TEXT_FIELDS, "within", "controls")},
            answer_kind=step.number
            if step.number in step_options.number_labels
            else _infer_answer_kind(step),
            choices=[(choice.text, choice.right_if) for choice in step.choices],
            formula=step.number,
            claims="\n".join(" ".join(claim.splitlines()) for claim in step.claims),
            options=step_options,
        )
        if step.title == _format_default_title(number, step.question):  # it must follow a reordering
            step_draft.title = ""
        steps.append(step_draft)
    options = lesson.minutes, lesson.variants, lesson.withhold_marks
    return LessonDraft(lesson.title, lesson.summary, steps, lesson.experiment, *options, embeds_table=False)


def create_exercise(lesson: Lesson) -> Project:
    """Return the project that is saved as the file of `lesson`."""
    return Project(lesson.experiment, lesson.pins, LessonProgress(lesson))


def _format_default_title(step_number: int, question: str) -> str:
    return f"{'Question' if question else 'Step'} {step_number}"


def _infer_answer_kind(step: LessonStep) -> str:
    if not step.choices:
        return FORMULA if step.number else FREE_TEXT
    if step.choices == _VERDICT_OPTIONS:
        return VERDICT
    return CHOICE if {choice.right_if for choice in step.choices} <= {RIGHT, WRONG, ""} else COMPUTED_CHOICE


def _reproduces_experiment(step: LessonStep, base: Experiment, experiment: Experiment) -> bool:
    try:
        return apply_step(base, step) == experiment
    except InputError:
        return False
