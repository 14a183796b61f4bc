"""Colors, fonts and spacing. Each quantity has one color, from the colorblind-safe Okabe–Ito palette."""

import re
from dataclasses import dataclass
from string import Template

from PySide6.QtGui import QColor, QFont, QPalette

from bvdesk.project.display_options import DisplayOptions
from bvdesk.utils.paths import RESOURCES

POINT_SIZE = 9  # of body text; resources/style.qss has the sizes of headings
SPACING_SMALL, SPACING, SPACING_LARGE = 4, 8, 12  # in pixels: within a row, between rows, around a panel
ICON_DIRECTORY = RESOURCES / "icons"
CLASS_COLOR_COUNT = 6

# role: (light theme, dark theme)
_COLORS = {
    "background": ("#ffffff", "#1c1e22"),
    "panel": ("#f6f7f9", "#23262b"),
    "field": ("#ffffff", "#2e323a"),
    "button": ("#ffffff", "#2e323a"),
    "foreground": ("#1b1f24", "#e8eaed"),
    "muted": ("#5c6470", "#a4abb6"),
    "border": ("#dfe2e7", "#3a3f48"),
    "outline": ("#c5cad2", "#545b66"),
    "hover": ("#eceef2", "#393e47"),
    "selection": ("#d9eaf6", "#27455c"),
    "information": ("#edf5fb", "#1f2e3b"),
    "problem_background": ("#fdeeec", "#402624"),
    "accent_hover": ("#005c91", "#66b4e4"),
    "accent": ("#0072b2", "#3d9bd6"),
    "problem": ("#b3261e", "#ff9a8f"),
    "notice": ("#fff4d6", "#4a3f1f"),
    "bias2": ("#0072b2", "#56b4e9"),
    "variance": ("#e69f00", "#e69f00"),
    "variance_text": ("#9a6700", "#f0b429"),
    "noise": ("#9aa0a8", "#7d848e"),
    "noise_text": ("#5c6470", "#a4abb6"),
    "unresolved": ("#e3d3b4", "#6b5d40"),
    "train": ("#009e73", "#2fc99e"),
    "train_text": ("#00795a", "#2fc99e"),
    "cv": ("#b8558f", "#e08fbd"),
    "helpful": ("#009e73", "#2fc99e"),
    # No class or pin is blue, orange or gray: those are bias², variance and noise.
    "class0": ("#8e44ad", "#c79bf0"),
    "class1": ("#7c9400", "#bcd94a"),
    "class2": ("#d6336c", "#ff7aa8"),
    "class3": ("#7f4f35", "#c49a80"),
    "class4": ("#00898c", "#5fe0d8"),
    "class5": ("#e07bd0", "#ffd0f4"),
    "pin0": ("#6a3d9a", "#b794e6"),
    "pin1": ("#c2185b", "#ff7aa8"),
    "pin2": ("#7f4f35", "#c49a80"),
    "pin3": ("#4d7c0f", "#a3d65c"),
    "pin4": ("#007f82", "#5fe0d8"),
    "pin5": ("#d6352b", "#ff6b5e"),
}
_ROLE_ALIASES = dict.fromkeys(("bias2_plus_noise", "bias", "bias_plus_noise"), "bias2")
_ROLE_ALIASES |= {"net_variance": "variance", "error": "foreground"}


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    scale: float = 1.0  # of fonts and line widths

    def get_color(self, role: str, opacity: float = 1.0) -> QColor:
        """Return the color of `role`, with `opacity` from 0 to 1."""
        color = QColor(_COLORS[_ROLE_ALIASES.get(role, role)][self.dark])
        color.setAlphaF(opacity)
        return color

    def get_text_color(self, role: str) -> QColor:
        """Return the color of `role`, or its variant with enough contrast for text if it has one."""
        role = _ROLE_ALIASES.get(role, role)
        return self.get_color(f"{role}_text" if f"{role}_text" in _COLORS else role)

    def create_font(self, relative_size: float = 1.0, bold: bool = False) -> QFont:
        """Return the application font at `relative_size` times the theme's size."""
        font = QFont()
        font.setPointSizeF(POINT_SIZE * self.scale * relative_size)
        font.setBold(bold)
        return font

    def create_palette(self) -> QPalette:
        """Return the widget palette of this theme."""
        palette = QPalette(self.get_color("button"), self.get_color("panel"))
        qt_roles = QPalette.ColorRole
        for role, palette_roles in {
            "foreground": (qt_roles.WindowText, qt_roles.Text, qt_roles.ButtonText, qt_roles.ToolTipText),
            "background": (qt_roles.Base, qt_roles.Light, qt_roles.ToolTipBase, qt_roles.HighlightedText),
            "panel": (qt_roles.AlternateBase,),
            "muted": (qt_roles.PlaceholderText,),
            "accent": (qt_roles.Highlight, qt_roles.Link, qt_roles.Accent),
            "border": (qt_roles.Mid,),
            "problem": (qt_roles.BrightText,),
            "notice": (qt_roles.Midlight,),
        }.items():
            for palette_role in palette_roles:
                palette.setColor(palette_role, self.get_color(role))
        for palette_role in (qt_roles.WindowText, qt_roles.Text, qt_roles.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, palette_role, self.get_color("noise"))
        return palette

    def create_style_sheet(self) -> str:
        """Return resources/style.qss with this theme's colors, and its lengths scaled."""
        template = (RESOURCES / "style.qss").read_text(encoding="utf-8")
        template = re.sub(
            r"\b(?!1px)(\d+)px", lambda match: f"{round(int(match[1]) * self.scale)}px", template
        )
        template = re.sub(r"(\d+)pt", lambda match: f"{int(match[1]) * self.scale:.1f}pt", template)
        colors = {role: values[self.dark] for role, values in _COLORS.items()}
        return Template(template).substitute(colors, icons=ICON_DIRECTORY.as_posix())


def get_theme(display_options: DisplayOptions) -> Theme:
    """Return the theme that `display_options` selects."""
    return Theme(display_options.dark, display_options.scale)
