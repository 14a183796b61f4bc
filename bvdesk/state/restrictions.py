"""What the active lesson step hides or disables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Restrictions:
    control_names: tuple[str, ...] | None = None  # the only controls shown; None outside a lesson
    is_predicting: bool = False  # anything that would reveal the result is disabled
    hides_answers: bool = False  # a marked question is unanswered, so exports and other views are disabled
    hides_verdict_bar: bool = False
    hides_diagnosis: bool = False
