import csv
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bvdesk.cli import main
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.project.lesson import AnswerOption, Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.project.project import Project
from bvdesk.project.project_file import save_project
from bvdesk.teaching import answer_keys
from bvdesk.teaching.handout import create_handout
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson
from bvdesk.teaching.merge import Merged, merge_returned
from bvdesk.teaching.steps import create_step_project
from bvdesk.utils.errors import InputError

FORMAT_1 = Path(__file__).parents[1] / "project" / "format_1"
CHOICES = (AnswerOption("Noise", "True"), AnswerOption("Bias", "False"))
LESSON = Lesson(
    "Week 3",
    (
        LessonStep(title="A", question="Which stays?", choices=CHOICES, explanation="The floor."),
        LessonStep(title="B", question="Noise?", number="noise", claims=("noise > 0",)),  # σ² = 0.25
        LessonStep(title="C", question="Why?"),
    ),
    experiment=OPENING_EXAMPLE.changed(repeats=4),
)


@pytest.fixture
def directory(tmp_path):
    (path := tmp_path / "returned").mkdir()
    return path


def answer(lesson, student, *answers, student_id="", prediction=""):
    progress = LessonProgress(lesson, student=student, student_id=student_id)
    for number, text in enumerate(answers, 1):
        progress = progress.with_attempt(StepResponse(number, prediction, text))
    return progress


def save(path, progress):
    save_project(Project(notebook=progress), path)
    return path


def read_rows(path, key):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def merge(directory, master=None):
    """Return the answers by file and the gradebook by student."""
    masters = [save(directory.parent / "master.bvdesk", LessonProgress(master))] if master else []
    merge_returned(directory, directory.parent / "out.csv", masters)
    return read_rows(directory.parent / "out.csv", "file"), read_rows(
        directory.parent / "out-gradebook.csv", "student"
    )


def test_merging_gives_every_file_a_row_and_reports_its_problem(directory):
    (directory / "late").mkdir()
    save(directory / "a.bvdesk", answer(LESSON, "Student Ä", "Noise", "", 'Two\nlines, "quoted"'))
    save(directory / "late" / "b.bvdesk", answer(LESSON, "=1+1", "", "9"))
    save(directory / "nameless.bvdesk", answer(LESSON, " "))
    save_project(Project(), directory / "plain.bvdesk")
    (directory / "truncated.bvdesk").write_bytes((directory / "a.bvdesk").read_bytes()[:-30] + b'"')
    (directory / "newer.bvdesk").write_text("format = 2")
    (directory / "report.pdf").write_bytes(b"%PDF")
    output_path = directory / "answers.csv"

    assert merge_returned(directory, output_path) == merge_returned(directory, output_path) == Merged(7, 5)
    rows = read_rows(output_path, "file")
    assert list(rows["a.bvdesk"].values()) == [
        *("a.bvdesk", "Student Ä", "Week 3", "1", "2", ""),
        *("", "Noise", "right", "", "", "", "", 'Two\nlines, "quoted"', ""),
    ]
    late = rows["late/b.bvdesk"]
    assert (late["student"], late["2. Noise? (answer)"], late["2. Noise? (mark)"]) == ("'=1+1", "9", "wrong")
    gradebook = read_rows(directory / "answers-gradebook.csv", "files")
    assert gradebook.keys() == rows.keys() and gradebook["late/b.bvdesk"]["student"] == "'=1+1"
    for name, problem in {
        "nameless.bvdesk": "no name",
        "plain.bvdesk": "no lesson or exercise",
        "truncated.bvdesk": "not valid TOML",
        "newer.bvdesk": "newer bvdesk",
        "report.pdf": "Not a .bvdesk file",
    }.items():
        assert problem in rows[name]["problem"] and problem in gradebook[name]["problem"]


def test_answers_to_different_exercises_get_separate_columns(directory):
    save(directory / "a.bvdesk", answer(LESSON, "A", "", "", "first"))
    save(directory / "b.bvdesk", answer(replace(LESSON, title="Week 4"), "B", "", "", "second"))
    rows = merge(directory)[0].values()
    assert [(row["Week 3, 3. Why? (answer)"], row["Week 4, 3. Why? (answer)"]) for row in rows] == [
        ("first", ""),
        ("", "second"),
    ]


def test_merging_rejects_bad_arguments_and_never_overwrites_a_returned_file(directory):
    output_path = directory / "out.csv"
    with pytest.raises(InputError, match="holds no files"):
        merge_returned(directory, output_path)
    with pytest.raises(InputError, match="is not a folder"):
        merge_returned(directory / "gone", output_path)
    path = save(directory / "a.bvdesk", answer(create_handout(replace(LESSON, withhold_marks=True)), "A"))
    with pytest.raises(InputError, match=r"must end in \.csv"):
        merge_returned(directory, path)
    with pytest.raises(InputError, match="is a handout"):
        merge_returned(directory, output_path, path)


