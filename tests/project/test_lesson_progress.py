from dataclasses import replace

from bvdesk.project.lesson import Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.project.project import Project
from bvdesk.project.project_file import load_project, save_project
from bvdesk.state.app_state import ChangeRequest

FIRST = Lesson("First", (LessonStep(title="A", question="Noise?", number="noise"),), variants=5)
SECOND = replace(FIRST, title="Second", variants=0)
WRONG, RIGHT = (
    StepResponse(1, "1", "2", "0.25", right=False),
    StepResponse(1, "3", "0.25", "0.25", right=True),
)


def test_a_lab_keeps_the_student_and_each_lesson_s_responses_in_one_file(tmp_path):
    first = LessonProgress(FIRST, student="A", student_id="7").with_attempt(WRONG)
    lab = first.with_lesson(SECOND).with_attempt(RIGHT)
    save_project(Project(notebook=lab), path := tmp_path / "lab.bvdesk")
    assert load_project(path).notebook == lab
    assert [(part.student_id, part.score) for part in lab.lessons] == [("7", (0, 1)), ("7", (1, 1))]
    assert lab.with_lesson(FIRST).lessons[-1] == first
    assert LessonProgress(FIRST).with_lesson(SECOND) == LessonProgress(SECOND)


def test_first_attempts_and_the_id_that_seeded_them_survive_undo(state):
    def store(progress):
        state.request_change(ChangeRequest(replace(state.project, notebook=progress)))

    state.open_project(Project(notebook=LessonProgress(SECOND)))
    store(state.project.notebook.with_lesson(FIRST))
    store(replace(state.project.notebook, student_id="7"))
    store(state.project.notebook.with_attempt(WRONG))
    for _ in range(3):
        state.undo()
    assert state.project.notebook.title == "Second"
    assert state.document.describe_unsaved_content(state.project) == "your answers"
    progress = state.project.notebook.with_lesson(FIRST)
    assert (progress.student_id, progress.responses) == ("7", ())
    assert progress.with_attempt(RIGHT).get_counted_response(1) == WRONG
