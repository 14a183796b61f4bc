import pytest

from bvdesk.teaching.lesson_file import load_lesson, validate_lesson


@pytest.fixture
def lesson_factory(tmp_path):
    """A function that loads and validates a two-step lesson from the TOML of its second step."""

    def create_lesson(second_step, header=""):
        path = tmp_path / "a.bvlesson"
        text = f"title = 'T'\n{header}\n[[step]]\ntitle = 'Fine'\n[[step]]\ntitle = 'Mine'\n{second_step}"
        path.write_text(text, encoding="utf-8")
        validate_lesson(lesson := load_lesson(path))
        return lesson

    return create_lesson
