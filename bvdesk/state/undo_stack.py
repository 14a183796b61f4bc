"""Undo and redo. An offset counts entries from the present: -1 is one undo, and 1 is one redo."""

from collections import deque
from dataclasses import dataclass, replace

from bvdesk.data.row_matching import match_rows
from bvdesk.experiment.experiment import Experiment
from bvdesk.project.project import Project
from bvdesk.project.scene import Scene
from bvdesk.tables.table import Table

MAX_UNDO_COUNT = 500


@dataclass(frozen=True)
class UndoEntry:
    project: Project
    table: Table | None = None  # the version that the project's `excluded` row numbers refer to, if any
    scene: Scene | None = None  # the layout and display options to restore, if a scene replaced them

    def renumber_excluded_rows(
        self, experiment: Experiment, table: Table
    ) -> tuple[Experiment, tuple[int, ...]]:
        """Return `experiment` with `excluded` renumbered for `table`, and the row numbers with no match.

        Nothing changes unless `table` is another version of this entry's table.
        """
        old_data, data = self.project.experiment.table_data, experiment.table_data
        if self.table in (None, table) or not (old_data and data and data.excluded):
            return experiment, ()
        if (data.table, data.content) != (old_data.table, old_data.content):
            return experiment, ()
        assert self.table is not None
        matches = match_rows(self.table, table, data.excluded)
        unmatched_rows = tuple(row for row in data.excluded if row not in matches)
        return replace(experiment, data=replace(data, excluded=tuple(matches.values()))), unmatched_rows


class UndoStack:
    def __init__(self) -> None:
        self._past: deque[UndoEntry] = deque(maxlen=MAX_UNDO_COUNT)
        self._future: deque[UndoEntry] = deque()

    @property
    def past(self) -> list[Project]:
        """The projects that undo restores, oldest first."""
        return [entry.project for entry in self._past]

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def push_entry(self, entry: UndoEntry) -> None:
        """Record the state before a change, and drop the redo entries."""
        self._past.append(entry)
        self._future.clear()

    def get_entry(self, offset: int) -> UndoEntry | None:
        entries = self._past if offset < 0 else self._future
        return entries[-abs(offset)] if 0 < abs(offset) <= len(entries) else None

    def move_by(self, offset: int, present: UndoEntry) -> None:
        """Make the entry at `offset` the present, keeping `present` and the entries in between."""
        source, destination = (self._past, self._future) if offset < 0 else (self._future, self._past)
        for _ in range(abs(offset)):
            destination.append(present)
            present = source.pop()
