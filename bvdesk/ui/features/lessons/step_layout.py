"""The plots, controls and restrictions that a lesson step selects."""

from collections.abc import Collection

from bvdesk.experiment.serialization import validate_keys
from bvdesk.project.lesson import Lesson, StepLayout
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.lesson_toml import prefix_errors_with_step
from bvdesk.state.restrictions import Restrictions
from bvdesk.teaching.concealment import create_concealed_layout, find_open_questions
from bvdesk.teaching.steps import LAYER_NAMES
from bvdesk.ui.context import AppContext
from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.utils.errors import InputError

_COMPANION_CONTROLS = {"function": "named_function", "rows": "rows_by", "penalty": "no_penalty"}


def validate_step_layouts(lesson: Lesson, main_plot_names: Collection[str]) -> None:
    """Raise `InputError` if a step names an unknown plot or layer, or more than one view."""
    for index, step in enumerate(lesson.steps):
        with prefix_errors_with_step(index, step.title):
            for layout in (step, step.before or step):
                validate_keys(layout.plots, [*main_plot_names, *VIEWS], "plots")
                validate_keys(layout.hide, LAYER_NAMES, "hide")
                if len(view_names := [name for name in layout.plots if name in VIEWS]) > 1:
                    raise InputError(f"plots can hold only one of {' and '.join(view_names)}.")


def apply_step_layout(context: AppContext, progress: LessonProgress) -> None:
    step, layout = progress.current_step, create_concealed_layout(progress)
    companions = (_COMPANION_CONTROLS[name] for name in step.controls if name in _COMPANION_CONTROLS)
    restrictions = Restrictions(
        (*step.controls, *companions),
        progress.is_predicting,
        hides_answers=bool(find_open_questions(progress)),
        hides_verdict_bar="verdict" in layout.hide,
        hides_diagnosis="diagnosis" in layout.hide,
    )
    _apply_layout(context, layout, restrictions)


def clear_step_layout(context: AppContext) -> None:
    _apply_layout(context, StepLayout(), Restrictions())


def _apply_layout(context: AppContext, layout: StepLayout, restrictions: Restrictions) -> None:
    view_name = next((name for name in layout.plots if name in VIEWS), None)
    plot_names = tuple(name for name in layout.plots if name in context.plot_area.main_plots)
    context.state.set_restrictions(restrictions)
    context.state.update_display_options(
        hidden_layers=frozenset(layout.hide),
        log_errors=layout.log_errors,
        show_predictions=restrictions.control_names is None,  # a lesson's text refers to the curves
    )
    context.state.set_layout(plot_names if plot_names or view_name else None, view_name)
    context.plot_area.equalize_splitters()
    for plot in context.plot_area.main_plots.values():
        if any(zoom.limits for zoom in plot.layers.zooms):  # otherwise a redraw is unnecessary
            plot.reset_limits()
