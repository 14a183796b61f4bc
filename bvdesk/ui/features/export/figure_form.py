"""The controls of the export preview: panels, text, size and axes."""

import math
from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from bvdesk.project.scene import PLOT_NAMES, Scene
from bvdesk.state.figure_options import (
    EVERY_PANEL,
    MAX_CAPTION_LENGTH,
    MAX_PIXELS,
    MAX_TITLE_LENGTH,
    MIN_PIXELS,
    Arrangement,
    AxisLimits,
    FigureOptions,
    parse_limits,
)
from bvdesk.utils.number_formatting import format_trimmed

SLIDE_PIXELS = (2560, 1440)
_SIZES = {
    "Slide, 16:9": SLIDE_PIXELS,
    "Slide, 4:3": (1920, 1440),
    "Strip, 5:2": (2400, 960),
    "Square": (1600, 1600),
    "Custom": None,
}
_ARRANGEMENTS = {
    Arrangement.ROW: "Side by side",
    Arrangement.COLUMN: "One above another",
    Arrangement.WINDOW: "First left, others right",
}
_LIMIT_NAMES = ("Lowest x", "Highest x", "Lowest y", "Highest y")


class CheckList(QListWidget):
    """A list of check boxes that remembers the order in which they were checked."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.checked_rows: list[int] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(4 * self.fontMetrics().height())
        self.itemChanged.connect(self._on_item_changed)

    def show_items(self, labels: Collection[str], checked_rows: Sequence[int]) -> None:
        self.checked_rows = list(checked_rows)
        self.clear()
        for row, label in enumerate(labels):
            item = QListWidgetItem(label)
            item.setCheckState(Qt.CheckState.Checked if row in checked_rows else Qt.CheckState.Unchecked)
            self.addItem(item)
        self.setCurrentRow(checked_rows[0] if checked_rows else 0)

    @Slot(QListWidgetItem)
    def _on_item_changed(self, item: QListWidgetItem) -> None:
        self.checked_rows = [row for row in self.checked_rows if row != self.row(item)]
        if item.checkState() is Qt.CheckState.Checked:
            self.checked_rows.append(self.row(item))
        self.edited.emit()


class FigureForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._plot_titles: Mapping[str, str] = {}
        self._scenes: Sequence[Scene] = ()
        self._limit_texts: dict[str, list[str]] = {}  # by plot name, in the order of `_LIMIT_NAMES`
        self.title_edit = QLineEdit(maxLength=MAX_TITLE_LENGTH)
        self.caption_edit = QLineEdit(maxLength=MAX_CAPTION_LENGTH)
        self.settings_box = QCheckBox("&Name the model and the data")
        self.log_box = QCheckBox("Lo&garithmic errors")
        self.plot_list, self.scene_list = CheckList(), CheckList()
        self.scene_list.setMaximumHeight(5 * self.fontMetrics().height())
        self.plot_list.setToolTip("Panels appear in the order in which you tick them.")
        self.scene_list.setToolTip(
            "Ticked scenes stand side by side. With none, the figure shows the window's."
        )
        self.arrangement_box, self.size_box, self.axes_box = QComboBox(), QComboBox(), QComboBox()
        self.axes_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.arrangement_box.addItems(list(_ARRANGEMENTS.values()))
        self.size_box.addItems(list(_SIZES))
        self.pixel_boxes = [
            QSpinBox(minimum=MIN_PIXELS, maximum=MAX_PIXELS, value=side) for side in SLIDE_PIXELS
        ]
        self.limit_edits = [QLineEdit(placeholderText="auto") for _ in _LIMIT_NAMES]
        self._form = self._create_layout()
        for edit in (self.title_edit, self.caption_edit):
            edit.textEdited.connect(self.edited)
        for check_box in (self.settings_box, self.log_box):
            check_box.clicked.connect(self.edited)
        for check_list in (self.plot_list, self.scene_list):
            check_list.edited.connect(self._on_panels_edited)
        for box, name in zip(self.pixel_boxes, ("Width in pixels", "Height in pixels"), strict=True):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._on_pixels_edited)
        for edit, name in zip(self.limit_edits, _LIMIT_NAMES, strict=True):
            edit.setAccessibleName(name)
            edit.textEdited.connect(self._on_limits_edited)
        self.arrangement_box.activated.connect(self.edited)
        self.size_box.activated.connect(self._apply_size_preset)
        self.axes_box.activated.connect(self._show_limits)

    @property
    def plot_names(self) -> list[str]:
        return [list(self._plot_titles)[row] for row in self.plot_list.checked_rows]

    @property
    def scenes(self) -> list[Scene]:
        return [self._scenes[row] for row in self.scene_list.checked_rows]

    def show_options(self, options: FigureOptions) -> None:
        """Show `options`, except that the size stays as it was last chosen."""
        for edit, text in ((self.title_edit, options.title), (self.caption_edit, options.caption)):
            edit.setText(text)
            edit.setCursorPosition(0)
        self.settings_box.setChecked(options.show_settings)
        self.log_box.setChecked(bool(options.log_errors))
        self._limit_texts = {
            name: [text for limits in options.get_limits(name) for text in _format_limits(limits)]
            for name in (*options.x_limits, *options.y_limits)
        }

    def show_panels(
        self,
        plot_titles: Mapping[str, str],
        checked_names: Sequence[str],
        scenes: Sequence[Scene],
        checked_scene_count: int,
    ) -> None:
        """List `plot_titles`, by plot name, and `scenes`, of which the first are checked."""
        self._plot_titles, self._scenes = plot_titles, scenes
        rows = [list(plot_titles).index(name) for name in checked_names if name in plot_titles]
        self.plot_list.show_items(plot_titles.values(), rows)
        self.scene_list.show_items([scene.title for scene in scenes], range(checked_scene_count))
        self._form.setRowVisible(self.scene_list, bool(scenes))
        arrangement = Arrangement.WINDOW if len(rows) >= len(PLOT_NAMES) else Arrangement.ROW
        self.arrangement_box.setCurrentIndex(list(_ARRANGEMENTS).index(arrangement))
        self._update_panel_controls(next(filter(self._limit_texts.get, checked_names), EVERY_PANEL))

    def get_options(self) -> FigureOptions:
        """Return the options that the controls hold, or raise `InputError`."""
        width, height = (box.value() for box in self.pixel_boxes)
        x_limits, y_limits = (
            {
                name: parse_limits(*texts[start : start + 2])
                for name, texts in self._limit_texts.items()
                if name in (EVERY_PANEL, *self.plot_names) and any(texts[start : start + 2])
            }
            for start in (0, 2)
        )
        return FigureOptions(
            self.title_edit.text().strip(),
            self.caption_edit.text().strip(),
            self.settings_box.isChecked(),
            None if (width, height) == SLIDE_PIXELS else (width, height),
            list(_ARRANGEMENTS)[self.arrangement_box.currentIndex()],
            self.log_box.isChecked(),
            x_limits,
            y_limits,
        )

    def _create_layout(self) -> QFormLayout:
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Title", self.title_edit)
        form.addRow("C&aption", self.caption_edit)
        form.addRow("", self.settings_box)
        form.addRow("&Panels", self.plot_list)
        form.addRow("Sc&enes", self.scene_list)
        form.addRow("&Layout", self.arrangement_box)
        form.addRow("Si&ze", self.size_box)
        form.addRow("Pixels", _create_row(self.pixel_boxes))
        form.addRow("A&xes of", self.axes_box)
        form.addRow("x range", _create_row(self.limit_edits[:2]))
        form.addRow("y range", _create_row(self.limit_edits[2:]))
        form.addRow("", self.log_box)
        return form

    def _update_panel_controls(self, selected_name: str) -> None:
        names = self.plot_names
        self.arrangement_box.setEnabled(len(names) > 1 and len(self.scenes) < 2)
        self.axes_box.clear()
        self.axes_box.addItem("Every panel", EVERY_PANEL)
        for name in names:
            self.axes_box.addItem(self._plot_titles[name], name)
        self.axes_box.setCurrentIndex(max(self.axes_box.findData(selected_name), 0))
        self._show_limits()

    @Slot()
    def _on_panels_edited(self) -> None:
        self._update_panel_controls(self.axes_box.currentData())
        self.edited.emit()

    @Slot()
    def _show_limits(self) -> None:
        texts = self._limit_texts.get(self.axes_box.currentData(), [""] * len(_LIMIT_NAMES))
        for edit, text in zip(self.limit_edits, texts, strict=True):
            edit.setText(text)

    @Slot()
    def _on_limits_edited(self) -> None:
        self._limit_texts[self.axes_box.currentData()] = [edit.text().strip() for edit in self.limit_edits]
        self.edited.emit()

    @Slot()
    def _apply_size_preset(self) -> None:
        if size := list(_SIZES.values())[self.size_box.currentIndex()]:
            for box, value in zip(self.pixel_boxes, size, strict=True):
                with QSignalBlocker(box):
                    box.setValue(value)
            self.edited.emit()

    @Slot()
    def _on_pixels_edited(self) -> None:
        sizes, size = list(_SIZES.values()), tuple(box.value() for box in self.pixel_boxes)
        self.size_box.setCurrentIndex(
            next(index for index, preset in enumerate(sizes) if preset in (size, None))
        )
        self.edited.emit()


def _format_limits(limits: AxisLimits) -> list[str]:
    if limits.low is None or limits.high is None:
        return ["" if limit is None else format_trimmed(limit) for limit in (limits.low, limits.high)]
    # A narrow range far from 0 needs more digits.
    digits = 3 + math.ceil(
        math.log10(1 + max(abs(limits.low), abs(limits.high)) / (limits.high - limits.low))
    )
    return [format_trimmed(limit, digits) for limit in (limits.low, limits.high)]


def _create_row(widgets: Sequence[QWidget]) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
