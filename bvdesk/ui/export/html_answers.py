"""The report's section with a student's answers. Lesson text is typeset; the student's is literal."""

from bvdesk.project.lesson import LessonStep
from bvdesk.project.lesson_progress import GRADE_LABELS, LessonProgress, StepResponse
from bvdesk.ui.export.html_elements import Html, escape_text, format_key_value_table, typeset_text
from bvdesk.ui.theme import Theme
from bvdesk.ui.typesetting import format_markdown_html


def format_answers_html(progress: LessonProgress) -> str:
    """Return each question of each lesson in `progress`, with the response that counts."""
    return "".join(
        _format_answer(
            f"{part.title}: {step.title}" if progress.other_lessons else step.title,
            step,
            part.get_counted_response(step_number),
        )
        for part in progress.lessons
        for step_number, step in part.lesson.question_steps.items()
    )


def _format_answer(title: str, step: LessonStep, response: StepResponse) -> str:
    choice_texts = {choice.text for choice in step.choices}

    def format_response(text: str) -> Html | str:
        return typeset_text(text) if text in choice_texts else text or "–"

    rows = [
        ("Prediction", format_response(response.prediction)),
        ("Answer", format_response(response.answer)),
        ("Marked", GRADE_LABELS[response.right] or "–"),
    ]
    return (
        f"<p style='margin-top: 10px'><b>{escape_text(title)}</b></p>"
        + format_markdown_html(step.question, Theme(), Theme().create_font())
        + format_key_value_table(rows)
    )
