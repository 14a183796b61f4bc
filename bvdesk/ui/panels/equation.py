"""The decomposition as an equation. Pointing at a term defines it and highlights it in every plot."""

import html

from PySide6.QtCore import QEvent, QPoint, Qt, Slot
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLabel

from bvdesk.reporting.decomposition import format_equation_terms
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.reporting.term_definitions import get_term_definition
from bvdesk.state.app_state import AppState
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.theme import SPACING_SMALL, Theme, get_theme
from bvdesk.ui.widgets.stale_overlay import STALE_LABEL

BLANK_LINE = "<big>&nbsp;</big>"  # as tall as the text that replaces it, so that the plots are not resized


def format_colored(text: str, color_role: str, theme: Theme) -> str:
    """Return `text` as escaped, bold rich text in the text color of `color_role`."""
    return f"<b style='color:{theme.get_text_color(color_role).name()}'>{html.escape(text)}</b>"


class EquationLabel(QLabel):
    def __init__(self, state: AppState) -> None:
        super().__init__(BLANK_LINE, textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._state = state
        self._term_names: list[str] = []
        self.callout = QLabel(self, textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.callout.setProperty("variant", "callout")
        self.callout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.callout.hide()
        self.setMinimumWidth(1)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.linkHovered.connect(self._highlight_term)

    def show_equation(self, plot_data: PlotData, is_stale: bool) -> None:
        point, theme = plot_data.current_point, get_theme(plot_data.display_options)
        highlighted_term = plot_data.display_options.highlighted_term

        def format_term(name: str, text: str) -> str:
            style = "underline" if name == highlighted_term else "none"
            content = format_colored(text.replace(" ", "\xa0"), "muted" if is_stale else name, theme)
            return content if is_stale else f"<a href='{name}' style='text-decoration:{style}'>{content}</a>"

        parts = format_equation_terms(point)
        self._term_names = [name for name, _ in parts]
        total, *terms = (format_term(name, text) for name, text in parts)
        equation = f"{total} = {' + '.join(terms)}"
        if is_stale:
            equation = f"{format_colored(f'{STALE_LABEL}:', 'problem', theme)} <s>{equation}</s>"
        # A long equation uses a smaller font, because a second line would take height from the plots.
        is_long = is_stale or (not point.has_ground_truth and theme.scale > 1)
        self.setText(equation if is_long else f"<big>{equation}</big>")
        if highlighted_term in self._term_names and self.isVisible():
            self._show_callout(highlighted_term, plot_data)
        else:
            self.callout.hide()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._highlight_term("")
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self._term_names and event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        ):
            self._highlight_term(self._term_names[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move along the terms with the arrow keys."""
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        names, current_name = self._term_names, self._state.display_options.highlighted_term
        if step is None or not names:
            event.ignore()
            return
        index = names.index(current_name) + step if current_name in names else 0
        self._highlight_term(names[index % len(names)])

    @Slot(str)
    def _highlight_term(self, name: str) -> None:
        if (name or None) != self._state.display_options.highlighted_term:
            self._state.update_display_options(highlighted_term=name or None)

    def _show_callout(self, name: str, plot_data: PlotData) -> None:
        """Show the definition over the verdict. As a child of the window, it does not resize the plots."""
        callout, window = self.callout, self.window()
        definition = get_term_definition(name, plot_data.current_point.loss)
        title = f"{TERM_LABELS.get(name, name).capitalize()}."
        theme = get_theme(plot_data.display_options)
        if window is not self:
            callout.setParent(window)
        callout.setText(f"{format_colored(title, name, theme)} {html.escape(definition)}")
        self.setAccessibleDescription(f"{title} {definition}")
        origin = self.mapTo(window, QPoint())
        width = window.width() - origin.x()
        callout.ensurePolished()
        callout.resize(width, callout.heightForWidth(width))
        callout.move(origin.x() - SPACING_SMALL, origin.y() - callout.height())
        callout.raise_()
        callout.show()
