"""The proof of the decomposition, each line beside its numbers at the probe."""

import html
from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QScrollArea, QVBoxLayout, QWidget

from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.fits import format_probe
from bvdesk.ui.theme import Theme, get_theme
from bvdesk.ui.typesetting import render_formula
from bvdesk.ui.views.view import Requirement, View
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.utils.latex import Formula, format_formula
from bvdesk.utils.number_formatting import format_number

MARGIN = 10
_NOISE = r"{\color{noise}\sigma^2}"
_BIAS, _DEVIATION = r"{\color{bias2}(f-\bar h)}", r"{\color{variance}(\bar h-h_D)}"


@dataclass(frozen=True)
class _ProofLine:
    reason: str
    latex: str
    summands: tuple[str, ...]  # keys of `compute_line_values`


# A lesson hides the line with the 1-based number k as the layer "line<k>".
_PROOF_LINES = (
    _ProofLine(
        "The miss is the model error plus the noise",
        r"\mathbb{E}[(y-h_D)^2]=\mathbb{E}[({\color{cv}(f-h_D)}+{\color{noise}\varepsilon})^2]",
        ("error",),
    ),
    _ProofLine(
        "The lemma, where B is the noise arrow",
        r"={\color{cv}\mathbb{E}_D[(f-h_D)^2]}+" + _NOISE,
        ("fit_error", "noise"),
    ),
    _ProofLine(
        "By way of the average fit: the bias and deviation arrows",
        rf"=\mathbb{{E}}_D[({_BIAS}+{_DEVIATION})^2]+{_NOISE}",
        ("fit_error", "noise"),
    ),
    _ProofLine(
        "The lemma, where B is the deviation arrow",
        r"={\color{bias2}(f-\bar h)^2}+{\color{variance}\mathbb{E}_D[(\bar h-h_D)^2]}+" + _NOISE,
        ("bias2", "variance", "noise"),
    ),
    _ProofLine(
        "Averaged over x, the generalization error",
        r"\text{error}={\color{bias2}\text{bias}^2}+{\color{variance}\text{variance}}"
        r"+{\color{noise}\text{irreducible error}}",
        ("mean/bias2", "mean/variance", "mean/noise"),
    ),
)


def compute_line_values(plot_data: PlotData) -> dict[str, float]:
    """Return the expectations at the probe, and under "mean/…" the terms averaged over x."""
    point, index = plot_data.current_point, plot_data.display_options.probe_index
    values = {name: float(curve[index]) for name, curve in point.predictions.terms.items()}
    return {
        **values,
        "fit_error": values["bias2"] + values["variance"],
        "error": sum(values.values()),
        **{f"mean/{name}": term.value for name, term in point.terms.items()},
    }


class _ProofLineWidget(QWidget):
    def __init__(self, line: _ProofLine) -> None:
        super().__init__()
        self._line = line
        self._formula_state: object = None
        self.formula_label, self.numbers_label = QLabel(), QLabel(textFormat=Qt.TextFormat.RichText)
        self.formula_label.setMinimumWidth(1)
        self.numbers_label.setMinimumWidth(1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(MARGIN, 4, MARGIN, 4)
        layout.setSpacing(1)
        for label in (create_plain_label(line.reason, MUTED_ROLE), self.formula_label, self.numbers_label):
            layout.addWidget(label)

    def show_formula(self, theme: Theme, max_width: int) -> None:
        if (state := (theme, max_width, self.devicePixelRatioF())) != self._formula_state:
            self._formula_state, formula = state, Formula(self._line.latex, is_displayed=True)
            image = render_formula(formula, theme, theme.create_font(1.4), state[2], max_width).image
            self.formula_label.setPixmap(QPixmap.fromImage(image))
            self.formula_label.setAccessibleName(format_formula(formula))

    def show_values(self, values: Mapping[str, float] | None, theme: Theme, scale: float) -> None:
        """Show the line's summands, or "?" for each if `values` is None. `scale` sets what is shown as 0."""
        texts = []
        for name in self._line.summands:
            role = "cv" if name == "fit_error" else name.removeprefix("mean/")  # its arrow's color
            text = format_number(values[name], scale) if values else "?"
            texts.append(f"<b style='color:{theme.get_text_color(role).name()}'>{html.escape(text)}</b>")
        self.numbers_label.setText(f"<big>= {' + '.join(texts)}</big>")


class DerivationView(View):
    name, title = "derivation", "The proof, at one point"
    help = "Why error is bias² + variance + noise, with numbers at one x. Click the curves to move it."
    requires_fits_plot = True
    probe_arrows = ("miss_arrow", "model_error_arrow", "noise_arrow", "bias_arrow", "deviation_arrow")
    requirements = (Requirement.GROUND_TRUTH, Requirement.REGRESSION)

    def create_widgets(self) -> None:
        self._plot_data: PlotData | None = None
        self.heading_label = create_plain_label()
        self.heading_label.setProperty("variant", "heading")
        self.heading_label.setIndent(MARGIN)
        self.line_widgets = [_ProofLineWidget(line) for line in _PROOF_LINES]
        layout = QVBoxLayout(content := QWidget())
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self.heading_label, *self.line_widgets):
            layout.addWidget(widget)
        layout.addStretch()
        # In presenter mode, the lines are taller than a small window.
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setAccessibleName(self.title)
        self._scroll_area.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll_area.setBackgroundRole(self.backgroundRole())
        self._scroll_area.setWidget(content)
        self.main_layout.addWidget(self._scroll_area)

    def show_result(self, plot_data: PlotData) -> None:
        self._plot_data, options, point = plot_data, plot_data.display_options, plot_data.current_point
        theme, values = get_theme(options), compute_line_values(plot_data)
        self.heading_label.setText(
            f"Expected squared error at {format_probe(plot_data, options.probe_index)}"
        )
        scroll_bar_width = self._scroll_area.verticalScrollBar().sizeHint().width()
        for number, widget in enumerate(self.line_widgets, 1):
            widget.setVisible(f"line{number}" not in options.hidden_layers)
            widget.show_formula(theme, self.width() - scroll_bar_width - 2 * MARGIN)
            widget.show_values(
                None if "values" in options.hidden_layers else values, theme, point.baseline.value
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._plot_data:
            self.show_result(self._plot_data)
