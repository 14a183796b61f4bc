"""Synchronous signals for code that must not import Qt. Importing psygnal would delay the launch by 35 ms."""

import sys
from collections.abc import Callable


class Signal[**Arguments]:
    """Calls its listeners in connection order, on the emitting thread."""

    def __init__(self) -> None:
        self._listeners: tuple[Callable[Arguments, object], ...] = ()

    def connect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners += (listener,)

    def disconnect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners = tuple(other for other in self._listeners if other != listener)

    def emit(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        """Call every listener. As in Qt, an exception goes to `sys.excepthook` and the others still run."""
        for listener in self._listeners:
            try:
                listener(*args, **kwargs)
            except Exception as error:
                sys.excepthook(type(error), error, error.__traceback__)
