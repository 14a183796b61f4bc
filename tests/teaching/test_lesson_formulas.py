import pytest

from bvdesk.teaching.findings import find_live_expressions
from bvdesk.teaching.lesson_file import list_built_in_lessons, load_lesson
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import remove_formulas


@pytest.mark.parametrize("key", ["text", "question", "explanation"])
def test_an_invalid_formula_names_its_step(lesson_factory, key):
    with pytest.raises(InputError, match=r"Step 2 \(“Mine”\).*\\sigmaa is unknown"):
        lesson_factory(rf"{key} = 'See $\sigmaa^2$.'")


def test_a_formula_may_hold_brackets_and_live_values(lesson_factory):
    lesson = lesson_factory(r"text = '$E[h](x) = \sqrt{{{variance}}}$ for $5 or $10'")
    assert find_live_expressions(lesson.steps[1]) == ["variance"]


def test_every_dollar_sign_of_a_shipped_lesson_delimits_a_formula():
    for path in list_built_in_lessons():
        for step in load_lesson(path).steps:
            for text in (step.text, step.question, step.observe, step.explanation):
                assert not {"$", "\\"} & set(remove_formulas(text)), step.title
