import re
from pathlib import Path

import pytest

import bvdesk
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.project.project_file import load_project, save_project
from bvdesk.teaching.findings import false_claims
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson, validate_lesson
from bvdesk.teaching.quantities import QUANTITIES
from bvdesk.teaching.steps import LAYER_NAMES, create_step_project
from bvdesk.utils.errors import InputError

MANUAL = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("txet = 'a'", "Unknown key 'txet'.*Did you mean 'text'"),
        ("text = 3", "text must be text"),
        (f"text = '{'a' * 10_001}'", "10,001 characters"),
        ("text = '![a](picture.png)'", "image, a link or HTML"),
        ("text = '[a](notes.txt)'", "image, a link or HTML"),
        ("explanation = '[a]: notes.txt'", "image, a link or HTML"),
        ("question = '<img src=\"picture.png\">'", "image, a link or HTML"),
        ("set = { degre = 3 }", "Did you mean 'degree'"),
        ("set = { degree = 99 }", "degree must be between 0 and 30"),
        ("set = { degree = 'high' }", "degree must be a number"),
        ("set = { degree = { a = 1 } }", "degree must be a number"),
        ("set = { k = 3 }", "Unknown key 'k'"),
        ("set = { domain = [1] }", "list of 2"),
        ("set = { family = 'magic' }", "family must be one of"),
        ("set = { function = 'open(x)' }", "calls 'open'"),
        ("set = { table = 'other.csv' }", "Unknown key 'table'"),
        ("set = { sample = 'iris' }", "sample must be one of"),
        ("set = { sample = 'penguins', noise = 1 }", "noise does not apply to a table"),
        ("set = { sample = 'penguins', target = 'wings' }", "wings"),
        ("question = 'a'\nbefore = { set = { size = 0 } }", "size must be between"),
        ("controls = ['dgree']", "Did you mean 'degree'"),
        ("number = 'bias2'", "number needs a question"),
        ("question = 'a {{bias2}}'", "question cannot hold"),
        ("question = 'a'\nchoices = [{ text = 'b' }]", "two or more choices"),
        ("question = 'a'\nchoices = [{ text = 'b', right_if = '1 < 2' }, { text = 'c' }]", "every choice"),
        ("question = 'a'\nnumber = 'bias2'\nwithin = 5", "within must be between"),
        ("text = '{{varience}}'", "Did you mean 'variance'"),
        ("claims = ['bias2 = 1']", "compare with =="),
        ("claims = ['bias2(dgree=1) > 0']", "Did you mean 'degree'"),
        ("claims = ['print(1)']", "Use only numbers"),
        ("claims = ['bias2.real > 0']", "Use only numbers"),
        ("claims = ['9 ** 9 > 0']", "Use only numbers"),
        (f"claims = ['{'1+' * 200}1']", "longer than 300"),
    ],
    ids=lambda value: value[:30],
)
def test_an_invalid_step_raises_an_error_that_names_the_step_and_the_cause(lesson_factory, keys, message):
    with pytest.raises(InputError, match=f"^Step 2 \\(“Mine”\\): .*{message}"):
        lesson_factory(keys)


@pytest.mark.parametrize(
    ("keys", "header", "message"),
    [
        ("", "format = 2", "newer bvdesk"),
        ("", "titel = 'a'", "Did you mean 'title'"),
        ("text = 'unclosed", "", "not valid TOML"),
        ("[[step]]\ntitle = 'a'\n" * 50, "", "1 to 50 steps"),
        ("#" * 1_000_001, "", "larger than 1 MB"),
        ("", "data = { table = '../t.csv' }", "in its own folder"),
        ("", "data = { table = 't.csv', test_table = 'u.csv' }", "one table"),
        ("", "data = { table = 'gone.csv' }", "Cannot read .*gone.csv"),
    ],
    ids=lambda value: value[:30],
)
def test_an_invalid_file_raises_an_error_that_names_the_cause(lesson_factory, keys, header, message):
    with pytest.raises(InputError, match=message):
        lesson_factory(keys, header)


def test_comparisons_in_prose_are_not_rejected_as_html(lesson_factory):
    assert (
        "n<30" in lesson_factory("text = 'If n<30 and x > 2, then a < b and E[h] is near f.'").steps[1].text
    )


def test_a_lesson_s_table_is_embedded_in_the_saved_project(lesson_factory, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{i * 0.7},{i * 7 % 11}\n" for i in range(40)))
    lesson = lesson_factory("", "data = { table = 't.csv', target = 'y', features = ['x'] }")
    save_project(create_step_project(LessonProgress(lesson)), tmp_path / "a.bvdesk")
    (tmp_path / "t.csv").unlink()
    assert bvdesk.run(tmp_path / "a.bvdesk").as_dict()["rows_used"] == 40


@pytest.mark.parametrize("path", list_built_in_lessons(), ids=lambda path: path.stem)
def test_a_built_in_lesson_survives_a_round_trip(path, tmp_path):
    project = create_step_project(LessonProgress(load_lesson(path), 2))
    save_project(project, tmp_path / "a.bvdesk")
    assert load_project(tmp_path / "a.bvdesk") == project


def test_the_example_in_the_manual_is_valid_and_has_no_false_claims(tmp_path):
    example = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    (tmp_path / "a.bvlesson").write_text(example, encoding="utf-8")
    validate_lesson(lesson := load_lesson(tmp_path / "a.bvlesson"))
    assert list(false_claims(lesson)) == []


def test_the_manual_names_every_quantity_and_layer():
    names = [*QUANTITIES, *(name for name in LAYER_NAMES if not name.startswith("pin"))]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []
