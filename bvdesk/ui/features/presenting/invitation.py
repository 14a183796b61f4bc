"""The card below the controls that offers the tour, until it is taken or dismissed."""

from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QVBoxLayout, QWidget

from bvdesk.state.app_state import AppState
from bvdesk.state.tour import Tour
from bvdesk.ui import user_settings
from bvdesk.ui.theme import SPACING, SPACING_LARGE
from bvdesk.ui.widgets.icons import IconButton
from bvdesk.ui.widgets.labels import create_heading

_DISMISSED_KEY = "tour_dismissed"


class TourInvitation(QWidget):
    def __init__(self, state: AppState, tour: Tour) -> None:
        super().__init__()
        self._state = state
        self._is_dismissed = user_settings.open_settings().contains(_DISMISSED_KEY)
        self.start_button = QPushButton("Take the 30-second tour")
        self.start_button.setProperty("variant", "primary")
        self.start_button.clicked.connect(tour.start)
        self.close_button = IconButton("close", "Dismiss. The tour stays in the Help menu.")
        self.close_button.clicked.connect(self._dismiss)
        card = QFrame()
        card.setProperty("variant", "card")
        grid = QGridLayout(card)
        grid.setContentsMargins(SPACING_LARGE, SPACING, SPACING, SPACING_LARGE)
        grid.setSpacing(SPACING)
        grid.addWidget(create_heading("New to bias and variance?"), 0, 0)
        grid.addWidget(self.close_button, 0, 1)
        grid.addWidget(self.start_button, 1, 0, 1, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(SPACING_LARGE, 0, SPACING_LARGE, SPACING_LARGE)
        layout.addWidget(card)
        if self._is_dismissed:
            self.hide()
        tour.changed.connect(self._dismiss)
        state.project_changed.connect(self._update_visibility)
        state.display_options_changed.connect(self._update_visibility)

    def _dismiss(self) -> None:
        if not self._is_dismissed:
            self._is_dismissed = True
            user_settings.open_settings().setValue(_DISMISSED_KEY, True)
            self.hide()

    def _update_visibility(self) -> None:
        """Leave the space to a table's controls, a lesson or a presentation."""
        state = self._state
        is_busy = state.tables or state.project.notebook or state.project.scenes
        self.setHidden(self._is_dismissed or bool(is_busy) or state.display_options.scale > 1)
