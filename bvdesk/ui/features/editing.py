"""The Edit menu's commands on the project: undo, resampling, pinning, stopping and resetting."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QKeySequence

from bvdesk.experiment.experiment import OPENING_EXAMPLE, SEED
from bvdesk.state.app_state import AppState, ChangeRequest
from bvdesk.ui.commands import EDIT_MENU, Command, ToolbarGroup
from bvdesk.ui.context import AppContext
from bvdesk.ui.views.table_views import PinnedModelsView


def install_feature(context: AppContext) -> None:
    state, keys = context.state, QKeySequence.StandardKey
    context.commands.add_group(
        [
            Command(
                "undo",
                EDIT_MENU,
                "&Undo",
                state.undo,
                shortcut=keys.Undo,
                is_enabled=lambda state: state.undo_stack.can_undo,
            ),
            Command(
                "redo",
                EDIT_MENU,
                "&Redo",
                state.redo,
                shortcut=keys.Redo,
                is_enabled=lambda state: state.undo_stack.can_redo,
            ),
            Command(
                "new_sample",
                EDIT_MENU,
                "&New sample",
                partial(_increment_seed, state),
                "Draw other training sets.",
                "F5",
                toolbar_position=ToolbarGroup.EXPERIMENT,
                icon="sample",
            ),
            Command(
                "pin",
                EDIT_MENU,
                "P&in",
                partial(_pin_model, state),
                "Keep this model, to compare others with it.",
                "Ctrl+K",
                is_enabled=lambda state: state.display_options.shows_readouts,  # it opens a table of terms
                reveals_result=True,
                is_exploratory=True,
                toolbar_position=ToolbarGroup.EXPERIMENT + 20,
                icon="pin",
            ),
            Command("stop", EDIT_MENU, "&Stop", state.stop, "Stop the run.", "Esc"),
            Command(
                "reset",
                EDIT_MENU,
                "Reset &example",
                partial(_reset_example, state),
                "Go back to the opening example.",
                is_enabled=lambda state: state.restrictions.control_names is None,
            ),
        ]
    )


def _increment_seed(state: AppState) -> None:
    state.update_settings(seed=(state.experiment.seed + 1) % int(SEED.limits[1]))


def _pin_model(state: AppState) -> None:
    state.pin_model()
    state.open_view(PinnedModelsView.name)


def _reset_example(state: AppState) -> None:
    state.request_change(ChangeRequest(replace(state.project, experiment=OPENING_EXAMPLE, pins=())))
    state.update_display_options(hidden_layers=frozenset())
    state.set_layout(None, None)
