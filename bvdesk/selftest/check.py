"""A single check, and its result."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass

from bvdesk.utils.errors import InputError


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[], str]  # returns the details for the report, or raises if the check fails


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    details: str

    def __str__(self) -> str:
        return f"{'ok    ' if self.passed else 'FAILED'}  {self.name}: {self.details}"


def assert_true(condition: object, message: str) -> None:
    """Fail the running check with `message` unless `condition` is true."""
    if not condition:
        raise InputError(message)


def run_check(check: Check) -> CheckResult:
    """Return the result of `check`. An unexpected exception fails it, with the traceback as its details."""
    try:
        return CheckResult(check.name, True, check.run())
    except InputError as error:
        return CheckResult(check.name, False, str(error))
    except Exception:
        return CheckResult(check.name, False, traceback.format_exc())
