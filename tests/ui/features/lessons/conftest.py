import pytest

from tests.ui.lesson_driver import Student


@pytest.fixture
def student(window, qtbot, wait_until_idle):
    return Student(window, qtbot, wait_until_idle)


@pytest.fixture
def table_path(tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("x,y\n" + "".join(f"{i * 37 % 60 / 7},{i * 37 % 60 + i * 7 % 11}\n" for i in range(60)))
    return path
