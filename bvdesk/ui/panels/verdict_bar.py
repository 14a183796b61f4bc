"""The bar below the plots: the verdict, the decomposition as an equation, notes and progress."""

import html

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QProgressBar, QPushButton, QWidget

from bvdesk.analysis.verdict import Diagnosis, Verdict
from bvdesk.reporting.accuracy import AccuracyKind, compute_accuracy, format_accuracy_lines
from bvdesk.reporting.notes import format_column_notes, format_result_notes
from bvdesk.reporting.verdict import format_verdict_headline, format_verdict_reason
from bvdesk.state.app_state import AppState
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.panels.equation import BLANK_LINE, EquationLabel, format_colored
from bvdesk.ui.plots.predicted_vs_actual import prefers_predictions
from bvdesk.ui.theme import SPACING, SPACING_LARGE, SPACING_SMALL, Theme, get_theme
from bvdesk.ui.views.ranking import RankingView
from bvdesk.ui.views.remedies import RemediesView
from bvdesk.ui.widgets.labels import MUTED_ROLE, ElidedLabel, create_flat_button, format_tooltip
from bvdesk.ui.widgets.stale_overlay import StaleNotice
from bvdesk.utils.number_formatting import format_duration

PROGRESS_DELAY_MILLISECONDS = 250  # a faster run shows no progress, so that nothing flickers during a drag
_DIAGNOSIS_COLOR_ROLES = {Diagnosis.RIGHT: "train", Diagnosis.UNDER: "bias2", Diagnosis.OVER: "variance"}
_TESTED_KINDS = (AccuracyKind.HELD_OUT, AccuracyKind.TEST_FILE)
MAX_NOTE_LINE_COUNT = 6