def test_editing_the_marks_in_answers_of_release_0_1_0_changes_no_score(directory, capsys):
    honest_path = Path(shutil.copy(FORMAT_1 / "marked_exercise_answers.bvdesk", directory / "honest.bvdesk"))
    text = honest_path.read_text(encoding="utf-8")
    assert text.count("right = false") == 3
    (directory / "edited.bvdesk").write_text(text.replace("right = false", "right = true"), encoding="utf-8")
    master_path, output_path = FORMAT_1 / "marked_exercise.bvdesk", directory / "out.csv"
    assert main(["merge", str(directory), "-o", str(output_path), "--master", str(master_path)]) == 0
    assert "Merged 2 files into out.csv, out-gradebook.csv" in capsys.readouterr().out
    rows = read_rows(output_path, "file")
    assert [(row["right"], row["out of"]) for row in rows.values()] == [("1", "4")] * 2
    assert rows["honest.bvdesk"]["problem"] == ""
    assert "disagrees with the answer in step 2, step 3, step 4" in rows["edited.bvdesk"]["problem"]


@pytest.mark.parametrize("master", [LESSON, None], ids=["master", "majority"])
def test_a_file_with_edited_questions_is_flagged_and_graded_against_the_real_ones(directory, master):
    first, second, third = LESSON.steps
    edits = {
        "step 1.": replace(
            LESSON, steps=(replace(first, choices=(CHOICES[0], AnswerOption("Bias", "True"))), second, third)
        ),
        "step 2.": replace(LESSON, steps=(first, replace(second, within=1), third)),
        "step 2, step 3.": replace(LESSON, steps=(first,)),
        "the settings.": replace(LESSON, experiment=LESSON.experiment.changed(noise=0.1)),
    }
    for difference, lesson in edits.items():
        save(
            directory / f"{difference}bvdesk",
            answer(lesson, difference, *("Bias", "0.01")[: len(lesson.steps)]),
        )
    reworded = replace(LESSON, steps=(replace(first, text="A corrected typo."), second, third))
    for name, lesson in (("A", LESSON), ("B", reworded)):
        save(directory / f"{name}.bvdesk", answer(lesson, name, "Noise", "0,25"))
    gradebook = merge(directory, master)[1]
    assert [(gradebook[name]["right"], gradebook[name]["problem"]) for name in "AB"] == [("2", "")] * 2
    for difference in edits:
        row = gradebook[difference]
        assert (row["right"], row["out of"]) == ("0", "2") and row["problem"].endswith(f" in {difference}")


def test_copies_that_disagree_evenly_or_have_no_master_are_flagged(directory):
    save(directory / "a.bvdesk", answer(LESSON, "A", "Noise"))
    save(directory / "b.bvdesk", answer(replace(LESSON, steps=LESSON.steps[:1]), "B", "Noise"))
    assert all("copies disagree" in row["problem"] for row in merge(directory)[1].values())
    rows = merge(directory, replace(LESSON, title="Week 4"))[1].values()
    assert all(row["right"] == "0" and "No master has this title" in row["problem"] for row in rows)


def test_the_first_answer_counts_and_the_last_is_reported(directory):
    save(directory / "a.bvdesk", answer(LESSON, "A", "Bias").with_attempt(StepResponse(1, answer="Noise")))
    row = merge(directory)[0]["a.bvdesk"]
    columns = (f"1. Which stays? ({column})" for column in ("answer", "mark", "last answer"))
    assert [row[column] for column in columns] == ["Bias", "wrong", "Noise"]


def test_a_withheld_handout_stores_no_answer_and_its_last_answer_is_graded_only_with_the_master(directory):
    master = replace(LESSON, withhold_marks=True)
    progress = answer(create_handout(master), "A", "Bias", "0.25").with_attempt(
        StepResponse(1, answer="Noise")
    )
    text = save(directory / "a.bvdesk", progress).read_text(encoding="utf-8")
    assert [part for part in ("True", "False", "The floor", "claims", "number =") if part in text] == []
    row = merge(directory)[1]["A"]
    assert (row["right"], row["out of"]) == ("0", "0") and "withheld" in row["problem"]
    row = merge(directory, master)[1]["A"]
    assert (row["right"], row["out of"], row["problem"]) == ("2", "2", "")


