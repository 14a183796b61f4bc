"""Translates a validated formula to numpy source via its syntax tree, so no user text is copied."""

import ast

from bvdesk.data.formula import FUNCTIONS, Formula


def generate_formula_source(formula: Formula) -> str:
    """Return an expression that maps `X`, shape (row_count, input_count), to shape (row_count,)."""
    source = ast.unparse(_translate_node(formula.tree))
    return source if _has_input(formula.tree) else f"np.full(len(X), {source})"


def _translate_node(node: ast.expr, has_array_operand: bool = False) -> ast.expr:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            if has_array_operand and number < 2**53:
                return ast.Constant(number)
            # Integer arithmetic in numpy overflows, and rejects negative powers such as 2^-1.
            return ast.Constant(float(number) if number < 1e308 else float("inf"))
        case ast.Name(id=name) if _has_input(node):
            return _parse_expression(f"X[:, {int(name[1:] or 1) - 1}]")
        case ast.Name(id=name):
            return _parse_expression("np.e" if name == "e" else "np.pi")
        case ast.UnaryOp(operator, operand):
            return ast.UnaryOp(operator, _translate_node(operand, has_array_operand))
        case ast.BinOp(left, operator, right):
            return ast.BinOp(
                _translate_node(left, _has_input(right)), operator, _translate_node(right, _has_input(left))
            )
        case ast.Compare(left, [comparison], [right]):
            condition = ast.Compare(_translate_node(left), [comparison], [_translate_node(right)])
            return _create_numpy_call("where", condition, ast.Constant(1.0), ast.Constant(0.0))
        case ast.Call(ast.Name(id="step"), [argument]):
            return _create_numpy_call("heaviside", _translate_node(argument), ast.Constant(1.0))
        case ast.Call(ast.Name(id=name), arguments):
            return _create_numpy_call(FUNCTIONS[name].__name__, *map(_translate_node, arguments))
    raise AssertionError(f"Unexpected node in a validated formula: {ast.dump(node)}")


def _has_input(node: ast.expr) -> bool:
    return any(isinstance(child, ast.Name) and child.id.startswith("x") for child in ast.walk(node))


def _create_numpy_call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_parse_expression(f"np.{name}"), list(arguments), [])


def _parse_expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body
