"""LaTeX between dollar signs: finding it in text, validating it, and converting it to SVG or plain text.

ziamath is imported on first use, because importing it takes 0.14 s.
"""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass
from xml.etree import ElementTree

from bvdesk.utils.errors import InputError

MAX_FORMULA_LENGTH = 600  # characters
MAX_LAYOUT_COST = 1500  # of one text, in layouts of a MathML element, which take up to 1 ms each
MAX_FORMULA_DEPTH = 16  # nested MathML elements
MAX_DIMENSION = 30  # of an explicit space or rule, in its own unit
MAX_FORMULA_SIZE = 120  # width plus height, in em
DEFAULT_COLOR = "foreground"
_FONT_SIZE = 24  # SVG units per em

# The first two alternatives consume Markdown code and escapes. The lookarounds leave currency alone:
# "$5 or $10", "US$ 5", "price ($)" and "frame$column" are not formulas.
_BODY = r"(?:\\.|[^\\$\n]|\n(?!\s*\n))+"  # within one paragraph
_TOKEN = re.compile(
    rf"""(?P<ticks>`+)(?s:.*?)(?P=ticks) | \\[\\$`]
    | (?: ^[ >]*\$\$ | (?<![\w$])\$\$(?=[^\s)\],.;:]) ) (?P<display>{_BODY}) \$\$(?!\$)
    | (?<![\w$])\$(?=[^\s)\]/,.;:?!*'"’”]) (?P<inline>{_BODY}) (?<![\s(\[/])\$(?![\d$])""",
    re.VERBOSE | re.MULTILINE,
)
_AMOUNT_IN_PROSE = re.compile(r"\d[^\\]*\s[^\W\d_]{2,}\s[^\\]*")  # as in "from $5 to 10$"
# Macros can expand exponentially. The other commands refer to resources outside the formula.
_UNSUPPORTED_COMMAND = re.compile(
    r"\\(def|(re)?newcommand|newenvironment|DeclareMathOperator|href|url|includegraphics|style|class|tag)"
    r"(?![A-Za-z])"
)
_ARGUMENT_COUNTS = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
_COLOR_NAME = re.compile(r"#?\w+")
_SVG_COLOR = re.compile(r'\b(fill|stroke)="(?!none")([^"]*)"')
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Formula:
    latex: str
    is_displayed: bool = False  # on a line of its own, from $$…$$

    @property
    def source(self) -> str:
        delimiter = "$$" if self.is_displayed else "$"
        return f"{delimiter}{self.latex}{delimiter}"


@dataclass(frozen=True)
class TypesetFormula:
    """Glyph outlines. `width`, and `ascent` and `descent` from the baseline, are in em."""

    _svg: str
    width: float
    ascent: float
    descent: float

    def format_svg(self, get_color: Callable[[str], str]) -> str:
        r"""Return the SVG. `get_color` maps `DEFAULT_COLOR` and each argument of \color to an SVG color."""
        svg = self._svg.replace('"black"', f'"{DEFAULT_COLOR}"')  # ziamath's color for a stretched accent
        return _SVG_COLOR.sub(lambda match: f'{match[1]}="{get_color(match[2])}"', svg)


def split_formulas(text: str) -> list[str | Formula]:
    """Return the parts of `text` in order: literal text, and a `Formula` for each $…$ or $$…$$."""
    parts: list[str | Formula] = []
    position = 0
    for match in _TOKEN.finditer(text):
        latex = match["display"] or match["inline"]
        if latex and latex.strip() and not _AMOUNT_IN_PROSE.fullmatch(latex):
            start = text.index("$", match.start())
            parts += [text[position:start], Formula(" ".join(latex.split()), bool(match["display"]))]
            position = match.end()
    return [*parts, text[position:]]


def remove_formulas(text: str) -> str:
    """Return `text` with a space for each formula."""
    return "".join(part if isinstance(part, str) else " " for part in split_formulas(text))


def validate_formulas(text: str) -> None:
    """Raise InputError if `text` has an invalid formula, or more formulas than can be laid out quickly."""
    for part in split_formulas(text):
        if isinstance(part, Formula):
            _parse_formula(part)
    if estimate_layout_cost(text) > MAX_LAYOUT_COST:
        raise InputError("The formulas of one text are too many or too deeply nested. Split the step.")


def estimate_layout_cost(text: str) -> int:
    """Return the number of element layouts that the valid formulas in `text` need."""
    cost = 0
    for part in split_formulas(text):
        if isinstance(part, Formula):
            with contextlib.suppress(InputError):
                cost += _count_layouts(_parse_formula(part))
    return cost


def format_plain_text(text: str) -> str:
    r"""Return `text` with its formulas in Unicode: "σ²" for "$\sigma^2$". An invalid formula is unchanged."""
    return "".join(part if isinstance(part, str) else format_formula(part) for part in split_formulas(text))


def format_formula(formula: Formula) -> str:
    """Return `formula` as one line of Unicode, or its source if it is invalid."""
    try:
        return " ".join(_format_element(_parse_formula(formula)).split())
    except InputError:
        return formula.source


