"""The list in which a table's features are selected, and its search box."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal, Slot
from PySide6.QtGui import QHideEvent, QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QListWidgetItem, QSizePolicy, QWidget

from bvdesk.data.encoding import MAX_CATEGORIES
from bvdesk.experiment.table_data import TableData
from bvdesk.tables.column_selection import list_usable_features
from bvdesk.tables.table import Table
from bvdesk.ui.widgets.labels import create_flat_button, format_tooltip

MAX_VISIBLE_FEATURES = 5


def list_default_features(table: Table, data: TableData) -> tuple[str, ...]:
    """Return the usable features of `table` for `data.target`, without the column that groups the rows."""
    assert data.target is not None
    group_name = data.rows_by if data.rows == "grouped" else None
    return tuple(name for name in list_usable_features(table, data.target) if name != group_name)


class FeatureList(QListWidget):
    """A check box adds or removes a feature, Shift+click adds a range, and a click selects only one."""

    edited = Signal(object)  # the names of the selected features
    status_changed = Signal(str)  # how many features are checked

    def __init__(self) -> None:
        super().__init__()
        self.status_text = ""
        self._items_key: tuple[Table, str | None] | None = None  # the table and the target that are listed
        self._names: list[str] = []
        self._default_names: frozenset[str] = frozenset()
        self._checked_names: tuple[str, ...] = ()
        self._search_text = ""
        self._anchor_index = 0  # where a range starts
        self._is_click_handled = False  # Qt emits `itemClicked` for a click on the check box too
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setUniformItemSizes(True)
        self.itemPressed.connect(self._begin_click)
        self.itemChanged.connect(self._toggle_feature)
        self.itemClicked.connect(self._select_single_feature)

    def show_value(self, table: Table, data: TableData) -> None:
        """List the columns of `table` that can be features, and check `data.features`."""
        self._default_names = frozenset(list_default_features(table, data))
        if needs_new_items := self._items_key != (table, data.target):
            with QSignalBlocker(self):
                self._create_items(table, data.target)
            self.set_search_text(self._search_text)
        self._show_checked_names(data.features)
        self.updateGeometry()
        if needs_new_items and data.features[0] in self._names:
            self.scrollToItem(self.item(self._names.index(data.features[0])))

    def sizeHint(self) -> QSize:
        """Return a height of whole rows."""
        self.ensurePolished()
        row_count, margins = min(self.count(), MAX_VISIBLE_FEATURES), self.contentsMargins()
        return QSize(0, row_count * self.sizeHintForRow(0) + margins.top() + margins.bottom())

    minimumSizeHint = sizeHint

    @Slot(str)
    def set_search_text(self, text: str) -> None:
        """Hide the columns whose names do not contain `text`, ignoring case."""
        self._search_text = text
        for index, name in enumerate(self._names):
            self.setRowHidden(index, text.strip().casefold() not in name.casefold())

    @Slot()
    def check_all(self) -> None:
        """Add the usable columns that match the search."""
        self._add_features([name for name in self._list_matches() if name in self._default_names])

    @Slot()
    def uncheck_all(self) -> None:
        """Remove the columns that match the search. An empty selection is displayed, but not applied."""
        matches = set(self._list_matches())
        if names := tuple(name for name in self._checked_names if name not in matches):
            self.edited.emit(names)
        else:
            self._show_checked_names(())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint()).row()
        if index >= 0 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first_index, last_index = sorted((self._anchor_index, index))
            self._add_features(self._list_matches(slice(first_index, last_index + 1)))
        else:
            self._anchor_index = max(index, 0)
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            super().mouseReleaseEvent(event)

    def _list_matches(self, indices: slice = slice(None)) -> list[str]:
        return [self._names[index] for index in range(self.count())[indices] if not self.isRowHidden(index)]

    def _add_features(self, names: list[str]) -> None:
        if names:
            self.edited.emit(tuple(dict.fromkeys((*self._checked_names, *names))))

    def _show_checked_names(self, names: tuple[str, ...]) -> None:
        self._checked_names, name_set = names, set(names)
        with QSignalBlocker(self):
            for index, name in enumerate(self._names):
                check_state = Qt.CheckState.Checked if name in name_set else Qt.CheckState.Unchecked
                self.item(index).setCheckState(check_state)
        self.status_text = (
            f"Search ({len(names):,} of {self.count():,} ticked)" if names else "Tick one to apply"
        )
        self.status_changed.emit(self.status_text)

    def _create_items(self, table: Table, target: str | None) -> None:
        self.clear()
        self._items_key, self._anchor_index = (table, target), 0
        columns = [
            column
            for column in table.columns
            if column.name in self._default_names
            or (column.kind != "text" and len(column.labels) <= MAX_CATEGORIES and column.name != target)
        ]
        self._names = [column.name for column in columns]
        for column in columns:
            missing_count = table.row_count - column.present_count
            suffix = f"  ({missing_count:,} missing)" if missing_count else ""
            tooltip = (
                f"{column.title}: a {column.kind}, missing in {missing_count:,} of {table.row_count:,} rows"
            )
            QListWidgetItem(column.name + suffix, self).setToolTip(format_tooltip(tooltip))

    @Slot()
    def _begin_click(self) -> None:
        self._is_click_handled = False

    @Slot(QListWidgetItem)
    def _toggle_feature(self, item: QListWidgetItem) -> None:
        self._is_click_handled, name = True, self._names[self.row(item)]
        other_names = tuple(other for other in self._checked_names if other != name)
        self.edited.emit(other_names if name in self._checked_names else (*other_names, name))

    @Slot(QListWidgetItem)
    def _select_single_feature(self, item: QListWidgetItem) -> None:
        if not self._is_click_handled:
            self.edited.emit((self._names[self.row(item)],))


class FeatureToolbar(QWidget):
    """The search box and the All and None buttons of a `FeatureList`."""

    def __init__(self, feature_list: FeatureList) -> None:
        super().__init__()
        self.search_edit = QLineEdit(clearButtonEnabled=True, placeholderText=feature_list.status_text)
        self.search_edit.setAccessibleName("Search the features")
        self.search_edit.setAcceptDrops(False)
        self.search_edit.textChanged.connect(feature_list.set_search_text)
        feature_list.status_changed.connect(self.search_edit.setPlaceholderText)
        self.all_button = create_flat_button("All", "Tick every usable column that matches the search")
        self.all_button.clicked.connect(feature_list.check_all)
        self.none_button = create_flat_button("None", "Untick every column that matches the search")
        self.none_button.clicked.connect(feature_list.uncheck_all)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self.search_edit, self.all_button, self.none_button):
            layout.addWidget(widget)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a search that cannot be seen must not hide columns
            self.search_edit.clear()
