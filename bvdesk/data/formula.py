"""A user-supplied formula, which is evaluated by walking its syntax tree and is never executed."""

import ast
import functools
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bvdesk.experiment.generator import MAX_INPUTS
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_LENGTH = 1000
MAX_DEPTH = 150
MAX_VALUE = 1e50  # so that fourth powers are finite
_ROUNDING_TOLERANCE = 1e-9  # of a value beyond a formula's limits

FUNCTIONS: dict[str, Callable[..., Floats]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "sinc", "exp")},
    **{name: getattr(np, name) for name in ("log", "log10", "log2", "sqrt", "abs", "sign", "floor", "ceil")},
    "ln": np.log,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "step": lambda x: np.heaviside(x, 1.0),
    "min": np.minimum,
    "max": np.maximum,
}
_CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}
_OPERATORS: dict[type[ast.AST], Callable[..., Floats]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_PYTHON_OPERATORS = str.maketrans(
    {"^": "**", "−": "-", "×": "*", "·": "*", "²": "**2", "³": "**3", "\n": " "}
)
_LEFT_SIDE = re.compile(r"^\s*(y|[fp]\(x\))\s*=")
_INPUT = re.compile(r"x([1-9][0-9]*)?")


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    input_count: int
    key: str  # the setting that holds the formula, for error messages
    limits: tuple[float, float]  # of its values

    def __call__(self, x: Floats) -> Floats:
        """Evaluate at `x` (…, inputs). Raise `InputError` if a value is not finite or is beyond `limits`."""
        with np.errstate(all="ignore"):
            y = np.broadcast_to(_evaluate_node(self.tree, x, self.key, 0), x.shape[:-1])
        if (is_invalid := ~(np.abs(y) <= MAX_VALUE)).any():
            cause = f"exceeds {MAX_VALUE:g}" if np.isfinite(y[is_invalid][0]) else "is not finite"
            raise self._create_error(cause, x[is_invalid][0])
        low, high = self.limits
        if (is_invalid := (y < low - _ROUNDING_TOLERANCE) | (y > high + _ROUNDING_TOLERANCE)).any():
            cause = f"must be between {low:g} and {high:g}, but is {y[is_invalid][0]:.6g}"
            raise self._create_error(cause, x[is_invalid][0])
        return y.clip(low, high)

    def validate_domain(self, low: float, high: float) -> None:
        """Raise `InputError` for an undefined value or a pole on the domain's diagonal or a few chords."""
        segments = [np.full((2, self.input_count), [[low], [high]], dtype=float)]
        if self.input_count > 1:  # loading numpy.random would otherwise delay the window
            segments += list(np.random.default_rng(0).uniform(low, high, (6, 2, self.input_count)))
        for start, stop in segments:
            # A pole is seldom on a grid point: refine around the maximum curvature and test for growth.
            peaks = []
            for point_count in (2049, *[65] * 7):
                x = np.linspace(start, stop, point_count)
                y = self(x)
                index = int(np.argmax(np.abs(np.diff(y, 2)))) + 1
                window = slice(max(index - 2, 0), index + 3)
                peaks.append(np.abs(y[window]).max())
                start, stop = x[window][0], x[window][-1]
            if peaks[-1] > 1.05 * peaks[-3] and peaks[-1] > 1.5 * max(peaks[:3]):
                raise self._create_error("grows without bound", start)

    def _create_error(self, cause: str, x: Floats) -> InputError:
        coordinates = ", ".join(f"{value:.4g}" for value in x[: self.input_count])
        return InputError(f"The {self.key} {cause} at x = {coordinates}. Change it or the domain.", self.key)


@functools.lru_cache(maxsize=64)
def parse_formula(
    text: str,
    domain: tuple[float, float],
    key: str = "function",
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> Formula:
    """Return the formula in `text`. Raise `InputError` if it is invalid or not finite on `domain`."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The {key} is longer than {MAX_LENGTH} characters.", key)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_LEFT_SIDE.sub("", text).translate(_PYTHON_OPERATORS).strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        hint = "Write every product with *, as in 2*x, and close every bracket."
        raise InputError(f"The {key} {text!r:.60} cannot be read. {hint}", key) from error
    matches = (_INPUT.fullmatch(node.id) for node in ast.walk(tree) if isinstance(node, ast.Name))
    input_count = max((int(match[1] or 1) for match in matches if match), default=1)
    if input_count > MAX_INPUTS:
        raise InputError(f"The {key} may use the inputs x1 to x{MAX_INPUTS}.", key)
    formula = Formula(tree, input_count, key, limits)
    formula.validate_domain(*domain)
    return formula


def _evaluate_node(node: ast.expr, x: Floats, key: str, depth: int) -> Floats:
    if depth > MAX_DEPTH:
        raise InputError(f"The {key} is nested more than {MAX_DEPTH} deep.", key)

    def apply_operation(operation: Callable[..., Floats], *operands: ast.expr) -> Floats:
        return np.asarray(
            operation(*[_evaluate_node(operand, x, key, depth + 1) for operand in operands]), dtype=float
        )

    match node:
        case ast.Constant(value=int(number) | float(number)) if not isinstance(number, bool):
            return np.asarray(number if number < 1e308 else np.inf, dtype=float)
        case ast.Name(id=name) if name in _CONSTANTS:
            return np.asarray(_CONSTANTS[name])
        case ast.Name(id=name) if input_match := _INPUT.fullmatch(name):
            return x[..., int(input_match[1] or 1) - 1]
        case ast.Name(id=name):
            message = f"The {key} uses the unknown name {name!r}. Use x (or x1, x2, …), pi and e."
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return apply_operation(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return apply_operation(_OPERATORS[type(op)], left, right)
        case ast.Call(ast.Name(id=name), arguments, []) if name in FUNCTIONS:
            arity = getattr(FUNCTIONS[name], "nin", 1)
            if len(arguments) == arity:
                return apply_operation(FUNCTIONS[name], *arguments)
            message = f"In the {key}, {name} takes {arity} argument{'s' * (arity > 1)}."
        case ast.Call(ast.Name(id=name)) if name not in FUNCTIONS:
            message = f"The {key} calls {name!r}, which is not one of {', '.join(FUNCTIONS)}."
        case ast.Tuple():
            message = f"The {key} holds a comma. Write decimals with a point, as in 0.5."
        case _:
            message = f"The {key} may hold only numbers, inputs, + - * / ^ % < >, and calls such as sin(x)."
    raise InputError(message, key)
