"""Sending the user's own classes and functions to worker processes, which never import `__main__`."""

import pickle
import sys
from functools import cached_property
from types import ModuleType
from typing import Any

import cloudpickle

from bvdesk.parallel.pool import get_shared_pool

_module_specs: dict[str, object] = {}  # at the last call of `close_outdated_processes`


class PickledByValue:
    """Unpickles as `value`, with any code from `__main__` or a notebook. It is serialized at most once."""

    def __init__(self, value: object) -> None:
        self._value = value

    @cached_property
    def _content(self) -> bytes:
        content: bytes = cloudpickle.dumps(self._value)
        return content

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._content,)


def close_outdated_processes() -> None:
    """Close the idle processes if a module was reloaded since the last call: they may hold its old code."""
    specs = {
        name: module.__spec__ for name, module in sys.modules.copy().items() if type(module) is ModuleType
    }
    if any(specs.get(name, spec) is not spec for name, spec in _module_specs.items()):
        get_shared_pool().close_idle_processes()
    _module_specs.update(specs)
