"""The panel of the data settings: a generator's, or a table's."""

from typing import NamedTuple

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from bvdesk.experiment.class_generator import (
    BALANCE,
    LABEL_NOISE,
    OVERLAP,
    SHAPE,
    ClassGenerator,
    ProbabilityGenerator,
)
from bvdesk.experiment.experiment import OPENING_EXAMPLE, SEED
from bvdesk.experiment.generator import (
    INPUTS,
    IRRELEVANT,
    NAMED_FUNCTIONS,
    NOISE,
    NOISE_KIND,
    SIZE,
    Generator,
)
from bvdesk.experiment.parameter import Parameter
from bvdesk.state.app_state import AppState
from bvdesk.ui.panels.panel import ControlPanel
from bvdesk.ui.panels.table_controls import TableControls
from bvdesk.ui.widgets.inputs import LineEdit
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_parsing import parse_number


class _Pattern(NamedTuple):
    """An option of the Pattern box: a value of a generator's `function`, `shape` or `probability`."""

    setting_name: str
    value: str


_PATTERN_LABELS = {_Pattern("function", formula): name for name, formula in NAMED_FUNCTIONS.items()}
_PATTERN_LABELS |= {_Pattern("shape", shape): f"Classes: {label}" for shape, label in SHAPE.options.items()}
_PATTERN_LABELS[_Pattern("probability", ProbabilityGenerator.probability)] = "Classes: Formula"
# By `_Pattern.setting_name`
_DEFAULT_DATA = {
    "function": OPENING_EXAMPLE.data,
    "shape": ClassGenerator(),
    "probability": ProbabilityGenerator(),
}
_FORMULA_LABELS = {
    "function": ("f(x) =", "The true function"),
    "probability": ("P(B | x) =", "The probability of class B"),
}
_FORMULA_HELP = (
    "{subject}, in x or in x1, x2, … Use + − * / ^, pi, e, and functions such as sin, exp, log, "
    "sqrt, abs and step. Press Enter to apply."
)


class _DomainEdit(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.bound_edits = LineEdit(), LineEdit()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.bound_edits[0], QLabel("to"), self.bound_edits[1]):
            layout.addWidget(widget)
        for line_edit, name in zip(self.bound_edits, ("Domain from", "Domain to"), strict=True):
            line_edit.setAccessibleName(name)
            line_edit.edited.connect(self.edited)

    def parse_bounds(self) -> tuple[float, ...]:
        """Return the typed lower and upper bound, or raise an `InputError`."""
        bounds = tuple(parse_number(line_edit.text(), field="domain") for line_edit in self.bound_edits)
        if any(abs(bound) > 1e300 for bound in bounds):
            raise InputError("Each end of the domain must be between -1e300 and 1e300.", "domain")
        return bounds