def test_each_student_is_graded_on_their_own_numbers_and_each_variant_is_solved_once(directory, monkeypatch):
    lesson = replace(LESSON, variants=3)
    for student_id in range(6):
        own_id = "s0" if student_id == 1 else f"s{student_id}"  # student 1 copies from a neighbour
        noise = create_step_project(LessonProgress(lesson, student_id=own_id)).experiment.data.noise
        progress = answer(lesson, f"N{student_id}", "Noise", f"{noise**2}", student_id=f"S-{student_id}")
        save(directory / f"{student_id}.bvdesk", progress)
    solved_variants, solve_questions = [], answer_keys.solve_questions
    monkeypatch.setattr(
        answer_keys,
        "solve_questions",
        lambda copy: solved_variants.append(copy.variant) or solve_questions(copy),
    )
    assert [row["right"] for row in merge(directory, lesson)[1].values()] == list("212222")
    assert sorted(solved_variants) == [0, 1, 2]


def test_the_gradebook_has_one_row_for_each_student_however_the_lab_was_handed_in(directory):
    other = replace(LESSON, title="Week 4")
    lab = (
        answer(LESSON, "A", "Noise", "0.25").with_lesson(other).with_attempt(StepResponse(1, answer="Noise"))
    )
    save(directory / "a.bvdesk", lab)
    save(directory / "b1.bvdesk", answer(LESSON, "B b", "Noise", student_id="007"))
    save(directory / "b2.bvdesk", answer(other, " b  B", "Bias", "0.25"))
    save(directory / "c1.bvdesk", answer(LESSON, "C", "Noise", student_id="8"))
    save(directory / "c2.bvdesk", answer(LESSON, "D", "Bias", "0.25", student_id="8"))
    gradebook = merge(directory)[1]
    columns = ("student ID", "right", "out of", "Week 3 (of 2)", "Week 4 (of 2)", "Week 4, 2. Noise?")
    assert {name: [row[column] for column in columns] for name, row in gradebook.items()} == {
        "A": ["", "3", "4", "2", "1", ""],
        "B b": ["007", "2", "4", "1", "1", "1"],
        "C": ["8", "1", "4", "1", "", ""],
    }
    assert (
        "several names: C, D" in gradebook["C"]["problem"] and "c2.bvdesk counts" in gradebook["C"]["problem"]
    )


def test_a_built_in_lesson_is_its_own_master_and_is_numbered_as_in_the_lab_s_key(directory):
    lesson = load_lesson(list_built_in_lessons()[1])
    lab_text = (Path(__file__).parents[2] / "docs" / "lab.md").read_text(encoding="utf-8")
    key_rows = [line.strip("| ").split(" | ") for line in lab_text.splitlines() if line.startswith("| 2.")]
    save(directory / "a.bvdesk", answer(lesson, "A", *(row[2] for row in key_rows)))
    for name in "BC":  # not even a majority replaces it
        save(directory / f"{name}.bvdesk", answer(replace(lesson, steps=lesson.steps[:1]), name))
    gradebook = merge(directory)[1]
    assert [gradebook["A"][f"{number} {question}"] for number, question, _ in key_rows] == ["1"] * 4
    assert gradebook["A"]["problem"] == "" and "differ from the built-in lesson" in gradebook["B"]["problem"]


def test_the_class_summary_counts_predictions_against_answers_and_keeps_text_as_text(directory):
    for name, choice, number in (("A", "Noise", "0.25"), ("B", "Noise", "0.1"), ("Zed", "Forged", "many")):
        progress = answer(LESSON, name, prediction="")
        for response in ((1, "Bias", choice), (2, "3", number), (3, "", "<script>x</script>")):
            progress = progress.with_attempt(StepResponse(*response))
        save(directory / f"{name}.bvdesk", progress)
    merge(directory)
    lines = (directory.parent / "out-summary.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines[1:] == [
        "1. Which stays?,Noise,0,2,right",
        "1. Which stays?,Bias,3,0,",
        "1. Which stays?,Something else,0,1,",
        "2. Noise?,Too low,0,1,",
        "2. Noise?,Within 10%,0,1,right",
        "2. Noise?,Too high,3,0,",
        "2. Noise?,Something else,0,1,",
    ]
    page = (directory.parent / "out-summary.html").read_text(encoding="utf-8")
    assert "0 of 3 predicted rightly, and 2 of 3 answered rightly" in page and "The result is 0.25." in page
    assert "&lt;script&gt;" in page and "<script" not in page and "Zed" not in page


def test_a_lesson_that_cannot_be_run_costs_only_its_own_row(directory):
    broken = replace(LESSON, title="Week 4", experiment=LESSON.experiment.changed(degree=999))
    save(directory / "a.bvdesk", answer(LESSON, "A", "Noise"))
    save(directory / "b.bvdesk", answer(broken, "B", "Noise"))
    rows = merge(directory)[1]
    assert (rows["A"]["right"], rows["A"]["out of"], rows["A"]["problem"]) == ("1", "2", "")
    assert "degree must be between" in rows["B"]["problem"]