class VerdictBar(QFrame):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._theme = Theme()
        self._verdict: Verdict | None = None
        self._plot_data: PlotData | None = None
        self._stale_notice = StaleNotice(self)
        self._stale_notice.changed.connect(self._on_stale_notice_changed)
        self.verdict_label = QLabel(BLANK_LINE, textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.verdict_label.setMinimumWidth(1)
        self.equation_label = EquationLabel(state)
        self.scores_label = ElidedLabel(QPalette.ColorRole.WindowText)
        self.notes_label = ElidedLabel(MUTED_ROLE)
        self.notes_button = create_flat_button("", "Show or hide the notes on this result")
        self.notes_button.setProperty("variant", "caption")
        self.notes_button.setCheckable(True)
        self.notes_button.toggled.connect(self._update_notes)
        self._notes: list[str] = []
        self.progress_bar = QProgressBar()
        self.progress_bar.setAccessibleName("Progress")
        self.stop_button = QPushButton("Stop")
        self.stop_button.clicked.connect(self._toggle_run)
        self.remedies_button = QPushButton("What would help?")
        self.remedies_button.setToolTip("Try each textbook remedy on the same training sets.")
        self.remedies_button.clicked.connect(lambda: state.open_view(RemediesView.name))
        self.compare_button = QPushButton(RankingView.title)
        self.compare_button.setToolTip(RankingView.help)
        self.compare_button.clicked.connect(lambda: state.open_view(RankingView.name))
        self._progress_delay = QTimer(self, singleShot=True, interval=PROGRESS_DELAY_MILLISECONDS)
        self._progress_delay.timeout.connect(self._update_progress)
        self._create_layout()
        self.progress_bar.hide()
        self.stop_button.hide()
        self.compare_button.hide()
        self._update_notes()
        state.project_changed.connect(self._progress_delay.start)
        state.results_changed.connect(self._update_verdict)
        state.plot_data_changed.connect(self._show_result)
        state.restrictions_changed.connect(self._apply_restrictions)
        self._progress_delay.start()

    def _create_layout(self) -> None:
        self._controls = QWidget()
        controls = QHBoxLayout(self._controls)
        controls.setContentsMargins(0, 0, 0, 0)
        controls.setSpacing(SPACING)
        buttons = (self.stop_button, self.notes_button, self.compare_button, self.remedies_button)
        for widget in (self.progress_bar, *buttons):
            controls.addWidget(widget)
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(SPACING_LARGE, SPACING, SPACING_LARGE, SPACING_SMALL)
        grid.setVerticalSpacing(SPACING_SMALL // 2)
        grid.addWidget(self.verdict_label, 0, 0, 1, 2)
        self._controls_row = 0
        self._move_controls(1)
        grid.addWidget(self.notes_label, 3, 0, 1, 2)
        grid.setColumnStretch(0, 1)

    def _move_controls(self, controls_row: int) -> None:
        """Put the buttons beside the equation (row 1) or the scores (row 2). The other spans the bar."""
        if controls_row != self._controls_row:
            self._controls_row = controls_row
            for row, label in enumerate((self.equation_label, self.scores_label), 1):
                self._grid.addWidget(label, row, 0, 1, 1 if row == controls_row else 2)
            self._grid.addWidget(self._controls, controls_row, 1)

    def _format_colored(self, text: str, color_role: str) -> str:
        return format_colored(text, color_role, self._theme)

    def _show_result(self, plot_data: PlotData) -> None:
        self._plot_data, self._theme = plot_data, get_theme(plot_data.display_options)
        point = plot_data.current_point
        self.compare_button.setVisible(RankingView.is_available(plot_data.plan))
        self._show_equation(plot_data)
        accuracy_lines = [] if point.has_ground_truth else format_accuracy_lines(point)
        if accuracy_lines and self._theme.scale > 1:  # in large type, only the tested scores fit
            kinds = (accuracy.kind for accuracy in compute_accuracy(point))
            lines = zip(kinds, accuracy_lines, strict=True)
            accuracy_lines = [line for kind, line in lines if kind in _TESTED_KINDS]
        self.scores_label.show_text("   ·   ".join(f"{label}: {text}" for label, text in accuracy_lines))
        self._move_controls(2 if accuracy_lines and self._theme.scale > 1 else 1)
        notes = format_result_notes(plot_data.plan, plot_data.result, not prefers_predictions(plot_data))
        if plot_data.tables:  # directly after the note on the rows
            notes[1:1] = format_column_notes(plot_data.plan, plot_data.tables.main)
        self._notes = notes
        self._update_notes()
        # The height is fixed during a drag, so that the plots do not move under the mouse.
        self.setMinimumHeight(self.height() if plot_data.is_dragging else 0)
        self.setMaximumHeight(self.height() if plot_data.is_dragging else 10_000)

    def _apply_restrictions(self) -> None:
        self.setHidden(self._state.restrictions.hides_verdict_bar)
        self.verdict_label.setHidden(self._state.restrictions.hides_diagnosis)
        for button in (self.compare_button, self.remedies_button):
            button.setDisabled(self._state.restrictions.hides_answers)

    @Slot()
    def _update_notes(self) -> None:
        count, is_expanded = len(self._notes), self.notes_button.isChecked()
        self.notes_button.setText(
            f"{count} {'note' if count == 1 else 'notes'} {'▴' if is_expanded else '▾'}"
        )
        self.notes_button.setVisible(count > 0)
        self.notes_label.show_text("\n".join(f"• {note}" for note in self._notes), MAX_NOTE_LINE_COUNT)
        self.notes_label.setVisible(is_expanded and count > 0)

    def _show_equation(self, plot_data: PlotData) -> None:
        is_stale = bool(self._stale_notice.text)
        self.equation_label.show_equation(plot_data, is_stale)
        self.scores_label.setEnabled(not is_stale)

    @Slot()
    def _on_stale_notice_changed(self) -> None:
        if self._plot_data:
            self._show_equation(self._plot_data)
        if self._stale_notice.text:
            self._update_progress()

    def _update_verdict(self) -> None:
        state = self._state
        self._verdict = state.verdict
        self._stale_notice.set_reason(state.stale_reason)
        if verdict := self._verdict:
            diagnosis = Diagnosis.UNDER if verdict.lacks_only_features else verdict.diagnosis
            color_role = _DIAGNOSIS_COLOR_ROLES.get(diagnosis, "foreground")
            headline = self._format_colored(f"{format_verdict_headline(verdict)}.", color_role)
            reason = format_verdict_reason(verdict)
            self.verdict_label.setText(f"<big>{headline}</big>&nbsp; {html.escape(reason)}")
            self.verdict_label.setToolTip(format_tooltip(reason))
        if state.is_idle or self.progress_bar.isVisible() or not self._progress_delay.isActive():
            self._update_progress()

    @Slot()
    def _update_progress(self) -> None:
        state, scheduler = self._state, self._state.scheduler
        is_stopped = scheduler.is_stopped and not state.is_loading
        can_resume = is_stopped or (state.is_idle and scheduler.has_failed(state.plan))
        self.progress_bar.setVisible(is_stopped or not state.is_idle)
        self.stop_button.setVisible(can_resume or not state.is_idle)
        self.stop_button.setText("Run again" if can_resume else "Stop")
        if self._verdict is None:
            status = "Stopped." if is_stopped else "No verdict." if state.is_idle else "Measuring…"
            self.verdict_label.setText(f"<big>{self._format_colored(status, 'muted')}</big>")
        value, maximum, text = self._get_progress()
        metrics = self.fontMetrics()
        self.progress_bar.setFixedWidth(max(15 * metrics.height(), metrics.horizontalAdvance(text) + 12))
        self.progress_bar.setRange(0, maximum)
        self.progress_bar.setValue(value)
        self.progress_bar.setFormat(text)

    def _get_progress(self) -> tuple[int, int, str]:
        """Return the progress bar's value, maximum and text."""
        state, scheduler = self._state, self._state.scheduler
        if state.table_loader.progress is not None:
            return round(100 * state.table_loader.progress), 100, "Reading the table"
        if scheduler.running_plan is None and scheduler.ranking_scheduler.is_running:
            return 0, 1, "Comparing families"  # the search does not know its length in advance
        progress = scheduler.get_progress()
        text = f"{progress.completed_count:,} of {progress.total_count:,} sets"
        if scheduler.running_plan and scheduler.running_plan.cache_key != state.plan.cache_key:
            text = "Comparing other models"
        if progress.remaining_seconds is not None:
            text += f", {format_duration(progress.remaining_seconds)} left"
        return progress.completed_count, progress.total_count, text

    @Slot()
    def _toggle_run(self) -> None:
        if self._state.is_idle:
            self._state.scheduler.resume()
        else:
            self._state.stop()