class DataPanel(ControlPanel):
    name, title = "Data", "Data"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.table_controls = TableControls(self)
        self._pattern: _Pattern | None = None  # of the current generator
        # A rejected formula or domain stays in its box, because an edit of the other may make it valid.
        self._has_rejected_text = False

    def build_rows(self) -> None:
        match self.state.experiment.data:
            case Generator() as data:
                self._add_formula_rows(data, _Pattern("function", data.function), NOISE)
                self.add_choice(NOISE_KIND, data.noise_kind)
                self.add_slider(IRRELEVANT, data.irrelevant)
            case ProbabilityGenerator() as data:
                self._add_formula_rows(data, _Pattern("probability", data.probability), LABEL_NOISE)
                self.add_slider(IRRELEVANT, data.irrelevant)
            case ClassGenerator() as data:
                self._add_classification_rows(data)
            case data:
                self.table_controls.build_rows(data)
        self._add_axis_rows()
        if seed_edit := self.add_row(SEED.name, SEED.label, SEED.help, LineEdit, self._set_seed):
            seed_edit.show_value(str(self.state.experiment.seed))

    def update_setting(self, name: str, value: object) -> None:
        """Change a setting. A table's row count as the `size` unsets it, which selects all rows."""
        if name == SIZE.name and self.state.tables and value == self.state.plan.dataset.row_count:
            value = None
        super().update_setting(name, value)

    def _add_formula_rows(
        self, data: Generator | ProbabilityGenerator, pattern: _Pattern, noise_parameter: Parameter
    ) -> None:
        on_edited, (label, subject) = self._set_formula_and_domain, _FORMULA_LABELS[pattern.setting_name]
        self._add_pattern_row(pattern)
        help_text = _FORMULA_HELP.format(subject=subject)
        if formula_edit := self.add_row(pattern.setting_name, label, help_text, LineEdit, on_edited):
            formula_edit.show_value(pattern.value, self._has_rejected_text)
        self.add_slider(SIZE)
        self.add_slider(noise_parameter)
        self.begin_advanced_rows()
        help_text = "The range of every input."
        if domain_edit := self.add_row("domain", "Domain", help_text, _DomainEdit, on_edited):
            for line_edit, bound in zip(domain_edit.bound_edits, data.domain, strict=True):
                line_edit.show_value(f"{bound:.15g}", self._has_rejected_text)
        self.add_choice(INPUTS, data.inputs)

    def _add_classification_rows(self, data: ClassGenerator) -> None:
        self._add_pattern_row(_Pattern("shape", data.shape))
        for parameter in (SIZE, OVERLAP, LABEL_NOISE):
            self.add_slider(parameter)
        self.begin_advanced_rows()
        self.add_slider(BALANCE, data.balance)
        self.add_slider(IRRELEVANT, data.irrelevant)

    def _add_pattern_row(self, pattern: _Pattern) -> None:
        self._pattern = pattern
        options = _PATTERN_LABELS if pattern in _PATTERN_LABELS else _PATTERN_LABELS | {pattern: "Your own"}
        help_text = "The true pattern behind the data, which the model tries to find: a function, or classes."
        self.add_combo_box("named_function", "Pattern", help_text, options, pattern, self._set_pattern)

    def _add_axis_rows(self) -> None:
        source = self.state.plan.source
        names = [feature.name for feature in source.features]
        options = {name: name for name in names}
        if len(names) > 1:
            help_text = "The feature that the fitted curves run along. The others are held at typical values."
            self.add_combo_box("along", "Plot along", help_text, options, names[source.x_axis_index])
        if len(names) > 2 and self.state.plan.loss.class_count and source.y_axis_index is not None:
            help_text = "The feature on the other axis of the decision regions."
            self.add_combo_box("across", "and across", help_text, options, names[source.y_axis_index])

    @Slot(object)
    def _set_pattern(self, pattern: tuple[str, str]) -> None:
        """Apply `pattern`. The other data settings are kept unless it needs another kind of generator."""
        self._has_rejected_text = False
        setting_name, value = pattern
        is_same_kind = self._pattern is not None and self._pattern.setting_name == setting_name
        data = self.state.experiment.data if is_same_kind else _DEFAULT_DATA[setting_name]
        self.state.update_settings(data=data, **{setting_name: value})

    @Slot(object)
    def _set_formula_and_domain(self, _: str) -> None:
        """Apply both as one change: a formula such as log(x) is valid only with a new domain."""
        changes: dict[str, object] = {}
        controls = {name: self.rows[name].control for name in self.visible_row_names}
        for name in _FORMULA_LABELS:
            if isinstance(formula_edit := controls.get(name), LineEdit):
                changes[name] = formula_edit.text().strip()
        self._has_rejected_text = True
        if isinstance(domain_edit := controls.get("domain"), _DomainEdit):
            try:
                changes["domain"] = domain_edit.parse_bounds()
            except InputError as error:
                self.state.change_rejected.emit(error)
                return
        self.state.update_settings(**changes)
        data = self.state.experiment.data
        self._has_rejected_text = any(getattr(data, name) != value for name, value in changes.items())

    @Slot(object)
    def _set_seed(self, text: str) -> None:
        try:
            seed = parse_number(text, integer=True, field=SEED.name)
        except InputError as error:
            self.state.change_rejected.emit(error)
        else:
            self.update_setting(SEED.name, seed)
