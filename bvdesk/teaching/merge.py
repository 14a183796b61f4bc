"""Merging of students' returned files into the answers, a gradebook and a class summary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bvdesk.project.lesson import Lesson
from bvdesk.teaching.answer_keys import select_answer_keys
from bvdesk.teaching.class_summary import QuestionSummary, create_summary_sheet, summarize_class
from bvdesk.teaching.gradebook import Sheet, collect_student_records, create_answer_sheet, create_gradebook
from bvdesk.teaching.handout import is_withheld
from bvdesk.teaching.lesson_file import load_validated_lesson
from bvdesk.teaching.marking import mark_file
from bvdesk.teaching.returned_files import read_returned_files
from bvdesk.teaching.summary_chart import format_summary_page
from bvdesk.utils.atomic_write import validate_output_path, write_atomically
from bvdesk.utils.errors import InputError
from bvdesk.utils.table_writer import SUFFIXES, write_table


class OutputPaths(NamedTuple):
    answers: Path
    gradebook: Path
    summary: Path
    charts: Path


@dataclass(frozen=True)
class Merged:
    files: int
    problems: int  # files whose "problem" cell is not empty
    gradebook: Sheet = field(default_factory=lambda: Sheet([], []), repr=False, compare=False)
    summaries: tuple[QuestionSummary, ...] = field(default=(), repr=False, compare=False)
    text: str = field(default="", repr=False, compare=False)  # the outcome, for the teacher


def get_output_paths(answers_path: Path) -> OutputPaths:
    """Return the paths that a merge writes, which are named after `answers_path`."""
    summary_path = answers_path.with_stem(f"{answers_path.stem}-summary")
    gradebook_path = answers_path.with_stem(f"{answers_path.stem}-gradebook")
    return OutputPaths(answers_path, gradebook_path, summary_path, summary_path.with_suffix(".html"))


def merge_returned(
    directory: str | Path, output_path: str | Path, masters: str | Path | Iterable[str | Path] = ()
) -> Merged:
    """Grade every file at any depth in `directory`, and write the files of `get_output_paths(output_path)`.

    `masters` are the teacher's own lesson or exercise files. An unusable returned file gets a row that gives
    the reason in the column "problem".
    """
    return next(item for item in stream_merge(directory, output_path, masters) if isinstance(item, Merged))


def stream_merge(
    directory: str | Path, output_path: str | Path, masters: str | Path | Iterable[str | Path]
) -> Iterator[str | Merged]:
    """Do as `merge_returned`. Yield a status line before each file is graded, and then the result."""
    master_paths = [Path(masters)] if isinstance(masters, str | Path) else list(map(Path, masters))
    validate_output_path(Path(output_path), SUFFIXES, master_paths)
    paths = get_output_paths(Path(output_path))
    master_lessons = list(map(_load_master, master_paths))
    returned_files = read_returned_files(Path(directory), [*paths, *master_paths])
    keys = select_answer_keys(
        (part.lesson for file in returned_files for part in file.lessons), master_lessons
    )
    files = []
    for number, file in enumerate(returned_files, 1):
        yield f"Marking file {number:,} of {len(returned_files):,}…"
        files.append(mark_file(file, keys))
    records = collect_student_records(files)
    gradebook, summaries = create_gradebook(records, keys), summarize_class(records, keys)
    write_table(paths.answers, *create_answer_sheet(files))
    write_table(paths.gradebook, *gradebook)
    write_table(paths.summary, *create_summary_sheet(summaries))
    write_atomically(paths.charts, format_summary_page(summaries).encode(errors="replace"), (".html",))

    text = (
        f"Merged {len(files):,} file{'s' * (len(files) != 1)} into "
        f"{', '.join(path.name for path in paths[:-1])} and {paths.charts.name}."
    )
    if flagged_count := sum(bool(record.problems) for record in records):
        text += (
            f" Look at the column “problem” in {flagged_count:,} of the gradebook's {len(records):,} rows."
        )
    if not all(key.is_trusted for key in keys.values()):
        text += " No master was given, so the questions were taken from the returned files."
    yield Merged(len(files), sum(bool(file.problems) for file in files), gradebook, tuple(summaries), text)


def _load_master(path: Path) -> Lesson:
    try:
        lesson = load_validated_lesson(path).lesson
    except InputError as error:
        raise InputError(f"The master {path.name} cannot be used. {error}") from error
    if is_withheld(lesson):
        raise InputError(f"{path.name} is a handout, which holds no answers. Choose its master.")
    return lesson
