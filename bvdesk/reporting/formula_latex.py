"""Translates a validated formula to LaTeX via its syntax tree, so no user text is copied."""

import ast
from enum import IntEnum, auto

from bvdesk.data.formula import Formula


class _Precedence(IntEnum):
    MODULO = auto()
    SUM = auto()  # also a unary sign
    PRODUCT = auto()
    POWER = auto()  # also fractions and calls, which need parentheses only as the base of a power
    ATOM = auto()


_COMPARISONS = {ast.Lt: "<", ast.LtE: r"\le", ast.Gt: ">", ast.GtE: r"\ge"}
_SIGNS = {ast.Add: "+", ast.UAdd: "+", ast.Sub: "-", ast.USub: "-"}
_DELIMITERS = {
    "sqrt": (r"\sqrt{", "}"),
    "abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor"),
    "ceil": (r"\left\lceil ", r"\right\rceil"),
}
_FUNCTION_NAMES = {
    "log": r"\mathrm{ln}",
    "log2": r"\mathrm{log}_{2}",
    "log10": r"\mathrm{log}_{10}",
    **{f"a{name}": rf"\mathrm{{arc{name}}}" for name in ("sin", "cos", "tan")},
}


def format_formula_latex(formula: Formula) -> str:
    """Return `formula` as LaTeX, without dollar signs. A comparison becomes an indicator function."""
    return _format_operand(formula.tree)


def _format_operand(node: ast.expr, min_precedence: _Precedence = _Precedence.MODULO) -> str:
    latex, precedence = _format_node(node)
    return latex if precedence >= min_precedence else _add_parentheses(latex)


def _format_node(node: ast.expr) -> tuple[str, _Precedence]:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return _format_number(number)
        case ast.Name(id=name):
            return {"pi": r"\pi", "π": r"\pi", "e": "e", "x": "x"}.get(
                name, f"x_{{{name[1:]}}}"
            ), _Precedence.ATOM
        case ast.UnaryOp(operator, operand):
            return _SIGNS[type(operator)] + _format_operand(operand, _Precedence.PRODUCT), _Precedence.SUM
        case ast.BinOp(left, operator, right):
            return _format_operation(left, operator, right)
        case ast.Compare(left, [comparison], [right]):
            condition = f"{_format_operand(left)} {_COMPARISONS[type(comparison)]} {_format_operand(right)}"
            return rf"\mathbb{{1}}\left[{condition}\right]", _Precedence.ATOM
        case ast.Call(ast.Name(id=name), [argument]) if name in _DELIMITERS:
            return _format_operand(argument).join(_DELIMITERS[name]), _Precedence.POWER
        case ast.Call(ast.Name(id=name), arguments):
            function = _FUNCTION_NAMES.get(name, rf"\mathrm{{{name}}}")
            return function + _add_parentheses(", ".join(map(_format_operand, arguments))), _Precedence.POWER
    raise AssertionError(f"Unexpected node in a validated formula: {ast.dump(node)}")


def _format_operation(left: ast.expr, operator: ast.operator, right: ast.expr) -> tuple[str, _Precedence]:
    match operator:
        case ast.Div():
            return rf"\frac{{{_format_operand(left)}}}{{{_format_operand(right)}}}", _Precedence.POWER
        case ast.Pow():
            return (
                f"{{{_format_operand(left, _Precedence.ATOM)}}}^{{{_format_operand(right)}}}",
                _Precedence.POWER,
            )
        case ast.Mod():
            operands = (_format_operand(operand, _Precedence.PRODUCT) for operand in (left, right))
            return r" \;\mathrm{mod}\; ".join(operands), _Precedence.MODULO
        case ast.Mult():
            return _format_product(left, right)
    terms = _format_operand(left, _Precedence.SUM), _format_operand(right, _Precedence.PRODUCT)
    return f" {_SIGNS[type(operator)]} ".join(terms), _Precedence.SUM


def _format_product(left: ast.expr, right: ast.expr) -> tuple[str, _Precedence]:
    """Return the factors side by side. A leading sign needs no parentheses: (−2)·x is written −2x."""
    left_latex, left_precedence = _format_node(left)
    is_sum = isinstance(left, ast.BinOp) and type(left.op) in _SIGNS
    if is_sum or left_precedence is _Precedence.MODULO:
        left_latex, left_precedence = _add_parentheses(left_latex), _Precedence.ATOM
    right_latex = _format_operand(right, _Precedence.PRODUCT)
    start = right_latex.lstrip("{")
    # Without a dot, 2·3 would read as 23, and 2·½ as a mixed number.
    if start[0].isdigit() or start.startswith(r"\frac"):
        separator = r" \cdot "
    else:
        separator = r"\," if start.startswith(r"\math") else " "
    return left_latex + separator + right_latex, min(left_precedence, _Precedence.PRODUCT)


def _format_number(number: float) -> tuple[str, _Precedence]:
    if number >= 1e308:
        return r"\infty", _Precedence.ATOM
    mantissa, _, exponent = f"{number:.12g}".partition("e")
    if exponent:
        return rf"{mantissa} \cdot 10^{{{int(exponent)}}}", _Precedence.PRODUCT
    return mantissa, _Precedence.ATOM


def _add_parentheses(latex: str) -> str:
    return rf"\left({latex}\right)"
