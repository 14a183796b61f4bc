"""Animation along the sweep, or through the training sets one at a time."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Slot

from bvdesk.analysis.decomposition.accumulators import SAMPLE_CURVE_COUNT
from bvdesk.project.project import Project
from bvdesk.state.app_state import ChangeRequest
from bvdesk.ui.commands import VIEW_MENU, Command, Menu, ToolbarGroup
from bvdesk.ui.context import AppContext

PLAY_MENU = Menu("Play", VIEW_MENU, ToolbarGroup.EXPERIMENT + 10, icon="play", is_player=True)
SWEEP_MILLISECONDS = 9000  # from the first value to the last
MIN_FRAME_MILLISECONDS, MAX_FRAME_MILLISECONDS = 100, 900
FRAME_DECAY = 0.88  # ratio of one training set's frame duration to the previous one's


def install_feature(context: AppContext) -> None:
    sweep_player, set_player = SweepPlayer(context), TrainingSetPlayer(context)
    context.commands.add_group(
        [
            Command(
                "play_sweep",
                PLAY_MENU,
                "Play along the &sweep",
                partial(_toggle_player, sweep_player, set_player),
                "Move the cursor along the sweep, from left to right. Press again to pause.",
                "F7",
                is_checked=lambda _: sweep_player.timer.isActive(),
                reveals_result=True,
                is_exploratory=True,
            ),
            Command(
                "play_sets",
                PLAY_MENU,
                "Play through &training sets",
                partial(_toggle_player, set_player, sweep_player),
                "Show one training set after another, and watch their fits build up the cloud.",
                "F8",
                is_checked=lambda _: set_player.timer.isActive(),
                reveals_result=True,
                is_exploratory=True,
            ),
            Command(
                "next_set",
                PLAY_MENU,
                "&Next training set",
                set_player.show_next_set,
                "Show the next training set and its fit. Esc shows them all again.",
                "Shift+F8",
                reveals_result=True,
                is_exploratory=True,
            ),
        ]
    )


def _toggle_player(player: _Player, other_player: _Player, checked: bool) -> None:
    if checked:
        other_player.stop()
        player.start()
    else:
        player.pause()


class _Player(QObject):
    """The Stop command ends playback, and so does any change that the player did not make."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._state, self._commands = context.state, context.commands
        self._is_advancing = False
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._on_timeout)
        context.closing.connect(self.stop)
        self._state.stop_requested.connect(self.stop)
        self._state.project_changed.connect(self._on_project_changed)

    def start(self) -> None:
        self._prepare_frames()
        self.timer.start()
        self._on_timeout()

    def pause(self) -> None:
        if self.timer.isActive():
            self.timer.stop()
            self._commands.update_actions()

    def stop(self) -> None:
        self.pause()

    def _prepare_frames(self) -> None:
        self.timer.setInterval(MAX_FRAME_MILLISECONDS)

    def _advance_frame(self) -> None:
        raise NotImplementedError

    @Slot()
    def _on_timeout(self) -> None:
        if self._state.is_loading:  # a change would cancel the reading of that table
            self.stop()
        elif self._state.result:
            self._is_advancing = True
            try:
                self._advance_frame()
            finally:
                self._is_advancing = False
        elif self._state.is_idle:  # the sweep was stopped or has failed, so no result will come
            self.stop()

    def _on_project_changed(self) -> None:
        if not self._is_advancing:
            self.stop()


class SweepPlayer(_Player):
    """Moves the cursor from left to right. One playback is one undo entry."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._initial_project = self._state.project
        self._paused_project: Project | None = None
        self._remaining_values: list[float] = []

    def _prepare_frames(self) -> None:
        plan, self._initial_project = self._state.plan, self._state.project
        interval = SWEEP_MILLISECONDS // len(plan.values)
        self.timer.setInterval(min(max(interval, MIN_FRAME_MILLISECONDS), MAX_FRAME_MILLISECONDS))
        if self._state.project != self._paused_project or not self._remaining_values:
            self._remaining_values = sorted(plan.values, reverse=plan.parameter.capacity_sign < 0)

    def _advance_frame(self) -> None:
        state, name = self._state, self._state.plan.parameter.name
        if (value := self._remaining_values.pop(0)) != state.plan.get_value(name):
            project = replace(state.project, experiment=state.experiment.changed(**{name: value}))
            is_first_change = state.project is self._initial_project
            state.request_change(ChangeRequest(project, (name,), is_undoable=is_first_change))
        self._paused_project = state.project
        if not self._remaining_values:
            self.stop()


class TrainingSetPlayer(_Player):
    """Shows each training set with its fit and the earlier fits. The project is not changed."""

    def show_next_set(self) -> None:
        self.pause()
        self._on_timeout()

    def stop(self) -> None:
        super().stop()
        if self._state.display_options.training_set_index is not None:
            self._state.update_display_options(training_set_index=None)

    def _advance_frame(self) -> None:
        plot_data, index = self._state.plot_data, self._state.display_options.training_set_index
        next_index = 0 if index is None else index + 1
        if plot_data and next_index < len(plot_data.current_point.predictions.sample_curves):
            self._state.update_display_options(training_set_index=next_index)
            interval = int(MAX_FRAME_MILLISECONDS * FRAME_DECAY**next_index)
            self.timer.setInterval(max(interval, MIN_FRAME_MILLISECONDS))
        elif self._state.is_idle or next_index == SAMPLE_CURVE_COUNT:
            self.stop()
