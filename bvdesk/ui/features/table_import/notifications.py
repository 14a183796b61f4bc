"""The notifications about the current table: unmatched rows, cautions, ambiguities and reading notes."""

from collections.abc import Callable
from functools import partial

from bvdesk.data.default_settings import find_row_question
from bvdesk.reporting.notes import format_leakage_cautions
from bvdesk.state.sketch import is_sketch
from bvdesk.tables.diagnostics import RowDependence
from bvdesk.ui.context import AppContext
from bvdesk.ui.widgets.notification_bar import NotificationAction

PREVIEW_LABEL = "See how it is read…"
_MAX_NOTE_COUNT = 2


def update_table_notifications(context: AppContext, show_preview: Callable[[], None]) -> None:
    """Replace the notifications about the previous table by those about the current one, if any."""
    state, notifications = context.state, context.notifications
    data = state.experiment.table_data
    # A notification would move the plot under the cursor while the user sketches.
    tables = None if is_sketch(data) else state.tables
    notifications.show_message("excluded rows", _format_unmatched_rows(state.unmatched_rows), is_error=True)
    cautions = format_leakage_cautions(state.plan, tables.main) if tables else []
    notifications.show_message("cautions", " ".join(cautions), is_warning=True)
    _show_row_question(context, find_row_question(data, tables.main) if data and tables else None)

    used_columns = (data.target, *data.features) if data else ()
    questions = tables.main.questions if tables else ()
    question = next((question for question in questions if question.column in used_columns), None)
    actions: list[NotificationAction] = [
        (label, partial(state.update_settings, reading=reading))
        for label, reading in (question.answers if question else ())
    ]
    notifications.show_message("question", question.text if question else "", actions, is_warning=True)

    notes = tables.main.informational_notes if tables else []
    text = " ".join(notes[:_MAX_NOTE_COUNT])
    if omitted_count := len(notes[_MAX_NOTE_COUNT:]):
        text += f" ({omitted_count} more notes)"
    notifications.show_message("reading", text, [(PREVIEW_LABEL, show_preview)])


def _show_row_question(context: AppContext, dependence: RowDependence | None) -> None:
    """Ask whether `dependence` applies, or remove the question if it is None."""
    if dependence is None:
        context.notifications.show_message("rows", "")
        return
    update_settings = context.state.update_settings
    actions: list[NotificationAction] = [
        (
            f"{dependence.rows.capitalize()} by {dependence.column}",
            partial(update_settings, rows=dependence.rows, rows_by=dependence.column),
        ),
        ("Independent", partial(update_settings, rows="independent", rows_by=None)),
    ]
    text = f"{dependence.reason} If the rows are related, the errors below are too low. How are they related?"
    context.notifications.show_message("rows", text, actions, is_warning=True)


def _format_unmatched_rows(row_numbers: tuple[int, ...]) -> str:
    if not row_numbers:
        return ""
    return (
        "Some excluded rows were changed or removed in the file, and are no longer excluded. "
        f"Their previous row numbers: {', '.join(map(str, sorted(row_numbers)))}."
    )
