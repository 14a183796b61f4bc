"""The rule that keeps the window from printing the answer to a question that is still open.

Curves and axes stay, because the student reads the answer from them. Whatever states a result is hidden.
"""

from collections.abc import Sequence
from dataclasses import replace

from bvdesk.project.lesson import LessonStep, StepLayout
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.teaching.expression import find_quantity_names
from bvdesk.teaching.quantities import SELECTION_QUANTITIES
from bvdesk.teaching.steps import get_step_layout

# The verdict bar, the diagnosis of each swept value, the minimum, and every computed number on a plot.
_RESULT_LAYERS = ("verdict", "zones", "best", "values")
_MAIN_PLOTS = ("fits", "decomposition", "errors")
# The plots from which each quantity can be read. The first is added to a step that has none of them.
_PLOTS_BY_QUANTITY: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*TERM_LABELS, "error"), ("decomposition",)),
    **dict.fromkeys(("test_error", "best", "verdict"), ("errors", "decomposition", "choosing", "criteria")),
    "train_error": ("errors",),
    **dict.fromkeys(("fit_train_error", "cv_error"), ("choosing",)),
}
# Any view that is not listed here states a conclusion, so a new view is concealed by default.
GRAPHICAL_PLOTS = (
    *_MAIN_PLOTS,
    *("choosing", "criteria", "along-x", "term-maps", "one-point"),
    *("cross-terms", "derivation", "coefficients", "objective", "map", "predicted", "shattering"),
    *("variance-sources", "diversity", "dartboard", "multiples"),
)
TABULAR_VIEWS = ("numbers", "pins")  # evidence for a comparison, but the answer to a numeric question


def find_asked_quantities(step: LessonStep) -> set[str]:
    """Return the names of the quantities that the right answer of `step` depends on."""
    expressions = filter(None, (step.number, *(choice.right_if for choice in step.choices)))
    return set(step.asks).union(*map(find_quantity_names, expressions))


def asks_for_plotted_value(step: LessonStep) -> bool:
    """Return whether the answer to `step` is a value that a tooltip or a table would print."""
    # A readout lists every swept value's error, but does not say which value is selected.
    return step.is_numeric and not find_asked_quantities(step) <= SELECTION_QUANTITIES


def find_open_questions(progress: LessonProgress) -> list[LessonStep]:
    """Return the graded steps whose answers the screen of the current step must not show.

    Besides the current step, these are the steps with the same settings that ask for a number or the verdict.
    """
    current = progress.current_step

    def shares_answer(step: LessonStep) -> bool:
        has_same_settings = (dict(step.set), step.standalone) == (dict(current.set), current.standalone)
        names = find_asked_quantities(step)
        return has_same_settings and ("verdict" in names or (step.is_numeric and bool(names)))

    return [
        step
        for number, step in progress.lesson.question_steps.items()
        if step.is_graded
        and not progress.is_answer_revealed(number)
        and (number == progress.step or shares_answer(step))
    ]


def create_concealed_layout(progress: LessonProgress) -> StepLayout:
    """Return the layout of the current step, without anything that prints the answer to an open question."""
    layout = get_step_layout(progress.current_step, progress.is_predicting)
    if progress.is_predicting:
        layout = replace(layout, hide=(*layout.hide, "verdict", "readouts"))
    # A prediction may start from other settings, whose results are not the answer.
    has_step_settings = dict(layout.set) == dict(progress.current_step.set)
    questions = find_open_questions(progress)
    if not (questions and has_step_settings):
        return layout
    return _conceal_answers(layout, questions, progress.current_step)


def _conceal_answers(layout: StepLayout, questions: Sequence[LessonStep], current: LessonStep) -> StepLayout:
    names = set().union(*map(find_asked_quantities, questions))
    hides_numbers = any(map(asks_for_plotted_value, questions))
    hide = [*layout.hide, *_RESULT_LAYERS]
    if hides_numbers:
        hide.append("readouts")
    if names & SELECTION_QUANTITIES:
        hide.append("picks")
    allowed_plots = GRAPHICAL_PLOTS if hides_numbers else (*GRAPHICAL_PLOTS, *TABULAR_VIEWS)
    plots = tuple(name for name in layout.plots if name in allowed_plots)
    if "verdict" not in layout.hide:  # the hidden bar may have been the only source of the answer
        plots = _add_required_plots(plots, current)
        if plots == ("fits",):
            plots += ("decomposition",) if names & {*TERM_LABELS, "error"} else ("errors",)
    return StepLayout(set=layout.set, plots=plots, hide=tuple(hide), log_errors=layout.log_errors)


def _add_required_plots(plots: tuple[str, ...], step: LessonStep) -> tuple[str, ...]:
    """Return `plots` with a plot of each number or verdict that `step` asks for, and at most one view."""
    names = find_asked_quantities(step)
    for name, candidates in _PLOTS_BY_QUANTITY.items():
        visible = plots or _MAIN_PLOTS
        is_required = name in names and (step.is_numeric or name == "verdict")
        view_count = len({*visible, candidates[0]}.difference(_MAIN_PLOTS))
        if is_required and set(candidates).isdisjoint(visible) and view_count <= 1:
            plots = (*visible, candidates[0])
    return plots
