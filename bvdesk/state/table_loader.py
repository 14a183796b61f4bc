"""Reading an experiment's tables in the background, with a cache of the last few."""

from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

from bvdesk.data.loading import read_tables
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.table_data import TableData
from bvdesk.parallel.job import Emit, Job
from bvdesk.state.runtime import Runtime
from bvdesk.state.signals import Signal
from bvdesk.tables.diagnostics import RowDependence, detect_row_dependence
from bvdesk.utils.errors import InputError

CACHE_SIZE = 2


@dataclass(frozen=True, eq=False)
class TableCacheEntry:
    cache_key: Hashable
    tables: LoadedTables
    row_dependences: tuple[RowDependence, ...]


def get_table_cache_key(data: TableData) -> Hashable:
    """Return a key that is equal for settings that read the same tables."""
    return data.table, data.content, data.reading, data.test_table


class TableLoader:
    def __init__(self, runtime: Runtime) -> None:
        self.progress_changed: Signal[[]] = Signal()
        self.loaded: Signal[[]] = Signal()  # the tables are now in the cache
        self.failed: Signal[[InputError]] = Signal()
        self.progress: float | None = None  # the fraction read so far; None while idle
        self._cache: deque[TableCacheEntry] = deque(maxlen=CACHE_SIZE)
        self._runner = runtime.create_job_runner(self._on_item, self._on_error)

    def find_cached(self, data: TableData) -> TableCacheEntry | None:
        """Return the most recently read version of the tables that `data` names, if it is cached."""
        return next((entry for entry in self._cache if entry.cache_key == get_table_cache_key(data)), None)

    def start_loading(self, data: TableData) -> None:
        self.progress = 0.0
        self._runner.submit(Job(partial(_emit_entry, data)))
        self.progress_changed.emit()

    def load_synchronously(self, data: TableData) -> None:
        """Read into the cache on the calling thread. This is for tables as small as a sketch."""
        self._cache.appendleft(_read_entry(data))

    def start_process(self) -> None:
        """Prepare for a table that the user is about to choose."""
        self._runner.start_process()

    def cancel(self) -> None:
        self._runner.cancel()
        self.progress = None

    def _on_item(self, item: TableCacheEntry | float) -> None:
        if isinstance(item, TableCacheEntry):
            self.cancel()
            self._cache.appendleft(item)
            self.loaded.emit()
        else:
            self.progress = item
        self.progress_changed.emit()

    def _on_error(self, error: InputError) -> None:
        self.progress = None
        self.progress_changed.emit()
        self.failed.emit(error)


def _read_entry(data: TableData, emit_progress: Emit | None = None) -> TableCacheEntry:
    tables = read_tables(data, emit_progress)
    return TableCacheEntry(get_table_cache_key(data), tables, detect_row_dependence(tables.main))


def _emit_entry(data: TableData, emit: Emit) -> None:
    emit(_read_entry(data, emit))
