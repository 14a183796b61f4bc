import pytest

from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import (
    Formula,
    format_plain_text,
    remove_formulas,
    split_formulas,
    typeset_formula,
    validate_formulas,
)


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5.",
        "Between $5 and $10, or $5-$10, or $5/$10.",
        "From $5 to 10$ a week.",
        "US$ 5 and CA$ 6; US$5 and CA$.",
        "Plot price ($) against cost ($), in $/kg and kg/$.",
        "frame$x and frame$y",
        "Rated $$ or $$$, in **$** or **$**.",
        "$1,200 a month\n\nor 300$",
        r"Escaped: \$x\$ and `$x$`.",
    ],
)
def test_a_plain_dollar_sign_starts_no_formula(text):
    assert split_formulas(text) == [text]


def test_inline_and_displayed_formulas_are_found_beside_prices():
    assert split_formulas("For $5, $h_D$ is\n$$\n2 x\n$$") == [
        "For $5, ",
        Formula("h_D"),
        " is\n",
        Formula("2 x", is_displayed=True),
        "",
    ]
    assert remove_formulas("a$ $E[h](x)$b") == "a$  b"


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"\frac{a}", "argument is missing"),
        (r"x^", "missing or misplaced"),
        (r"{x", "braces do not match"),
        (r"\sigmaa", r"\\sigmaa is unknown"),
        (r"\def\a{x}\a", "not supported"),
        (r"\href{file.txt}{x}", "not supported"),
        (r"\color{url(a)}x", "not a color"),
        (r"\left(\rule{1em}{99999em}\right)", "dimension"),
        (r"\left(" * 12 + "x" + r"\right)" * 12, "nested too deeply"),
        ("{" * 40 + "x" + "}" * 40, "nested too deeply"),
        ("x" * 601, "longer than 600"),
    ],
)
def test_an_invalid_formula_is_rejected_with_its_reason(latex, reason):
    with pytest.raises(InputError, match=reason):
        validate_formulas(f"Before ${latex}$ after")


def test_a_text_with_too_many_formulas_is_rejected():
    with pytest.raises(InputError, match="too many"):
        validate_formulas("$x+y$ " * 1000)


def test_plain_text_spells_formulas_in_unicode():
    text = r"So $\mathbb{E}_D[(f-\bar h)^2] + \frac{\sigma^2}{n-1}$, not $\oops$."
    assert format_plain_text(text) == "So 𝔼_D[(f − h̄)²] + σ²/(n − 1), not $\\oops$."


def test_a_subscript_descends_below_the_baseline_and_colors_are_resolved_by_name():
    plain, subscripted = typeset_formula(Formula("h")), typeset_formula(Formula(r"h_{\color{bias2}D}"))
    assert subscripted.descent > plain.descent + 0.1 and subscripted.width > plain.width
    svg = subscripted.format_svg({"foreground": "#111111", "bias2": "#222222"}.__getitem__)
    assert 'fill="#111111"' in svg and 'fill="#222222"' in svg
