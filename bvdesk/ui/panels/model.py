"""The Model, Regularization and Sweep panels, whose rows follow from the family's parameters."""

from functools import partial
from typing import Any

from PySide6.QtCore import Slot

from bvdesk.data.splits import count_folds
from bvdesk.experiment.class_generator import LOSS
from bvdesk.experiment.experiment import FOLDS, REPEATS, SHUFFLES, VISIBLE_FEATURES, Sweep
from bvdesk.experiment.regularization import PENALTY
from bvdesk.models.registry import FAMILY
from bvdesk.state.app_state import AppState
from bvdesk.ui.panels.panel import ControlPanel
from bvdesk.ui.widgets.inputs import CheckBox, LineEdit
from bvdesk.ui.widgets.labels import format_tooltip
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_parsing import parse_number


class ModelPanel(ControlPanel):
    name, title = "Model", "Model"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._settings_by_family: dict[str, dict[str, Any]] = {}  # restored when a family is selected again

    def build_rows(self) -> None:
        plan = self.state.plan
        self.add_combo_box(
            FAMILY.name, FAMILY.label, FAMILY.help, plan.family_labels, plan.family.name, self._set_family
        )
        if row := self.rows.get(FAMILY.name):
            family_help = plan.family.get_help(bool(plan.loss.class_count))
            row.setToolTip(format_tooltip(f"{FAMILY.help}\n{plan.label}: {family_help}"))
        for parameter in plan.family.parameters:
            if not parameter.is_regularizer:
                self.add_slider(parameter)
        for parameter in plan.family.category_parameters if plan.dataset.indicator_count else ():
            on_edited = partial(self._set_switch, parameter.name)
            if check_box := self.add_row(
                parameter.name, "", parameter.help, CheckBox, on_edited, is_wide=True
            ):
                check_box.setText(parameter.label)
                check_box.setChecked(bool(plan.hyperparameters[parameter.name]))
        if plan.loss.class_count:
            self.add_choice(LOSS, plan.loss.name)
        if VISIBLE_FEATURES.name in plan.parameters:
            if not plan.experiment.model.visible_features and plan.parameter.name != VISIBLE_FEATURES.name:
                self.begin_advanced_rows()
            self.add_slider(VISIBLE_FEATURES)

    def _set_switch(self, name: str, is_checked: bool) -> None:
        self.update_setting(name, int(is_checked))

    @Slot(object)
    def _set_family(self, name: str) -> None:
        experiment = self.state.experiment
        self._settings_by_family[experiment.model.family] = {
            **dict(experiment.model.values),
            **vars(experiment.regularization),
        }
        self.state.update_settings(self._settings_by_family.get(name), family=name)


class RegularizationPanel(ControlPanel):
    name, title = "Regularization", "Regularization"

    def build_rows(self) -> None:
        family, regularization = self.state.plan.family, self.state.experiment.regularization
        penalties = {
            name: label for name, label in PENALTY.options.items() if name in ("none", *family.penalties)
        }
        regularizers = [parameter for parameter in family.parameters if parameter.is_regularizer]
        if len(penalties) > 1:
            self.add_choice(PENALTY, regularization.penalty, penalties)
        elif not regularizers:
            self.add_note("no_penalty", "This family has no penalty: its capacity is all that holds it back.")
        for parameter in (*regularization.parameters, *regularizers):
            self.add_slider(parameter)


class SweepPanel(ControlPanel):
    name, title = "Sweep", "Sweep"

    def build_rows(self) -> None:
        plan, experiment = self.state.plan, self.state.experiment
        options = {name: parameter.label for name, parameter in plan.parameters.items()}
        help_text = "The setting that runs along the bottom of the error plots."
        self.add_combo_box("sweep", "Vary", help_text, options, plan.parameter.name, self._set_parameter)
        self.begin_advanced_rows()
        help_text = "The values to sweep, separated by spaces. Leave it empty for the default values."
        if values_edit := self.add_row("values", "Values", help_text, LineEdit, self._set_values):
            values_edit.setPlaceholderText("default")
            values_edit.show_value(" ".join(f"{value:.12g}" for value in experiment.sweep.values or ()))
        self.add_slider(REPEATS, experiment.repeats)
        help_text = "Cross-validate by predicting each row from all the others."
        if check_box := self.add_row("leave_one_out", "", help_text, CheckBox, is_wide=True):
            check_box.setText("Leave one out")
            check_box.setChecked(experiment.validation.leave_one_out)
        if not experiment.validation.leave_one_out:
            self.add_slider(
                FOLDS, experiment.validation.folds or count_folds(plan.dataset, experiment.validation)
            )
            if plan.dataset.times is None:
                self.add_slider(SHUFFLES, experiment.validation.shuffles)

    @Slot(object)
    def _set_parameter(self, name: str) -> None:
        self.update_setting("sweep", Sweep(name))

    @Slot(object)
    def _set_values(self, text: str) -> None:
        parameter = self.state.plan.parameter
        tokens = text.replace(";", " ").replace(", ", " ").split()
        if len(tokens) == 1 and tokens[0].count(",") > 1:  # a single comma may be a decimal comma
            tokens = tokens[0].split(",")
        try:
            values = (parse_number(token, integer=parameter.is_integer) for token in tokens)
            sweep = Sweep(parameter.name, tuple(map(parameter.validate_value, values)) or None)
        except InputError as error:
            self.state.change_rejected.emit(InputError(str(error), "values"))
        else:
            self.state.update_settings(sweep=sweep)
