"""Opening a project file. The document changes only after the state has accepted the project."""

from collections.abc import Callable
from pathlib import Path

from bvdesk.analysis.planning import create_plan
from bvdesk.project.project import Project
from bvdesk.state.document_state import DocumentState
from bvdesk.ui.context import FILE_TOPIC, AppContext
from bvdesk.ui.features.files.linked_tables import clear_stale_exclusions, locate_tables
from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.utils.errors import InputError

EXCLUSIONS_TOPIC = "cleared exclusions"

# Receives the accepted project, and whether its table paths or excluded rows differ from the file's.
DocumentFactory = Callable[[Project, bool], DocumentState]


def open_project_file(
    context: AppContext,
    path: Path,
    display_name: str,
    create_document: DocumentFactory,
    undo_project: Project | None = None,
) -> None:
    """Open the project at `path`, once its tables are located and the current project may be discarded.

    An error is shown as a notification about `display_name`. `undo_project` becomes the only undo entry.
    """
    from bvdesk.project.project_file import load_project  # deferred, for a faster launch

    try:
        saved_project = load_project(path)
        for number, scene in enumerate(saved_project.scenes, 1):
            if scene.view_name not in (None, *VIEWS):
                raise InputError(f"Scene {number} names the unknown view {scene.view_name!r:.80}.")
        if saved_project.experiment.table_data is None:
            # The state would report an invalid setting beside a control of the current project.
            create_plan(saved_project.experiment)
    except InputError as error:
        text = str(error) if path.name in str(error) else f"{display_name} cannot be opened. {error}"
        context.notifications.show_message(FILE_TOPIC, text, is_error=True)
        return

    def open_located_project(located_project: Project) -> None:
        if not context.confirm_discard():
            return
        project, cleared_rows = clear_stale_exclusions(located_project)

        def on_accepted(accepted_project: Project) -> DocumentState:
            context.notifications.show_message(
                EXCLUSIONS_TOPIC, _format_cleared_rows(cleared_rows), is_error=True
            )
            return create_document(accepted_project, project != saved_project)

        context.state.open_project(project, on_accepted, undo_project)

    locate_tables(context, saved_project, display_name, open_located_project)


def open_recovered_project(
    context: AppContext, path: Path, create_document: DocumentFactory, undo_project: Project | None = None
) -> None:
    """Open a project file from the profile, whose file name means nothing to the user."""
    open_project_file(context, path, "The unsaved work", create_document, undo_project)


def _format_cleared_rows(row_numbers: tuple[int, ...]) -> str:
    if not row_numbers:
        return ""
    return (
        "No row is excluded now, because the saved row numbers may refer to other rows in the changed table. "
        f"Previously excluded: {', '.join(map(str, sorted(row_numbers)))}."
    )
