"""The scrolling page of one step: text, prediction, observation, answer and explanation."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.project.lesson import LessonStep
from bvdesk.project.lesson_progress import LessonProgress
from bvdesk.teaching.concealment import asks_for_plotted_value
from bvdesk.teaching.findings import StepSolution, substitute_values
from bvdesk.ui.features.lessons.answer_box import AnswerBox
from bvdesk.ui.features.lessons.markdown_view import MarkdownView
from bvdesk.ui.widgets.labels import ERROR_ROLE, MUTED_ROLE, create_plain_label
from bvdesk.utils.latex import format_plain_text

_BACKGROUND_ROLE = QPalette.ColorRole.Light  # on Base, the dark theme's inputs are invisible
_READING_HINT = "Read it from the plots. For a small value, point at it and zoom in with the mouse wheel."


def _create_bold_font() -> QFont:
    """Return a font that sets only the weight, so that the size is inherited."""
    font = QFont()
    font.setBold(True)
    return font


def create_bold_label(role: QPalette.ColorRole = QPalette.ColorRole.WindowText) -> QLabel:
    label = create_plain_label(role=role)
    label.setFont(_create_bold_font())
    return label


def _format_feedback(progress: LessonProgress) -> str:
    step, response = progress.current_step, progress.get_response(progress.step)
    if response.right is None:
        reason = " The result bears out none of the choices, so it is not marked." if step.is_graded else ""
        if step.is_graded and progress.lesson.withhold_marks:
            reason = " Your teacher will mark it."
        return f"You answered: {response.answer}.{reason}"
    if response.right:
        return f"✓ Right: {response.computed if step.number else response.answer}"
    return f"✗ You answered: {response.answer}"


def _format_first_attempt(progress: LessonProgress) -> str:
    """Return a note if undo has taken back the answer that counts."""
    answer = progress.get_counted_response(progress.step).answer
    is_replaced = answer != progress.get_response(progress.step).answer
    return (
        f"Your first answer is the one that counts: {answer}"
        if is_replaced and progress.lesson.shows_mark(progress.step)
        else ""
    )


def _format_ending(progress: LessonProgress) -> str:
    right_count, graded_count = progress.score
    if progress.lesson.withhold_marks:
        return (
            f"That is the end. Answered: {progress.answered_count} of {len(progress.lesson.question_steps)}."
        )
    return f"That is the end. Right answers: {right_count} of {graded_count}." if graded_count else ""


def _get_prompt(step: LessonStep, is_predicting: bool) -> str:
    if is_predicting:
        return "Your prediction"
    return "Your answer" if step.is_free_text else "What do you find?"


class StepPage(QScrollArea):
    free_text_changed = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Lesson text")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setBackgroundRole(_BACKGROUND_ROLE)
        self.answer_box: AnswerBox | None = None
        self._question_key: object = None  # the answer box is recreated when this changes
        self._scrolls_to_end = False
        self._title_label = create_bold_label(QPalette.ColorRole.Link)
        self._text_view = MarkdownView("Text")
        self._question_view = MarkdownView("Question")
        self._question_view.setFont(_create_bold_font())
        self._prediction_label = create_plain_label(role=MUTED_ROLE)
        self._observation_view = MarkdownView("Where to look")
        self._prompt_label = create_bold_label(QPalette.ColorRole.Link)
        self._feedback_label = create_bold_label()
        self._correction_label = create_bold_label()
        self._explanation_view = MarkdownView("Explanation")
        self.change_button = QPushButton("Change my answer", autoDefault=True)
        self.change_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._first_attempt_label = create_plain_label(role=MUTED_ROLE)
        self._score_label = create_plain_label(role=MUTED_ROLE)
        self.setWidget(content := QWidget())
        content.setBackgroundRole(_BACKGROUND_ROLE)
        self._layout = QVBoxLayout(content)
        self._layout.setContentsMargins(10, 8, 10, 8)
        self._layout.setSpacing(7)
        for widget in (
            self._title_label,
            self._text_view,
            self._question_view,
            self._prediction_label,
            self._observation_view,
            self._prompt_label,
            self._feedback_label,
            self._correction_label,
            self.change_button,
            self._first_attempt_label,
            self._explanation_view,
            self._score_label,
        ):
            self._layout.addWidget(widget)
        self._layout.addStretch()
        self.verticalScrollBar().rangeChanged.connect(self._update_scroll_position)

    def show_step(self, progress: LessonProgress, solution: StepSolution | None, is_complete: bool) -> None:
        """Show the current step. `is_complete` means that it requires no further response."""
        step, response = progress.current_step, progress.get_response(progress.step)
        is_predicting = progress.is_predicting
        accepts_input = bool(step.question) and (step.is_free_text or not is_complete)
        shows_explanation = is_complete and not progress.lesson.withhold_marks
        self._title_label.setText(step.title)
        self._text_view.show_markdown(substitute_values(step.text, None if is_predicting else solution))
        self._question_view.show_markdown(step.question)
        observation = step.observe or (_READING_HINT if asks_for_plotted_value(step) else "")
        self._observation_view.show_markdown(
            substitute_values(observation, solution) if accepts_input and not is_predicting else ""
        )
        self._explanation_view.show_markdown(
            substitute_values(step.explanation, solution) if shows_explanation else ""
        )
        prompt = _get_prompt(step, is_predicting)
        is_at_end = is_complete and progress.step == len(progress.lesson.steps)
        shows_feedback, is_wrong = bool(step.question) and not accepts_input, response.right is False
        self.change_button.setVisible(shows_feedback and progress.lesson.withhold_marks)
        for label, text in (
            (self._prediction_label, response.prediction and f"You predicted: {response.prediction}"),
            (self._prompt_label, prompt if accepts_input else ""),
            (self._feedback_label, _format_feedback(progress) if shows_feedback else ""),
            (self._correction_label, f"The result: {response.computed}" if is_wrong else ""),
            (self._first_attempt_label, _format_first_attempt(progress)),
            (self._score_label, _format_ending(progress) if is_at_end else ""),
        ):
            label.setText(format_plain_text(text))
            label.setVisible(bool(text))
        self._feedback_label.setForegroundRole(ERROR_ROLE if is_wrong else QPalette.ColorRole.WindowText)
        question_key = (progress.lesson, progress.step, is_predicting, accepts_input)
        is_text_stale = (
            step.is_free_text
            and not is_predicting
            and self.answer_box
            and self.answer_box.text != response.answer
        )
        if question_key != self._question_key or is_text_stale:
            self._question_key, self._scrolls_to_end = question_key, bool(response.prediction)
            self._replace_answer_box(AnswerBox(step, prompt, response.answer) if accepts_input else None)
            self._update_scroll_position()

    def _replace_answer_box(self, answer_box: AnswerBox | None) -> None:
        if self.answer_box:
            self.answer_box.hide()
            self.answer_box.deleteLater()
        self.answer_box = answer_box
        if answer_box:
            self._layout.insertWidget(self._layout.indexOf(self._prompt_label) + 1, answer_box)
            answer_box.free_text_changed.connect(self.free_text_changed)
            answer_box.show()

    @Slot()
    def _update_scroll_position(self) -> None:
        """Scroll to the end after a prediction, because the new content is appended there."""
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.maximum() if self._scrolls_to_end else 0)