@functools.lru_cache(maxsize=512)
def typeset_formula(formula: Formula) -> TypesetFormula:
    """Lay out `formula`, or raise InputError."""
    import ziamath

    mathml = _parse_formula(formula)
    ziamath.config.svg2 = False  # QSvgRenderer does not support <symbol>
    ziamath.config.math.color = DEFAULT_COLOR
    try:
        svg = ziamath.Math(ElementTree.tostring(mathml, "unicode"), size=_FONT_SIZE).svgxml()
    except Exception as error:  # ziamath has no exception class of its own
        raise _create_error(formula, "it cannot be laid out") from error
    _, top, width, height = (float(number) / _FONT_SIZE for number in svg.attrib["viewBox"].split())
    if not 0 < width + height <= MAX_FORMULA_SIZE:
        raise _create_error(formula, f"its width plus its height is more than {MAX_FORMULA_SIZE} em")
    return TypesetFormula(ElementTree.tostring(svg, "unicode"), width, -top, top + height)


def _create_error(formula: Formula, reason: str) -> InputError:
    source = formula.source if len(formula.source) <= 60 else f"{formula.source[:60]}…"
    return InputError(f"The formula {source} is invalid: {reason}. Write \\$ for a dollar sign.")


@functools.lru_cache(maxsize=512)
def _parse_formula(formula: Formula) -> ElementTree.Element:
    """Return `formula` as MathML without namespaces, or raise InputError. Callers must not modify it."""
    latex = formula.latex
    if len(latex) > MAX_FORMULA_LENGTH:
        raise _create_error(formula, f"it is longer than {MAX_FORMULA_LENGTH} characters")
    if match := _UNSUPPORTED_COMMAND.search(latex):
        raise _create_error(formula, f"{match[0]} is not supported")
    depth_changes = ({"{": 1, "}": -1}.get(token, 0) for token in re.findall(r"\\.|[{}]", latex))
    depths = list(itertools.accumulate(depth_changes, initial=0))
    if min(depths) < 0 or depths[-1]:
        raise _create_error(formula, "its braces do not match")

    from ziamath.tex import tex2mml

    try:
        mathml = tex2mml(latex, inline=not formula.is_displayed)
        root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", mathml, count=1))
    except Exception as error:  # latex2mathml's exceptions have no common base class
        raise _create_error(formula, "an argument or a delimiter is missing or misplaced") from error
    if reason := _find_fault(root, 0):
        raise _create_error(formula, reason)
    if _count_layouts(root) > MAX_LAYOUT_COST:
        raise _create_error(formula, "its brackets are nested too deeply")
    return root


def _count_layouts(element: ElementTree.Element) -> int:
    """Return the cost of `element`. ziamath lays out the content of each bracket or brace twice."""
    has_bracket = any(
        child.tag == "mo" and ("fence" in child.attrib or "stretchy" in child.attrib) for child in element
    )
    factor = 2 if has_bracket or element.tag in ("munder", "mover", "munderover", "mtable") else 1
    return 1 + factor * sum(map(_count_layouts, element))


def _find_fault(element: ElementTree.Element, depth: int) -> str | None:
    """Return why `element`, at nesting `depth`, cannot be typeset, or None if it can."""
    if depth > MAX_FORMULA_DEPTH:
        return "it is nested too deeply"
    if match := re.match(r"\\[A-Za-z]+", element.text or ""):  # latex2mathml passes these through
        return f"{match[0]} is unknown"
    if len(element) != _ARGUMENT_COUNTS.get(element.tag, len(element)):
        return "an argument is missing"
    for name, value in element.attrib.items():
        if name in ("mathcolor", "mathbackground"):
            if not _COLOR_NAME.fullmatch(value):
                return f"{value!r} is not a color"
        elif any(float(number) > MAX_DIMENSION for number in re.findall(r"\d*\.?\d+(?:e\d+)?", value)):
            return f"the dimension {value} is more than {MAX_DIMENSION}"
    return next(filter(None, (_find_fault(child, depth + 1) for child in element)), None)


def _format_element(element: ElementTree.Element) -> str:
    parts = [_format_element(child) for child in element]
    groups = [part if re.fullmatch(r"[\w.]*|.", part.strip()) else f"({part})" for part in parts]
    match element.tag:
        case "mo" if element.text and element.text in "=+−<>≤≥≈×":
            return f" {element.text} "
        case "mspace":
            return " "
        case "mfrac":
            return "/".join(groups)
        case "msqrt":
            return f"√({''.join(parts)})"
        case "msub":
            return f"{parts[0]}_{groups[1]}"
        case "msup":
            return parts[0] + _format_exponent(groups[1])
        case "msubsup" | "munderover":
            return f"{parts[0]}_{groups[1]}{_format_exponent(groups[2])}"
        case "mover" if accent := {"¯": "\u0304", "―": "\u0304", "ˆ": "\u0302", "\u0302": "\u0302"}.get(
            parts[1]
        ):
            return parts[0] + accent
        case "munder" | "mover":
            return parts[0] if parts[1] in "⏟⏞" else f"{parts[0]} ({parts[1]})"
        case "mtable":
            return "; ".join(parts)
    return (element.text or "") + "".join(parts)


def _format_exponent(exponent: str) -> str:
    return exponent.translate(_SUPERSCRIPTS) if exponent.isdecimal() else f"^{exponent}"
