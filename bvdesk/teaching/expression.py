"""Expressions such as `variance(degree=9) > 2 * variance`. They are interpreted, never passed to `eval`."""

import ast
import difflib
import itertools
import operator
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bvdesk.experiment.serialization import validate_keys
from bvdesk.teaching.quantities import QUANTITIES, QuantityReader, Value
from bvdesk.teaching.shattering import count_separable_labelings
from bvdesk.teaching.step_settings import SETTING_TYPES
from bvdesk.utils.errors import InputError

MAX_LENGTH = 300
MAX_DEPTH = 50
MAX_SWEEP_DEPTH = 2  # each nested sweep function multiplies the cost by the number of swept values

_Closure = Callable[[QuantityReader], Any]
_QUANTITY_NAMES = [
    *QUANTITIES,
    *(name for name, setting_type in SETTING_TYPES.items() if setting_type in (int, float)),
]
_ARITHMETIC: Mapping[type[ast.AST], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_COMPARISONS: Mapping[type[ast.AST], Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: Mapping[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "near": lambda value, target, tolerance: abs(value - target) <= tolerance * abs(target),
    "separable": count_separable_labelings,
}
# Each reduces the list of an expression's values, one for each swept value.
_SWEEP_FUNCTIONS: Mapping[str, Callable[[list[Any]], Any]] = {
    "always": all,
    "lowest": min,
    "highest": max,
    "rises": lambda values: all(a < b for a, b in itertools.pairwise(values)),
    "falls": lambda values: all(a > b for a, b in itertools.pairwise(values)),
}


@dataclass(frozen=True)
class Expression:
    text: str
    _closure: _Closure

    def evaluate_quantity(self, reader: QuantityReader) -> Value:
        """Return the finite number or the text that the expression evaluates to."""
        if isinstance(value := self._evaluate(reader), bool):
            raise InputError(f"{self.text!r} is a comparison, where a quantity is needed.")
        if not (isinstance(value, str) or abs(value) < 1e308):
            raise InputError(f"{self.text!r} is not a finite number.")
        return value

    def evaluate_condition(self, reader: QuantityReader) -> bool:
        """Return the result of an expression that is a comparison."""
        if not isinstance(value := self._evaluate(reader), bool):
            raise InputError(f"{self.text!r} is not a comparison.")
        return value

    def _evaluate(self, reader: QuantityReader) -> Value:
        try:
            value: Value = self._closure(reader)
        except InputError as error:
            raise InputError(f"In {self.text!r}: {error}") from error
        except ZeroDivisionError as error:
            raise InputError(f"{self.text!r} divides by zero.") from error
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{self.text!r} mixes text and numbers, or has the wrong arguments.") from error
        return value


def parse_expression(text: str) -> Expression:
    """Parse `text`, or raise InputError for unsupported syntax or an unknown name."""
    tree = _parse_tree(text)
    try:
        _validate_nesting(tree, 0, 0)
        return Expression(text, _compile_node(tree))
    except InputError as error:
        raise InputError(f"In {text!r}: {error}") from error


def _parse_tree(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"{text[:40]!r}… is longer than {MAX_LENGTH} characters.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{text!r} cannot be read. Close every bracket, and compare with ==.") from error


def find_quantity_names(text: str) -> set[str]:
    """Return the computed quantities that `text` reads, except as settings. Invalid `text` reads none."""

    def find_names(node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Name):
            yield node.id
        elif not isinstance(node, ast.keyword):
            for child in ast.iter_child_nodes(node):
                yield from find_names(child)

    try:
        return set(find_names(_parse_tree(text))) & QUANTITIES.keys()
    except InputError:
        return set()


def _validate_nesting(node: ast.AST, depth: int, sweep_depth: int) -> None:
    sweep_depth += (
        isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _SWEEP_FUNCTIONS
    )
    if depth > MAX_DEPTH:
        raise InputError(f"It is nested more than {MAX_DEPTH} deep.")
    if sweep_depth > MAX_SWEEP_DEPTH:
        raise InputError(f"{', '.join(_SWEEP_FUNCTIONS)} cannot be nested more than {MAX_SWEEP_DEPTH} deep.")
    for child in ast.iter_child_nodes(node):
        _validate_nesting(child, depth + 1, sweep_depth)


def _compile_node(node: ast.expr) -> _Closure:
    """Return a closure that evaluates `node`. Only the syntax matched here is accepted."""
    match node:
        case ast.Constant(value=str(text)):
            return lambda reader: text
        case ast.Constant(value=int(number) | float(number)):
            return lambda reader: number
        case ast.Name(id=name):
            _validate_quantity_name(name)
            return lambda reader: reader.read_quantity(name)
        case ast.UnaryOp(ast.USub(), operand):
            return _compile_call(lambda value: -value, operand)
        case ast.UnaryOp(ast.Not(), operand):
            return _compile_call(operator.not_, operand)
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _compile_call(lambda a, b: _ARITHMETIC[type(op)](float(a), float(b)), left, right)
        case ast.BoolOp(op, values):
            return _compile_call(
                lambda *results: all(results) if isinstance(op, ast.And) else any(results), *values
            )
        case ast.Compare(left, ops, comparators) if all(type(op) in _COMPARISONS for op in ops):
            comparisons = [_COMPARISONS[type(op)] for op in ops]
            return _compile_call(
                lambda *terms: all(map(operator.call, comparisons, terms[:-1], terms[1:], strict=True)),
                left,
                *comparators,
            )
        case ast.Call(ast.Name(id=name), arguments, []) if name in _FUNCTIONS:
            return _compile_call(_FUNCTIONS[name], *arguments)
        case ast.Call(ast.Name(id=name), [argument], []) if name in _SWEEP_FUNCTIONS:
            closure = _compile_node(argument)
            return lambda reader: _SWEEP_FUNCTIONS[name](list(map(closure, reader.split_by_sweep_value())))
        case ast.Call(ast.Name(id=name), [], keywords):
            _validate_quantity_name(name)
            settings = {str(keyword.arg): _compile_node(keyword.value) for keyword in keywords}
            validate_keys(settings, SETTING_TYPES, name)

            def read_with_settings(reader: QuantityReader) -> Value:
                values = {key: closure(reader) for key, closure in settings.items()}
                return reader.with_settings(values).read_quantity(name)

            return read_with_settings
    raise InputError(
        "Use only numbers, quantities such as variance or variance(degree=9), + - * /, comparisons, "
        f"and, or, not, and the functions {', '.join([*_FUNCTIONS, *_SWEEP_FUNCTIONS])}."
    )


def _compile_call(function: Callable[..., Any], *operands: ast.expr) -> _Closure:
    closures = [_compile_node(operand) for operand in operands]
    return lambda reader: function(*[closure(reader) for closure in closures])


def _validate_quantity_name(name: str) -> None:
    if name not in _QUANTITY_NAMES:
        matches = difflib.get_close_matches(name, _QUANTITY_NAMES, n=1)
        hint = f"Did you mean {matches[0]!r}?" if matches else f"Quantities: {', '.join(QUANTITIES)}."
        raise InputError(f"Unknown quantity {name!r}. {hint}")
