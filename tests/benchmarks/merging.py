"""Time the merging of a class's files: python tests/benchmarks/merging.py. Exits 1 if it misses a target."""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.project.lesson import MAX_VARIANTS
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.teaching.exercise import VERDICT, LessonDraft, StepDraft, create_exercise
from bvdesk.teaching.handout import create_handout
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson
from bvdesk.teaching.merge import merge_returned
from bvdesk.teaching.variants import DEFAULT_VARIANT_COUNT

FILE_COUNT = 200
MAX_SECONDS = 60
LAB_LESSON_NUMBERS = (1, 2, 3, 4, 6, 7, 8)


def create_cases():
    """Return the masters of each case, by its name."""
    kinds = (VERDICT, "best", "bias2", "variance")
    steps = [
        StepDraft(OPENING_EXAMPLE.changed(degree=9), question="What?", answer_kind=kind) for kind in kinds
    ]
    exercise = LessonDraft(
        "Exercise", steps=steps, variants=MAX_VARIANTS, withhold_marks=True
    ).create_lesson()
    lab = [load_lesson(list_built_in_lessons()[number - 1]) for number in LAB_LESSON_NUMBERS]
    return {
        "4 questions, own numbers for every student": [exercise],
        "the lab, the same numbers for all": lab,
        f"the lab, {DEFAULT_VARIANT_COUNT} sets of numbers": [
            replace(lesson, variants=DEFAULT_VARIANT_COUNT) for lesson in lab
        ],
    }


def create_answers(handouts, index):
    progress = LessonProgress(handouts[0], student=f"Student {index}", student_id=f"s{2027000 + index}")
    for handout in handouts:
        progress = progress.with_lesson(handout)
        for number, step in handout.question_steps.items():
            text = step.choices[index % len(step.choices)].text if step.choices else "0.1"
            progress = progress.with_attempt(StepResponse(number, text, text))
    return progress


def measure_merge(masters, directory):
    """Return the wall-clock seconds and the CPU seconds of this process."""
    (returned_directory := directory / "returned").mkdir()
    master_paths = [directory / f"master{index}.bvdesk" for index in range(len(masters))]
    for master, path in zip(masters, master_paths, strict=True):
        save_project(create_exercise(master), path)
    handouts = list(map(create_handout, masters))
    for index in range(FILE_COUNT):
        save_project(
            Project(notebook=create_answers(handouts, index)), returned_directory / f"{index}.bvdesk"
        )
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    merged = merge_returned(returned_directory, directory / "answers.csv", master_paths)
    assert (merged.files, merged.problems, len(merged.gradebook.rows)) == (FILE_COUNT, 0, FILE_COUNT)
    return time.perf_counter() - start_time, time.process_time() - start_cpu_time


def main():
    is_met = True
    for name, masters in create_cases().items():
        with tempfile.TemporaryDirectory() as directory:
            seconds, cpu_seconds = measure_merge(masters, Path(directory))
        print(f"{FILE_COUNT} files, {name:45} {seconds:5.1f} s ({cpu_seconds:.1f} s of CPU)", flush=True)
        is_met &= seconds < MAX_SECONDS
    print("All targets met." if is_met else "A target was missed.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
