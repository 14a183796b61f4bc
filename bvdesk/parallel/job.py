"""A picklable unit of work that emits items."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

Emit = Callable[[object], None]


@dataclass(frozen=True)
class Job:
    work: Callable[[Emit], None]  # must be picklable, and not defined in __main__
    libraries: tuple[str, ...] = ()  # modules to import first, because an import cannot be interrupted


def create_stream_job(
    generate: Callable[..., Iterable[object]], *arguments: Any, libraries: tuple[str, ...] = ()
) -> Job:
    """Return a job that emits each item of `generate(*arguments)`."""
    return Job(partial(_emit_items, generate, arguments), libraries)


def create_call_job(function: Callable[..., object], *arguments: Any, libraries: tuple[str, ...] = ()) -> Job:
    """Return a job that emits `function(*arguments)`."""
    return Job(partial(_emit_return_value, function, arguments), libraries)


def create_batch_job(jobs: Sequence[Job]) -> Job:
    """Return a job that runs `jobs`, and emits one list with the last item of each."""
    libraries = tuple({library: None for job in jobs for library in job.libraries})
    return create_call_job(_collect_last_items, jobs, libraries=libraries)


def _collect_last_items(jobs: Sequence[Job]) -> list[object]:
    last_items = []
    for job in jobs:
        items: list[object] = []
        job.work(items.append)
        last_items.append(items[-1])
    return last_items


def _emit_items(generate: Callable[..., Iterable[object]], arguments: tuple[Any, ...], emit: Emit) -> None:
    for item in generate(*arguments):
        emit(item)


def _emit_return_value(function: Callable[..., object], arguments: tuple[Any, ...], emit: Emit) -> None:
    emit(function(*arguments))
