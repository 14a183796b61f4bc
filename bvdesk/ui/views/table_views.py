"""The views that list the sweep and the pinned models as tables."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Slot

from bvdesk.analysis.comparison import create_pinned_plan
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.reporting.decomposition import ERROR_GETTERS, compute_zero_threshold
from bvdesk.reporting.labels import ERROR_LABELS, TERM_LABELS, format_model_name
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.theme import SPACING_LARGE
from bvdesk.ui.views.view import View
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.ui.widgets.result_table import ButtonCell, Cell, NumberCell, ResultTable, create_estimate_cell

_UNRESOLVED_HINT = "? marks a term that is too uncertain to read."
_PIN_HINT = "Press Pin to keep the current model, then try another."
_COLUMN_LABELS = TERM_LABELS | ERROR_LABELS


def _is_negligible(point: SweepPoint, name: str) -> bool:
    """Return whether the term `name` is too small to matter. It is displayed as 0, without a "?"."""
    term = point.terms[name]
    return abs(term.value) + term.standard_error < compute_zero_threshold(point)


def _has_unresolved_term(point: SweepPoint, names: Iterable[str]) -> bool:
    """Return whether the cell of any term in `names` is marked with a "?"."""
    return any(point.is_unresolved(name) and not _is_negligible(point, name) for name in names)


def _create_term_cell(point: SweepPoint, name: str) -> Cell:
    cell = create_estimate_cell(point.terms[name], point.is_unresolved(name), point.baseline.value)
    return replace(cell, text="0") if isinstance(cell, NumberCell) and _is_negligible(point, name) else cell


def _create_cells(point: SweepPoint, error_names: Iterable[str]) -> dict[str, Cell]:
    """Return the cells of the terms of `point` and of the named errors, keyed as in `_COLUMN_LABELS`."""
    term_cells = {name: _create_term_cell(point, name) for name in point.terms}
    return term_cells | {
        name: create_estimate_cell(ERROR_GETTERS[name](point), scale=point.baseline.value)
        for name in error_names
    }


def _create_comparison_cells(point: SweepPoint) -> dict[str, Cell]:
    """Return the cells that differ between models: bias, variance and the selection error."""
    cells = _create_cells(point, ["test_error" if point.has_ground_truth else "cv_error"])
    cells.pop("noise", None)
    return cells


class SweepTableView(View):
    name, title = "numbers", "Numbers"
    help = "The sweep as a table. Hover for standard errors; ? marks a term that is unresolved."
    is_wide = True

    def create_widgets(self) -> None:
        self._result: SweepResult | None = None
        self.table = ResultTable("The sweep")
        self.table.cellClicked.connect(self._select_point)
        self.table.cellActivated.connect(self._select_point)
        self.hint_label = create_plain_label(_UNRESOLVED_HINT, MUTED_ROLE)
        self.hint_label.setIndent(SPACING_LARGE)
        self.main_layout.addWidget(self.table, 1)
        self.main_layout.addWidget(self.hint_label)

    def show_result(self, plot_data: PlotData) -> None:
        result = plot_data.result
        if result is not self._result:
            self._result, parameter = result, result.parameter
            # At full size, the test error is the cross-validation error.
            is_full_size = plot_data.current_point.is_full_size
            error_names = [name for name in ERROR_LABELS if not (is_full_size and name == "test_error")]
            point_cells = [_create_cells(point, error_names) for point in result.sweep_points]
            rows: list[list[Cell]] = [
                [NumberCell(parameter.format_value(point.value), point.value), *cells.values()]
                for point, cells in zip(result.sweep_points, point_cells, strict=True)
            ]
            header = [parameter.label, *(_COLUMN_LABELS[name] for name in point_cells[0])]
            self.table.set_rows(header, rows, None)
            self.hint_label.setVisible(
                any(_has_unresolved_term(point, point.terms) for point in result.sweep_points)
            )
        self.table.selectRow(result.sweep_points.index(plot_data.current_point))

    @Slot(int)
    def _select_point(self, index: int) -> None:
        assert self._result is not None
        self.settings_requested.emit({self._result.parameter.name: self._result.sweep_points[index].value})


class PinnedModelsView(View):
    name, title = "pins", "Pinned models"
    is_compact = True
    help = "Pinned models beside the current one, all fitted to the same training sets."
    requires_fits_plot = True

    def create_widgets(self) -> None:
        self.table = ResultTable("Pinned models", sortable=True)
        self.hint_label = create_plain_label(role=MUTED_ROLE)
        self.hint_label.setIndent(SPACING_LARGE)
        self.main_layout.addWidget(self.table, 1)
        self.main_layout.addWidget(self.hint_label)

    def show_result(self, plot_data: PlotData) -> None:
        results_by_index = {result.index: result for result in plot_data.pinned_results}
        current_cells = _create_comparison_cells(plot_data.current_point)
        rows: list[list[Cell]] = [[f"Now: {format_model_name(plot_data.plan)}", *current_cells.values(), ""]]
        for index, pin in enumerate(plot_data.pins):
            remove_cell = ButtonCell("Remove", partial(self._request_unpin, index))
            if result := results_by_index.get(index):
                label = f"{result.letter}: {format_model_name(result.plan)}"
                rows.append([label, *_create_comparison_cells(result.point).values(), remove_cell])
            else:
                status = "…" if create_pinned_plan(plot_data.plan, pin) else "cannot be fitted to this data"
                rows.append([f"{pin.model.family}: {status}", *["–"] * len(current_cells), remove_cell])
        self.table.set_rows(["Model", *(_COLUMN_LABELS[name] for name in current_cells), ""], rows)
        hints = [_PIN_HINT] if len(plot_data.pins) < 2 else []
        points = plot_data.current_point, *(result.point for result in plot_data.pinned_results)
        if any(_has_unresolved_term(point, (point.bias_name, point.variance_name)) for point in points):
            hints.append(_UNRESOLVED_HINT)
        self.hint_label.setText(" ".join(hints))
        self.hint_label.setVisible(bool(hints))

    def _request_unpin(self, index: int) -> None:
        self.unpin_requested.emit(index)
