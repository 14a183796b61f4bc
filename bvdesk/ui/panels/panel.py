"""A titled group of controls. A subclass declares its rows on every refresh, and their widgets are reused."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.experiment.parameter import ChoiceParameter, Parameter
from bvdesk.state.app_state import AppState
from bvdesk.ui.theme import SPACING_SMALL
from bvdesk.ui.widgets.inputs import ComboBox, ParameterSlider
from bvdesk.ui.widgets.labels import (
    ERROR_ROLE,
    MUTED_ROLE,
    create_flat_button,
    create_heading,
    create_plain_label,
    format_tooltip,
)

EditHandler = Callable[[Any], None]
_WIDEST_LABEL = "Lasso share ρ"


class ControlRow(QWidget):
    """A label, a control and an error message. A wide row has its control below the label."""

    def __init__(self, control: QWidget, is_wide: bool) -> None:
        super().__init__()
        self.control = control
        self.label = QLabel()
        self.label.setBuddy(control)
        self.error_label = create_plain_label(role=ERROR_ROLE)
        self.error_label.hide()
        self._is_wide = is_wide
        self._description: object = None
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(SPACING_SMALL)
        if is_wide:
            grid.addWidget(self.label, 0, 0, 1, 2)
            grid.addWidget(control, 1, 0, 1, 2)
        else:
            grid.addWidget(self.label, 0, 0)
            grid.addWidget(control, 0, 1)
        grid.addWidget(self.error_label, 2, 0, 1, 2)
        grid.setColumnStretch(1, 1)

    def set_description(self, label: str, help_text: str) -> None:
        """Set the label, the tooltip and the control's accessible name and description."""
        if self._description == (description := (label, help_text, self.font())):
            return
        self._description = description
        self.label.setText(label)
        self.label.setHidden(self._is_wide and not label)
        if not self._is_wide:
            self.label.setFixedWidth(self.fontMetrics().horizontalAdvance(_WIDEST_LABEL) + 4)
        self.setToolTip(format_tooltip(help_text))
        self.control.setAccessibleName(label or help_text)
        self.control.setAccessibleDescription(help_text)


class ControlPanel(QWidget):
    name = ""  # its key in settings.ini
    title = ""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self.rows: dict[str, ControlRow] = {}  # every row created so far, by name
        self.visible_row_names: list[str] = []  # in display order
        self.allowed_row_names: Collection[str] | None = None  # if set, exactly these, advanced or not
        self._is_adding_advanced_rows = self._has_advanced_rows = False
        self.advanced_button = create_flat_button("", f"{self.title}: show or hide the rarer settings")
        self.advanced_button.setCheckable(True)
        self.advanced_button.setProperty("variant", "caption")
        size_policy = self.advanced_button.sizePolicy()
        size_policy.setRetainSizeWhenHidden(True)  # so that all headers are of equal height
        self.advanced_button.setSizePolicy(size_policy)
        self.advanced_button.toggled.connect(self.refresh_rows)
        header = QHBoxLayout()
        header.addWidget(create_heading(self.title.upper(), "section"), 1)
        header.addWidget(self.advanced_button)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(SPACING_SMALL)
        self._layout.addLayout(header)

    def build_rows(self) -> None:
        """Declare the rows for the current state, in display order, with the `add_` methods."""
        raise NotImplementedError

    @Slot()
    def refresh_rows(self) -> None:
        """Show the rows that `build_rows` declares, and hide the others."""
        previous_names, self.visible_row_names = self.visible_row_names, []
        self._is_adding_advanced_rows = self._has_advanced_rows = False
        self.build_rows()
        if self.visible_row_names != previous_names:
            for name, row in self.rows.items():
                row.setVisible(name in self.visible_row_names)
            for name in self.visible_row_names:
                self._layout.addWidget(self.rows[name])  # moves it to the end
        self.advanced_button.setText("Less ▴" if self.advanced_button.isChecked() else "More ▾")
        self.advanced_button.setVisible(self._has_advanced_rows and self.allowed_row_names is None)
        self.setVisible(self.allowed_row_names is None or bool(self.visible_row_names))

    def begin_advanced_rows(self) -> None:
        """Show the rows that are declared after this call only while `advanced_button` is checked."""
        self._is_adding_advanced_rows = True

    def add_row[Control: QWidget](
        self,
        name: str,
        label: str,
        help_text: str,
        create_control: Callable[[], Control],
        on_edited: EditHandler | None = None,
        is_wide: bool = False,
    ) -> Control | None:
        """Declare the row `name`, and return its control, or None if the row is hidden.

        `on_edited` receives the edited value; by default, it changes the setting `name`.
        """
        self._has_advanced_rows |= self._is_adding_advanced_rows
        if not self._is_row_visible(name):
            return None
        if name not in self.rows:
            control: Any = create_control()
            self.rows[name] = ControlRow(control, is_wide)
            self._layout.addWidget(self.rows[name])
            if hasattr(control, "edited"):
                control.edited.connect(on_edited or partial(self.update_setting, name))
            if isinstance(control, ParameterSlider):
                control.input_rejected.connect(self.state.change_rejected.emit)
                control.slider.sliderPressed.connect(self.state.begin_drag)
                control.slider.sliderReleased.connect(self.state.end_drag)
        self.visible_row_names.append(name)
        self.rows[name].set_description(label, help_text)
        return self.rows[name].control  # type: ignore[return-value]

    def add_slider(self, parameter: Parameter, value: float | None = None) -> None:
        """Declare a slider. Omit `value` for a sweepable parameter: the plan has its value and its grid."""
        if slider := self.add_row(parameter.name, parameter.label, parameter.help, ParameterSlider):
            plan, name = self.state.plan, parameter.name
            if value is not None:
                slider.show_value(parameter, parameter.grid, value)
            else:
                swept_values = self.state.experiment.sweep.values if name == plan.parameter.name else None
                slider.show_value(parameter, swept_values or plan.get_grid(name), plan.get_value(name))

    def add_choice(
        self, parameter: ChoiceParameter, value: object, options: Mapping[Any, str] | None = None
    ) -> None:
        """Declare a combo box for `parameter`, with `options` in place of its own if given."""
        options = parameter.options if options is None else options
        self.add_combo_box(parameter.name, parameter.label, parameter.help, options, value)

    def add_combo_box(
        self,
        name: str,
        label: str,
        help_text: str,
        options: Mapping[Any, str],
        value: object,
        on_edited: EditHandler | None = None,
    ) -> None:
        """Declare a combo box. `options` maps each value to its label."""
        if combo_box := self.add_row(name, label, help_text, ComboBox, on_edited):
            combo_box.show_value(options, value)

    def add_note(self, name: str, text: str) -> None:
        """Declare a row that displays `text` and has no input."""
        if label := self.add_row(name, "", "", partial(create_plain_label, role=MUTED_ROLE), is_wide=True):
            label.setText(text)

    def update_setting(self, name: str, value: object) -> None:
        self.state.update_settings(**{name: value})

    def _is_row_visible(self, name: str) -> bool:
        if self.allowed_row_names is not None:
            return name in self.allowed_row_names
        return self.advanced_button.isChecked() or not self._is_adding_advanced_rows
