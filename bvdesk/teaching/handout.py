"""The handout of a lesson, and how a returned copy differs from it."""

from dataclasses import replace

from bvdesk.project.lesson import AnswerOption, Lesson, LessonStep
from bvdesk.teaching.concealment import find_asked_quantities


def create_handout(master: Lesson) -> Lesson:
    """Return what students get: `master` itself, or a copy without answers if it withholds its marks."""
    if not master.withhold_marks:
        return master
    return replace(master, steps=tuple(map(_remove_answer, master.steps)))


def is_withheld(lesson: Lesson) -> bool:
    """Return whether `lesson` is a handout that cannot be graded without its master."""
    return any(step.withheld for step in lesson.steps)


def normalize_questions(lesson: Lesson) -> Lesson:
    """Return the handout of `lesson` without the prose and the paths that do not affect an answer."""
    steps = tuple(
        replace(step, title="Step", text="", observe="", explanation="", claims=())
        for step in create_handout(lesson).steps
    )
    return replace(lesson.key, steps=steps, summary="", minutes=0)


def find_differences(copy: Lesson, master: Lesson) -> list[str]:
    """Return the name of each part of `copy` that differs from the handout of `master`."""
    copy, master = normalize_questions(copy), normalize_questions(master)
    differences = [] if replace(copy, steps=master.steps) == master else ["the settings"]
    return differences + [
        f"step {index + 1}"
        for index in range(max(len(copy.steps), len(master.steps)))
        if copy.steps[index : index + 1] != master.steps[index : index + 1]
    ]


def _remove_answer(step: LessonStep) -> LessonStep:
    step = replace(step, explanation="", claims=())
    if step.withheld or not step.is_graded:
        return step
    return replace(
        step,
        choices=tuple(AnswerOption(choice.text) for choice in step.choices),
        number="",
        within=LessonStep.within,
        withheld="choice" if step.choices else "number",
        asks=tuple(sorted(find_asked_quantities(step))),
    )
