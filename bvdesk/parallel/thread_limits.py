"""Computing with one thread in the calling process, as a worker process does."""

import importlib
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any


def limit_threads(libraries: Iterable[str]) -> AbstractContextManager[object]:
    """Import `libraries` and limit BLAS and OpenMP to one thread, because rounding depends on the count."""
    for library in libraries:  # the limit applies only to a BLAS that is already loaded
        importlib.import_module(library)
    limits: AbstractContextManager[object] = _find_thread_pools(len(sys.modules)).limit(limits=1)
    return limits


@lru_cache(maxsize=1)
def _find_thread_pools(module_count: int) -> Any:
    """Scan the loaded shared libraries. `module_count` is the cache key, because an import can load more."""
    from threadpoolctl import ThreadpoolController  # the window never needs it

    return ThreadpoolController()
