"""The base class of views. To add a view, subclass `View` and list it in `view_stack.VIEW_GROUPS`."""

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QVBoxLayout, QWidget

from bvdesk.analysis.plan import Plan
from bvdesk.parallel.job import Job
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.plot import Plot
from bvdesk.utils.errors import InputError


class Requirement(Enum):
    """A property that a plan must have for a view to apply."""

    TABLE = auto()
    GROUND_TRUTH = auto()
    REGRESSION = auto()
    CLASSIFICATION = auto()


_REQUIREMENT_LABELS = {
    Requirement.TABLE: "a table",
    Requirement.GROUND_TRUTH: "generated data",
    Requirement.REGRESSION: "a number to predict",
    Requirement.CLASSIFICATION: "classes",
}


class ViewJob(NamedTuple):
    key: Hashable  # equal for jobs with equal results, which are not run again
    job: Job


class View(QWidget):
    display_options_requested = Signal(object)  # changes to `DisplayOptions`, by field name
    # These three refer to the displayed plan, so they are ignored while `is_stale`.
    settings_requested = Signal(object)  # changes to the experiment, by setting name
    experiment_requested = Signal(object)
    unpin_requested = Signal(int)  # an index into `PlotData.pins`
    name = ""  # in lessons and on the command line
    title = ""
    help = ""
    requirements: tuple[Requirement, ...] = ()
    requires_fits_plot = False  # the fitted curves stay visible beside it, even in a small window
    is_wide = False  # it has many columns, or plots side by side
    is_compact = False  # it is a short list that explains the main plots, so it displaces none
    fills_plot_area = False  # it does not describe the current model, so it replaces the main plots
    plot_row_count = 1  # `plots` form a grid in row-major order
    probe_arrows: tuple[str, ...] = ()  # the layer keys of the arrows that it needs on the fitted curves
    needs_ranking_terms = False  # they are computed only while such a view is open

    def __init__(self) -> None:
        super().__init__()
        self.is_stale = False  # it displays a previous plan, and must not act on it
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Light)
        self.main_layout = QVBoxLayout(self)
        self.main_layout.setContentsMargins(0, 0, 0, 0)
        self.main_layout.setSpacing(2)
        self.create_widgets()

    @property
    def plots(self) -> list[Plot]:
        return list(self.findChildren(Plot))

    @classmethod
    def is_available(cls, plan: Plan) -> bool:
        """Return whether `plan` meets all `requirements`."""
        return set(cls.requirements) <= {
            Requirement.GROUND_TRUTH if plan.source.has_ground_truth else Requirement.TABLE,
            Requirement.CLASSIFICATION if plan.loss.class_count else Requirement.REGRESSION,
        }

    @classmethod
    def validate_plan(cls, plan: Plan) -> None:
        """Raise an `InputError` that lists `requirements`, unless `plan` meets them."""
        if not cls.is_available(plan):
            labels = (_REQUIREMENT_LABELS[requirement] for requirement in cls.requirements)
            raise InputError(f"“{cls.title}” needs {' and '.join(labels)}.")

    def create_widgets(self) -> None:
        """Add the view's widgets to `main_layout`. The constructor calls this."""
        raise NotImplementedError

    def create_job(self, plot_data: PlotData) -> ViewJob | None:
        """Return the job whose latest item `show_result` receives as `job_result`, or None if it needs none.

        An `InputError`, raised here or by the job, is displayed instead of the view.
        """
        return None

    def show_result(self, plot_data: PlotData) -> None:
        """Redraw the view from `plot_data`."""
        for plot in self.plots:
            plot.show_result(plot_data)
