"""The pane that displays one view at a time, and runs that view's job."""

from collections.abc import Hashable
from dataclasses import replace

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.state.plot_data import PlotData, StaleReason
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.theme import SPACING, SPACING_SMALL
from bvdesk.ui.views import plot_views
from bvdesk.ui.views.breakdowns import DiversityView, VarianceSourcesView
from bvdesk.ui.views.criteria import CriteriaView
from bvdesk.ui.views.cross_terms import CrossTermsView
from bvdesk.ui.views.dartboard import DartboardView, FourDartboardsView
from bvdesk.ui.views.derivation import DerivationView
from bvdesk.ui.views.final_model import FinalModelView, LargestErrorsView
from bvdesk.ui.views.metrics import MetricsView
from bvdesk.ui.views.ranking import RankingView
from bvdesk.ui.views.remedies import RemediesView
from bvdesk.ui.views.shattering import ShatteringView
from bvdesk.ui.views.small_multiples import FitComparisonView, SmallMultiplesView
from bvdesk.ui.views.table_views import PinnedModelsView, SweepTableView
from bvdesk.ui.views.view import View
from bvdesk.ui.widgets.icons import IconButton
from bvdesk.ui.widgets.labels import MUTED_ROLE, ElidedLabel, create_plain_label, format_caption
from bvdesk.ui.widgets.stale_overlay import StaleNotice, StaleOverlay
from bvdesk.utils.errors import InputError

# By the question that they answer, in the order of the menu.
VIEW_GROUPS: dict[str, tuple[type[View], ...]] = {
    "Understand": (
        FitComparisonView,
        SmallMultiplesView,
        DartboardView,
        FourDartboardsView,
        plot_views.PredictionHistogramView,
        plot_views.PointwiseErrorView,
        plot_views.TermMapsView,
        DerivationView,
        CrossTermsView,
        VarianceSourcesView,
        DiversityView,
        ShatteringView,
    ),
    "Choose": (
        RankingView,
        MetricsView,
        RemediesView,
        plot_views.ModelSelectionView,
        CriteriaView,
        plot_views.ErrorMapView,
        PinnedModelsView,
    ),
    "Inspect": (
        FinalModelView,
        plot_views.PredictedVsActualView,
        LargestErrorsView,
        plot_views.CoefficientsView,
        plot_views.ObjectiveView,
        SweepTableView,
    ),
}
VIEWS = {view_class.name: view_class for group in VIEW_GROUPS.values() for view_class in group}
_PENDING = object()  # the job has emitted no item; None is a valid item


class ViewStack(QWidget):
    close_requested = Signal()
    view_created = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.current_view: View | None = None
        self._views: dict[str, View] = {}
        self._plot_data: PlotData | None = None
        self._job_key: Hashable = None
        self._job_result: object = _PENDING
        self.job_runner = QtJobRunner(self)
        self.job_runner.item_received.connect(self._set_job_result)
        self.job_runner.failed.connect(self._set_job_result)
        self.view_selector = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.view_selector.setProperty("variant", "heading")
        self.view_selector.setToolTip("Switch to another view")
        self.help_label = ElidedLabel(MUTED_ROLE)
        self.maximize_button = IconButton("maximize", "Maximize this view")
        close_button = IconButton("close", "Close this view")
        close_button.clicked.connect(self.close_requested)
        self.message_label = create_plain_label(role=MUTED_ROLE)
        self.message_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message_label.setMargin(20)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.message_label)
        self._stale_reason: StaleReason | None = None
        self._stale_notice = StaleNotice(self)
        self._stale_notice.changed.connect(self._update_buttons)
        self._overlay = StaleOverlay(self._stack, self._stale_notice)
        header = QHBoxLayout()
        header.setContentsMargins(SPACING_SMALL, SPACING_SMALL, SPACING, 0)
        header.setSpacing(SPACING_SMALL)
        header.addWidget(self.view_selector)
        header.addWidget(self.help_label, 1)
        header.addWidget(self.maximize_button)
        header.addWidget(close_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(header)
        layout.addWidget(self._stack, 1)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Light)

    @property
    def is_ready(self) -> bool:
        """Whether the view is displayed instead of a message, and its job has finished."""
        return self._stack.currentWidget() is self.current_view and not self.job_runner.is_busy

    def open_view(self, name: str | None) -> None:
        """Switch to the view `name`, or to none. It is displayed by the next `show_result`."""
        if name and name not in self._views:
            self._views[name] = VIEWS[name]()
            self._stack.addWidget(self._views[name])
            self.view_created.emit(self._views[name])
        self.current_view = self._views[name] if name else None
        if name:
            self.view_selector.setText(format_caption(VIEWS[name].title))
            self.help_label.show_text(VIEWS[name].help)
        for view in self._views.values():  # otherwise the tallest view sets the pane's minimum height
            policy = QSizePolicy.Policy.Preferred if view is self.current_view else QSizePolicy.Policy.Ignored
            view.setSizePolicy(policy, policy)
        self._plot_data = None
        self._show_message("…")
        self._cancel_job()

    def show_result(self, plot_data: PlotData) -> None:
        """Redraw the open view from `plot_data`, or start its job if the job's key has changed."""
        view, self._plot_data = self.current_view, plot_data
        if view is None:
            return
        try:
            view.validate_plan(plot_data.plan)
            view_job = view.create_job(plot_data)
        except InputError as error:
            self._cancel_job()
            self._show_message(str(error))
            return
        if view_job and view_job.key != self._job_key:
            self._job_key, self._job_result = view_job.key, _PENDING
            self.job_runner.submit(view_job.job)
        if view_job and self._job_result is _PENDING:
            view.setEnabled(False)  # the previous job's result stays visible, but takes no input
            self.message_label.setText("Measuring…")
        elif isinstance(self._job_result, InputError):
            self._show_message(str(self._job_result))
        else:
            view.setEnabled(True)
            self._stack.setCurrentWidget(view)
            view.show_result(replace(plot_data, job_result=self._job_result) if view_job else plot_data)
        self._update_stale_state()

    def set_stale_reason(self, reason: StaleReason | None) -> None:
        """Set why the main result does not match the controls, or None if it does."""
        self._stale_reason = reason
        self._update_stale_state()

    def _update_stale_state(self) -> None:
        view, reason = self.current_view, None
        if view is not None and self._stack.currentWidget() is view:
            reason = self._stale_reason or (None if view.isEnabledTo(self) else StaleReason.COMPUTING)
            view.is_stale = reason is not None
            self._overlay.raise_()  # the stack raises its current widget
        self._stale_notice.set_reason(reason)
        self._update_buttons()

    @Slot()
    def _update_buttons(self) -> None:
        """Disable the buttons while the notice is visible; `View.is_stale` also covers the notice's delay.

        Disabling the whole view at once would flicker during a drag, and lose a plot's mouse release.
        """
        for button in self._stack.findChildren(QPushButton):
            button.setEnabled(not self._stale_notice.text)

    def _show_message(self, text: str) -> None:
        self.message_label.setText(text)
        self._stack.setCurrentWidget(self.message_label)
        self._update_stale_state()

    def _cancel_job(self) -> None:
        self.job_runner.cancel()
        self._job_key, self._job_result = None, _PENDING

    @Slot(object)
    def _set_job_result(self, item: object) -> None:
        self._job_result = item
        if self._plot_data:
            self.show_result(self._plot_data)
