"""Drives the lesson panel with a student's input."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QTextBrowser

from bvdesk.ui.features.lessons.commands import LessonCommands
from bvdesk.ui.job_runner import QtJobRunner
from tests.ui.input_events import click
from tests.ui.layout_events import wait_for_layout

TWO_STEP_LESSON = """
title = "R&D <b>"
[[step]]
title = "Read"
set = { degree = 0, inputs = "grid" }
controls = ["degree"]
question = "Bias²?"
number = "bias2"
explanation = "It is {{bias2}}."
[[step]]
title = "Say"
question = "Why?"
explanation = "Because."
"""


class Student:
    def __init__(self, window, qtbot, wait_until_idle):
        self._window, self._qtbot, self._wait_until_idle = window, qtbot, wait_until_idle

    @property
    def controller(self):
        return self._window.findChild(LessonCommands).catalog.controller

    @property
    def panel(self):
        return self.controller.panel

    @property
    def notebook(self):
        return self._window.state.project.notebook

    @property
    def page_text(self):
        """The visible text of the step's page."""
        page = self.panel.page
        texts = [label.text() for label in page.findChildren(QLabel) if label.isVisible()]
        texts += [view.toPlainText() for view in page.findChildren(QTextBrowser) if view.isVisible()]
        return "\n".join(texts)

    def wait_for_jobs(self):
        window = self._window
        self._qtbot.waitUntil(
            lambda: not any(runner.is_busy for runner in window.findChildren(QtJobRunner)), timeout=120_000
        )
        self._wait_until_idle(window)
        wait_for_layout(window)

    def open(self, path):
        self._window.open_file(path)
        self.wait_for_jobs()

    def submit_response(self, text):
        """Choose or type `text` as the prediction or the answer, and click the primary button."""
        answer_box = self.panel.page.answer_box
        if answer_box.choice_group.buttons():
            click(next(button for button in answer_box.fields if button.accessibleName() == text).parent())
        else:
            answer_box.fields[0].clear()
            QTest.keyClicks(answer_box.fields[0], text)
        click(self.panel.primary_button)
        self.wait_for_jobs()
