"""Projects and window actions that the tests of the files feature share."""

from dataclasses import replace

from PySide6.QtWidgets import QMessageBox

from bvdesk.project.lesson import Lesson, LessonStep
from bvdesk.project.lesson_progress import LessonProgress, StepResponse
from bvdesk.state.app_state import ChangeRequest
from bvdesk.ui.features.files.controller import FileController

Button = QMessageBox.StandardButton
BLANK_PROGRESS = LessonProgress(Lesson("A lesson", (LessonStep(title="Think", question="Why?"),)))
ANSWERED_PROGRESS = BLANK_PROGRESS.with_response(StepResponse(1, answer="Because."))


def get_errors(plot_data):
    """Return the test and cross-validation errors of every sweep point, as one flat list."""
    return [
        value
        for point in plot_data.result.sweep_points
        for value in (point.test_error.value, point.cv_error and point.cv_error.value)
    ]


def click_notification_button(window, topic, label):
    {button.text(): button for button in window.notifications.messages[topic].buttons}[label].click()


def add_answers(window):
    window.state.request_change(ChangeRequest(replace(window.state.project, notebook=ANSWERED_PROGRESS)))


def save_document(window):
    return window.findChild(FileController).save_document()


def get_recent_actions(window):
    menu = window.findChild(FileController).recent_files.menu
    menu.aboutToShow.emit()
    return menu.actions()
