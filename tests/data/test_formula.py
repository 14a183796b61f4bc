import numpy as np
import pytest

from bvdesk import InputError
from bvdesk.data.formula import parse_formula
from bvdesk.experiment.generator import NAMED_FUNCTIONS

X = np.linspace(-1, 1, 9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -(X**2)),
        ("2*x^2 + 1", 2 * X**2 + 1),
        ("2^3^2", np.full(9, 512)),
        ("2^-x", 2**-X),
        (" y = sin(π·x) − x²", np.sin(np.pi * X) - X**2),
        ("(x > 0) - (x <= -0.5)", (X > 0) * 1.0 - (X <= -0.5)),
        ("max(x, 0) + ln(e)", X.clip(0) + 1),
        ("sqrt(1 - x^2)", np.sqrt(1 - X**2)),
        ("exp(-1e7*(x - 0.3001)^2)", np.zeros(9)),
        ("1/(x^2 + 1e-6)", 1 / (X**2 + 1e-6)),
        ("floor(3.3*x)", np.floor(3.3 * X)),
    ],
)
def test_formula_matches_its_numpy_equivalent(text, expected):
    np.testing.assert_allclose(parse_formula(text, (-1, 1))(X[:, None]), expected, atol=1e-12)


def test_input_count_is_the_highest_input_index():
    formula = parse_formula("x1 - x3", (-1, 1))
    assert (formula.input_count, formula(np.array([[5.0, 7.0, 1.0]]))[0]) == (3, 4)


@pytest.mark.parametrize("text", NAMED_FUNCTIONS.values())
def test_named_functions_vary_on_the_default_domain(text):
    formula = parse_formula(text, (-1, 1))
    assert np.ptp(formula(np.tile(X[:, None], formula.input_count))) > 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cannot be read"),
        ("2x", "Write every product"),
        ("sin(x", "cannot be read"),
        ("0,5*x", "comma"),
        ("t + 1", "'t'"),
        ("x0", "'x0'"),
        ("x101", "x1 to x100"),
        ("sine(x)", "'sine'"),
        ("sin(x, x)", "takes 1 argument"),
        ("log(x)", "not finite at x = -1"),
        ("1/x", "not finite at x = 0"),
        ("x^0.5", "not finite"),
        ("1/(x - 0.3)", "at x = 0.3"),
        ("tan(2*x)", "without bound"),
        ("log(abs(x - 1/3))", "without bound"),
        ("1/(x1 + x2 - 0.3)", "without bound|not finite"),
        ("exp(200*x)", "exceeds"),
        ("9^9^9^9", "not finite"),
        ("9" * 900, "not finite"),
        ("x+" * 600 + "x", "longer than"),
        ("-" * 900 + "x", "nested|cannot be read"),
        ("(" * 400 + "x" + ")" * 400, "cannot be read"),
        ("x\0", "cannot be read"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_formula_raises_an_error_that_names_the_cause(text, message):
    with pytest.raises(InputError, match=message) as error:
        parse_formula(text, (-1, 1))
    assert error.value.field == "function"


@pytest.mark.parametrize(
    "text",
    [
        "open('made', 'w')",
        "__import__('pathlib').Path('made').touch()",
        "sin(open('made', 'w'))",
        "(lambda: open('made', 'w'))()",
        "[open('made', 'w') for _ in 'a']",
        "f\"{open('made', 'w')}\"",
        "x.tofile('made')",
        "sin(x, out=x)",
        "().__class__",
        "1j",
    ],
)
def test_formula_is_never_executed(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        parse_formula(text, (-1, 1))
    assert not list(tmp_path.iterdir())
