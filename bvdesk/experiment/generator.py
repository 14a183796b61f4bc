"""Settings of synthetic regression data, whose true function is known."""

import math
from dataclasses import dataclass

from bvdesk.experiment.parameter import ChoiceParameter, Parameter
from bvdesk.utils.errors import InputError, validate_type

MAX_INPUTS = 100

SIZE = Parameter(
    "size",
    "Training size",
    "How many points each training set holds.",
    default=30,
    limits=(2, 100_000),
    grid=(2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000),
    default_range=(10, 300),
    is_integer=True,
    is_logarithmic=True,
)
NOISE = Parameter(
    "noise",
    "Noise σ",
    "How far points scatter around the true function: their standard deviation.",
    default=0.3,
    limits=(0, 1e50),
    grid=tuple(step / 20 for step in range(41)),
    default_range=(0, 1),
)
IRRELEVANT = Parameter(
    "irrelevant",
    "Irrelevant",
    "Extra inputs that the model sees but that have no effect on y.",
    default=0,
    limits=(0, MAX_INPUTS - 1),
    grid=tuple(range(21)),
    is_integer=True,
)
INPUTS = ChoiceParameter(
    "inputs",
    "Inputs",
    "Where a training set's x values fall: anywhere, one in each equal slice, or on a fixed grid.",
    {"random": "Random", "stratified": "Stratified", "grid": "Grid"},
)
NOISE_KIND = ChoiceParameter(
    "noise_kind",
    "Noise kind",
    "Bell-shaped, with occasional outliers, or growing with x. All three have the same average variance.",
    {"gaussian": "Gaussian", "heavy-tailed": "Heavy-tailed", "x-dependent": "Grows with x"},
)

# The constants in these formulas assume the default domain, [-1, 1].
NAMED_FUNCTIONS = {
    "Line": "x",
    "Quadratic": "2*x^2 - 1",
    "Cubic": "4*x^3 - 3*x",
    "Sine": "sin(pi*x)",
    "Step": "sign(x)",
    "Bumps": "2*exp(-60*(x+0.5)^2) + exp(-200*(x-0.1)^2) + 1.5*exp(-90*(x-0.6)^2)",
    "Doppler": "sqrt(abs(1-x^2))*sin(4.2*pi/(x+1.3))",
    "Runge": "1/(1+25*x^2)",
    "Hill (2 inputs)": "2*exp(-3*(x1^2+x2^2))",
    "Mix (5 inputs)": "sin(pi*x1) + x2^2 + 0.5*x3 + 0.3*x4*x5",
}


@dataclass(frozen=True)
class Generator:
    function: str = NAMED_FUNCTIONS["Sine"]
    domain: tuple[float, float] = (-1.0, 1.0)  # of every input
    inputs: str = "random"
    size: int = int(SIZE.default)
    noise: float = NOISE.default
    noise_kind: str = "gaussian"
    irrelevant: int = 0
    along: str | None = None  # the input on the plot's x axis; default: the first

    def __post_init__(self) -> None:
        validate_type(self.function, str, "function", 'a formula such as "sin(pi*x)"')
        for parameter in (INPUTS, SIZE, NOISE, NOISE_KIND, IRRELEVANT):
            object.__setattr__(self, parameter.name, parameter.validate_value(getattr(self, parameter.name)))
        object.__setattr__(self, "domain", validate_domain(self.domain))


def validate_domain(domain: tuple[float, float]) -> tuple[float, float]:
    """Return `domain` as a tuple, or raise `InputError` unless it is a finite, non-empty interval."""
    try:
        low, high = domain
        is_interval = math.isfinite(high - low) and low < high
    except TypeError, ValueError:
        raise InputError(f"domain must be two numbers, not {domain!r:.80}.", "domain") from None
    if not is_interval:
        raise InputError(f"domain must run from a lower to a higher number, not {low} to {high}.", "domain")
    return low, high
