"""The exception whose message is shown to users."""

from typing import Any

MAX_MESSAGE_LENGTH = 2000  # a message may quote the input, which can be of any length


class InputError(ValueError):
    """Invalid user input. The message names the cause.

    `field` names the invalid setting, if any, so that the window can show the message next to its control.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        if len(message) > MAX_MESSAGE_LENGTH:
            message = f"{message[:300]}…{message[-300:]}"
        super().__init__(message)
        self.field = field


def validate_type(value: object, expected_type: Any, name: str, description: str) -> None:
    """Raise `InputError` unless the argument `name` is an instance of `expected_type`, a class or a union."""
    if not isinstance(value, expected_type):
        raise InputError(f"{name} must be {description}, not {type(value).__name__}.", name)


class CheckFailedError(Exception):
    """The self-test failed. The message is its whole report, which an `InputError` would truncate."""
