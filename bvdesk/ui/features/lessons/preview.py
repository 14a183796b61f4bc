"""Shows a draft as a student sees it, and afterwards gives the teacher's own document back."""

from collections.abc import Callable
from functools import partial

from bvdesk.project.project import Project
from bvdesk.state.app_state import ChangeRequest
from bvdesk.state.document_state import DocumentState
from bvdesk.state.undo_stack import UndoStack
from bvdesk.ui.context import AppContext

PREVIEW_TOPIC = "preview"


class LessonPreview:
    def __init__(self, context: AppContext) -> None:
        self._context, self._state = context, context.state
        self._restore: Callable[[], None] | None = None
        self._after_change: Callable[[], None] | None = None
        self._state.project_changed.connect(self._on_project_changed)
        context.close_guards.insert(0, self._end_before_discarding)

    @property
    def is_active(self) -> bool:
        return self._restore is not None

    def start_preview(self, project: Project, on_ended: Callable[[], None]) -> None:
        """Show `project` as an untitled document, so that a save cannot overwrite the teacher's own."""
        state = self._state
        options, layout = state.display_options, (state.visible_plots, state.view_name)

        def finish_restoring() -> None:
            state.update_display_options(
                hidden_layers=options.hidden_layers,
                log_errors=options.log_errors,
                show_predictions=options.show_predictions,
            )
            state.set_layout(*layout)
            on_ended()

        self._restore = self._restore or partial(
            self._replace_document, state.project, state.document, state.undo_stack, finish_restoring
        )
        self._replace_document(project, DocumentState(saved_project=project), UndoStack())
        self._context.notifications.show_message(PREVIEW_TOPIC, "")  # or a dismissed one would stay hidden
        self._context.notifications.show_message(
            PREVIEW_TOPIC, "This is what a student sees.", [("Back to the editor", self.end_preview)]
        )

    def end_preview(self) -> None:
        restore, self._restore = self._restore, None
        self._context.notifications.show_message(PREVIEW_TOPIC, "")
        if restore:
            restore()

    def _replace_document(
        self,
        project: Project,
        document: DocumentState,
        undo_stack: UndoStack,
        after_change: Callable[[], None] | None = None,
    ) -> None:
        def open_document(accepted: Project) -> None:
            self._state.document, self._state.undo_stack = document, undo_stack
            self._after_change = after_change

        self._state.request_change(ChangeRequest(project, is_undoable=False, open_document=open_document))

    def _on_project_changed(self) -> None:
        after_change, self._after_change = self._after_change, None
        if after_change:
            after_change()

    def _end_before_discarding(self) -> bool:
        """Restore the teacher's document, so that the other guards ask about it and not about the preview."""
        if not self.is_active:
            return True
        self.end_preview()
        return not self._state.is_loading
