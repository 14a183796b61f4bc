import pytest

from bvdesk.data.formula import parse_formula
from bvdesk.reporting.formula_latex import format_formula_latex


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y = sin(pi*x)", r"\mathrm{sin}(\pi x)"),
        ("4*x^3 - 3*x", "4 {x}^{3} - 3 x"),
        ("1/(1+25*x²)", r"\frac{1}{1 + 25 {x}^{2}}"),
        ("x1 - (x2 - x12)", "x_{1} - (x_{2} - x_{12})"),
        ("(x+1)*(x-1)", "(x + 1) (x - 1)"),
        ("-x^2", "-{x}^{2}"),
        ("(-x)^2", "{(-x)}^{2}"),
        ("(x^2)^3", "{({x}^{2})}^{3}"),
        ("(x/2)^2", r"{(\frac{x}{2})}^{2}"),
        ("-(x+1)", "-(x + 1)"),
        ("-2*x", "-2 x"),
        ("x*-2", "x (-2)"),
        ("x - -2*x", "x - (-2 x)"),
        ("(-2*x)^2", "{(-2 x)}^{2}"),
        ("2*3^x", r"2 \cdot {3}^{x}"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("2.5e-7^x", r"{(2.5 \cdot 10^{-7})}^{x}"),
        ("(x%1)*x", r"(x \;\mathrm{mod}\; 1) x"),
        ("2*(x>=0.5)", r"2\,\mathbb{1}[x \ge 0.5]"),
        ("sqrt(abs(x))", r"\sqrt{|x|}"),
        ("max(log(x), asin(x))", r"\mathrm{max}(\mathrm{ln}(x), \mathrm{arcsin}(x))"),
    ],
)
def test_latex_has_the_grouping_of_the_formula(text, expected):
    latex = format_formula_latex(parse_formula(text, (0.1, 0.9)))
    assert latex.replace(r"\left", "").replace(r"\right", "") == expected
